#include "tests/e2e/serve/serving.h"

#include <criterion/criterion.h>

#define BALL "\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}"

Test(command, may_follow_the_hello_at_once_and_is_answered_in_order)
{
    enum {
        COMMANDS = 600
    };
    cairn_test_process server = START_SERVER(SCENE("walker"), "--max-commands-per-tick=50");
    cairn_wire *wire = cairn_wire_open(server.port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 7}");
    for (uint32_t i = 1; i <= COMMANDS; i++) {
        cairn_wire_command(wire, "{\"op\": \"wake\", \"body\": %u}", i % 3 ? WALKER : 9999);
    }
    cairn_wire_await(wire, CAIRN_MESSAGE_WELCOME);
    cr_assert_eq(wire->welcome.version, 1);
    double tick = 0;
    for (uint32_t i = 1, in_this_tick = 0; i <= COMMANDS; i++) {
        const msgpack_object *reply = cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
        cr_assert_eq(cairn_wire_number(reply, "request"), i);
        cr_assert_eq(cairn_wire_says(reply, "error.code", "not_found"), i % 3 == 0);
        in_this_tick = cairn_wire_number(reply, "tick") == tick ? in_this_tick + 1 : 1;
        tick = cairn_wire_number(reply, "tick");
        cr_assert_leq(in_this_tick, 50);
    }
    cr_assert_eq(metric_of(&server, "cairn_commands_total{result=\"not_found\"}"), COMMANDS / 3.0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(command, that_is_refused_changes_nothing_and_keeps_the_connection)
{
    const char *const commands[] = {
        "{\"op\": \"set_velocity\", \"body\": 1, \"velocity\": [1e300, 0, 0]}",
        "{\"op\": \"teleport\", \"body\": 1, \"position\": [0, 9, 0], \"rotation\": [0, 0, 0, 0]}",
        "{\"op\": \"remove\", \"body\": 1, \"force\": true}",
        "{\"op\": \"explode_everything\"}",
        "{\"body\": 1}",
        ("{\"op\": \"spawn\", \"body\": {\"type\": \"static\", "
         "\"shape\": {\"type\": \"mesh\", \"file\": \"any.obj\"}}}"),
    };
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    for (size_t i = 0; i < CAIRN_COUNT_OF(commands); i++) {
        const msgpack_object *reply = cairn_wire_ask(wire, "%s", commands[i]);
        cr_assert(cairn_wire_says(reply, "error.message", ""), "%s", commands[i]);
    }
    const msgpack_object *walker = cairn_wire_do(wire, "{\"op\": \"get\", \"body\": 1}");
    cr_assert_eq(cairn_wire_number(walker, "position.1"), 0);
    cr_assert_eq(cairn_wire_number(walker, "velocity.0"), 1);
    cr_assert_eq(status_of(wire, "bodies"), WALKER_SCENE_BODIES);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(command, steps_a_paused_world_by_just_so_many_ticks)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    const double paused_at = cairn_wire_number(cairn_wire_ask(wire, "{\"op\": \"pause\"}"), "tick");
    const msgpack_object *reply = cairn_wire_ask(wire, "{\"op\": \"step\", \"ticks\": 300}");
    cr_assert_eq(cairn_wire_number(reply, "tick"), paused_at + 300);
    const cairn_changes *state = follow_to_tick(wire, (uint64_t)paused_at + 300);
    cr_assert(state->paused && (double)state->tick == paused_at + 300);
    cairn_wire_do(wire, "{\"op\": \"resume\"}");
    cr_assert_not(follow_to_tick(wire, (uint64_t)paused_at + 301)->paused);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(command, of_a_client_that_leaves_still_counts_and_its_transient_bodies_go)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *visitor = cairn_wire_join(server.port, NULL);
    cairn_wire_do(visitor,
                  "{\"op\": \"spawn\", \"body\": {\"name\": \"avatar\", \"transient\": true, "
                  "\"position\": [0, -9, 0], " BALL "}}");
    cairn_wire_command(visitor, "{\"op\": \"remove\", \"body\": \"walker\"}");
    cairn_wire_close(visitor);
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    CAIRN_AWAIT(status_of(wire, "bodies") == WALKER_SCENE_BODIES - 1);
    cr_assert_eq(status_of(wire, "clients"), 1);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(command, brings_a_subscriber_its_events)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_do(wire,
                  "{\"op\": \"subscribe\", \"events\": [\"contact_begin\"], \"min_impulse\": 900}");
    cairn_wire_command(wire, "{\"op\": \"spawn\", \"body\": {\"position\": [9, 1, 0], " BALL "}}");
    const msgpack_object *events = cairn_wire_await(wire, CAIRN_MESSAGE_EVENTS);
    cr_assert(cairn_wire_says(events, "events.0.type", "contact_begin"));
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(command, has_a_ping_beside_it)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_send(wire, "{\"type\": \"ping\", \"stamp\": 41}");
    cr_assert_eq(cairn_wire_number(cairn_wire_await(wire, CAIRN_MESSAGE_PONG), "stamp"), 41);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}
