/* Each key of a joint: what it does, what set_joint makes of it, and what is refused. */
#include "tests/server/world/rig.h"

#include "common/containers/array.h"

#include <stdio.h>

#define BOB "{'name': 'bob', 'mass': 2, " BALL "}"
#define AT_BOB "'a': 'bob', 'anchor': [0, 0, 0]"
#define HINGE "'type': 'hinge', 'axis': [0, 0, 1], " AT_BOB
#define WHEEL "'type': 'wheel', 'axis': [0, 0, 1], " AT_BOB

static rig open_joint(const char *gravity, const char *keys)
{
    char scene[1024];
    snprintf(scene, sizeof scene,
             "{'world': {'gravity': %s}, 'bodies': [" BOB "], 'joints': [{'name': 'j', %s}]}",
             gravity, keys);
    return rig_open(scene);
}

static rig open_weightless(const char *keys)
{
    return open_joint("[0, 0, 0]", keys);
}

static double joint_number(rig *test, const char *path)
{
    return rig_number(rig_do(test, "{'op': 'get_joint', 'joint': 1}"), path);
}

static const msgpack_object *exported(rig *test, const char *path)
{
    return rig_at(rig_at(rig_do(test, "{'op': 'export'}"), "joints.0"), path);
}

static void set_joint(rig *test, const char *keys)
{
    rig_do(test, "{'op': 'set_joint', 'joint': 1, %s}", keys);
}

Test(joint_keys, a_servo_goes_to_its_target_within_its_speed)
{
    rig test = open_weightless(HINGE ", 'motor': {'target': 1, 'speed': 2, 'max_force': 100}");
    rig_step(&test, 15);
    rig_expect_near(joint_number(&test, "speed"), 2, 0.01);
    rig_step(&test, 120);
    rig_expect_near(joint_number(&test, "position"), 1, 0.002);
    set_joint(&test, "'motor': {'target': -0.5}");
    rig_step(&test, 15);
    rig_expect_near(joint_number(&test, "speed"), -2, 0.01);
    rig_do(&test, "{'op': 'set_motor', 'joint': 1, 'speed': 3}");
    rig_step(&test, 120);
    rig_expect_near(joint_number(&test, "position"), -0.5, 0.002);
    set_joint(&test, "'motor': {'target': null}");
    rig_step(&test, 60);
    rig_expect_near(joint_number(&test, "speed"), 3, 0.01);
    rig_close(&test);
}

Test(joint_keys, a_balls_motor_spins_it_or_turns_it_to_a_rotation)
{
    rig test = open_weightless("'type': 'ball', 'axis': [0, 1, 0], " AT_BOB
                               ", 'motor': {'speed': 2, 'max_force': 100}");
    rig_step(&test, 30);
    rig_expect_near(rig_get(&test, "bob", "angular_velocity.1"), 2, 0.01);
    set_joint(&test, "'motor': {'target': [0.6, 0, 0, 0.8]}");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "bob", "rotation.0"), 0.6, 0.002);
    rig_expect_near(rig_get(&test, "bob", "rotation.3"), 0.8, 0.002);
    set_joint(&test, "'motor': {'target': [0, 0.6, 0, 0.8]}, 'twist_limits': [-0.4, 0.4]");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "bob", "rotation.1"), sin(0.2), 0.01);
    rig_close(&test);
}

Test(joint_keys, friction_holds_a_load_up_to_its_size)
{
    rig test =
        open_joint("[0, -10, 0]", "'type': 'slider', 'a': 1, 'axis': [0, 1, 0], 'friction': 21");
    rig_step(&test, 60);
    rig_expect_near(joint_number(&test, "position"), 0, 0.001);
    set_joint(&test, "'friction': 16");
    rig_step(&test, 60);
    rig_expect_near(joint_number(&test, "speed"), -2, 0.02);
    rig_close(&test);
}

