#include "tests/e2e/serve/serving.h"

#include "common/os/file.h"

#include <criterion/criterion.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TOP_CRATE = 4
};

static bool is_asleep(const cairn_wire *wire, cairn_id id)
{
    return cairn_decoder_find(wire->replica, id)->flags & CAIRN_ROW_ASLEEP;
}

Test(stream, flags_sleepers_in_their_final_pose_and_then_falls_silent)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    CAIRN_AWAIT(cairn_wire_next_state(wire) && is_asleep(wire, TOP_CRATE));
    const double height = cairn_wire_number(
        cairn_wire_do(wire, "{\"op\": \"get\", \"body\": \"crate.2\"}"), "position.1");
    cr_assert_float_eq(cairn_decoder_find(wire->replica, TOP_CRATE)->pose.position.y, height,
                       0.001);

    const double began = cairn_monotonic_seconds();
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(cairn_wire_next_state(wire)->rows.count, 0);
    }
    cr_assert_gt(cairn_monotonic_seconds() - began, 0.5);

    cairn_wire_do(wire, "{\"op\": \"impulse\", \"body\": \"crate.2\", \"impulse\": [0, 9000, 0]}");
    CAIRN_AWAIT(cairn_wire_next_state(wire) && !is_asleep(wire, TOP_CRATE));
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(stream, gives_a_joiner_of_a_world_at_rest_the_present_tick)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *first = cairn_wire_join(server.port, NULL);
    CAIRN_AWAIT(cairn_wire_next_state(first) && is_asleep(first, TOP_CRATE));
    for (uint32_t i = 0; i < 3; i++) {
        cairn_sleep_seconds(0.25);
        const double tick = status_of(first, "tick");
        cairn_wire *joiner = cairn_wire_join(server.port, NULL);
        cr_assert_geq((double)cairn_wire_next_state(joiner)->tick, tick - 12);
        cairn_wire_close(joiner);
    }
    cairn_wire_close(first);
    stop_cleanly(&server);
}

Test(stream, shows_late_joiners_of_any_rate_and_encoding_the_same_world)
{
    const char *const hellos[] = {NULL, "\"rate\": 5", "\"encoding\": \"packed\"",
                                  "\"encoding\": \"packed\", \"rate\": 15, \"novelty\": [1]"};
    cairn_test_process server = START_SERVER(SCENE("walker"), "--io-threads=2");
    cairn_wire *early = cairn_wire_join(server.port, NULL);
    cairn_wire *late[CAIRN_COUNT_OF(hellos)];
    for (size_t i = 0; i < CAIRN_COUNT_OF(hellos); i++) {
        cairn_wire_do(early, "{\"op\": \"remove\", \"body\": \"mote.%zu\"}", i);
        late[i] = cairn_wire_join(server.port, hellos[i]);
        cr_assert(cairn_wire_next_state(late[i])->full);
    }
    cairn_wire_do(early, "{\"op\": \"pause\"}");
    follow_to_pause(early);
    cr_assert_eq(cairn_decoder_body_count(early->replica), WALKER_SCENE_BODIES - 4);
    for (size_t i = 0; i < CAIRN_COUNT_OF(hellos); i++) {
        follow_to_pause(late[i]);
        cr_assert(cairn_wire_replicas_match(early, late[i]));
        cairn_wire_close(late[i]);
    }
    cairn_wire_close(early);
    stop_cleanly(&server);
}

Test(stream, sends_a_tier_no_more_than_its_rate)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, "\"rate\": 12");
    cr_assert_eq(wire->welcome.rate, 10);
    cr_assert_eq(wire->welcome.tick_rate, 60);
    const uint64_t first = cairn_wire_next_state(wire)->tick;
    follow_to_tick(wire, first + 60);
    cr_assert(wire->states >= 3 && wire->states <= 12);
    cr_assert_eq(metric_of(&server, "cairn_tier_clients{rate=\"10\"}"), 1);
    cr_assert_eq(metric_of(&server, "cairn_tier_clients{rate=\"30\"}"), 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(stream, flags_a_teleport_once)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_next_state(wire);
    cairn_wire_command(wire, "{\"op\": \"teleport\", \"body\": 1, \"position\": [900, 0, 0]}");
    uint32_t flagged = 0;
    for (double x = 0; x < 900.2;) {
        const cairn_changes *state = cairn_wire_next_state(wire);
        for (uint32_t i = 0; i < state->rows.count; i++) {
            flagged += (state->rows.items[i].flags & CAIRN_ROW_TELEPORTED) != 0;
        }
        x = cairn_decoder_find(wire->replica, WALKER)->pose.position.x;
    }
    cr_assert_eq(flagged, 1);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(stream, starts_a_new_epoch_from_tick_zero_on_reset)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cr_assert_eq(follow_to_tick(wire, 5)->epoch, wire->welcome.epoch);
    cairn_wire_command(wire, "{\"op\": \"reset\"}");
    const cairn_changes *state = follow_to_full(wire);
    cr_assert(state->epoch != wire->welcome.epoch && state->tick == 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(stream, rounds_poses_to_the_precision_that_is_set)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--position-precision=0.25");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    for (uint32_t i = 0; i < 3; i++) {
        const double time = (double)cairn_wire_next_state(wire)->tick / 60;
        const double x = cairn_decoder_find(wire->replica, WALKER)->pose.position.x;
        cr_assert(fmod(x, 0.25) == 0 && fabs(x - time) < 0.25);
    }
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(stream, lets_a_crowd_share_the_full_states_of_a_large_world)
{
    enum {
        CROWD = 300
    };
    cairn_raise_descriptor_limit();
    cairn_test_process server = START_SERVER(SCENE("field"));
    cairn_buffer hello = {0};
    cairn_hello_write(&hello, &(cairn_hello){.version = 1, .encoding = CAIRN_ENCODING_PACKED});
    int sockets[CROWD];
    for (uint32_t i = 0; i < CROWD; i++) {
        sockets[i] = cairn_test_connect(server.port);
    }
    for (uint32_t i = 0; i < CROWD; i++) {
        send(sockets[i], hello.data, hello.size, 0);
    }
    cairn_buffer_free(&hello);
    for (uint32_t i = 0; i < CROWD; i++) {
        cairn_wire *wire = cairn_wire_adopt(dup(sockets[i]));
        cairn_wire_await(wire, CAIRN_MESSAGE_WELCOME);
        cr_assert(i % 50 != 0 || cairn_wire_next_state(wire)->added.count == FIELD_SCENE_BODIES);
        cairn_wire_close(wire);
    }
    cr_assert_lt(metric_of(&server, "cairn_full_states_encoded_total"), CROWD / 10.0);
    for (uint32_t i = 0; i < CROWD; i++) {
        close(sockets[i]);
    }
    stop_cleanly(&server);
}
