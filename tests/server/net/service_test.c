/* The service on real sockets, with the test in the place of the world. */
#include "server/net/route.h"

#include "proto/value/writer.h"
#include "tests/server/net/buffering_transport.h"
#include "tests/support/http.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_REQUESTS = 4096
};

static const uint8_t LARGE_FILE[3 << 20] = {1, [1 << 20] = 2, [(3 << 20) - 1] = 3};
static const cairn_web_asset ASSETS[] = {
    {"/large", "application/wasm", "\"1\"", {LARGE_FILE, sizeof LARGE_FILE}}, {0}};

typedef struct fixture {
    cairn_service *service;
    cairn_loop_thread *backend;
    cairn_route *route;
    _Atomic cairn_id waiting; /* the last client that asked for the world "elsewhere" */
    uint16_t port;
    cairn_changes next; /* what `tick` publishes */
    cairn_backend_request *requests[MOST_REQUESTS];
    _Atomic uint32_t received;
    uint32_t taken;
} fixture;

static void keep_request(void *context, cairn_queue_node *node)
{
    fixture *own = context;
    own->requests[own->received] = (cairn_backend_request *)node;
    own->received++;
}

static void discard_request(void *context, cairn_queue_node *node)
{
    (void)context;
    cairn_request_free((cairn_backend_request *)node);
}

static cairn_backend_request *next_request(fixture *own)
{
    CAIRN_AWAIT(own->taken < own->received);
    return own->requests[own->taken++];
}

static void post_request(void *context, cairn_backend_request *request)
{
    cairn_loop_thread_post(((fixture *)context)->backend, &request->node);
}

static cairn_route *find_route(void *context, const char *world, cairn_id client,
                               cairn_error *error)
{
    (void)error;
    fixture *own = context;
    if (strcmp(world, "elsewhere") == 0) {
        own->waiting = client;
        return NULL;
    }
    return cairn_route_retain(own->route);
}

static fixture *start_with(cairn_service_config config)
{
    static const cairn_loop_callbacks callbacks = {"test", .on_message = keep_request,
                                                   .free_message = discard_request};
    fixture *own = cairn_allocate(1, sizeof *own);
    cairn_error error;
    cairn_listener listener;
    cr_assert(cairn_listener_open(&listener, &(cairn_address){"127.0.0.1", 0}, &error));
    own->port = listener.address.port;
    own->backend = cairn_loop_thread_create(&callbacks, own, &error);
    config.assets = ASSETS;
    config.find_route = find_route;
    config.context = own;
    config.default_world = CAIRN_DEFAULT_WORLD;
    own->service = cairn_service_start(&listener, &config, &error);
    cr_assert(own->service && cairn_loop_thread_start(own->backend, &error));
    own->route =
        cairn_route_open(own->service, &(cairn_route_config){.post = post_request, .context = own});
    return own;
}

static fixture *start_over(const cairn_transport_type *transport, cairn_service_settings settings)
{
    return start_with((cairn_service_config){.settings = settings, .transport = transport});
}

static fixture *start(cairn_service_settings settings)
{
    return start_over(NULL, settings);
}

static void stop(fixture *own)
{
    cairn_loop_thread_stop(own->backend);
    cairn_service_destroy(own->service);
    cairn_loop_thread_destroy(own->backend);
    while (own->taken < own->received) {
        cairn_request_free(own->requests[own->taken++]);
    }
    free(own);
}

static void place(fixture *own, cairn_id id, double x)
{
    cairn_array_push(&own->next.rows, (cairn_row){id, {{x, 0, 0}, {0, 0, 0, 1}}, 0});
}

static void tick(fixture *own)
{
    const cairn_changes after = {.epoch = own->next.epoch, .tick = own->next.tick + 1};
    cairn_route_publish(own->route, &own->next);
    own->next = after;
}

