#include "tests/bench/engine/modes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define ROW_START "%-14s %-12s"

static const double MILLI = 1e3;
static const double MICRO = 1e6;

void bench_print_headings(const bench_mode *mode)
{
    printf(ROW_START "%s\n", "scene", "engine", mode->columns);
}

static void begin_row(const bench_scene *scene, const bench_entrant *entrant)
{
    printf(ROW_START, scene->name, entrant->engine->name);
}

static void enter_all(const bench_session *session, bench_entrant *entrants)
{
    for (uint32_t i = 0; i < session->engine_count; i++) {
        entrants[i] = (bench_entrant){session->engines[i], session->setup};
    }
}

static bool race_all(const bench_session *session, const bench_scene *scene,
                     bench_entrant *entrants, cairn_error *error)
{
    enter_all(session, entrants);
    return bench_race(scene, session->rules, entrants, session->engine_count, error);
}

static bool run_each_alone(const bench_session *session, const bench_scene *scene,
                           bench_entrant *entrants, cairn_error *error)
{
    enter_all(session, entrants);
    for (uint32_t i = 0; i < session->engine_count; i++) {
        if (!bench_run_alone(scene, session->rules, &entrants[i], error)) {
            return false;
        }
    }
    return true;
}

static void print_phases(const bench_session *session, const bench_entrant *entrant)
{
    if (entrant->engine != &BENCH_CAIRN) {
        return;
    }
    const cairn_physics_stats *stats = &entrant->result.stats;
    printf("  cairn's wall ms by phase:");
    for (cairn_phase phase = 0; phase < CAIRN_PHASE_COUNT; phase++) {
        printf(" %s %.3f", cairn_phase_name(phase),
               stats->phase_seconds[phase] / session->rules.steps * MILLI);
    }
    printf("; at the end %u awake, %u pairs, %u manifolds\n", stats->awake_bodies, stats->pairs,
           stats->solved_manifolds);
}

static bool run_speed(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    bench_entrant entrants[BENCH_MAX_ENGINES];
    if (!race_all(session, scene, entrants, error)) {
        return false;
    }
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const bench_result *result = &entrants[i].result;
        begin_row(scene, &entrants[i]);
        printf("%9.3f %9.3f %9.3f %7.2f", result->mean * MILLI, result->median * MILLI,
               result->p99 * MILLI, result->mean / entrants[0].result.mean);
        if (scene->flows) {
            printf(" %10s", "-");
        } else {
            printf(" %10.1f", result->drift * MILLI);
        }
        printf(" %11.1f %6u\n", result->overlap * MILLI, result->lost);
    }
    for (uint32_t i = 0; i < session->engine_count; i++) {
        print_phases(session, &entrants[i]);
    }
    return true;
}

static bool run_stacking(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    static const double FALLEN = 1; /* metres: a crate's size */
    bench_entrant entrants[BENCH_MAX_ENGINES];
    if (!race_all(session, scene, entrants, error)) {
        return false;
    }
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const bench_result *result = &entrants[i].result;
        begin_row(scene, &entrants[i]);
        printf("%10.1f %9.1f %11.1f%s\n", result->drift * MILLI,
               result->drift / entrants[0].result.drift, result->overlap * MILLI,
               result->drift > FALLEN * 0.99 ? "  fell" : "");
    }
    return true;
}

static bool run_threads(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const bench_engine *engine = session->engines[i];
        if (!engine->has_threads) {
            continue;
        }
        bench_entrant pair[] = {{engine, session->setup}, {engine, session->setup}};
        pair[0].setup.threads = 1;
        if (!bench_race(scene, session->rules, pair, 2, error)) {
            return false;
        }
        const bench_result *one = &pair[0].result;
        const bench_result *many = &pair[1].result;
        begin_row(scene, pair);
        printf("%9.3f %9.3f %9.2f  %016" PRIx64 " %s\n", one->mean * MILLI, many->mean * MILLI,
               one->mean / many->mean, one->hash, one->hash == many->hash ? "same" : "DIFFERENT");
        print_phases(session, &pair[0]);
        print_phases(session, &pair[1]);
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

static bool run_scaling(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    bench_entrant entrants[BENCH_MAX_ENGINES];
    if (!race_all(session, scene, entrants, error)) {
        return false;
    }
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const double mean = entrants[i].result.mean;
        const double each = mean / scene->dynamic_count;
        begin_row(scene, &entrants[i]);
        printf("%7u %9.3f %10.3f", scene->dynamic_count, mean * MILLI, each * MICRO);
        if (are_one_family(scene->name, session->last_scene)) {
            printf(" %7.2f", each / session->last_seconds_a_body[i]);
        }
        printf("\n");
        print_phases(session, &entrants[i]);
        session->last_seconds_a_body[i] = each;
    }
    session->last_scene = scene->name;
    return true;
}

static bool run_sleepers(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    bench_entrant entrants[BENCH_MAX_ENGINES];
    if (!run_each_alone(session, scene, entrants, error)) {
        return false;
    }
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const bench_result *result = &entrants[i].result;
        begin_row(scene, &entrants[i]);
        printf("%9.4f %7.2f %9.3f %13.0f %6u\n", result->median * MILLI,
               result->median / entrants[0].result.median, result->mean * MILLI,
               result->bytes / scene->body_count, result->lost);
    }
    return true;
}

static bool run_load(bench_session *session, const bench_scene *scene, cairn_error *error)
{
    bench_entrant entrants[BENCH_MAX_ENGINES];
    if (!run_each_alone(session, scene, entrants, error)) {
        return false;
    }
    const bench_result *first = &entrants[0].result;
    for (uint32_t i = 0; i < session->engine_count; i++) {
        const bench_result *result = &entrants[i].result;
        const double both = result->load + result->first_step;
        begin_row(scene, &entrants[i]);
        printf("%7u %8.0f %14.0f %8.0f %7.2f\n", scene->body_count, result->load * MILLI,
               result->first_step * MILLI, both * MILLI, both / (first->load + first->first_step));
    }
    return true;
}

#define PEERS ",box3d,jolt,bullet"
#define WORLD_LEGEND "cairn-world reads the scene file and keeps names, as a server does."

const char *const BENCH_MODE_NAMES[] = {"speed",    "stacking", "threads", "scaling",
                                        "sleepers", "load",     NULL};

const bench_mode BENCH_MODES[] = {
    {
        .title = "Time a step",
        .columns = "  mean ms median ms    p99 ms   ratio   drift mm  overlap mm   lost",
        .legend =
            "The ratio is of the mean to the first engine's. Drift is the farthest that a body\n"
            "got from its start. The overlap is the deepest at the end.",
        .scenes = "tower,pyramid,pile,drum",
        .engines = "cairn" PEERS,
        .steps = 600,
        .threads = 1,
        .run = run_speed,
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
        .scenes = "pyramid,pile",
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
