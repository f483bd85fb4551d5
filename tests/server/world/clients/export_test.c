#include "tests/server/world/rig.h"

#include "proto/json/json.h"
#include "server/scenes/builtin.h"

static rig reload(rig *test)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_buffer text = {0};
    cairn_error error;
    cairn_json_write(&text, rig_do(test, "{'op': 'export'}"), CAIRN_JSON_INDENTED);
    cairn_world *world = cairn_world_load_text(cairn_buffer_bytes(&text), &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    cairn_buffer_free(&text);
    return rig_adopt(world);
}

/* The same structure and text, and numbers that differ by rounding at most. */
static bool is_alike(const msgpack_object *a, const msgpack_object *b)
{
    double x = 0;
    double y = 0;
    if (cairn_value_to_real(a, &x) && cairn_value_to_real(b, &y)) {
        return fabs(x - y) <= 1e-5 * (1 + fabs(x));
    }
    if (a->type != b->type || (a->type != MSGPACK_OBJECT_ARRAY && a->type != MSGPACK_OBJECT_MAP)) {
        return msgpack_object_equal(*a, *b);
    }
    const bool is_map = a->type == MSGPACK_OBJECT_MAP;
    bool alike =
        is_map ? a->via.map.size == b->via.map.size : a->via.array.size == b->via.array.size;
    for (uint32_t i = 0; alike && i < cairn_value_length(a); i++) {
        alike = is_alike(cairn_value_at(a, i), cairn_value_at(b, i));
    }
    for (uint32_t i = 0; alike && is_map && i < a->via.map.size; i++) {
        alike = is_alike(&a->via.map.ptr[i].key, &b->via.map.ptr[i].key) &&
                is_alike(&a->via.map.ptr[i].val, &b->via.map.ptr[i].val);
    }
    return alike;
}

Test(export, of_each_builtin_scene_loads_as_the_same_world)
{
    const cairn_world_config config = cairn_world_default_config();
    for (size_t i = 0; cairn_builtin_scene_at(i); i++) {
        const cairn_builtin_scene *scene = cairn_builtin_scene_at(i);
        cairn_error error;
        rig test = rig_adopt(cairn_world_load_text(scene->text, &config, &error));
        rig_step(&test, 10);
        rig copy = reload(&test);
        cr_assert(is_alike(&test.result.root, rig_do(&copy, "{'op': 'export'}")), "%s",
                  scene->name);
        rig_close(&copy);
        rig_close(&test);
    }
}

Test(export, keeps_a_joints_zero_and_its_unnamed_bodies)
{
    rig test =
        rig_open("{" WEIGHTLESS ", 'bodies': [{'position': [9, 9, 9], " BALL "}, {" CUBE "}],"
                 "'joints': [{'type': 'hinge', 'a': 2, 'anchor': [0, 0, 0], 'axis': [0, 1, 0],"
                 "'limits': [0, 1], 'motor': {'speed': 1, 'max_force': 1e4}}]}");
    rig_do(&test, "{'op': 'remove', 'body': 1}");
    rig_step(&test, 30);
    rig copy = reload(&test);
    rig_step(&copy, 90);
    rig_expect_near(rig_number(rig_do(&copy, "{'op': 'get', 'body': 1}"), "rotation.1"), sin(0.5),
                    0.01);
    rig_close(&copy);
    rig_close(&test);
}

Test(export, keeps_sleepers_asleep_and_they_still_wake_when_their_support_goes)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    rig_step(&test, 90);
    rig copy = reload(&test);
    rig_step(&copy, 5);
    cr_assert_eq(cairn_world_get_figures(copy.world).asleep, 3);
    rig_do(&copy, "{'op': 'remove', 'body': 'crate.0'}");
    rig_step(&copy, 120);
    rig_expect_near(rig_get(&copy, "crate.2", "position.1"), 1.5, 0.01);
    rig_close(&copy);
    rig_close(&test);
}

Test(export, of_a_large_world_comes_in_slices_and_shows_one_tick)
{
    rig test =
        rig_open("{'bodies': [{" BALL ", 'repeat': {'count': [80, 1, 80], 'step': [2, 0, 2]}}]}");
    const uint64_t before = rig_digest(&test);
    cr_assert_eq(rig_slice(&test, "{'op': 'export'}"), CAIRN_COMMAND_UNFINISHED);
    test.caller.client = 2;
    rig_do(&test, "{'op': 'remove', 'body': 6400}");
    rig_step(&test, 1);
    cr_assert_eq(rig_slice(&test, "{'op': 'export'}"), CAIRN_COMMAND_UNFINISHED);
    cairn_world_client_left(test.world, 2);
    test.caller.client = 1;
    cr_assert_eq(rig_digest(&test), before);
    rig_close(&test);
}
