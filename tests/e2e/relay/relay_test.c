#include "tests/e2e/serve/serving.h"

#include "common/transport/listener.h"
#include "tests/support/full_listener.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

Test(relay, a_chain_serves_the_same_world_and_costs_the_server_one_client)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_test_process near = START_RELAY("--server", server.address.text);
    cairn_test_process far = START_RELAY("--server", near.address.text, "--rate=10");
    cairn_wire *direct = cairn_wire_join(server.port, NULL);
    cairn_wire *viewers[] = {cairn_wire_join(near.port, "\"encoding\": \"packed\""),
                             cairn_wire_join(far.port, NULL), NULL};
    cr_assert(viewers[1]->welcome.rate == 10 && viewers[1]->welcome.tick_rate == 60);
    cr_assert_eq(cairn_wire_next_state(viewers[1])->epoch, direct->welcome.epoch);
    cairn_wire_do(direct, "{\"op\": \"remove\", \"body\": \"mote.7\"}");
    viewers[2] = cairn_wire_join(far.port, "\"rate\": 5");
    cairn_wire_do(direct, "{\"op\": \"pause\"}");
    follow_to_pause(direct);
    for (size_t i = 0; i < CAIRN_COUNT_OF(viewers); i++) {
        cr_assert_eq(follow_to_pause(viewers[i])->tick, direct->state.header.tick);
        cr_assert(cairn_wire_replicas_match(direct, viewers[i]));
        cairn_wire_close(viewers[i]);
    }
    cr_assert_eq(status_of(direct, "clients"), 2);
    cr_assert_eq(metric_of(&far, "cairn_upstream_mismatches_total"), 0);
    cairn_wire_close(direct);
    stop_cleanly(&far);
    stop_cleanly(&near);
    stop_cleanly(&server);
}

