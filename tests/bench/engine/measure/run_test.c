/* Faulty forms of Cairn stand in for the peers, to show that a run reports their faults. */
#include "tests/bench/engine/measure/rays.h"
#include "tests/bench/engine/measure/summary.h"

#include <criterion/criterion.h>

static void *create_without_joints(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    bench_scene loose = *scene;
    loose.joint_count = 0;
    return BENCH_CAIRN.create(&loose, setup, error);
}

static void *refuse(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "%s on %u", scene->name, setup.threads);
    return NULL;
}

static float cast_too_far(void *world, const cairn_ray *ray)
{
    return BENCH_CAIRN.cast_ray(world, ray) + 0.02f;
}

Test(run, reports_broken_joints_and_skipped_engines_and_applies_the_script)
{
    bench_engine undriven = BENCH_CAIRN;
    undriven.apply = NULL;
    bench_engine loose = undriven;
    loose.create = create_without_joints;
    const bench_engine unable = {.create = refuse};
    bench_run runs[] = {
        {.engine = &unable}, {.engine = &BENCH_CAIRN}, {.engine = &undriven}, {.engine = &loose}};
    bench_scene scene;
    cairn_error error;
    cr_assert(bench_scene_load(&scene, "cart-poles", &error), "%s", error.message);
    scene.traits.flows = false;
    cr_assert(bench_run_in_turns(&scene, (bench_timing){.steps = 29}, runs, 4, &error));

    cr_assert(bench_was_skipped(&runs[0]));
    cr_assert_lt(runs[1].result.stretch, 0.01);
    cr_assert_gt(runs[1].result.drift, 0.5);
    cr_assert_geq(runs[1].result.slowest, runs[1].result.mean);
    cr_assert_lt(runs[2].result.drift, 0.01);
    cr_assert_float_eq(runs[3].result.stretch, 1.25, 0.1); /* half a second's fall */
    bench_scene_free(&scene);
}

Test(run, counts_rays_that_disagree)
{
    bench_engine wrong = BENCH_CAIRN;
    wrong.cast_ray = cast_too_far;
    bench_run runs[] = {{.engine = &BENCH_CAIRN_WORLD},
                        {.engine = &BENCH_CAIRN},
                        {.engine = &BENCH_CAIRN},
                        {.engine = &wrong}};
    bench_ray_result results[4];
    bench_scene scene;
    cairn_error error;
    cr_assert(bench_scene_load(&scene, "column-3", &error), "%s", error.message);
    cr_assert(bench_cast_rays(&scene, (bench_timing){.steps = 1}, runs, results, 4, &error));

    cr_assert(bench_was_skipped(&runs[0]));
    cr_assert_eq(results[1].hits, BENCH_RAYS_A_TURN); /* all cross the ground */
    cr_assert_eq(results[2].disagreements, 0);
    cr_assert_eq(results[3].disagreements, BENCH_RAYS_A_TURN);
    bench_scene_free(&scene);
}

Test(run, summary_sets_cairn_against_the_fastest_peer_that_ran)
{
    const bench_engine one = {.name = "one", .is_peer = true};
    const bench_engine other = {.name = "other", .is_peer = true};
    bench_run runs[] = {{&BENCH_CAIRN, .result = {.mean = 2, .slowest = 4}},
                        {&one, .result = {.mean = 16}},
                        {&other, .result = {.mean = 1, .slowest = 12}}};
    bench_summary summary = {0};
    bench_summary_add(&summary, "both peers", runs, 3);
    runs[2].result.skipped.code = CAIRN_ERROR_UNSUPPORTED;
    bench_summary_add(&summary, "one peer", runs, 3);
    bench_summary_add(&summary, "no peer", runs, 1);

    cr_assert_eq(summary.count, 2);
    cr_assert_str_eq(summary.items[0].peer, "other");
    cr_assert_float_eq(summary.items[0].speed_up, 0.5, 1e-9);
    cr_assert_float_eq(summary.items[0].slowest_speed_up, 3, 1e-9);
    cr_assert_float_eq(bench_summary_geometric_mean(&summary), 2, 1e-9);
    cairn_array_free(&summary);
}
