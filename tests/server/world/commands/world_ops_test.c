#include "tests/server/world/rig.h"

#include "common/containers/array.h"
#include "proto/value/writer.h"

#define FALLING "{'bodies': [{'name': 'ball', " BALL "}]}"

static uint32_t write_clients(void *context, cairn_buffer *pairs)
{
    (void)context;
    cairn_write_string(pairs, "clients");
    cairn_write_uint(pairs, 12);
    return 1;
}

Test(world_ops, status_has_the_worlds_figures_and_then_the_hosts)
{
    cairn_world_config config = cairn_world_default_config();
    config.write_status = write_clients;
    rig test = rig_open_with("{'bodies': [" COLUMN "]}", &config);
    rig_step(&test, 90);
    rig_expect_json(
        rig_do(&test, "{'op': 'status'}"),
        "{'tick': 90, 'time': 1.5, 'tick_rate': 60, 'paused': false, 'epoch': 1, "
        "'bodies': 4, 'awake': 0, 'asleep': 3, 'joints': 0, 'joints_revision': 0, 'players': 0, "
        "'slots': 0, 'saved_bytes': 0, "
        "'divergences': 0, 'crowded': 0, 'throttled': 0, 'gravity': [0, -9.81, 0], 'clients': 12}");
    rig_close(&test);
}

Test(world_ops, a_paused_world_steps_only_on_command_and_one_tick_a_slice)
{
    rig running = rig_open(FALLING);
    rig test = rig_open(FALLING);
    rig_expect_refusal(&test, "{'op': 'step'}", CAIRN_ERROR_BAD_REQUEST, "must be paused");
    rig_do(&test, "{'op': 'pause'}");
    cr_assert_not(cairn_world_step(test.world));
    rig_do(&test, "{'op': 'step', 'ticks': 7}");
    cr_assert_eq(test.slices, 7);
    rig_do(&test, "{'op': 'step'}");
    rig_do(&test, "{'op': 'resume'}");
    cr_assert(cairn_world_step(test.world));
    rig_step(&running, 9);
    cr_assert_eq(cairn_world_hash(test.world), cairn_world_hash(running.world));
    rig_close(&running);
    rig_close(&test);
}

Test(world_ops, reset_starts_the_same_run_in_a_new_epoch)
{
    rig test = rig_open("{'bodies': [" COLUMN "], 'script': [{'at': 0.1, 'op': 'impulse', "
                        "'body': 3, 'impulse': [30, 0, 5]}]}");
    rig_step(&test, 40);
    const uint64_t first_run = rig_digest(&test);
    rig_do(&test, "{'op': 'set_gravity', 'gravity': [1, 1, 1]}");
    rig_do(&test, "{'op': 'grab', 'body': 2, 'target': [9, 9, 9]}");
    rig_do(&test, "{'op': 'remove', 'body': 4}");
    rig_do(&test, "{'op': 'reset'}");
    const cairn_world_figures figures = cairn_world_get_figures(test.world);
    cr_assert(figures.tick == 0 && figures.epoch == 2);
    rig_step(&test, 40);
    cr_assert_eq(rig_digest(&test), first_run);
    rig_close(&test);
}

Test(world_ops, a_large_reset_comes_in_slices_and_is_dropped_if_its_client_leaves)
{
    rig test = rig_open("{'bodies': [{'type': 'static', " BALL
                        ", 'repeat': {'count': [50, 1, 50], 'step': [2, 0, 2]}}]}");
    rig_do(&test, "{'op': 'remove', 'body': 1}");
    cr_assert_eq(rig_slice(&test, "{'op': 'reset'}"), CAIRN_COMMAND_UNFINISHED);
    cairn_world_client_left(test.world, 1);
    rig_step(&test, 1);
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 2499);
    test.caller.client = 2;
    rig_do(&test, "{'op': 'reset'}");
    cr_assert(test.slices > 2 && cairn_world_get_figures(test.world).bodies == 2500);
    rig_close(&test);
}

Test(world_ops, a_viewer_may_look_but_not_touch)
{
    static const char *const FORBIDDEN[] = {
        "spawn",       "remove", "wake",      "teleport", "set_velocity", "impulse",
        "force",       "set",    "grab",      "drag",     "release",      "explode",
        "set_gravity", "pause",  "resume",    "step",     "add_joint",    "remove_joint",
        "set_motor",   "reset",  "set_joint", "move_to"};
    rig test = rig_open(FALLING);
    test.caller.can_command = false;
    for (size_t i = 0; i < CAIRN_COUNT_OF(FORBIDDEN); i++) {
        cr_assert_null(rig_try(&test, "{'op': '%s'}", FORBIDDEN[i]));
        cr_assert_eq(test.outcome.error.code, CAIRN_ERROR_FORBIDDEN, "%s", FORBIDDEN[i]);
    }
    rig_expect_refusal(&test, "{'op': 'batch', 'commands': [{'op': 'status'}, {'op': 'pause'}]}",
                       CAIRN_ERROR_FORBIDDEN, "commands[1].op: pause needs the right to command");
    rig_do(&test,
           "{'op': 'batch', 'commands': [{'op': 'status'}, {'op': 'get', 'body': 1}, "
           "{'op': 'describe', 'body': 1}, {'op': 'joints'}, {'op': 'subscribe'}, "
           "{'op': 'raycast', 'origin': [0, 5, 0], 'direction': [0, -1, 0], 'distance': 9}]}");
    rig_close(&test);
}

Test(world_ops, the_farthest_move_adds_up_steps_but_not_teleports)
{
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [{" BALL "}, "
                        "{'position': [0, 5, 0], 'velocity': [6, 0, 0], " BALL "}]}");
    rig_do(&test, "{'op': 'teleport', 'body': 1, 'position': [0, -50, 0]}");
    rig_step(&test, 5);
    const cairn_world_move move = cairn_world_take_farthest_move(test.world);
    cr_assert_eq(move.body, 2);
    rig_expect_near(move.metres, 0.5, 1e-5);
    cr_assert_eq(cairn_world_take_farthest_move(test.world).metres, 0);
    rig_close(&test);
}