/* A new epoch, with bodies from id 1 on. Each tick is a state. */
static void begin_world(fixture *own, uint32_t bodies, double rate)
{
    cairn_route_describe(own->route,
                         (cairn_stream_description){{rate, CAIRN_DEFAULT_PRECISION}, rate});
    own->next = (cairn_changes){.epoch = own->next.epoch + 1, .full = true};
    for (cairn_id id = 1; id <= bodies; id++) {
        const size_t offset = own->next.definitions.size;
        cairn_write_map(&own->next.definitions, 1);
        cairn_write_string(&own->next.definitions, "id");
        cairn_write_uint(&own->next.definitions, id);
        cairn_changes_add_written(&own->next, id, offset);
        place(own, id, 0);
    }
    tick(own);
}

static void reply_with_bytes(fixture *own, size_t size, bool is_query)
{
    cairn_buffer result = {0};
    uint8_t *zeros = cairn_allocate(size, 1);
    cairn_write_binary(&result, (cairn_bytes){zeros, size});
    cairn_service_reply(own->service, next_request(own), 0, cairn_buffer_bytes(&result), is_query);
    cairn_buffer_free(&result);
    free(zeros);
}

static double metric(const fixture *own, const char *series)
{
    cairn_buffer page = {0};
    cairn_service_write_metrics(own->service, &page);
    char start[96];
    const int size = snprintf(start, sizeof start, "\n%s ", series);
    const char *line = strstr(cairn_buffer_text(&page), start);
    cr_assert_not_null(line, "no %s", series);
    const double value = strtod(line + size, NULL);
    cairn_buffer_free(&page);
    return value;
}

Test(service, reports_its_labelled_counters_before_it_starts)
{
    cr_assert_eq(metric(&(fixture){0}, "cairn_refusals_total{reason=\"token\"}"), 0);
}

Test(service, lets_a_hello_wait_for_its_refusal)
{
    fixture *own = start(cairn_service_default_settings());
    begin_world(own, 1, 20);
    cairn_wire *wire = cairn_wire_open(own->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, \"world\": \"elsewhere\"}");
    cairn_wire_command(wire, "{\"op\": \"status\"}");
    CAIRN_AWAIT(own->waiting != CAIRN_NO_ID);
    cairn_service_dismiss(own->service, own->waiting,
                          &(cairn_error){CAIRN_ERROR_UNAVAILABLE, "later"});
    cr_assert(cairn_wire_says(cairn_wire_next(wire), "code", "unavailable"));
    cr_assert(!cairn_wire_next(wire) && own->received == 0);
    cairn_wire_close(wire);
    stop(own);
}

Test(service, a_closed_route_ends_connections_that_await_replies)
{
    fixture *own = start(cairn_service_default_settings());
    begin_world(own, 1, 20);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    cairn_wire_command(wire, "{\"op\": \"status\"}");
    cairn_wire_command(wire, "{\"op\": \"status\"}");
    reply_with_bytes(own, 1, true);
    cairn_backend_request *late = next_request(own);
    cairn_route_close(own->route, &(cairn_error){CAIRN_ERROR_UNAVAILABLE, "closed"});
    cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    cr_assert(cairn_wire_says(cairn_wire_await(wire, CAIRN_MESSAGE_ERROR), "code", "unavailable"));
    cairn_service_reply(own->service, late, 0, (cairn_bytes){0}, true);
    cr_assert_null(cairn_wire_next(wire));
    cairn_wire_close(wire);
    CAIRN_AWAIT(metric(own, "cairn_shared_state_bytes") + metric(own, "cairn_buffered_bytes") == 0);
    cr_assert_eq(metric(own, "cairn_clients"), 0);
    stop(own);
}

Test(service, keeps_a_client_waiting_until_there_is_a_world)
{
    fixture *own = start(cairn_service_default_settings());
    cairn_wire *wire = cairn_wire_open(own->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1}");
    CAIRN_AWAIT(metric(own, "cairn_connections_total") == 1);
    begin_world(own, 3, 20);
    cairn_wire_await(wire, CAIRN_MESSAGE_WELCOME);
    cr_assert_eq(wire->welcome.rate, 20);
    cr_assert_eq(cairn_wire_next_state(wire)->added.count, 3);
    cairn_wire_close(wire);
    stop(own);
}

