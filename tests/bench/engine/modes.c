#include "tests/bench/engine/modes.h"

#include "tests/bench/engine/measure/characters.h"
#include "tests/bench/engine/measure/rays.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define ROW_START "%-18s %-12s"

static const double MILLI = 1e3;
static const double MICRO = 1e6;
static const double NANO = 1e9;

void bench_print_headings(const bench_mode *mode)
{
    printf(ROW_START "%s\n", "scene", "engine", mode->columns);
}

/* False if the engine could not build the scene. The row then says so, and is complete. */
static bool begin_row(const bench_scene *scene, const bench_run *run)
{
    printf(ROW_START, scene->name, run->engine->name);
    if (bench_was_skipped(run)) {
        printf("skipped: %s\n", run->result.skipped.message);
    }
    return !bench_was_skipped(run);
}

/* What ratios are to: the result of the first engine that ran. One of them must have. */
static const bench_result *baseline(const bench_run *runs)
{
    while (bench_was_skipped(runs)) {
        runs++;
    }
    return &runs->result;
}

static void print_millimetres(bool applies, double metres)
{
    if (applies) {
        printf(" %10.1f", metres * MILLI);
    } else {
        printf(" %10s", "-");
    }
}

static void prepare_runs(const bench_suite *suite, bench_run *runs)
{
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        runs[i] = (bench_run){.engine = suite->engines[i], .setup = suite->setup};
    }
}

static bool run_in_turns(const bench_suite *suite, const bench_scene *scene, bench_run *runs,
                         cairn_error *error)
{
    prepare_runs(suite, runs);
    return bench_run_in_turns(scene, suite->timing, runs, suite->engine_count, error);
}

static bool run_each_alone(const bench_suite *suite, const bench_scene *scene, bench_run *runs,
                           cairn_error *error)
{
    prepare_runs(suite, runs);
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        if (!bench_run_alone(scene, suite->timing, &runs[i], error)) {
            return false;
        }
    }
    return true;
}

static void print_phases(const bench_suite *suite, const bench_run *run)
{
    if (run->engine != &BENCH_CAIRN || bench_was_skipped(run)) {
        return;
    }
    const cairn_physics_stats *stats = &run->result.stats;
    printf("  cairn's wall ms by phase:");
    for (cairn_phase phase = 0; phase < CAIRN_PHASE_COUNT; phase++) {
        printf(" %s %.3f", cairn_phase_name(phase),
               stats->phase_seconds[phase] / suite->timing.steps * MILLI);
    }
    printf("; at the end %u awake, %u pairs, %u manifolds\n", stats->awake_bodies, stats->pairs,
           stats->solved_manifolds);
}

static bool run_speed(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    if (!run_in_turns(suite, scene, runs, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const bench_result *result = &runs[i].result;
        if (!begin_row(scene, &runs[i])) {
            continue;
        }
        printf("%9.3f %10.3f %9.3f %7.2f", result->mean * MILLI, result->slowest * MILLI,
               result->first_step * MILLI, result->mean / baseline(runs)->mean);
        print_millimetres(!scene->traits.flows, result->drift);
        print_millimetres(scene->joint_count > 0, result->stretch);
        print_millimetres(true, result->overlap);
        printf(" %6u\n", result->lost);
    }
    bench_summary_add(&suite->summary, scene->name, runs, suite->engine_count);
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        print_phases(suite, &runs[i]);
    }
    return true;
}