Test(relay, passes_queries_on_and_refuses_the_rest_in_order)
{
    const char *const commands_and_codes[][2] = {
        {"{\"op\": \"get\", \"body\": \"walker\"}", NULL},
        {"{\"op\": \"remove\", \"body\": \"walker\"}", "forbidden"},
        {"{\"op\": \"get\", \"body\": \"nobody\"}", "not_found"},
        {"{\"op\": \"batch\", \"commands\": [{\"op\": \"remove\", \"body\": 1}]}", "forbidden"},
        {"{\"op\": \"subscribe\"}", "unsupported"},
        {"{\"op\": \" Subscribe\"}", "unsupported"},
        {"{\"op\": \"get\", \"body\": 1, \"epoch\": 1}", "stale"},
        {"{\"op\": \"batch\", \"commands\": [{\"op\": \"subscribe\"}]}", "unsupported"},
        {"{\"op\": \"get\", \"body\": \"walker\"}", NULL},
    };
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_test_process relay = START_RELAY("--server", server.address.text);
    cairn_wire *wire = cairn_wire_join(relay.port, NULL);
    cr_assert_not(wire->welcome.can_command);
    cr_assert_eq(wire->welcome.features & CAIRN_FEATURES_OF_COMMANDS, CAIRN_FEATURES_OF_COMMANDS);
    for (size_t i = 0; i < CAIRN_COUNT_OF(commands_and_codes); i++) {
        cairn_wire_command(wire, "%s", commands_and_codes[i][0]);
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(commands_and_codes); i++) {
        const msgpack_object *reply = cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
        const char *code = commands_and_codes[i][1];
        cr_assert_eq(cairn_wire_number(reply, "request"), (double)i + 1);
        cr_assert(code ? cairn_wire_says(reply, "error.code", code)
                       : cairn_wire_says(reply, "result.name", "walker"));
    }
    cairn_wire_command(wire, "{\"op\": \"contacts\", \"body\": \"walker\"}");
    const msgpack_object *reply = cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    cr_assert_not_null(cairn_value_find(cairn_value_find(reply, "result"), "contacts"));
    cr_assert_eq(status_of(wire, "relay.clients"), 1);
    cairn_wire_close(wire);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(relay, lets_a_get_overtake_the_exports_of_other_viewers)
{
    enum {
        GREEDY = 3,
        EXPORTS = 100,
    };
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_test_process relay = START_RELAY("--server", server.address.text,
                                           "--max-forwarded-costly=2", "--server-timeout=60");
    cairn_wire *modest = cairn_wire_join(relay.port, NULL);
    cairn_wire_next_state(modest);
    cairn_wire *greedy[GREEDY];
    kill(server.pid, SIGSTOP);
    for (size_t i = 0; i < GREEDY; i++) {
        greedy[i] = cairn_wire_join(relay.port, NULL);
        for (uint32_t sent = 0; sent < EXPORTS; sent++) {
            cairn_wire_command(greedy[i], "{\"op\": \"export\"}");
        }
    }
    CAIRN_AWAIT(metric_of(&relay, "cairn_queries_deferred_total") == GREEDY);
    cr_assert_eq(metric_of(&relay, "cairn_queries_forwarded_total"), 2);
    cairn_wire_command(modest, "{\"op\": \"get\", \"body\": 1}");
    CAIRN_AWAIT(metric_of(&relay, "cairn_queries_forwarded_total") == 3);

    for (size_t i = 1; i < GREEDY; i++) { /* with a reset, as when a process is killed */
        setsockopt(greedy[i]->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
        cairn_wire_close(greedy[i]);
    }
    CAIRN_AWAIT(metric_of(&relay, "cairn_clients") == 2);
    kill(server.pid, SIGCONT);
    cr_assert_eq(cairn_wire_number(cairn_wire_await(modest, CAIRN_MESSAGE_REPLY), "ok"), 1);
    for (uint32_t i = 1; i <= EXPORTS; i++) {
        cr_assert_eq(cairn_wire_number(cairn_wire_await(greedy[0], CAIRN_MESSAGE_REPLY), "request"),
                     i);
    }
    cr_assert_lt(metric_of(&relay, "cairn_queries_forwarded_total"), EXPORTS + 10);
    cairn_wire_close(greedy[0]);
    cairn_wire_close(modest);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(relay, keeps_its_viewers_through_a_restart_of_the_server)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    const cairn_address_text address = server.address;
    cairn_test_process relay = START_RELAY("--server", address.text);
    cairn_wire *wire = cairn_wire_join(relay.port, "\"encoding\": \"packed\"");
    const uint64_t epoch = cairn_wire_next_state(wire)->epoch;
    cairn_test_process_free(&server);

    follow_to_pause(wire);
    cr_assert_eq(http_status_of(&relay, "/readyz"), 503);
    cr_assert_eq(http_status_of(&relay, "/healthz"), 200);
    cr_assert(
        cairn_wire_says(cairn_wire_ask(wire, "{\"op\": \"status\"}"), "error.message", "no link"));
    cairn_wire *joiner = cairn_wire_join(relay.port, NULL);
    cr_assert_eq(cairn_wire_next_state(joiner)->added.count, WALKER_SCENE_BODIES);
    cairn_wire_close(joiner);

    server = START_SERVER(SCENE("column"), "--listen", address.text);
    CAIRN_AWAIT(follow_to_full(wire)->epoch != epoch);
    cr_assert_eq(cairn_decoder_body_count(wire->replica), 4);
    cr_assert_eq(status_of(wire, "bodies"), 4);
    cr_assert_eq(http_status_of(&relay, "/readyz"), 200);
    cairn_wire_close(wire);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(relay, may_start_before_its_server_answers_and_notices_when_it_falls_silent)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    kill(server.pid, SIGSTOP);
    cairn_test_process relay = START_RELAY("--server", server.address.text, "--server-timeout=0.5");
    cairn_wire *wire = cairn_wire_open(relay.port);
    cr_assert(cairn_test_await_output(&relay, "fallen silent"));
    cr_assert_eq(http_status_of(&relay, "/readyz"), 503);
    kill(server.pid, SIGCONT);
    cairn_wire_greet(wire, NULL);
    CAIRN_AWAIT(cairn_wire_next_state(wire)->dropped_seconds > 0.3);
    cairn_wire_close(wire);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(relay, at_the_end_of_a_chain_tells_a_lost_world_from_a_paused_one)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    const cairn_address_text address = server.address;
    cairn_test_process near = START_RELAY("--server", address.text);
    cairn_test_process middle = START_RELAY("--server", near.address.text);
    cairn_wire *direct = cairn_wire_join(server.port, NULL);
    cairn_wire_do(direct, "{\"op\": \"pause\"}");
    cairn_wire_close(direct);
    cairn_test_process far = START_RELAY("--server", middle.address.text);
    cairn_wire *viewer = cairn_wire_join(far.port, NULL);
    follow_to_pause(viewer);
    CAIRN_AWAIT(http_status_of(&far, "/readyz") == 200);

    cairn_test_process_free(&server);
    CAIRN_AWAIT(http_status_of(&middle, "/readyz") == 503 &&
                http_status_of(&far, "/readyz") == 503);
    cr_assert_eq(metric_of(&far, "cairn_upstream_world_reachable"), 0);
    cr_assert_eq(metric_of(&far, "cairn_clients"), 1);

    server = START_SERVER(SCENE("walker"), "--listen", address.text);
    CAIRN_AWAIT(http_status_of(&far, "/readyz") == 200);
    cairn_wire_close(viewer);
    stop_cleanly(&far);
    stop_cleanly(&middle);
    stop_cleanly(&near);
    stop_cleanly(&server);
}

Test(relay, tries_again_when_its_connection_attempts_are_dropped)
{
    /* Linux drops the SYNs for a listener whose backlog is full. */
    cairn_listener full;
    cairn_error error;
    cr_assert(cairn_listener_open(&full, &(cairn_address){"127.0.0.1", 0}, &error));
    cr_assert_eq(listen(full.sockets[0], 0), 0);
    cairn_wire *filler = cairn_wire_open(full.address.port);
    const cairn_address_text address = cairn_address_format(&full.address);
    cairn_test_process relay = START_RELAY("--server", address.text, "--server-timeout=3600");
    CAIRN_AWAIT(metric_of(&relay, "cairn_upstream_failures_total") >= 2);
    cr_assert(cairn_test_await_output(&relay, "timed out"));
    stop_cleanly(&relay);
    cairn_wire_close(filler);
    cairn_listener_close(&full);
}

Test(relay, presents_one_token_and_asks_for_another)
{
    cairn_scratch scratch = {0};
    const char *upper = cairn_scratch_text(&scratch, "upper", "for-relays");
    const char *lower = cairn_scratch_text(&scratch, "lower", "for-viewers");
    cairn_test_process server = START_SERVER(SCENE("column"), "--view-token-file", upper);
    cairn_test_process relay = cairn_test_run(
        CAIRN_ARGV("cairn-relay", "--server", server.address.text, "--listen=127.0.0.1:0"));
    cr_assert(relay.status == 1 && strstr(relay.err, "needs a token"), "%s", relay.err);
    cairn_test_process_free(&relay);

    relay = START_RELAY("--server", server.address.text, "--token-file", upper, "--view-token-file",
                        lower);
    cairn_wire *stranger = cairn_wire_open(relay.port);
    cairn_wire_send(stranger, "{\"type\": \"hello\", \"version\": 1, \"token\": \"for-relays\"}");
    cr_assert(is_dismissed(stranger, "forbidden", "token"));
    cairn_wire *viewer = cairn_wire_join(relay.port, "\"token\": \"for-viewers\"");
    cr_assert_eq(cairn_wire_next_state(viewer)->added.count, 4);
    cairn_wire_close(stranger);
    cairn_wire_close(viewer);
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(relay, will_not_be_its_own_server)
{
    cairn_test_process relay =
        cairn_test_run(CAIRN_ARGV("cairn-relay", "--server=127.0.0.1:0", "--listen=127.0.0.1:0"));
    cr_assert(relay.status == 2 && strstr(relay.err, "--server and --listen"), "%s", relay.err);
    cairn_test_process_free(&relay);
}

Test(relay, an_unanswered_attempt_does_not_wait_for_the_server_timeout)
{
    const cairn_full_listener listener = cairn_full_listener_open();
    cairn_test_process relay =
        cairn_test_start(CAIRN_ARGV("cairn-relay", "--server", listener.address,
                                    "--server-timeout=3600", "--listen=127.0.0.1:0"));
    cr_assert(cairn_test_await_output(&relay, "timed out; trying again"));
    stop_cleanly(&relay);
    cairn_full_listener_close(&listener);
}