Test(service, encodes_each_state_once_for_the_clients_of_all_threads)
{
    enum {
        CLIENTS = 12,
        TICKS = 10
    };
    cairn_service_settings settings = cairn_service_default_settings();
    settings.io_threads = 3;
    settings.ack_window = 30;
    fixture *own = start(settings);
    begin_world(own, 5, 30);
    cairn_wire *wires[CLIENTS];
    for (uint32_t i = 0; i < CLIENTS; i++) {
        wires[i] = cairn_wire_join(own->port, i % 2 ? "\"encoding\": \"packed\"" : NULL);
        cr_assert(cairn_wire_next_state(wires[i])->full);
    }
    for (uint32_t step = 1; step <= TICKS; step++) {
        place(own, 2, step);
        tick(own);
        for (uint32_t i = 0; i < CLIENTS; i++) {
            const cairn_changes *state = cairn_wire_next_state(wires[i]);
            cr_assert(state->rows.count == 1 && state->rows.items[0].pose.position.x == step);
        }
    }
    cr_assert_eq(metric(own, "cairn_states_encoded_total"), TICKS * CAIRN_ENCODING_COUNT);
    cr_assert_eq(metric(own, "cairn_full_states_encoded_total"), CAIRN_ENCODING_COUNT);
    for (uint32_t i = 0; i < CLIENTS; i++) {
        cairn_wire_close(wires[i]);
    }
    CAIRN_AWAIT(metric(own, "cairn_shared_state_bytes") == 0);
    stop(own);
}

