#include "tests/e2e/serve/serving.h"

#include "common/os/memory.h"

#include <criterion/criterion.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

Test(limit, a_malformed_message_ends_only_its_own_connection)
{
    const cairn_bytes inputs[] = {
        BYTES("{\"type\": \"hello\"}\n"),
        BYTES("SSH-2.0-x\r\n"),
        BYTES("\xff\xff\xff\xff"),
        BYTES("\0\0\0\0"),
        BYTES("\0\0\0\1\xc1"),
        BYTES("\0\0\0\5\xdd\xff\xff\xff\xff"),
        BYTES("\0\0\0\4\x93\1\2\3"),
        BYTES("\0\0\0\x09\x81\xa4type\xa2\xc3\x28"),
        BYTES("\0\0\0\x15\x82\xa4type\xa5hello\xa7version\0"),
    };
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *healthy = cairn_wire_join(server.port, NULL);
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(inputs); i++) {
        cairn_wire *sender =
            i % 2 ? cairn_wire_join(server.port, NULL) : cairn_wire_open(server.port);
        cairn_wire_send_bytes(sender, inputs[i / 2].data, inputs[i / 2].size);
        cr_assert(is_dismissed(sender, "", ""), "input %zu", i / 2);
        cairn_wire_close(sender);
    }
    cr_assert_eq(refusals_of(&server, "malformed") + refusals_of(&server, "max_message_size"), 18);
    cr_assert_eq(status_of(healthy, "clients"), 1);
    cairn_wire_close(healthy);
    stop_cleanly(&server);
}

Test(limit, message_size_and_depth)
{
    cairn_test_process server =
        START_SERVER(SCENE("column"), "--max-message-size=2K", "--max-message-depth=3");
    cairn_wire *large = cairn_wire_join(server.port, NULL);
    cr_assert_eq(cairn_wire_number(&large->message.document.root, "limits.message_size"), 2048);
    cairn_wire_ask(large, "{\"op\": \"get\", \"body\": \"%01900d\"}", 0);
    cairn_wire_command(large, "{\"op\": \"get\", \"body\": \"%02100d\"}", 0);
    cr_assert(is_dismissed(large, "limit", "2048"));
    cr_assert_eq(refusals_of(&server, "max_message_size"), 1);

    cairn_wire *deep = cairn_wire_join(server.port, NULL);
    cairn_wire_ask(deep, "{\"op\": \"get\", \"body\": [[1]]}");
    cairn_wire_command(deep, "{\"op\": \"get\", \"body\": [[[1]]]}");
    cr_assert(is_dismissed(deep, "limit", "3"));
    cr_assert_eq(refusals_of(&server, "max_message_depth"), 1);
    cairn_wire_close(large);
    cairn_wire_close(deep);
    stop_cleanly(&server);
}

Test(limit, time_to_say_hello)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--hello-timeout=0.2");
    cairn_wire *wire = cairn_wire_open(server.port);
    cairn_wire_send_bytes(wire, "\0\0\0\x20\x81", 5);
    cr_assert(is_dismissed(wire, "limit", "--hello-timeout"));
    cr_assert_eq(wire->states, 0);
    cr_assert_eq(refusals_of(&server, "hello_timeout"), 1);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(limit, connections)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--max-clients=2");
    cairn_wire *first = cairn_wire_join(server.port, NULL);
    cairn_wire *second = cairn_wire_join(server.port, NULL);
    cairn_wire *third = cairn_wire_open(server.port);
    cairn_wire_send(third, "{\"type\": \"hello\", \"version\": 1}");
    cr_assert(is_dismissed(third, "limit", "--max-clients"));
    cr_assert_eq(refusals_of(&server, "max_clients"), 1);
    cairn_wire_close(third);
    cairn_wire_close(second);
    CAIRN_AWAIT(status_of(first, "clients") == 1);
    cairn_wire_close(cairn_wire_join(server.port, NULL));
    cairn_wire_close(first);
    stop_cleanly(&server);
}

Test(limit, connections_of_one_address)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--max-clients-per-address=1");
    cairn_test_process relay = START_RELAY("--server", server.address.text,
                                           "--max-clients-per-address=1", "--limit-loopback");
    cairn_wire *first = cairn_wire_join(relay.port, NULL);
    cairn_wire_close(cairn_wire_join(server.port, NULL)); /* there, loopback is exempt */
    cairn_wire *refused[10];
    for (size_t i = 0; i < CAIRN_COUNT_OF(refused); i++) {
        refused[i] = cairn_wire_open(relay.port);
        cr_assert(is_dismissed(refused[i], "limit", "--max-clients-per-address"));
    }
    cr_assert_eq(refusals_of(&relay, "max_clients_per_address"), 10);
    cr_assert(cairn_test_await_output(&relay, "this address has its limit of 1"));
    for (size_t i = 0; i < CAIRN_COUNT_OF(refused); i++) {
        cairn_wire_close(refused[i]);
    }
    cairn_wire_close(first);
    CAIRN_AWAIT(metric_of(&relay, "cairn_clients") == 0);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(limit, rate_of_connections_of_one_address)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--max-connect-rate=0.001",
                                             "--max-connect-burst=2", "--limit-loopback");
    cairn_wire_close(cairn_wire_join(server.port, NULL));
    cairn_wire_close(cairn_wire_join(server.port, NULL));
    cairn_wire *third = cairn_wire_open(server.port);
    cr_assert(is_dismissed(third, "limit", "--max-connect-rate"));
    cr_assert_eq(refusals_of(&server, "max_connect_rate"), 1);
    cr_assert_eq(metric_of(&server, "cairn_tracked_addresses"), 1);
    cairn_wire_close(third);
    stop_cleanly(&server);
}

