#include "tests/server/world/rig.h"

#include "common/containers/array.h"

#define TARGETS                                                                                    \
    "{" WEIGHTLESS ", 'bodies': ["                                                                 \
    "{'name': 'zone', 'type': 'static', 'sensor': true, 'position': [2, 0, 0], " CUBE "},"         \
    "{'name': 'light', 'mass': 1, 'position': [4, 0, 0], " CUBE "},"                               \
    "{'name': 'heavy', 'mass': 10, 'group': 2, 'position': [6, 0, 0], " CUBE "},"                  \
    "{'name': 'wall', 'type': 'static', 'position': [8, 0, 0], " CUBE "}]}"

#define RAY "'origin': [0, 0, 0], 'direction': [5, 0, 0]"

Test(search_ops, a_ray_gives_the_nearest_hit_within_its_distance)
{
    rig test = rig_open(TARGETS);
    rig_expect_json(rig_do(&test, "{'op': 'raycast', " RAY ", 'distance': 1e9}"),
                    "{'hit': true, 'body': 2, 'name': 'light', 'point': [3.5, 0, 0], "
                    "'normal': [-1, 0, 0], 'distance': 3.5}");
    rig_expect_json(rig_do(&test, "{'op': 'raycast', " RAY ", 'distance': 3.4}"), "{'hit': false}");
    rig_expect_refusal(
        &test, "{'op': 'raycast', 'origin': [0, 0, 0], 'direction': [0, 0, 0], 'distance': 1}",
        CAIRN_ERROR_BAD_REQUEST, "direction: must not be zero");
    rig_close(&test);
}

Test(search_ops, filters_choose_what_can_be_hit)
{
    static const char *const FILTERS[] = {"'sensors': true", "'types': ['dynamic']", "'mask': 2",
                                          "'ignore': ['light', 3]"};
    rig test = rig_open(TARGETS);
    for (size_t i = 0; i < CAIRN_COUNT_OF(FILTERS); i++) {
        const msgpack_object *hit =
            rig_do(&test, "{'op': 'raycast', " RAY ", 'distance': 99, %s}", FILTERS[i]);
        cr_assert_eq(rig_number(hit, "body"), (double)i + 1, "%s", FILTERS[i]);
    }
    rig_expect_refusal(&test, "{'op': 'raycast', " RAY ", 'distance': 9, 'ignore': [1, 'x']}",
                       CAIRN_ERROR_NOT_FOUND, "ignore[1]: no body is named 'x'");
    rig_close(&test);
}

Test(search_ops, a_shape_is_cast_and_overlapped_as_it_is_turned)
{
#define POLE "'shape': {'type': 'capsule', 'radius': 0.25, 'length': 4}, 'rotation': [0, 0, 1, 1]"
    rig test = rig_open(TARGETS);
    const msgpack_object *hit =
        rig_do(&test, "{'op': 'shape_cast', " RAY ", 'distance': 9, " POLE "}");
    rig_expect_near(rig_number(hit, "distance"), 1.25, 0.005);
    rig_expect_json(rig_do(&test, "{'op': 'overlap', 'position': [6, 0, 0], " POLE "}"),
                    "{'bodies': [2, 3, 4], 'more': false}");
    rig_expect_refusal(&test, "{'op': 'overlap', 'position': [0, 0, 0], 'shape': {'type': 'mesh'}}",
                       CAIRN_ERROR_UNSUPPORTED, "shape.type: ");
    rig_close(&test);
}

Test(search_ops, an_explosion_falls_off_linearly)
{
    rig test = rig_open(TARGETS);
    rig_expect_json(
        rig_do(&test, "{'op': 'explode', 'position': [5, 0, 0], 'radius': 4, 'impulse': 8}"),
        "{'count': 2}");
    rig_expect_near(rig_get(&test, "light", "velocity.0"), -6, 1e-5);
    rig_expect_near(rig_get(&test, "heavy", "velocity.0"), 0.6, 1e-5);
    rig_do(&test, "{'op': 'explode', 'position': [6, -1, 0], 'radius': 2, 'speed': 8}");
    rig_expect_near(rig_get(&test, "heavy", "velocity.1"), 4, 1e-5);
    cr_assert_eq(rig_get(&test, "light", "velocity.1"), 0);
    rig_close(&test);
}

Test(search_ops, an_absurd_explosion_stays_within_the_speed_limit)
{
    rig test = rig_open(TARGETS);
    rig_do(&test, "{'op': 'explode', 'position': [4, 0, 0], 'radius': 1, 'impulse': 1e18}");
    rig_expect_near(rig_get(&test, "light", "velocity.1"), 1995, 5);
    rig_close(&test);
}
