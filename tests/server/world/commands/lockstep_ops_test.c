#include "tests/server/world/players/arena.h"

#define PENDULUM                                                                                   \
    "{'world': {'bounds': {'min': [-50, -5, -50], 'max': [50, 50, 50]}}, 'bodies': [" COLUMN       \
    ", {'name': 'bob', 'position': [6, 3, 0], " BALL "}], 'joints': [{'type': 'hinge', 'name':"    \
    " 'pivot', 'a': 'bob', 'anchor': [5, 3, 0], 'axis': [0, 0, 1]}]}"

static rig open_paused(const char *scene)
{
    cairn_world_config config = cairn_world_default_config();
    config.paused = true;
    config.limits.slots = 2;
    config.limits.saved_bytes = 50000;
    return rig_open_with(scene, &config);
}

Test(lockstep, step_applies_its_commands_once_and_observes_afterwards)
{
    rig test = open_paused(PENDULUM);
    const msgpack_object *result =
        rig_do(&test, "{'op': 'step', 'ticks': 6, 'commands': [{'op': 'spawn', 'body': {'name': "
                      "'new', 'position': [0, 20, 0], " BALL
                      "}}], 'observe': {'bodies': ['new', 2], 'joints': ['pivot']}}");
    rig_expect_near(rig_number(result, "bodies.0.velocity.1"), -0.981, 0.01);
    cr_assert_eq(rig_number(result, "bodies.1.id"), 2);
    const double speed = rig_number(result, "joints.0.speed");
    cr_assert(speed != 0 &&
              speed == rig_number(rig_do(&test, "{'op': 'get_joint', 'joint': 1}"), "speed"));
    rig_expect_json(rig_do(&test, "{'op': 'step'}"), "{}");
    cr_assert_eq(cairn_world_get_figures(test.world).tick, 7);
    rig_close(&test);
}

Test(lockstep, a_refused_step_changes_nothing)
{
    rig test = open_paused(PENDULUM);
    rig_expect_refusal(&test,
                       "{'op': 'step', 'commands': [{'op': 'remove', 'body': 'bob'}], 'observe': "
                       "{'bodies': ['bob']}}",
                       CAIRN_ERROR_NOT_FOUND, "observe.bodies[0]: ");
    rig_expect_refusal(&test, "{'op': 'step', 'observe': {'joints': [1, 7]}}",
                       CAIRN_ERROR_NOT_FOUND, "observe.joints[1]: ");
    rig_expect_refusal(&test, "{'op': 'step', 'observe': {'body': []}}", CAIRN_ERROR_BAD_REQUEST,
                       "observe.body");
    rig_expect_refusal(&test,
                       "{'op': 'step', 'commands': [{'op': 'wake', 'body': 2}, {'op': 'step'}]}",
                       CAIRN_ERROR_UNSUPPORTED, "commands[1]");
    rig_expect_refusal(&test, "{'op': 'restore', 'slot': 'none'}", CAIRN_ERROR_NOT_FOUND,
                       "slot: nothing is saved as");
    rig_close(&test);
}

Test(lockstep, what_leaves_the_world_during_the_steps_is_observed_as_nil)
{
    rig test = open_paused(PENDULUM);
    rig_expect_json(rig_do(&test, "{'op': 'step', 'ticks': 30, 'commands': [{'op': 'spawn', "
                                  "'body': {'name': 'lost', 'position': [0, -4, 0], " BALL
                                  "}}], 'observe': {'bodies': ['lost']}}"),
                    "{'bodies': [null], 'joints': []}");
    rig_close(&test);
}

