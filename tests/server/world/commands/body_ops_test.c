#include "common/containers/hash.h"
#include "tests/server/world/rig.h"

#include <string.h>

#include "common/containers/array.h"
#include "proto/json/json.h"

static rig sleeping_column(void)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    rig_step(&test, 90);
    cr_assert_eq(cairn_world_get_figures(test.world).asleep, 3);
    return test;
}

Test(body_ops, spawn_never_uses_an_id_again_but_may_use_a_name)
{
    rig test = sleeping_column();
    rig_expect_json(rig_do(&test, "{'op': 'remove', 'body': 'crate.2'}"), "{}");
    rig_expect_json(rig_do(&test, "{'type': 'command', 'request': 7, 'op': 'spawn', 'body': "
                                  "{'name': 'crate.2', 'position': [5, 6, 7], " BALL "}}"),
                    "{'ids': [5]}");
    rig_expect_json(rig_do(&test, "{'op': 'get', 'body': 5.0}"),
                    "{'id': 5, 'name': 'crate.2', 'position': [5, 6, 7], 'rotation': [0, 0, 0, 1], "
                    "'velocity': [0, 0, 0], 'angular_velocity': [0, 0, 0], 'asleep': false}");
    rig_expect_refusal(&test, "{'op': 'get', 'body': 4}", CAIRN_ERROR_NOT_FOUND,
                       "body: no body has the id 4");
    rig_close(&test);
}

Test(body_ops, a_spawn_whose_last_copy_has_a_taken_name_makes_none)
{
    rig test = rig_open("{'bodies': [{'name': 'b.2', " BALL "}]}");
    rig_expect_refusal(&test,
                       "{'op': 'spawn', 'body': {'name': 'b', " BALL
                       ", 'repeat': {'count': [3, 1, 1], 'step': [1, 0, 0]}}}",
                       CAIRN_ERROR_NAME_TAKEN, "body.name: another body is named 'b.2'");
    rig_expect_json(rig_do(&test, "{'op': 'spawn', 'body': {" BALL "}}"), "{'ids': [2]}");
    rig_close(&test);
}

Test(body_ops, teleport_and_set_velocity_leave_what_they_do_not_name)
{
    rig test = rig_open("{'bodies': [{'position': [1, 2, 3], 'velocity': [0.1, 0, 0], " BALL "}]}");
    rig_do(&test, "{'op': 'teleport', 'body': 1, 'rotation': [0, 0, 5, 0]}");
    rig_do(&test, "{'op': 'set_velocity', 'body': 1, 'angular_velocity': [0, 4, 0]}");
    rig_expect_json(rig_do(&test, "{'op': 'get', 'body': 1}"),
                    "{'id': 1, 'position': [1, 2, 3], 'rotation': [0, 0, 1, 0], "
                    "'velocity': [0.1, 0, 0], 'angular_velocity': [0, 4, 0], 'asleep': false}");
    rig_close(&test);
}

Test(body_ops, whatever_could_move_a_sleeper_wakes_it)
{
    static const char *const COMMANDS[] = {
        "{'op': 'wake', 'body': 2}",
        "{'op': 'remove', 'body': 'ground'}",
        "{'op': 'teleport', 'body': 'ground', 'position': [0, -2, 0]}",
        "{'op': 'set_velocity', 'body': 2, 'velocity': [0.01, 0, 0]}",
        "{'op': 'impulse', 'body': 2, 'impulse': [0.1, 0, 0]}",
        "{'op': 'force', 'body': 2, 'force': [1, 0, 0], 'seconds': 1}",
        "{'op': 'set', 'body': 'ground', 'mask': 0}",
        "{'op': 'set', 'body': 2, 'can_sleep': false}",
        "{'op': 'set_gravity', 'gravity': [0, 1, 0]}",
        "{'op': 'explode', 'position': [1, 0, 0], 'radius': 2, 'speed': 1}",
        "{'op': 'grab', 'body': 2, 'target': [1, 1, 1]}",
        "{'op': 'add_joint', 'joint': {'type': 'fixed', 'a': 2}}",
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(COMMANDS); i++) {
        rig test = sleeping_column();
        rig_do(&test, "%s", COMMANDS[i]);
        rig_step(&test, 1);
        cr_assert_eq(rig_get(&test, "crate.2", "asleep"), false, "%s", COMMANDS[i]);
        rig_close(&test);
    }
}

