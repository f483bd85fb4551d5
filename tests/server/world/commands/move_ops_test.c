#include "tests/server/world/rig.h"

#include "common/containers/array.h"

#define DECK "{'name': 'deck', 'type': 'kinematic', 'shape': {'type': 'box', 'size': [4, 1, 4]}}"
#define MOVE "{'op': 'move_to', 'body': 'deck', 'position': [2, 0, 0], 'seconds': 4}"

Test(move_ops, a_deck_carries_its_sleeping_load_and_stops)
{
    rig test =
        rig_open("{'bodies': [" DECK ", {'name': 'crate', 'position': [0, 1, 0], " CUBE "}]}");
    rig_step(&test, 90);
    cr_assert(rig_get(&test, "crate", "asleep"));
    rig_do(&test, MOVE);
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "deck", "position.0"), 0.5, 1e-6);
    rig_step(&test, 180);
    rig_expect_near(rig_get(&test, "deck", "position.0"), 2, 1e-6);
    cr_assert_eq(rig_get(&test, "deck", "velocity.0"), 0);
    rig_step(&test, 90);
    rig_expect_near(rig_get(&test, "crate", "position.0"), 2, 0.01);
    cr_assert(rig_get(&test, "crate", "asleep"));
    rig_close(&test);
}

Test(move_ops, a_door_turns_the_short_way_about_its_origin)
{
    rig test = rig_open("{'bodies': [{'name': 'door', 'type': 'kinematic', 'shape': {'type': "
                        "'compound', 'children': [{'position': [2, 0, 0], " CUBE "}]}}]}");
    rig_do(&test, "{'op': 'move_to', 'body': 1, 'rotation': [0, -0.96, 0, -0.28], "
                  "'seconds': 0.505}");
    rig_step(&test, 15);
    rig_expect_near(rig_get(&test, "door", "angular_velocity.1"), 2 * asin(0.96) / 0.505, 1e-4);
    rig_expect_near(rig_get(&test, "door", "position.0"), 0, 1e-5);
    rig_step(&test, 30);
    rig_expect_near(rig_get(&test, "door", "rotation.1"), 0.96, 1e-6);
    rig_expect_near(rig_get(&test, "door", "position.2"), 0, 1e-5);
    rig_close(&test);
}

Test(move_ops, other_commands_on_the_body_end_its_move)
{
    static const struct {
        const char *command;
        double end;
    } CASES[] = {
        {"{'op': 'teleport', 'body': 1, 'position': [9, 0, 0]}", 9},
        {"{'op': 'set_velocity', 'body': 1, 'velocity': [-1, 0, 0]}", -3.5},
        {"{'op': 'set', 'body': 1, 'body_type': 'static'}", 0.5},
        {"{'op': 'move_to', 'body': 1, 'position': [-1, 0, 0], 'seconds': 0}", -1},
        {"{'op': 'set', 'body': 1, 'friction': 1}", 2},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        rig test = rig_open("{'bodies': [" DECK "]}");
        rig_do(&test, MOVE);
        rig_step(&test, 60);
        rig_do(&test, "%s", CASES[i].command);
        rig_step(&test, 240);
        rig_expect_near(rig_get(&test, "deck", "position.0"), CASES[i].end, 1e-5);
        rig_close(&test);
    }
}

Test(move_ops, a_move_goes_on_in_an_export_and_a_checkpoint)
{
    rig test = rig_open("{'bodies': [{'type': 'kinematic', " BALL "}, " DECK "]}");
    rig_do(&test, "{'op': 'move_to', 'body': 1, 'position': [0, 9, 0], 'seconds': 9}");
    rig_do(&test, MOVE);
    rig_step(&test, 60);
    rig_do(&test, "{'op': 'remove', 'body': 1}");
    rig copies[] = {rig_reload(&test), rig_restore(&test)};
    for (size_t i = 0; i < CAIRN_COUNT_OF(copies); i++) {
        rig_step(&copies[i], 300);
        rig_expect_near(rig_get(&copies[i], "deck", "position.0"), 2, 1e-6);
        rig_close(&copies[i]);
    }
    rig_close(&test);
}

Test(move_ops, only_a_kinematic_body_moves_and_only_within_the_speed_limit)
{
    rig test = rig_open("{'bodies': [" DECK ", {" BALL "}]}");
    rig_expect_refusal(&test, "{'op': 'move_to', 'body': 2, 'position': [1, 0, 0], 'seconds': 1}",
                       CAIRN_ERROR_BAD_REQUEST, "body: must be kinematic, not dynamic");
    rig_expect_refusal(&test, "{'op': 'move_to', 'body': 1, 'position': [99, 0, 0], 'seconds': 0}",
                       CAIRN_ERROR_BAD_REQUEST, "seconds: is too short for this move");
    rig_expect_refusal(&test, "{'op': 'move_to', 'body': 1, 'seconds': 1}", CAIRN_ERROR_BAD_REQUEST,
                       "position: missing, and so is rotation");
    rig_close(&test);
}
