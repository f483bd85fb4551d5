#include "server/net/io/worker.h"

#include "common/os/clamped_clock.h"
#include "server/net/io/eviction.h"
#include "server/net/io/handshaker.h"
#include "server/net/io/hello.h"
#include "server/net/io/input.h"
#include "server/net/io/opening.h"
#include "server/net/io/output.h"
#include "server/net/io/timeouts.h"

enum {
    TIMER_MS = 200, /* under CAIRN_CLOCK_MAX_GAP */
    /* The unit of cost is one small write, of about ten microseconds, or this many bytes. */
    BYTES_PER_COST = 16 * 1024,
    SLICE_COST = 128,
    BULK_SLICE_COST = 64,
};

struct cairn_worker {
    cairn_loop_thread *thread;
    uv_idle_t rounds; /* active while there may be something to write */
    uv_timer_t timer;
    cairn_clamped_clock clock;
    cairn_io_context io;
};

static uint64_t cost_so_far(const cairn_io_context *io)
{
    return io->writes + io->bytes_sent / BYTES_PER_COST;
}

/* True if members are left to visit. The list rotates, so when a new state arrives in the middle of
 * a pass, those who missed the last one are first. */
static bool visit_members(cairn_io_context *io, cairn_channel *channel)
{
    const uint64_t limit = cost_so_far(io) + SLICE_COST;
    while (channel->unvisited > 0 && cost_so_far(io) < limit) {
        if (cairn_list_is_empty(&channel->members)) {
            channel->unvisited = 0;
            break;
        }
        cairn_list_node *node = channel->members.next;
        channel->unvisited--;
        cairn_list_move_to_back(&channel->members, node);
        cairn_connection *member = CAIRN_CONTAINER_OF(node, cairn_connection, flow.membership);
        if (!member->is_blocked && !cairn_list_is_linked(&member->write_node)) {
            cairn_connection_write(member);
        }
    }
    return channel->unvisited > 0;
}

/* Gives each channel of each world a slice. */
static void visit_fanouts(cairn_io_context *io)
{
    cairn_list_node *list = &io->unvisited_fanouts;
    for (cairn_list_node *node = list->next, *next; node != list; node = next) {
        next = node->next;
        cairn_fanout *fanout = &CAIRN_CONTAINER_OF(node, cairn_route_fanout, unvisited)->fanout;
        bool has_more = false;
        for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
            has_more |= visit_members(io, &fanout->channels[i]);
        }
        if (!has_more) {
            cairn_list_remove(node);
        }
    }
}

static void run_write_queue(cairn_io_context *io, cairn_list_node *queue, uint64_t cost)
{
    const uint64_t limit = cost_so_far(io) + cost;
    while (!cairn_list_is_empty(queue) && cost_so_far(io) < limit) {
        cairn_list_node *node = queue->next;
        cairn_list_remove(node);
        cairn_connection_write(CAIRN_CONTAINER_OF(node, cairn_connection, write_node));
    }
}

static void write_round(uv_idle_t *rounds)
{
    cairn_worker *worker = rounds->data;
    cairn_io_context *io = &worker->io;
    io->now = cairn_clamped_clock_read(&worker->clock, cairn_monotonic_seconds());
    run_write_queue(io, &io->priority_writes, SLICE_COST);
    visit_fanouts(io);
    run_write_queue(io, &io->bulk_writes, BULK_SLICE_COST);

    io->shared->counters.bytes_sent += io->bytes_sent;
    io->shared->counters.states_sent += io->states_sent;
    io->writes = io->bytes_sent = io->states_sent = 0;
    if (cairn_list_is_empty(&io->unvisited_fanouts) && cairn_list_is_empty(&io->priority_writes) &&
        cairn_list_is_empty(&io->bulk_writes)) {
        uv_idle_stop(rounds);
    }
}

/* Begins each callback: reads the clock, and makes sure that a round of writes follows. */
static cairn_io_context *enter(cairn_worker *worker)
{
    worker->io.now = cairn_clamped_clock_read(&worker->clock, cairn_monotonic_seconds());
    uv_idle_start(&worker->rounds, write_round);
    return &worker->io;
}

/* Reads what is there. The transport may hold input that the socket no longer shows. */
static void take_input(cairn_connection *connection, bool is_readable)
{
    cairn_connection_update(connection);
    if (connection->opening || connection->phase == CAIRN_PHASE_CLOSED) {
        return;
    }
    const cairn_transport *transport = &connection->transport;
    bool has_input = connection->watched_events & UV_READABLE &&
                     (is_readable || transport->type->has_pending_input(transport));
    while (has_input) {
        has_input =
            cairn_connection_read(connection) && transport->type->has_pending_input(transport);
    }
    if (connection->phase != CAIRN_PHASE_CLOSED && transport->type->has_pending_output(transport)) {
        cairn_connection_schedule_write(connection); /* a read can cause output, such as a pong */
    }
    cairn_connection_update(connection);
}