Test(body_ops, refusals_name_their_cause_and_wake_nobody)
{
    static const char *const REFUSALS[][2] = {
        {"[]", "the command: must be a map"},
        {"{}", "op: missing"},
        {"{'op': 'fly'}", "op: there is no command 'fly'"},
        {"{'op': 'wake'}", "body: missing"},
        {"{'op': 'wake', 'body': 0}", "body: must be a name or an id, not 0"},
        {"{'op': 'wake', 'body': 2, 'at': 1}", "at: unknown key"},
        {"{'op': 'teleport', 'body': 2}", "position: missing, and so is rotation"},
        {"{'op': 'teleport', 'body': 2, 'position': [0, 9, 0], 'rotation': [0, 0, 0, 0]}",
         "rotation: must not be zero"},
        {"{'op': 'set_velocity', 'body': 2, 'velocity': [3000, 0, 0]}", "velocity: "},
        {"{'op': 'set_velocity', 'body': 'ground', 'velocity': [1, 0, 0]}", "static"},
        {"{'op': 'impulse', 'body': 2, 'impulse': [1e9, 0, 0]}", "impulse: "},
        {"{'op': 'impulse', 'body': 1, 'impulse': [1, 0, 0]}", "body: must be dynamic, not static"},
        {"{'op': 'force', 'body': 2, 'force': [1, 0, 0]}", "seconds: missing"},
        {"{'op': 'force', 'body': 2, 'torque': [1e25, 0, 0], 'seconds': 1}", "torque"},
        {"{'op': 'set', 'body': 2}", "set: has no property to set"},
        {"{'op': 'set', 'body': 2, 'type': 'static'}", "'body_type'"},
        {"{'op': 'set', 'body': 2, 'name': 'new', 'friction': -1}", "friction: "},
        {"{'op': 'set_gravity', 'gravity': [0, 1e6, 0]}", "gravity"},
        {"{'op': 'explode', 'position': [0, 0, 0], 'radius': 0, 'speed': 1}", "radius: "},
    };
    rig test = sleeping_column();
    for (size_t i = 0; i < CAIRN_COUNT_OF(REFUSALS); i++) {
        rig_expect_refusal(&test, REFUSALS[i][0], CAIRN_ERROR_BAD_REQUEST, REFUSALS[i][1]);
    }
    rig_close(&test);
}

/* Gives `value` to each real number below `at` in turn. */
static int expect_each_refused(rig *test, msgpack_object *command, msgpack_object *at, double value)
{
    int count = 0;
    if (at->type == MSGPACK_OBJECT_FLOAT64) {
        const double good = at->via.f64;
        at->via.f64 = value;
        cr_assert_eq(cairn_world_execute(test->world, test->caller, command, &test->packed).status,
                     CAIRN_COMMAND_REFUSED);
        at->via.f64 = good;
        count++;
    }
    for (uint32_t i = 0; i < cairn_value_length(at); i++) {
        count += expect_each_refused(test, command, &at->via.array.ptr[i], value);
    }
    for (uint32_t i = 0; at->type == MSGPACK_OBJECT_MAP && i < at->via.map.size; i++) {
        count += expect_each_refused(test, command, &at->via.map.ptr[i].val, value);
    }
    return count;
}

Test(body_ops, no_number_may_be_nan_or_infinite)
{
#define V "[0.5, 0.5, 0.5]"
    static const char BATCH[] =
        "{'op': 'batch', 'commands': [{'op': 'spawn', 'body': {" BALL ", 'position': " V
        ", 'velocity': " V ", 'rotation': [0.5, 0.5, 0.5, 0.5], 'mass': 0.5, 'data': [0.5],"
        " 'repeat': {'count': [1.0, 1, 1], 'step': " V "}}},"
        "{'op': 'impulse', 'body': 2.0, 'impulse': " V ", 'point': " V "},"
        "{'op': 'force', 'body': 2, 'torque': " V ", 'seconds': 0.5},"
        "{'op': 'grab', 'body': 2, 'target': " V ", 'frequency': 0.5, 'max_force': 0.5},"
        "{'op': 'set', 'body': 2, 'friction': 0.5}, {'op': 'set_gravity', 'gravity': " V "},"
        "{'op': 'raycast', 'origin': " V ", 'direction': " V ", 'distance': 0.5},"
        "{'op': 'explode', 'position': " V ", 'radius': 0.5, 'impulse': 0.5},"
        "{'op': 'add_joint', 'joint': {'type': 'hinge', 'a': 2, 'anchor': " V ", 'axis': " V
        ", 'limits': [-0.5, 0.5], 'motor': {'speed': 0.5, 'max_force': 0.5}, 'break_force': "
        "0.5}}]}";
    rig test = sleeping_column();
    cairn_buffer text = rig_requote(BATCH);
    cairn_json json;
    cairn_error error;
    cr_assert(cairn_json_parse(&json, cairn_buffer_bytes(&text), &error));
    cr_assert_gt(expect_each_refused(&test, &json.root, &json.root, NAN), 50);
    cr_assert_gt(expect_each_refused(&test, &json.root, &json.root, -INFINITY), 50);
    rig_do(&test, "%s", BATCH);
    cairn_json_free(&json);
    cairn_buffer_free(&text);
    rig_close(&test);
}