Test(joint_keys, jointed_bodies_collide_only_if_asked)
{
    rig test = rig_open("{'bodies': [" GROUND ", {'position': [0, 0.5, 0], " CUBE "}], 'joints': ["
                        "{'type': 'slider', 'a': 2, 'b': 1, 'axis': [0, 1, 0], 'collide': true}]}");
    rig_step(&test, 90);
    rig_expect_near(joint_number(&test, "position"), 0, 0.005);
    set_joint(&test, "'collide': null");
    rig_step(&test, 60);
    cr_assert_lt(joint_number(&test, "position"), -4);
    rig_close(&test);
}

Test(joint_keys, a_generic_joint_has_the_axes_of_its_frame)
{
    /* Its x is the world's y. */
    rig test = open_joint("[1, -10, 1]",
                          "'type': 'generic', 'rotation': [0, 0, 1, 1], " AT_BOB ", 'axes': {"
                          "'x': {'spring': {'stiffness': 200, 'damping_coefficient': 40}}, "
                          "'rotation_x': {'motor': {'speed': 1, 'max_force': 50}}}");
    rig_step(&test, 120);
    rig_expect_near(joint_number(&test, "axes.x.position"), -0.1, 0.002);
    rig_expect_near(joint_number(&test, "axes.rotation_x.speed"), 1, 0.01);
    cr_assert_null(rig_at(&test.result.root, "axes.z"));
    rig_expect_near(rig_get(&test, "bob", "angular_velocity.1"), 1, 0.01);
    set_joint(&test, "'axes': {'x': null, 'z': {'limits': [-1, 0.25]}}");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "bob", "position.1"), 0, 0.002);
    rig_expect_near(rig_get(&test, "bob", "position.2"), 0.25, 0.002);
    rig_expect_near(joint_number(&test, "axes.rotation_x.speed"), 1, 0.01);
    rig_close(&test);
}

Test(joint_keys, a_wheel_rides_steers_and_turns)
{
    rig test = open_joint("[0, -10, 0]",
                          WHEEL ", 'suspension': {'axis': [0, 1, 0], 'stiffness': 400, "
                                "'damping_coefficient': 50}, 'steering': {'max_force': 100}, "
                                "'motor': {'speed': 5, 'max_force': 10}");
    set_joint(&test, "'steering': {'target': 0.3}, 'suspension': {'stiffness': 200}");
    rig_step(&test, 120);
    rig_expect_near(joint_number(&test, "suspension.position"), -0.1, 0.002);
    rig_expect_near(joint_number(&test, "steering.position"), 0.3, 0.002);
    rig_expect_near(joint_number(&test, "speed"), 5, 0.01);
    rig_expect_near(rig_get(&test, "bob", "angular_velocity.0"), 5 * sin(0.3), 0.02);
    rig_close(&test);
}

Test(joint_keys, set_joint_merges_maps_and_nil_removes)
{
    rig test = open_weightless(HINGE ", 'limits': [-1, 1], 'break_force': 50, "
                                     "'spring': {'frequency': 2, 'damping': 1, 'rest': 0.5}");
    set_joint(&test, "'spring': {'damping': 0.5}, 'limits': null");
    rig_expect_json(exported(&test, "spring"), "{'frequency': 2, 'damping': 0.5, 'rest': 0.5}");
    cr_assert(!exported(&test, "limits") && exported(&test, "break_force"));
    set_joint(&test, "'spring': {'stiffness': 30}, 'break_force': null");
    rig_expect_json(exported(&test, "spring"), "{'stiffness': 30, 'rest': 0.5}");
    cr_assert_null(exported(&test, "break_force"));
    cr_assert(rig_try_undefined(
        &test, "{'op': 'set_joint', 'joint': 1, 'spring': 'undefined', 'friction': 1}"));
    cr_assert(exported(&test, "spring"));
    set_joint(&test, "'spring': null");
    cr_assert_null(exported(&test, "spring"));
    rig_close(&test);
}