static bool run_rays(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    bench_ray_result results[BENCH_MAX_ENGINES];
    prepare_runs(suite, runs);
    if (!bench_cast_rays(scene, suite->timing, runs, results, suite->engine_count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        runs[i].result.mean = results[i].seconds;
        if (begin_row(scene, &runs[i])) {
            printf("%9.0f %7.2f %9u %9u\n", results[i].seconds * NANO,
                   results[i].seconds / baseline(runs)->mean, results[i].hits,
                   results[i].disagreements);
        }
    }
    bench_summary_add(&suite->summary, scene->name, runs, suite->engine_count);
    return true;
}

static bool run_characters(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    bench_character_result results[BENCH_MAX_ENGINES];
    prepare_runs(suite, runs);
    if (!bench_walk_characters(scene, suite->timing, runs, results, suite->engine_count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        runs[i].result.mean = results[i].seconds;
        if (begin_row(scene, &runs[i])) {
            printf("%9.2f %7.2f %10.2f %6u\n", results[i].seconds * MICRO,
                   results[i].seconds / baseline(runs)->mean, results[i].speed, results[i].lost);
        }
    }
    bench_summary_add(&suite->summary, scene->name, runs, suite->engine_count);
    return true;
}

static bool run_stacking(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    static const double FALLEN = 1; /* metres: a crate's size */
    bench_run runs[BENCH_MAX_ENGINES];
    if (!run_in_turns(suite, scene, runs, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const bench_result *result = &runs[i].result;
        if (!begin_row(scene, &runs[i])) {
            continue;
        }
        printf("%10.1f %9.1f %11.1f%s\n", result->drift * MILLI,
               result->drift / baseline(runs)->drift, result->overlap * MILLI,
               result->drift > FALLEN * 0.99 ? "  fell" : "");
    }
    return true;
}

static bool run_threads(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const bench_engine *engine = suite->engines[i];
        if (!engine->has_threads) {
            continue;
        }
        bench_run pair[] = {{.engine = engine, .setup = suite->setup},
                            {.engine = engine, .setup = suite->setup}};
        pair[0].setup.threads = 1;
        if (!bench_run_in_turns(scene, suite->timing, pair, 2, error)) {
            return false;
        }
        const bench_result *one = &pair[0].result;
        const bench_result *many = &pair[1].result;
        if (!begin_row(scene, pair)) {
            continue;
        }
        printf("%9.3f %9.3f %9.2f  %016" PRIx64 " %s\n", one->mean * MILLI, many->mean * MILLI,
               one->mean / many->mean, one->hash, one->hash == many->hash ? "same" : "DIFFERENT");
        print_phases(suite, &pair[0]);
        print_phases(suite, &pair[1]);
        if (engine == &BENCH_CAIRN && one->hash != many->hash) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "%s: the result depends on the number of threads", scene->name);
        }
    }
    return true;
}

/* As "heap-1000" and "heap-10000" are. */
static bool are_one_family(const char *name, const char *other)
{
    return other && strncmp(name, other, strcspn(name, "-") + 1) == 0;
}