Test(body_ops, set_changes_only_what_it_names)
{
    rig test = rig_open("{'bodies': [{'name': 'a', 'mass': 3, 'friction': 0.25, 'data': 1, " BALL
                        ", 'repeat': {'count': [2, 1, 1], 'step': [0, 0, 0]}}]}");
    rig_do(&test, "{'op': 'set', 'body': 1, 'name': 'b', 'density': 2, 'data': null, " CUBE "}");
    rig_expect_json(rig_do(&test, "{'op': 'describe', 'body': 'b'}"),
                    "{'id': 1, 'mass': 2, 'body': {'name': 'b', " CUBE
                    ", 'position': [0, 0, 0], 'density': 2, 'friction': 0.25}}");
    rig_do(&test, "{'op': 'set', 'body': 2, 'body_type': 'static', 'color': '#010203'}");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 'a.1'}"), "body"),
                    "{'name': 'a.1', " BALL ", 'position': [0, 0, 0], 'type': 'static', 'mass': 3, "
                    "'friction': 0.25, 'color': '#010203', 'data': 1}");
    rig_expect_refusal(&test, "{'op': 'get', 'body': 'a.0'}", CAIRN_ERROR_NOT_FOUND, "'a.0'");
    rig_expect_refusal(&test, "{'op': 'set', 'body': 2, 'name': 'b'}", CAIRN_ERROR_NAME_TAKEN,
                       "'b'");
    rig_close(&test);
}

Test(body_ops, transient_bodies_leave_with_their_own_client)
{
    rig test = rig_open("{'bodies': [{'name': 'scenery', 'transient': true, " BALL "}]}");
    for (test.caller.client = 1; test.caller.client <= 2; test.caller.client++) {
        rig_do(&test, "{'op': 'spawn', 'body': {'transient': true, " BALL "}}");
        rig_do(&test, "{'op': 'spawn', 'body': {" BALL "}}");
    }
    cairn_world_client_left(test.world, 1);
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 4);
    cr_assert_null(rig_try(&test, "{'op': 'get', 'body': 2}"));

    rig_do(&test, "{'op': 'reset'}");
    rig_do(&test, "{'op': 'spawn', 'body': {" BALL
                  ", 'repeat': {'count': [4, 1, 1], 'step': [2, 0, 0]}}}");
    cairn_world_client_left(test.world, 2);
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 5, "a new epoch's ids are not its");
    rig_close(&test);
}

/* The second word of TWIN cancels the difference that its first makes to an unseeded hash. */
Test(body_ops, names_made_to_collide_are_told_apart)
{
    static const char NAME[] = "crate000czzFz059";
    static const char TWIN[] = "box00020zoLzkzzx";
    cr_assert_eq(cairn_hash_bytes(0, NAME, strlen(NAME)), cairn_hash_bytes(0, TWIN, strlen(TWIN)));
    rig test = rig_open("{'bodies': [{'name': 'crate000czzFz059', " BALL "}]}");
    rig_do(&test, "{'op': 'spawn', 'body': {'name': 'box00020zoLzkzzx', " BALL "}}");
    rig_do(&test, "{'op': 'remove', 'body': 'crate000czzFz059'}");
    rig_do(&test, "{'op': 'remove', 'body': 'box00020zoLzkzzx'}");
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 0);
    rig_close(&test);
}