Test(joint_keys, a_distance_joint_keeps_its_length_when_its_spring_goes)
{
    rig test = open_weightless("'type': 'distance', 'a': 1, 'anchor_a': [0, 0, 0], "
                               "'anchor_b': [0, 2, 0], 'spring': {'frequency': 1}");
    set_joint(&test, "'length': 3");
    set_joint(&test, "'spring': null");
    rig_step(&test, 60);
    rig_expect_near(joint_number(&test, "position"), 3, 0.002);
    rig_close(&test);
}

Test(joint_keys, a_batch_may_pass_a_name_from_one_joint_to_another)
{
    rig test = open_weightless(HINGE);
    rig_do(&test, "{'op': 'add_joint', 'joint': {'name': 'k', " HINGE "}}");
    rig_expect_refusal(&test, "{'op': 'set_joint', 'joint': 'k', 'name': 'j'}",
                       CAIRN_ERROR_NAME_TAKEN, "name: another joint is named 'j'");
    rig_expect_refusal(&test,
                       "{'op': 'batch', 'commands': [{'op': 'set_joint', 'joint': 'j', 'name': "
                       "null}, {'op': 'get_joint', 'joint': 'j'}]}",
                       CAIRN_ERROR_NOT_FOUND, "commands[1].joint");
    rig_do(&test, "{'op': 'batch', 'commands': [{'op': 'set_joint', 'joint': 'j', 'name': 'old'}, "
                  "{'op': 'set_joint', 'joint': 'k', 'name': 'j'}]}");
    cr_assert_eq(rig_number(rig_do(&test, "{'op': 'get_joint', 'joint': 'j'}"), "id"), 2);
    cr_assert_eq(rig_number(rig_do(&test, "{'op': 'get_joint', 'joint': 'old'}"), "id"), 1);
    cr_assert_null(rig_try(&test, "{'op': 'get_joint', 'joint': 'k'}"));
    rig_close(&test);
}

Test(joint_keys, a_bad_setting_is_refused_by_name)
{
    static const char *const GENERIC = "'type': 'generic', 'axes': {'x': {}}, " AT_BOB;
    static const char *const SOCKET = "'type': 'ball', " AT_BOB;
    static const char *const SPRUNG = WHEEL ", 'suspension': {'axis': [0, 1, 0], 'stiffness': 9}";
    const char *const cases[][3] = {
        {HINGE, "'a': 1", "a: unknown key"},
        {HINGE, "'length': null", "has no property to set"},
        {HINGE, "'friction': -1", "friction: must be from 0"},
        {HINGE, "'friction': 1, 'limits': [1, 0]", "limits: the low one"},
        {HINGE, "'twist_limits': [0, 1]", "twist_limits: a hinge joint has none"},
        {HINGE, "'motor': {'target': 1}", "motor.max_force: missing"},
        {HINGE, "'motor': {'target': [0, 0, 0, 1], 'max_force': 1}", "motor.target: must be a num"},
        {HINGE, "'spring': {'rest': 1}", "spring.frequency: missing, and so is stiffness"},
        {HINGE, "'spring': {'stiffness': 1, 'frequency': 1}", "spring.frequency: give either"},
        {HINGE, "'spring': {'stiffness': 1, 'damping': 1}", "spring.damping: is a ratio"},
        {SOCKET, "'motor': {'target': 1, 'max_force': 1}", "motor.target: must be a rotation"},
        {SOCKET, "'spring': {'frequency': 1, 'rest': 1}", "spring.rest: a ball joint has none"},
        {GENERIC, "'axes': {'w': {}}", "axes.w: unknown key"},
        {GENERIC, "'axes': {'y': true}", "axes.y: must be a map"},
        {GENERIC, "'axes': {'x': {'motor': {'speed': 1}}}", "axes.x.motor.max_force: missing"},
        {GENERIC, "'axes': {'z': {'spring': {'stiffness': -1}}}", "axes.z.spring.stiffness: must"},
        {SPRUNG, "'suspension': {'axis': [1, 0, 0]}", "suspension.axis: is fixed"},
        {SPRUNG, "'suspension': {'limits': [1, 0]}", "suspension.limits: the low one"},
        {SPRUNG, "'steering': {'target': 1}", "steering.max_force: missing"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        char command[256];
        snprintf(command, sizeof command, "{'op': 'set_joint', 'joint': 1, %s}", cases[i][1]);
        rig test = open_weightless(cases[i][0]);
        rig_expect_refusal(&test, command, CAIRN_ERROR_BAD_REQUEST, cases[i][2]);
        rig_close(&test);
    }
}

Test(joint_keys, a_joint_that_cannot_be_placed_is_refused_by_name)
{
    static const char *const CASES[][2] = {
        {WHEEL, "joint.suspension: missing"},
        {WHEEL ", 'suspension': {}", "joint.suspension.axis: missing"},
        {WHEEL ", 'suspension': {'axis': [0, 0.1, 1]}", "joint.suspension.axis: must be at least"},
        {"'type': 'generic', " AT_BOB, "joint.axes: missing"},
        {"'type': 'ball', 'twist_limits': [0, 1], " AT_BOB, "joint.axis: missing"},
        {"'type': 'grab', " AT_BOB, "'generic' or 'wheel', not 'grab'"},
    };
    rig test = open_weightless(HINGE);
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        char command[256];
        snprintf(command, sizeof command, "{'op': 'add_joint', 'joint': {%s}}", CASES[i][0]);
        rig_expect_refusal(&test, command, CAIRN_ERROR_BAD_REQUEST, CASES[i][1]);
    }
    rig_close(&test);
}

