#include "common/containers/array.h"
#include "tests/bench/engine/measure/quality.h"

#include <criterion/criterion.h>

typedef struct expectation {
    const char *name;
    uint32_t dynamic_bodies, joints;
    bool may_overlap; /* its bodies are placed at random, or bone against bone */
} expectation;

static void check_scene(const expectation *expected)
{
    bench_scene scene;
    cairn_error error;
    cr_assert(bench_scene_load(&scene, expected->name, &error), "%s", error.message);
    cairn_pose *poses = cairn_allocate(scene.body_count, sizeof *poses);
    for (uint32_t i = 0; i < scene.body_count; i++) {
        poses[i] = scene.bodies[i].pose;
    }
    cr_expect_eq(scene.dynamic_count, expected->dynamic_bodies, "%s", scene.name);
    cr_expect_eq(scene.joint_count, expected->joints, "%s", scene.name);
    cr_expect_eq(bench_lost_bodies(&scene, poses), 0, "%s", scene.name);
    cr_expect_lt(bench_stretch(&scene, poses), 1e-5, "%s", scene.name);
    cr_expect(expected->may_overlap || bench_deepest_overlap(&scene, poses) < 1e-4, "%s",
              scene.name);
    free(poses);
    bench_scene_free(&scene);
}

Test(catalogue, scenes_have_their_bodies_and_joints_and_start_clear)
{
    static const expectation SCENES[] = {
        {"tower", 343, 0, false},
        {"pyramid", 2870, 0, false},
        {"pile", 10000, 0, false},
        {"drum", 4000, 0, false},
        {"column-20", 20, 0, false},
        {"stacks-500", 500, 0, false},
        {"heap-500", 500, 0, false},
        {"ratio-100", 2, 0, false},
        {"many-pyramids", 2695, 0, false},
        {"convex-pile", 1024, 0, false},
        {"convex-on-terrain", 1764, 0, false},
        {"washer", 1728, 0, false},
        {"fast-bodies", 1000, 0, true},
        {"large-world", 100, 0, false},
        {"falling-trees", 20, 0, false},
        {"joint-grid", 2450, 4851, false},
        {"ragdoll-rain", 1050, 975, true},
        {"cart-poles", 512, 512, false},
        {"cars", 500, 400, false},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCENES); i++) {
        check_scene(&SCENES[i]);
    }
}

Test(catalogue, commands_come_due_as_a_script_says)
{
    const bench_command once = {.at = 0.5};
    const bench_command repeated = {.at = 0, .every = 0.2};
    for (uint32_t step = 0; step < 100; step++) {
        cr_assert_eq(bench_command_is_due(&once, step), step == 30);
        cr_assert_eq(bench_command_is_due(&repeated, step), step % 12 == 0);
    }
}