Test(service, sends_a_large_world_in_parts_and_then_what_changed_meanwhile)
{
    enum {
        BODIES = 30000
    };
    fixture *own = start(cairn_service_default_settings());
    begin_world(own, BODIES, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    for (uint32_t step = 1; step <= 20; step++) {
        place(own, step, step);
        tick(own);
        cairn_sleep_seconds(0.002);
    }
    cairn_wire_await(wire, CAIRN_MESSAGE_STATE);
    cr_assert(wire->state.header.full && wire->state.header.more);
    while (cairn_wire_next_state(wire)->tick < 20) {
    }
    cr_assert_eq(wire->full_states, 1);
    cr_assert_eq(cairn_decoder_body_count(wire->replica), BODIES);
    for (cairn_id id = 1; id <= 20; id++) {
        cr_assert_eq(cairn_decoder_find(wire->replica, id)->pose.position.x, (double)id);
    }
    cairn_wire_close(wire);
    stop(own);
}

Test(service, serves_and_closes_through_a_transport_that_buffers)
{
    fixture *own = start_over(&BUFFERING_TRANSPORT, cairn_service_default_settings());
    begin_world(own, 10000, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    cairn_wire_next_state(wire);
    cr_assert_eq(cairn_decoder_body_count(wire->replica), 10000);
    place(own, 1, 5);
    tick(own);
    CAIRN_AWAIT(cairn_wire_next_state(wire)->rows.count == 1);
    cairn_wire_command(wire, "{\"op\": \"any\"}");
    cairn_wire_send(wire, "{\"type\": \"nonsense\"}");
    reply_with_bytes(own, 1, false);
    cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    cairn_wire_await(wire, CAIRN_MESSAGE_ERROR);
    cr_assert_null(cairn_wire_next(wire));
    cairn_wire_close(wire);
    stop(own);
}

static cairn_io_result write_few(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    struct iovec few = count > 0 ? pieces[0] : (struct iovec){0};
    few.iov_len = few.iov_len < 7 ? few.iov_len : 7;
    return CAIRN_TRANSPORT_TCP.write(transport, &few, 1);
}

Test(service, an_own_that_a_write_cuts_short_still_comes_whole_before_its_state)
{
    cairn_transport_type trickle = CAIRN_TRANSPORT_TCP;
    trickle.write = write_few;
    fixture *own = start_with((cairn_service_config){.settings = cairn_service_default_settings(),
                                                     .access.admits_guests = true,
                                                     .transport = &trickle,
                                                     .hosts_players = true});
    begin_world(own, 1, 30);
    cairn_wire *wire = cairn_wire_open(own->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, \"player\": \"ann\"}");
    cairn_backend_request *join = next_request(own);
    cairn_service_welcome_player(own->service, join->client, 1);
    cr_assert_eq(cairn_wire_number(cairn_wire_next(wire), "avatar"), 1);
    cairn_wire_next_state(wire);
    for (uint64_t seq = 1; seq <= 5; seq++) {
        cairn_mailbox_put_own(join->mailbox, &(cairn_own){.body = 1, .inputs.seq = seq});
        place(own, 1, (double)seq);
        tick(own);
        cr_assert_eq(cairn_wire_number(cairn_wire_await(wire, CAIRN_MESSAGE_OWN), "seq"),
                     (double)seq);
        cr_assert_eq(cairn_wire_next_state(wire)->rows.items[0].pose.position.x, (double)seq);
    }
    cairn_service_drop(own->service, join);
    cairn_wire_close(wire);
    stop(own);
}

Test(service, sends_a_large_file_whole_without_a_world)
{
    static const char REQUEST[] = "GET /large HTTP/1.0\r\n\r\n";
    fixture *own = start(cairn_service_default_settings());
    const int link = cairn_test_connect(own->port);
    send(link, REQUEST, strlen(REQUEST), 0);
    shutdown(link, SHUT_WR);
    uint8_t *answer = cairn_allocate(2, sizeof LARGE_FILE);
    const ssize_t size = recv(link, answer, 2 * sizeof LARGE_FILE, MSG_WAITALL);
    const char *body = strstr((const char *)answer, "\r\n\r\n") + 4;
    cr_assert_eq((size_t)((const char *)answer + size - body), sizeof LARGE_FILE);
    cr_assert_eq(memcmp(body, LARGE_FILE, sizeof LARGE_FILE), 0);
    free(answer);
    close(link);
    stop(own);
}

Test(service, follows_a_new_epoch_but_sends_clients_off_at_new_rates)
{
    fixture *own = start(cairn_service_default_settings());
    begin_world(own, 3, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    cr_assert_eq(cairn_wire_next_state(wire)->epoch, 1);
    begin_world(own, 2, 30);
    const cairn_changes *state = cairn_wire_next_state(wire);
    cr_assert(state->full && state->epoch == 2 && state->added.count == 2);
    begin_world(own, 2, 10);
    cr_assert(cairn_wire_says(cairn_wire_await(wire, CAIRN_MESSAGE_ERROR), "message", "rates"));
    cairn_wire_close(wire);
    stop(own);
}

Test(service, stops_reading_commands_while_the_backend_is_behind)
{
    cairn_service_settings settings = cairn_service_default_settings();
    settings.max_pending_commands = 4;
    fixture *own = start(settings);
    begin_world(own, 1, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    for (uint32_t i = 0; i < 4; i++) {
        cairn_wire_command(wire, "{\"op\": \"any\"}");
    }
    CAIRN_AWAIT(metric(own, "cairn_throttles_total") == 1);
    cairn_wire_command(wire, "{\"op\": \"any\"}");
    cairn_sleep_seconds(0.05);
    cr_assert_leq(own->received, 4);
    for (uint32_t i = 1; i <= 5; i++) {
        reply_with_bytes(own, 1, false);
        cr_assert_eq(cairn_wire_number(cairn_wire_await(wire, CAIRN_MESSAGE_REPLY), "request"), i);
    }
    cairn_wire_close(wire);
    cairn_backend_request *disconnect = next_request(own);
    cr_assert(disconnect->kind == CAIRN_REQUEST_DISCONNECT);
    cairn_service_drop(own->service, disconnect);
    CAIRN_AWAIT(metric(own, "cairn_buffered_bytes") == 0);
    stop(own);
}

Test(service, refuses_a_query_whose_result_has_no_room_but_skips_no_reply)
{
    enum {
        COMMANDS = 40,
        RESULT_SIZE = 500 * 1000
    };
    cairn_service_settings settings = cairn_service_default_settings();
    settings.max_queue_size = RESULT_SIZE;
    fixture *own = start(settings);
    begin_world(own, 1, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    for (uint32_t i = 0; i < COMMANDS; i++) {
        cairn_wire_command(wire, "{\"op\": \"any\"}");
    }
    CAIRN_AWAIT(own->received == COMMANDS);
    for (uint32_t i = 1; i <= COMMANDS; i++) {
        reply_with_bytes(own, RESULT_SIZE, i < COMMANDS);
    }
    CAIRN_AWAIT(metric(own, "cairn_results_withheld_total") > 0);
    uint32_t refused = 0;
    for (uint32_t i = 1; i <= COMMANDS; i++) {
        const msgpack_object *reply = cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
        cr_assert_eq(cairn_wire_number(reply, "request"), i);
        refused += cairn_wire_says(reply, "error.message", "--max-queue-size");
        cr_assert(i < COMMANDS || cairn_wire_number(reply, "ok") == 1);
    }
    cr_assert_eq(metric(own, "cairn_results_withheld_total"), refused);
    cairn_wire_close(wire);
    stop(own);
}

Test(service, tells_a_slow_reader_how_many_events_it_lost)
{
    enum {
        BATCHES = 100,
        EVENTS = 100 * 1000 /* in each; an event of one byte */
    };
    cairn_service_settings settings = cairn_service_default_settings();
    settings.max_queue_size = EVENTS;
    fixture *own = start(settings);
    begin_world(own, 1, 30);
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    uint8_t *items = cairn_allocate(EVENTS, 1);
    for (uint32_t i = 0; i < BATCHES; i++) {
        cairn_service_send_events(own->service, wire->welcome.client, i,
                                  (cairn_bytes){items, EVENTS}, EVENTS);
    }
    free(items);
    CAIRN_AWAIT(metric(own, "cairn_queue_events_lost_total") > 0);
    double lost = 0;
    for (uint64_t accounted = 0; accounted < BATCHES * EVENTS;) {
        cairn_wire_await(wire, CAIRN_MESSAGE_EVENTS);
        cairn_events_message events;
        cairn_error error;
        cr_assert(cairn_events_message_read(&wire->message, &events, &error));
        lost += (double)events.lost;
        accounted += events.lost + cairn_value_length(events.items);
    }
    cr_assert_eq(metric(own, "cairn_queue_events_lost_total"), lost);
    cairn_wire_close(wire);
    stop(own);
}

Test(service, answers_a_client_that_has_shut_its_sending_side)
{
    fixture *own = start(cairn_service_default_settings());
    begin_world(own, 1, 30);
    cairn_wire *wire = cairn_wire_open(own->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1}");
    cairn_wire_command(wire, "{\"op\": \"any\"}");
    shutdown(wire->socket, SHUT_WR);
    CAIRN_AWAIT(own->received == 1 && metric(own, "cairn_clients") == 0);
    reply_with_bytes(own, 1, false);
    cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    cr_assert_null(cairn_wire_next(wire));
    cairn_wire_close(wire);
    stop(own);
}

Test(service, sends_a_skipped_viewer_the_few_states_that_it_missed)
{
    cairn_service_settings settings = cairn_service_default_settings();
    settings.ack_window = 0.6;
    fixture *own = start(settings);
    begin_world(own, 2000, 30); /* under 200 kB */
    cairn_wire *wire = cairn_wire_join(own->port, NULL);
    cairn_wire_next_state(wire);
    while (metric(own, "cairn_skips_total") == 0) {
        place(own, 1, (double)own->next.tick);
        tick(own);
        cairn_sleep_seconds(0.03);
    }
    place(own, 1, -1);
    tick(own);
    while (cairn_decoder_find(wire->replica, 1)->pose.position.x != -1) {
        cairn_wire_next_state(wire);
    }
    cr_assert_eq(wire->full_states, 1);
    cr_assert_geq(metric(own, "cairn_replays_total"), 1);
    cairn_wire_close(wire);
    stop(own);
}

enum {
    STOPPED = 8,
    BUDGET = 16 * 1024 * 1024,
};

static fixture *start_with_stopped_clients(cairn_wire *stopped[STOPPED])
{
    cairn_service_settings settings = cairn_service_default_settings();
    settings.io_threads = 2;
    settings.max_buffered = BUDGET;
    settings.max_message_size = BUDGET;
    fixture *own = start(settings);
    begin_world(own, 1, 30);
    for (uint32_t i = 0; i < STOPPED; i++) {
        stopped[i] = cairn_wire_join(own->port, NULL);
    }
    return own;
}

/* A new client sends a large command, and gets a large result. */
static void expect_full_service_and_stop(fixture *own, cairn_wire *stopped[STOPPED])
{
    cairn_wire *healthy = cairn_wire_join(own->port, NULL);
    cairn_wire_command(healthy, "{\"op\": \"%0100000d\"}", 0);
    for (;;) {
        CAIRN_AWAIT(own->taken < own->received);
        if (own->requests[own->taken]->kind == CAIRN_REQUEST_COMMAND) {
            break;
        }
        cairn_service_drop(own->service, next_request(own)); /* of an evicted client */
    }
    reply_with_bytes(own, 500000, true);
    cr_assert_eq(cairn_wire_number(cairn_wire_await(healthy, CAIRN_MESSAGE_REPLY), "ok"), 1);
    cairn_wire_close(healthy);
    for (uint32_t i = 0; i < STOPPED; i++) {
        cairn_wire_close(stopped[i]);
    }
    stop(own);
}

Test(service, keeps_memory_from_stopped_subscribers_for_a_healthy_client)
{
    enum {
        EVENTS = 100 * 1000
    };
    cairn_wire *stopped[STOPPED];
    fixture *own = start_with_stopped_clients(stopped);
    uint8_t *items = cairn_allocate(EVENTS, 1);
    for (uint32_t i = 0; metric(own, "cairn_queue_events_lost_total") == 0; i++) {
        cairn_service_send_events(own->service, stopped[i % STOPPED]->welcome.client, i,
                                  (cairn_bytes){items, EVENTS}, EVENTS);
        cairn_sleep_seconds(0.001);
    }
    free(items);
    cr_assert_lt(metric(own, "cairn_buffered_bytes"), BUDGET);
    expect_full_service_and_stop(own, stopped);
}

Test(service, evicts_clients_that_leave_large_replies_unread)
{
    cairn_wire *stopped[STOPPED];
    fixture *own = start_with_stopped_clients(stopped);
    for (uint32_t i = 0; i < STOPPED; i++) {
        cairn_wire_command(stopped[i], "{\"op\": \"any\"}");
    }
    CAIRN_AWAIT(own->received >= STOPPED);
    for (uint32_t i = 0; i < STOPPED; i++) {
        reply_with_bytes(own, 3000000, false);
    }
    CAIRN_AWAIT(metric(own, "cairn_refusals_total{reason=\"max_buffered\"}") > 0 &&
                metric(own, "cairn_buffered_bytes") <= 0.75 * BUDGET);
    cr_assert_gt(metric(own, "cairn_clients"), 0);
    expect_full_service_and_stop(own, stopped);
}

Test(service, evicts_clients_that_leave_large_messages_unfinished)
{
    enum {
        SENT = BUDGET / STOPPED - 1024
    };
    cairn_wire *stopped[STOPPED];
    fixture *own = start_with_stopped_clients(stopped);
    uint8_t *start_of_message = cairn_allocate(SENT, 1);
    start_of_message[1] = 0x40; /* its length is 4 MiB */
    for (uint32_t i = 0; i < STOPPED; i++) {
        cairn_wire_send_bytes(stopped[i], start_of_message, SENT);
    }
    free(start_of_message);
    CAIRN_AWAIT(metric(own, "cairn_buffered_bytes") > 0.99 * BUDGET ||
                metric(own, "cairn_clients") < STOPPED);
    expect_full_service_and_stop(own, stopped);
}
