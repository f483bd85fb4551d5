#include "tests/server/world/rig.h"

#define BOB "{'name': 'bob', 'mass': 2, 'position': [0, -1, 0], " BALL "}"

static double joint_position(rig *test)
{
    return rig_number(rig_do(test, "{'op': 'get_joint', 'joint': 1}"), "position");
}

Test(joint_ops, a_joint_holds_until_it_is_removed)
{
    rig test = rig_open("{'bodies': [" BOB "]}");
    rig_expect_json(rig_do(&test,
                           "{'op': 'add_joint', 'joint': {'name': 'rod', 'type': 'distance', "
                           "'a': 'bob', 'anchor_a': [0, -1, 0], 'anchor_b': [0, 2, 0]}}"),
                    "{'id': 1}");
    rig_step(&test, 20);
    rig_expect_near(joint_position(&test), 3, 0.002);
    rig_expect_near(rig_number(&test.result.root, "force.1"), 2 * 9.81, 0.2);
    rig_step(&test, 60);
    rig_do(&test, "{'op': 'remove_joint', 'joint': 'rod'}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "bob", "position.1"), -1 - 9.81 / 2, 0.1);
    rig_expect_refusal(&test, "{'op': 'remove_joint', 'joint': 'rod'}", CAIRN_ERROR_NOT_FOUND,
                       "joint: no joint is named 'rod'");
    rig_close(&test);
}

Test(joint_ops, a_motor_drives_a_relative_to_b_up_to_its_limits)
{
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [" BOB "], 'joints': [{'type': 'slider', "
                        "'a': 'bob', 'axis': [0, 0, 2], 'limits': [-0.5, 3], "
                        "'motor': {'speed': 1, 'max_force': 1e4}}]}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "bob", "position.2"), 1, 0.02);
    rig_do(&test, "{'op': 'set_motor', 'joint': 1, 'speed': -2}");
    rig_step(&test, 120);
    rig_expect_near(joint_position(&test), -0.5, 0.05);
    rig_expect_refusal(&test, "{'op': 'set_motor', 'joint': 1, 'max_force': -1}",
                       CAIRN_ERROR_BAD_REQUEST, "max_force");
    rig_close(&test);
}

Test(joint_ops, a_spring_pulls_to_its_rest)
{
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [" BOB "], 'joints': [{'type': 'hinge', "
                        "'a': 'bob', 'anchor': [0, -1, 0], 'axis': [0, 1, 0], "
                        "'spring': {'frequency': 3, 'damping': 1, 'rest': 0.5}}]}");
    rig_step(&test, 120);
    rig_expect_near(joint_position(&test), 0.5, 0.01);
    rig_expect_near(rig_get(&test, "bob", "rotation.1"), sin(0.25), 0.01);
    rig_close(&test);
}

Test(joint_ops, a_body_takes_its_joints_and_their_names_with_it)
{
    const char *weld = "{'op': 'add_joint', 'joint': {'name': 'j', 'type': 'fixed', 'a': 3}}";
    rig test = rig_open("{'bodies': [" COLUMN "], 'joints': [{'name': 'j', 'type': 'fixed', "
                        "'a': 'crate.0', 'b': 'crate.1'}]}");
    rig_expect_refusal(&test, weld, CAIRN_ERROR_NAME_TAKEN, "joint.name: ");
    rig_expect_refusal(&test, "{'op': 'set_motor', 'joint': 'j', 'speed': 1}",
                       CAIRN_ERROR_BAD_REQUEST, "a fixed joint has no motor");
    rig_do(&test, "{'op': 'remove', 'body': 'crate.0'}");
    cr_assert_eq(cairn_world_get_figures(test.world).joints, 0);
    rig_expect_json(rig_do(&test, "%s", weld), "{'id': 2}");
    rig_close(&test);
}

Test(joint_ops, joints_are_listed_a_page_at_a_time)
{
    cairn_world_config config = cairn_world_default_config();
    config.limits.query_results = 2;
    rig test = rig_open_with("{'bodies': [" BOB "]}", &config);
    for (int i = 1; i <= 9; i++) {
        rig_do(&test,
               "{'op': 'add_joint', 'joint': {'name': 'j%d', 'type': 'ball', 'a': 1, "
               "'anchor': [0, 0, 0]}}",
               i);
    }
    for (int i = 2; i <= 7; i++) {
        rig_do(&test, "{'op': 'remove_joint', 'joint': 'j%d'}", i);
    }
    const msgpack_object *page = rig_do(&test, "{'op': 'joints'}");
    cr_assert(rig_number(page, "joints.1.id") == 8 && rig_number(page, "more") == true);
    rig_expect_json(rig_do(&test, "{'op': 'joints', 'after': 8}"),
                    "{'joints': [{'id': 9, 'name': 'j9', 'type': 'ball', 'a': 1, "
                    "'local_anchor_a': [0, 1, 0], 'local_anchor_b': [0, 0, 0], "
                    "'local_axis': [1, 0, 0]}], 'more': false, 'revision': 15}");
    rig_close(&test);
}
