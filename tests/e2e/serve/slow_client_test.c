#include "tests/e2e/serve/serving.h"

#include <criterion/criterion.h>

Test(slow_client, is_skipped_and_then_caught_up_with_removals_and_teleports)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--ack-window=0.2");
    cairn_wire *stopped = cairn_wire_join(server.port, NULL);
    stopped->withholds_acks = true;
    cairn_wire_next_state(stopped);
    stopped->withholds_acks = false;
    CAIRN_AWAIT(metric_of(&server, "cairn_skips_total") >= 1);
    const double states_sent = metric_of(&server, "cairn_states_sent_total");
    const double skipped_at = metric_of(&server, "cairn_tick");
    CAIRN_AWAIT(metric_of(&server, "cairn_tick") > skipped_at + 20);
    cr_assert_eq(metric_of(&server, "cairn_states_sent_total"), states_sent);

    cairn_wire *healthy = cairn_wire_join(server.port, NULL);
    cairn_wire_do(healthy, "{\"op\": \"remove\", \"body\": \"mote.0\"}");
    cairn_wire_do(healthy, "{\"op\": \"teleport\", \"body\": 1, \"position\": [900, 0, 0]}");
    const uint64_t present =
        follow_to_tick(healthy, (uint64_t)status_of(healthy, "tick") + 20)->tick;

    cr_assert_geq(follow_to_full(stopped)->tick + 12, present);
    cr_assert_eq(cairn_decoder_body_count(stopped->replica), WALKER_SCENE_BODIES - 1);
    cr_assert_geq(cairn_decoder_find(stopped->replica, WALKER)->pose.position.x, 900);
    cairn_wire_close(healthy);
    cairn_wire_close(stopped);
    stop_cleanly(&server);
}

Test(slow_client, moves_to_a_slower_tier_and_back)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--ack-window=0.4");
    cairn_wire *wire = cairn_wire_join(server.port, "\"encoding\": \"packed\"");
    while (follow_to_full(wire) && wire->state.header.rate == 30) {
        const double skips = metric_of(&server, "cairn_skips_total");
        cr_assert_lt(skips, 20);
        CAIRN_AWAIT(metric_of(&server, "cairn_skips_total") > skips);
    }
    cr_assert_geq(metric_of(&server, "cairn_demotions_total"), 1);
    cr_assert(cairn_test_await_output(&server, "keeps falling behind"));

    CAIRN_AWAIT(cairn_wire_next_state(wire) && wire->state.header.rate == 30);
    cr_assert_geq(metric_of(&server, "cairn_promotions_total"), 1);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(slow_client, is_closed_when_it_makes_no_progress)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--client-timeout=0.5");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    wire->withholds_acks = true;
    cr_assert(is_dismissed(wire, "limit", "--client-timeout"));
    cr_assert_eq(refusals_of(&server, "client_timeout"), 1);
    cr_assert(cairn_test_await_output(&server, "closing client 1 at 127.0.0.1:"));
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(slow_client, is_not_blamed_for_a_stall_of_the_server)
{
    cairn_test_process server =
        START_SERVER(SCENE("walker"), "--client-timeout=2", "--ack-window=2");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    wire->withholds_acks = true;
    const uint64_t tick = cairn_wire_next_state(wire)->tick;
    cairn_test_freeze(&server, 2.2);
    follow_to_tick(wire, tick + 20);
    wire->withholds_acks = false;
    follow_to_tick(wire, tick + 40);
    cr_assert_eq(wire->full_states, 1);
    cr_assert_eq(metric_of(&server, "cairn_skips_total"), 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(slow_client, that_stops_within_a_large_state_gets_its_replies_and_the_rest)
{
    cairn_test_process server = START_SERVER(SCENE("field"), "--ack-window=0.1");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_await(wire, CAIRN_MESSAGE_STATE);
    cr_assert(wire->state.header.more);
    const double stopped_at = metric_of(&server, "cairn_tick");
    CAIRN_AWAIT(metric_of(&server, "cairn_tick") > stopped_at + 30);
    follow_to_tick(wire, (uint64_t)status_of(wire, "tick"));
    cr_assert_eq(cairn_decoder_body_count(wire->replica), FIELD_SCENE_BODIES);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}