Test(limit, descriptors_run_out_with_a_message)
{
    cairn_test_process server = cairn_test_start(CAIRN_ARGV(
        "sh", "-c", "ulimit -n 48 && exec \"$0\" \"$1\" --listen=127.0.0.1:0 --io-threads=1",
        (CAIRN_BIN_DIR "/cairn-server"), SCENE("column")));
    cairn_test_await_listening(&server);
    cr_assert(cairn_test_await_output(&server, "the limit of 48 open files allows"));
    cairn_wire *wires[48];
    size_t count = 0;
    do {
        cr_assert_lt(count, CAIRN_COUNT_OF(wires));
        wires[count] = cairn_wire_open(server.port);
        cairn_wire_send(wires[count], "{\"type\": \"hello\", \"version\": 1}");
    } while (cairn_wire_says(cairn_wire_next(wires[count++]), "type", "welcome"));
    cr_assert(cairn_wire_says(&wires[count - 1]->message.document.root, "message", "is full"));
    cr_assert_eq(status_of(wires[0], "clients"), (double)count - 1);
    while (count > 0) {
        cairn_wire_close(wires[--count]);
    }
    stop_cleanly(&server);
}

Test(limit, memory_for_unfinished_messages)
{
    enum {
        SENT = 200 * 1000
    };
    cairn_test_process server = START_SERVER(SCENE("column"), "--max-buffered=64K");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    uint8_t *message = cairn_allocate(SENT, 1);
    message[1] = 0x0f; /* the start of one of nearly a megabyte */
    cairn_wire_send_bytes(wire, message, SENT);
    free(message);
    cr_assert(is_dismissed(wire, "limit", "--max-buffered"));
    cr_assert_eq(refusals_of(&server, "max_buffered"), 1);
    cairn_wire_close(wire);
    CAIRN_AWAIT(metric_of(&server, "cairn_buffered_bytes") == 0);
    stop_cleanly(&server);
}

Test(limit, work_per_tick_makes_only_the_busy_client_wait)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--max-work-per-tick=1");
    cairn_wire *busy = cairn_wire_join(server.port, NULL);
    cairn_wire *other = cairn_wire_join(server.port, NULL);
    for (uint32_t i = 0; i < 200; i++) {
        cairn_wire_command(busy, "{\"op\": \"overlap\", \"position\": [0, 0, 0], "
                                 "\"shape\": {\"type\": \"sphere\", \"radius\": 999}}");
    }
    cairn_wire_await(busy, CAIRN_MESSAGE_REPLY);
    cr_assert_eq(status_of(other, "clients"), 2);
    CAIRN_AWAIT(metric_of(&server, "cairn_deferrals_total") >= 1);
    cr_assert_lt(metric_of(&server, "cairn_commands_total{result=\"ok\"}"), 200);
    cairn_wire_close(busy);
    cairn_wire_close(other);
    stop_cleanly(&server);
}

Test(limit, of_the_world_is_named_and_counted)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--max-bodies=4");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cr_assert_eq(cairn_wire_number(&wire->message.document.root, "limits.bodies"), 4);
    cr_assert_eq(metric_of(&server, "cairn_limit_refusals_total{limit=\"max-bodies\"}"), 0);
    cr_assert_eq(metric_of(&server, "cairn_limit_refusals_total{limit=\"max-event-bytes\"}"), 0);
    cr_assert_eq(metric_of(&server, "cairn_limit_refusals_total{limit=\"fixed\"}"), 0);
    const msgpack_object *reply = cairn_wire_ask(
        wire, "{\"op\": \"spawn\", \"body\": {\"shape\": {\"type\": \"sphere\", \"radius\": 1}}}");
    cr_assert(cairn_wire_says(reply, "error.code", "limit"));
    cr_assert(cairn_wire_says(reply, "error.message", "max-bodies"));
    cr_assert_eq(metric_of(&server, "cairn_limit_refusals_total{limit=\"max-bodies\"}"), 1);
    CAIRN_AWAIT(cairn_test_poll(&server) && strstr(server.err, "refused a command: "));
    cairn_wire_close(wire);
    stop_cleanly(&server);
}