static bool run_scaling(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    if (!run_in_turns(suite, scene, runs, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const double mean = runs[i].result.mean;
        const double each = mean / scene->dynamic_count;
        if (!begin_row(scene, &runs[i])) {
            continue;
        }
        printf("%7u %9.3f %10.3f", scene->dynamic_count, mean * MILLI, each * MICRO);
        if (are_one_family(scene->name, suite->last_scene)) {
            printf(" %7.2f", each / suite->last_seconds_a_body[i]);
        }
        printf("\n");
        print_phases(suite, &runs[i]);
        suite->last_seconds_a_body[i] = each;
    }
    suite->last_scene = scene->name;
    return true;
}

static bool run_sleepers(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    if (!run_each_alone(suite, scene, runs, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const bench_result *result = &runs[i].result;
        if (!begin_row(scene, &runs[i])) {
            continue;
        }
        printf("%9.4f %7.2f %9.3f %13.0f %6u\n", result->median * MILLI,
               result->median / baseline(runs)->median, result->mean * MILLI,
               result->bytes / scene->body_count, result->lost);
    }
    return true;
}

static bool run_load(bench_suite *suite, const bench_scene *scene, cairn_error *error)
{
    bench_run runs[BENCH_MAX_ENGINES];
    if (!run_each_alone(suite, scene, runs, error)) {
        return false;
    }
    for (uint32_t i = 0; i < suite->engine_count; i++) {
        const bench_result *result = &runs[i].result;
        if (!begin_row(scene, &runs[i])) {
            continue;
        }
        const bench_result *first = baseline(runs);
        const double both = result->load + result->first_step;
        printf("%7u %8.0f %14.0f %8.0f %7.2f\n", scene->body_count, result->load * MILLI,
               result->first_step * MILLI, both * MILLI, both / (first->load + first->first_step));
    }
    return true;
}

#define PEERS ",box3d,jolt,bullet"
#define WORLD_LEGEND "cairn-world reads the scene file and keeps names, as a server does."

const char *const BENCH_MODE_NAMES[] = {"speed",   "rays",     "characters", "stacking", "threads",
                                        "scaling", "sleepers", "load",       NULL};

const bench_mode BENCH_MODES[] = {
    {
        .title = "Time a step",
        .columns = "  mean ms slowest ms  first ms   ratio   drift mm stretch mm overlap mm   lost",
        .legend =
            "The mean and the slowest leave out the first step, which may finish the loading.\n"
            "The ratio is of the mean to the first engine's. Drift is the farthest that a body\n"
            "got from its start, and stretch the widest gap in a joint. The overlap is the\n"
            "deepest at the end. Lost bodies fell through the ground, or escaped from a room.",
        .scenes = "tower,pyramid,pile,drum,many-pyramids,convex-pile,convex-on-terrain,washer,"
                  "fast-bodies,large-world,falling-trees,joint-grid,ragdoll-rain,cart-poles,cars",
        .engines = "cairn" PEERS,
        .steps = 600,
        .threads = 1,
        .run = run_speed,
    },
    {
        .title = "Time a ray",
        .columns = " ns a ray   ratio      hits  disagree",
        .legend =
            "Each engine casts the same rays, 2,000 for each of --steps. It disagrees where its\n"
            "hit is over 1 cm from the first engine's.",
        .scenes = "box-field,hull-field,terrain",
        .engines = "cairn,box3d,jolt",
        .steps = 100,
        .threads = 1,
        .run = run_rays,
    },
    {
        .title = "Time a character's step",
        .columns = "us a step   ratio  speed m/s   lost",
        .legend =
            "500 characters walk in circles at 5 m/s, and pass through each other. Cairn's time "
            "is\n"
            "of the world's whole step, and Jolt's of CharacterVirtual::ExtendedUpdate. The speed\n"
            "is what they kept, horizontally. Lost ones fell through the scene.",
        .scenes = "stairs,box-yard,terrain",
        .engines = "cairn,jolt",
        .steps = 600,
        .threads = 1,
        .run = run_characters,
    },
    {
        .title = "Steadiness of stacks",
        .columns = "  drift mm     ratio  overlap mm",
        .legend = "Drift is the farthest that a crate got from its start.",
        .scenes = "column-20,column-30,column-50,ratio-100,ratio-1000",
        .engines = "cairn" PEERS,
        .steps = 3600,
        .threads = 1,
        .run = run_stacking,
    },
    {
        .title = "Several threads against one",
        .columns = "   one ms   many ms  speed-up  hash of the poses",
        .legend = "Phases are given for one thread, then for many.",
        .scenes = "pyramid,pile,joint-grid",
        .engines = "cairn",
        .steps = 600,
        .threads = 2,
        .run = run_threads,
    },
    {
        .title = "Time a body, as the world grows",
        .columns = " bodies   mean ms  us a body  growth",
        .legend = "Growth is the time a body over that in the scene above.",
        .scenes = "stacks-1000,stacks-10000,stacks-100000,heap-1000,heap-10000,heap-100000",
        .engines = "cairn",
        .steps = 120,
        .threads = 1,
        .run = run_scaling,
    },
    {
        .title = "A world that is mostly asleep",
        .columns = "median ms   ratio   mean ms  bytes a body   lost",
        .legend = "Bytes are the growth of resident memory, at the end.\n" WORLD_LEGEND,
        .scenes = "sleepers",
        .engines = "cairn,cairn-world" PEERS,
        .steps = 600,
        .threads = 1,
        .sleep = true,
        .run = run_sleepers,
    },
    {
        .title = "Time to load",
        .columns = " bodies  load ms  first step ms  both ms   ratio",
        .legend = WORLD_LEGEND "\nThe others are handed their bodies.",
        .scenes = "sleepers,heap-100000",
        .engines = "cairn,cairn-world" PEERS,
        .steps = 1,
        .threads = 1,
        .sleep = true,
        .run = run_load,
    },
};
