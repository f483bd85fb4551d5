#include "tests/server/world/rig.h"

#include "common/containers/array.h"

#include <stdio.h>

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

/* It skims the floor too closely for a plane to rule out any triangle, but hits none. */
#define BLOCK "'shape': {'type': 'box', 'size': [600, 460, 600]}"
#define SLIDE                                                                                      \
    "{'op': 'shape_cast', " BLOCK                                                                  \
    ", 'origin': [-230, 230.00005, -1000], 'direction': [0, 0, 1], 'distance': 2000}"

static void note_refusal(void *context, const cairn_script_report *report)
{
    *(int *)context += report->error && report->error->code == CAIRN_ERROR_LIMIT;
}

/* A level mesh of 7,200 triangles from x, z = 0 to 60, and a budget too small to test them all. */
static rig open_floor(const char *other_bodies, const char *script, int *script_refusals)
{
    enum {
        SIDE = 61
    };
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out,
            "{'script': [%s], 'bodies': [%s {'name': 'floor', 'type': 'static', 'shape': {'type': "
            "'mesh', 'vertices': [",
            script, other_bodies);
    for (int i = 0; i < SIDE * SIDE; i++) {
        fprintf(out, "%s[%d, 0, %d]", i > 0 ? "," : "", i % SIDE, i / SIDE);
    }
    fputs("], 'triangles': [", out);
    for (int i = 0; i < SIDE * (SIDE - 1); i++) {
        if (i % SIDE < SIDE - 1) {
            fprintf(out, "%s[%d, %d, %d], [%d, %d, %d]", i > 0 ? "," : "", i, i + SIDE, i + 1,
                    i + 1, i + SIDE, i + SIDE + 1);
        }
    }
    fputs("]}}]}", out);
    fclose(out);
    cairn_world_config config = cairn_world_default_config();
    config.limits.command_work = 1000;
    config.on_script = script_refusals ? note_refusal : NULL;
    config.context = script_refusals;
    const rig test = rig_open_with(text, &config);
    free(text);
    return test;
}

static void expect_out_of_work(rig *test, const char *command)
{
    cr_assert_null(rig_try(test, "%s", command));
    cr_assert_str_eq(test->outcome.limit, "max-command-work");
    cr_assert(test->outcome.work > 1000 && test->outcome.work < 1100, "%d",
              (int)test->outcome.work);
    rig_expect_refusal(test, command, CAIRN_ERROR_LIMIT, "--max-command-work");
}

Test(search_ops, a_query_pays_for_the_triangles_that_it_visits)
{
    rig test = open_floor("", "", NULL);
    expect_out_of_work(&test, SLIDE);

    expect_out_of_work(&test, "{'op': 'overlap', 'position': [-230, 230.00005, 30], " BLOCK "}");
    rig_close(&test);
}

Test(search_ops, ordinary_queries_on_a_mesh_cost_little)
{
    rig test = open_floor("", "", NULL);
    rig_expect_near(rig_number(rig_do(&test, "{'op': 'raycast', 'origin': [0, 3, 9], 'direction': "
                                             "[40, -3, 0], 'distance': 1e9}"),
                               "point.0"),
                    40, 1e-3);
    cr_assert_lt(test.outcome.work, 20);
    rig_expect_near(
        rig_number(rig_do(&test,
                          "{'op': 'shape_cast', " BALL
                          ", 'origin': [9, 3, 9], 'direction': [0, -1, 0], 'distance': 1e9}"),
                   "distance"),
        2.5, 1e-3);
    cr_assert_lt(test.outcome.work, 50);
    rig_close(&test);
}

Test(search_ops, a_batch_cannot_hide_a_costly_query_behind_its_own_changes)
{
    rig test = open_floor(
        "{'name': 'wall', 'type': 'static', 'position': [-230, 230, -600], " CUBE "},", "", NULL);
    rig_do(&test, "{'op': 'teleport', 'body': 'floor', 'position': [0, -99, 0]}");
    rig_do(&test, SLIDE);
    expect_out_of_work(&test,
                       "{'op': 'batch', 'commands': [{'op': 'remove', 'body': 'wall'}, "
                       "{'op': 'teleport', 'body': 'floor', 'position': [0, 0, 0]}, " SLIDE "]}");
    rig_do(&test, "{'op': 'teleport', 'body': 'floor', 'position': [0, 0, 0]}");
    rig_do(&test, SLIDE);
    expect_out_of_work(
        &test, "{'op': 'batch', 'commands': [{'op': 'remove', 'body': 'wall'}, " SLIDE "]}");
    const msgpack_object *result = rig_do(
        &test, "{'op': 'batch', 'commands': [{'op': 'spawn', 'body': {'position': [0, 9, 0], " BALL
               "}}, " SLIDE "]}");
    rig_expect_near(rig_number(result, "results.1.distance"), 99.5, 1e-3);
    rig_close(&test);
}

Test(search_ops, a_query_in_a_script_has_the_work_of_one_command)
{
    int refusals = 0;
    rig test = open_floor("", "{'at': 0, 'op': 'batch', 'commands': [" SLIDE "]}", &refusals);
    rig_step(&test, 2);
    cr_assert_eq(refusals, 1);
    rig_close(&test);
}
