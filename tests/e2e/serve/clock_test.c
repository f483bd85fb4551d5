#include "tests/e2e/serve/serving.h"

#include <criterion/criterion.h>

/* The moment at which tick 0 was due, as far as this reply shows: later by the reply's delay. */
static double estimate_origin(cairn_wire *wire)
{
    const msgpack_object *status = cairn_wire_do(wire, "{\"op\": \"status\"}");
    return cairn_monotonic_seconds() - cairn_wire_number(status, "tick") / 60 -
           cairn_wire_number(status, "tick_age") - cairn_wire_number(status, "dropped_seconds");
}

/* A busy machine delays some replies, but not all. */
static double origin_of(cairn_wire *wire)
{
    double origin = INFINITY;
    for (uint32_t i = 0; i < 20; i++) {
        origin = fmin(origin, estimate_origin(wire));
        cairn_wire_next_state(wire);
    }
    return origin;
}

Test(clock, accounts_for_all_wall_time_as_ticks_or_as_dropped)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    const double before = origin_of(wire);
    cairn_test_freeze(&server, 0.5);
    cr_assert_lt(fabs(origin_of(wire) - before), 0.05);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(clock, clamps_a_stall_and_tells_the_log_the_counters_and_the_clients)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    const double dropped = cairn_wire_next_state(wire)->dropped_seconds;
    cairn_test_freeze(&server, 0.7);
    CAIRN_AWAIT(cairn_wire_next_state(wire)->dropped_seconds >= dropped + 0.59);
    cr_assert_float_eq(cairn_decoder_find(wire->replica, WALKER)->pose.position.x,
                       (double)wire->state.header.tick / 60, 0.002);
    cr_assert(cairn_test_await_output(&server, "stall of "));
    cr_assert_geq(status_of(wire, "stalls"), 1);
    cr_assert_geq(metric_of(&server, "cairn_stalls_total"), 1);
    cr_assert_geq(metric_of(&server, "cairn_dropped_seconds_total"), 0.59);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(clock, logs_a_body_that_moves_far_in_one_wake)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--log-move=1");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_do(wire, "{\"op\": \"set_velocity\", \"body\": 1, \"velocity\": [120, 0, 0]}");
    cr_assert(cairn_test_await_output(&server, "body 1 moved far in one wake: dt "));
    cr_assert_geq(metric_of(&server, "cairn_far_moves_total"), 1);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(clock, an_overloaded_world_runs_slow_and_still_answers)
{
    cairn_test_process server =
        START_SERVER(SCENE("field"), "--no-sleep", "--tick-rate=1000", "--max-dt=0.002");
    cairn_wire *wire = cairn_wire_join(server.port, "\"rate\": 1, \"encoding\": \"packed\"");
    cairn_wire_do(wire, "{\"op\": \"set_gravity\", \"gravity\": [0, 10, 0]}");
    const double tick = status_of(wire, "tick");
    CAIRN_AWAIT(status_of(wire, "dropped_seconds") > 0.01 && status_of(wire, "tick") > tick);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}