static void on_socket(uv_poll_t *poll, int status, int events)
{
    cairn_connection *connection = poll->data;
    cairn_io_context *io = enter(CAIRN_CONTAINER_OF(connection->io, cairn_worker, io));
    if (status < 0) {
        cairn_connection_fail(connection);
        return;
    }
    if (connection->opening) {
        cairn_opening_advance(connection);
    } else if (events & UV_WRITABLE) {
        connection->is_blocked = false;
        connection->progress_at = io->now;
        cairn_list_move_to_back(&io->bulk_writes, &connection->write_node);
    }
    take_input(connection, events & UV_READABLE);
}

/* From the last to the first, so that `visit` may close the connection. */
static void for_each_connection(cairn_io_context *io, void (*visit)(cairn_connection *))
{
    for (uint32_t i = io->connections.count; i-- > 0;) {
        visit(io->connections.items[i]);
    }
}

static void trim_fanouts(cairn_io_context *io)
{
    cairn_list_node *list = &io->fanouts_in_use;
    for (cairn_list_node *node = list->next, *next; node != list; node = next) {
        next = node->next;
        cairn_fanout *fanout = &CAIRN_CONTAINER_OF(node, cairn_route_fanout, in_use)->fanout;
        for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
            cairn_channel_trim(&fanout->channels[i], io->settings->ack_window, io->now);
        }
        if (fanout->stream->state_bytes == 0) {
            cairn_list_remove(node);
        }
    }
}

static void on_timer(uv_timer_t *timer)
{
    cairn_io_context *io = enter(timer->data);
    for_each_connection(io, cairn_connection_check_timeouts);
    cairn_evict_overdue_connections(io);
    trim_fanouts(io);
}

static void await_hello(cairn_connection *connection)
{
    if (connection->phase == CAIRN_PHASE_HANDSHAKE) {
        connection->progress_at = connection->io->now;
    }
    take_input(connection, false);
}

static void note_rates(cairn_io_context *io, const cairn_route *route,
                       const cairn_stream_rates *rates)
{
    const cairn_stream_rates *before = &route->fanouts[io->index].fanout.rates;
    if (rates->tick_rate == before->tick_rate &&
        rates->ladder.rates[0] == before->ladder.rates[0]) {
        return;
    }
    cairn_error error;
    cairn_error_set(&error, CAIRN_ERROR_IO, "the world now runs at other rates: connect again");
    for (uint32_t i = 0; i < io->connections.count; i++) {
        cairn_connection *each = io->connections.items[i];
        if (each->route == route && each->phase == CAIRN_PHASE_SERVING) {
            cairn_connection_refuse(each, CAIRN_REFUSAL_NO_WORLD, &error);
            cairn_connection_update(each);
        }
    }
}

static void apply_update(cairn_io_context *io, cairn_route *route,
                         const cairn_stream_update *update)
{
    cairn_route_fanout *own = &route->fanouts[io->index];
    if (update->kind == CAIRN_UPDATE_RATES) {
        note_rates(io, route, &update->rates);
    }
    cairn_fanout_apply(&own->fanout, update, io->now);
    cairn_list_move_to_back(&io->fanouts_in_use, &own->in_use);
    cairn_list_move_to_back(&io->unvisited_fanouts, &own->unvisited);
    if (!io->has_world) {
        io->has_world = true;
        for_each_connection(io, await_hello);
    }
}

static void close_route(cairn_io_context *io, cairn_route *route, const cairn_error *cause)
{
    for (uint32_t i = 0; i < io->connections.count; i++) {
        if (io->connections.items[i]->route == route) {
            cairn_connection_cut_off(io->connections.items[i], cause);
        }
    }
    cairn_route_fanout *own = &route->fanouts[io->index];
    cairn_list_remove(&own->in_use);
    cairn_list_remove(&own->unvisited);
    cairn_fanout_clear(&own->fanout);
    cairn_route_release(route);
}

