/* The benchmark's figures are only as good as its scenes and its ruler. */
#include "tests/bench/engine/measure/quality.h"

#include "common/containers/array.h"

#include <criterion/criterion.h>

static const bench_part CRATE = {BENCH_BOX, {0.5f, 0.5f, 0.5f}, 0, {.rotation.w = 1}};
static const bench_part BALL = {BENCH_SPHERE, {0, 0, 0}, 0.5f, {.rotation.w = 1}};
static const bench_part CAPSULE = {BENCH_CAPSULE, {0, 0.4f, 0}, 0.3f, {.rotation.w = 1}};

/* The first is at the origin, and the second is turned about z. */
static double overlap_of(bench_part first, bench_part second, cairn_position at, float degrees)
{
    bench_form forms[] = {{&first, 1, false}, {&second, 1, false}};
    bench_body bodies[] = {{.form = 0}, {.form = 1}};
    const bench_scene scene = {.forms = forms, .bodies = bodies, .body_count = 2};
    const cairn_pose poses[] = {
        {.rotation = CAIRN_QUAT_IDENTITY},
        {at, quat_from_axis_angle((cairn_vec3){0, 0, 1}, degrees * (float)CAIRN_PI / 180)}};
    return bench_deepest_overlap(&scene, poses);
}

Test(judging, overlaps_are_those_of_geometry)
{
    const double diagonal = sqrt(0.5);
    cr_assert_float_eq(overlap_of(CRATE, CRATE, (cairn_position){0.2, 0.97, 0}, 0), 0.03, 1e-5);
    cr_assert_float_eq(overlap_of(CRATE, CRATE, (cairn_position){0, 1.1, 0}, 45), diagonal - 0.6,
                       1e-5);
    cr_assert_float_eq(overlap_of(CRATE, BALL, (cairn_position){0.8, 0.8, 0}, 0),
                       0.5 - 0.6 * diagonal, 1e-5);
    cr_assert_float_eq(overlap_of(BALL, CAPSULE, (cairn_position){0.3, 0.7, 0}, 90), 0.1, 1e-5);
    cr_assert_float_eq(overlap_of(CAPSULE, CAPSULE, (cairn_position){0.1, 0, 0.55}, 90), 0.05,
                       1e-5);
    cr_assert_eq(overlap_of(CRATE, BALL, (cairn_position){0.9, 0.9, 0}, 0), 0);
}

static cairn_pose *first_poses(const bench_scene *scene)
{
    cairn_pose *poses = cairn_allocate(scene->body_count, sizeof *poses);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        poses[i] = scene->bodies[i].pose;
    }
    return poses;
}

Test(judging, scenes_have_their_bodies_and_start_clear)
{
    static const struct {
        const char *name;
        uint32_t bodies;
    } SCENES[] = {{"tower", 343},    {"pyramid", 2870},   {"pile", 10000},   {"drum", 4000},
                  {"column-20", 20}, {"stacks-500", 500}, {"heap-500", 500}, {"ratio-100", 2}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCENES); i++) {
        bench_scene scene;
        cairn_error error;
        cr_assert(bench_scene_load(&scene, SCENES[i].name, &error), "%s", error.message);
        cairn_pose *poses = first_poses(&scene);
        cr_assert_eq(scene.dynamic_count, SCENES[i].bodies, "%s", scene.name);
        cr_assert_lt(bench_deepest_overlap(&scene, poses), 1e-5, "%s", scene.name);
        free(poses);
        bench_scene_free(&scene);
    }
}

Test(judging, bodies_that_sink_or_vanish_are_lost)
{
    bench_scene scene;
    cairn_error error;
    cr_assert(bench_scene_load(&scene, "column-3", &error), "%s", error.message);
    cairn_pose *poses = first_poses(&scene);
    cr_assert_eq(bench_lost_bodies(&scene, poses), 0);

    poses[1].position.y -= 3;
    poses[2].position.x = NAN;
    cr_assert_eq(bench_lost_bodies(&scene, poses), 2);
    cr_assert_float_eq(bench_drift(&scene, poses), 3, 1e-6);
    free(poses);
    bench_scene_free(&scene);
}