Test(joint_keys, an_export_and_a_checkpoint_go_on_as_their_world_does)
{
    static const char *const JOINTS[] = {
        "'type': 'ball', 'axis': [1, 1, 0], 'twist_limits': [-2, 2], 'friction': 0.1, "
        "'motor': {'target': [0.6, 0, 0, 0.8], 'speed': 0.4, 'max_force': 9}",
        "'type': 'wheel', 'axis': [0, 0.3, 1], 'motor': {'speed': 9, 'max_force': 50}, "
        "'suspension': {'axis': [0, 1, 0], 'stiffness': 90, 'rest': 0.2, 'limits': [-1, 1]}, "
        "'steering': {'target': 9, 'speed': 4, 'max_force': 50}",
        "'type': 'generic', 'rotation': [1, 2, 3, 4], 'axes': {'y': {'spring': {'frequency': 1, "
        "'rest': 0.3}}, 'rotation_x': {}, 'rotation_y': {'motor': {'target': 8, 'speed': 4, "
        "'max_force': 50}}}",
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(JOINTS); i++) {
        char scene[1024];
        snprintf(scene, sizeof scene,
                 "{" WEIGHTLESS ", 'bodies': [" BOB ", {'type': 'static', 'mask': 0, 'rotation': "
                 "[0, 1, 0, 2], " CUBE "}], 'joints': [{" AT_BOB ", 'b': 2, %s}]}",
                 JOINTS[i]);
        rig test = rig_open(scene);
        rig_step(&test, 70);
        rig copy = rig_reload(&test);
        rig restored = rig_restore(&test);
        cr_assert_eq(rig_digest(&copy), rig_digest(&test), "%s", JOINTS[i]);
        rig_step(&restored, 90);
        rig_step(&test, 90);
        rig_step(&copy, 90);
        static const char *const PATHS[] = {"position.1", "rotation.0", "rotation.1", "rotation.2"};
        for (size_t k = 0; k < CAIRN_COUNT_OF(PATHS); k++) {
            rig_expect_near(rig_get(&copy, "bob", PATHS[k]), rig_get(&test, "bob", PATHS[k]), 0.01);
        }
        cr_assert_eq(rig_digest(&restored), rig_digest(&test), "%s", JOINTS[i]);
        rig_close(&restored);
        rig_close(&copy);
        rig_close(&test);
    }
}