Test(lockstep, a_restore_begins_an_epoch_and_repeats_bit_for_bit)
{
    rig test = open_paused(PENDULUM);
    rig_do(&test, "{'op': 'step', 'ticks': 9, 'commands': [{'op': 'grab', 'body': 'crate.2', "
                  "'target': [1, 4, 0]},"
                  " {'op': 'force', 'body': 'crate.0', 'force': [90, 0, 0], 'seconds': 5}]}");
    rig_do(&test, "{'op': 'save', 'slot': 'start'}");
    uint64_t digests[3];
    for (uint64_t i = 0; i < 3; i++) {
        const cairn_world_figures figures = cairn_world_get_figures(test.world);
        cr_assert(figures.tick == 9 && figures.epoch == 1 + i && figures.paused);
        rig_do(&test, "{'op': 'step', 'ticks': 20}");
        rig_do(&test, "{'op': 'step', 'ticks': 20, 'commands': [{'op': 'release'}, {'op': "
                      "'remove', 'body': 'bob'},"
                      " {'op': 'force', 'body': 'crate.0', 'force': [0, 0, 9], 'seconds': 5}]}");
        digests[i] = rig_digest(&test) ^ cairn_world_hash(test.world);
        rig_do(&test, "{'op': 'restore', 'slot': 'start'}");
    }
    cr_assert(digests[0] == digests[1] && digests[0] == digests[2]);
    rig_close(&test);
}

Test(lockstep, a_restore_clears_up_after_those_who_left_and_serves_those_who_came)
{
    rig test = rig_open(ARENA("", ""));
    join(&test, ANN, "ann", "spawn");
    rig_do(as(&test, ANN),
           "{'op': 'spawn', 'body': {'name': 'toy', 'position': [0, 1, 5], 'transient': true, " BALL
           "}}");
    rig_do(as(&test, REFEREE), "{'op': 'save', 'slot': 'a'}");
    cairn_world_client_left(test.world, ANN);
    join(&test, BOB, "bob", NULL);
    rig_do(&test, "{'op': 'restore', 'slot': 'a'}");
    rig_step(&test, 1);
    cr_assert_null(rig_try(&test, "{'op': 'get', 'body': 'toy'}"));
    rig_do(&test, "{'op': 'get', 'body': 'player.ann'}");
    rig_step(&test, 61);
    cr_assert_null(rig_try(&test, "{'op': 'get', 'body': 'player.ann'}"));
    rig_do(&test, "{'op': 'get', 'body': 'player.bob'}");
    rig_close(&test);
}

Test(lockstep, slots_are_bounded_in_number_and_size)
{
    rig test = open_paused(PENDULUM);
    rig_do(&test, "{'op': 'save', 'slot': 'a'}");
    rig_do(&test, "{'op': 'save', 'slot': 'b'}");
    rig_do(&test, "{'op': 'save', 'slot': 'b'}");
    rig_expect_refusal(&test, "{'op': 'save', 'slot': 'c'}", CAIRN_ERROR_LIMIT, "--max-slots");
    rig_do(&test, "{'op': 'spawn', 'body': {'position': [0, 9, 0], " BALL
                  ", 'repeat': {'count': [20, 1, 20], 'step': [2, 0, 2]}}}");
    rig_expect_refusal(&test, "{'op': 'save', 'slot': 'b'}", CAIRN_ERROR_LIMIT,
                       "--max-saved-bytes");
    rig_do(&test, "{'op': 'restore', 'slot': 'b'}");
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 5);
    const double both = rig_number(rig_do(&test, "{'op': 'status'}"), "saved_bytes");
    rig_do(&test, "{'op': 'forget', 'slot': 'a'}");
    cr_assert(both > 0 && rig_number(rig_do(&test, "{'op': 'status'}"), "saved_bytes") == both / 2);
    rig_close(&test);
}

Test(lockstep, a_script_loops_by_restoring_and_cannot_hang_the_world)
{
    rig test = rig_open("{'bodies': [" COLUMN "], 'script': [{'at': 0.1, 'op': 'save', 'slot': "
                        "'a'}, {'at': 0.2, 'op': 'restore', 'slot': 'a'}]}");
    rig_step(&test, 15);
    cr_assert_eq(cairn_world_get_figures(test.world).tick, 9);
    rig_close(&test);
    test = rig_open("{'bodies': [], 'script': [{'at': 0, 'op': 'save', 'slot': 'a'}, {'at': 0, "
                    "'op': 'restore', 'slot': 'a'}]}");
    rig_step(&test, 3);
    cr_assert_eq(cairn_world_get_figures(test.world).tick, 3);
    rig_close(&test);
}