static void open_connection(cairn_io_context *io, const cairn_worker_message *message)
{
    cairn_connection *connection =
        cairn_connection_open(io, message->client, message->socket, message->address_key);
    if (!connection) {
        return;
    }
    cairn_opening_begin(connection);
    if (connection->admission.verdict != CAIRN_ADMITTED && !connection->admission.key) {
        /* No lingering, or one address could fill every descriptor with refused connections. */
        cairn_opening_cut_short(connection);
        if (connection->phase != CAIRN_PHASE_CLOSED) {
            cairn_connection_write(connection);
        }
        cairn_connection_close(connection);
    }
    cairn_connection_update(connection);
}

static void resume_opening(cairn_connection *connection)
{
    cairn_opening_resume(connection);
    take_input(connection, false);
}

static void on_message(void *context, cairn_queue_node *node)
{
    cairn_io_context *io = enter(context);
    cairn_worker_message *message = (cairn_worker_message *)node;
    const uint32_t index = message->client == CAIRN_NO_ID
                               ? CAIRN_NO_INDEX
                               : cairn_index_map_get(&io->index_of_client, message->client);
    switch (message->kind) {
    case CAIRN_WORKER_ACCEPTED:
        open_connection(io, message);
        break;
    case CAIRN_WORKER_HANDSHAKE: /* nothing closes a connection while it is lent */
        resume_opening(io->connections.items[index]);
        break;
    case CAIRN_WORKER_REPLY:
        if (index != CAIRN_NO_INDEX) {
            cairn_connection_queue_reply(io->connections.items[index], &message->reply);
        }
        cairn_buffer_free(&message->reply.frame);
        free(message->reply.focus);
        break;
    case CAIRN_WORKER_EVENTS:
        if (index != CAIRN_NO_INDEX) {
            cairn_connection_queue_events(io->connections.items[index], &message->events);
        }
        cairn_buffer_free(&message->events.items);
        break;
    case CAIRN_WORKER_WELCOME:
        if (index != CAIRN_NO_INDEX) {
            cairn_connection_welcome_player(io->connections.items[index], message->avatar);
        }
        break;
    case CAIRN_WORKER_DISMISSAL:
        if (index != CAIRN_NO_INDEX) {
            cairn_connection_dismiss(io->connections.items[index], message->cause);
        }
        free(message->cause);
        break;
    case CAIRN_WORKER_UPDATE:
        apply_update(io, message->route, &message->update);
        break;
    case CAIRN_WORKER_ROUTE_CLOSED:
        close_route(io, message->route, message->cause);
        free(message->cause);
        break;
    }
    free(message);
}

static void on_stop(void *context)
{
    cairn_io_context *io = &((cairn_worker *)context)->io;
    run_write_queue(io, &io->priority_writes, UINT32_MAX);
    for_each_connection(io, cairn_connection_close);
}

cairn_worker *cairn_worker_create(cairn_service_shared *shared, uint32_t index, cairn_error *error)
{
    /* Every thread that posts to a worker stops before it, so no message is left to free. */
    static const cairn_loop_callbacks callbacks = {"cairn-io", on_message, .on_stop = on_stop};
    cairn_worker *worker = cairn_allocate(1, sizeof *worker);
    if (!(worker->thread = cairn_loop_thread_create(&callbacks, worker, error))) {
        free(worker);
        return NULL;
    }
    shared->workers[index] = worker->thread;
    cairn_io_context *io = &worker->io;
    io->shared = shared;
    io->settings = &shared->config.settings;
    io->loop = cairn_loop_thread_loop(worker->thread);
    io->on_socket = on_socket;
    io->index = index;
    cairn_list_init(&io->fanouts_in_use);
    cairn_list_init(&io->unvisited_fanouts);
    cairn_list_init(&io->priority_writes);
    cairn_list_init(&io->bulk_writes);
    uv_idle_init(io->loop, &worker->rounds);
    uv_timer_init(io->loop, &worker->timer);
    worker->rounds.data = worker->timer.data = worker;
    uv_timer_start(&worker->timer, on_timer, TIMER_MS, TIMER_MS);
    if (shared->certificate && !(io->handshaker = cairn_handshaker_start(shared, error))) {
        cairn_worker_destroy(worker);
        return NULL;
    }
    return worker;
}

void cairn_worker_destroy(cairn_worker *worker)
{
    if (worker) {
        cairn_handshaker_stop(worker->io.handshaker);
        cairn_loop_thread_destroy(worker->thread);
        cairn_handshaker_destroy(worker->io.handshaker);
        cairn_array_free(&worker->io.connections);
        cairn_buffer_free(&worker->io.own);
        cairn_document_arena_free(&worker->io.arena);
        cairn_index_map_free(&worker->io.index_of_client);
        free(worker);
    }
}
