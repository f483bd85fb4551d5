#include "common/containers/array.h"
#include "common/options/options.h"
#include "tests/bench/engine/catalogue/catalogue.h"
#include "tests/bench/engine/modes.h"

#include <stdio.h>
#include <string.h>

static const bench_engine *const INSTALLED[] = {
    &BENCH_CAIRN,  &BENCH_CAIRN_WORLD,
#ifdef BENCH_HAS_BOX3D
    &BENCH_BOX3D,
#endif
#ifdef BENCH_HAS_JOLT
    &BENCH_JOLT,
#endif
#ifdef BENCH_HAS_BULLET
    &BENCH_BULLET,
#endif
};

typedef struct settings {
    uint32_t mode;
    const char *scenes;
    const char *engines;
    uint32_t steps;
    uint32_t threads;
    bool portable;
    bool cpu_time;
    const char *print;
} settings;

#define BY_MODE .default_help = "set by the mode"

static const cairn_option OPTIONS[] = {
    {"mode", "MODE", "What to measure.", CAIRN_FIELD(settings, mode), .choices = BENCH_MODE_NAMES},
    {"scenes", "LIST", "Scenes or scene files, with commas between.", CAIRN_FIELD(settings, scenes),
     BY_MODE},
    {"engines", "LIST", "Of cairn, cairn-world, box3d, jolt and bullet. Ratios are to the first.",
     CAIRN_FIELD(settings, engines), BY_MODE},
    {"steps", "N", "Steps of 1/60 s to time.", CAIRN_FIELD(settings, steps), .min = 1, .max = 1e7,
     .default_help = "set by the scene or the mode"},
    {"threads", "N", "Threads for each engine that can use them.", CAIRN_FIELD(settings, threads),
     .min = 1, .max = CAIRN_MAX_THREADS, BY_MODE},
    {"portable", NULL, "Run cairn without AVX2.", CAIRN_FIELD(settings, portable)},
    {"cpu-time", NULL, "Count one thread's time on a core: steadier on a busy machine.",
     CAIRN_FIELD(settings, cpu_time)},
    {"print", "SCENE", "Only print that scene's file.", CAIRN_FIELD(settings, print)},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};

static const cairn_help_section SECTIONS[] = {
    {"Modes", "speed      time a step, quality, and Cairn's time by phase\n"
              "rays       time a ray among boxes, among hulls and on terrain\n"
              "characters time a character's step on stairs, among boxes and on terrain\n"
              "stacking   drift of tall columns, and of a heavy crate on a light one\n"
              "threads    two threads against one, which must give the same bits\n"
              "scaling    time a body, from 1,000 to 100,000 awake bodies\n"
              "sleepers   time and memory with 100,000 bodies asleep\n"
              "load       time to load 100,000 bodies\n"},
    {"Scenes", BENCH_CATALOGUE_HELP},
    {"Examples", "CMAKE_PREFIX_PATH=$HOME/peers ./run bench\n"
                 "./run bench --scenes tower,pyramid --engines cairn,box3d --steps 60\n"},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-engine",
    .summary = "run the same scenes in Cairn and in other engines",
    .description = "The peers are Box3D, Jolt and Bullet, if CMake found them. Each has its own "
                   "default settings. With all three, the full speed table takes several minutes.",
    .groups = GROUPS,
    .sections = SECTIONS,
};

static char *copy_of(const char *text)
{
    return cairn_duplicate(text, strlen(text) + 1);
}

static const bench_engine *find_engine(const char *name)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(INSTALLED); i++) {
        if (strcmp(INSTALLED[i]->name, name) == 0) {
            return INSTALLED[i];
        }
    }
    return NULL;
}

static bool choose_engines(bench_suite *suite, const char *list, bool all_are_needed,
                           cairn_error *error)
{
    char *names = copy_of(list);
    bool ok = true;
    for (char *rest = names; ok && rest;) {
        const char *name = strsep(&rest, ",");
        const bench_engine *engine = find_engine(name);
        if (suite->engine_count == BENCH_MAX_ENGINES) {
            ok = cairn_fail(error, CAIRN_ERROR_LIMIT, "at most %d can run", BENCH_MAX_ENGINES);
        } else if (engine) {
            suite->engines[suite->engine_count++] = engine;
        } else if (all_are_needed) {
            ok = cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "CMake found no engine \"%s\"", name);
        } else {
            fprintf(stderr, "%s: leaving out %s, which CMake did not find\n", PROGRAM.name, name);
        }
    }
    free(names);
    return ok;
}

static bool run_scene(const settings *given, bench_suite *suite, const char *name,
                      cairn_error *error)
{
    const bench_mode *mode = &BENCH_MODES[given->mode];
    bench_scene scene;
    if (!bench_scene_load(&scene, name, error)) {
        return false;
    }
    const uint32_t usual_steps = scene.traits.steps ? scene.traits.steps : mode->steps;
    suite->timing.steps = given->steps ? given->steps : usual_steps;
    suite->setup.sleep = scene.sets_sleep ? scene.sleep : mode->sleep;
    suite->setup.few_contacts = mode->sleep && !scene.sets_sleep;
    const bool ok = mode->run(suite, &scene, error);
    bench_scene_free(&scene);
    return ok;
}

static bool run_scenes(const settings *given, bench_suite *suite, cairn_error *error)
{
    const bench_mode *mode = &BENCH_MODES[given->mode];
    printf("%s (threads: %u, clock: %s)\n\n", mode->title, suite->setup.threads,
           given->cpu_time ? "CPU" : "wall");
    bench_print_headings(mode);
    char *names = copy_of(given->scenes ? given->scenes : mode->scenes);
    bool ok = true;
    for (char *rest = names; ok && rest;) {
        fflush(stdout);
        ok = run_scene(given, suite, strsep(&rest, ","), error);
    }
    free(names);
    if (ok) {
        printf("\n%s\n", mode->legend);
        bench_summary_print(&suite->summary);
    }
    cairn_array_free(&suite->summary);
    return ok;
}

static int print_scene(const char *name)
{
    cairn_buffer text = {0};
    bench_traits traits;
    if (!bench_catalogue_write(name, &text, &traits)) {
        return cairn_usage_error(&PROGRAM, "--print: there is no scene \"%s\"", name);
    }
    const bool ok = !text.failed && fputs(cairn_buffer_text(&text), stdout) != EOF;
    cairn_buffer_free(&text);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
    settings given = {0};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &given, &arguments)) {
        return arguments.exit_status;
    }
    if (given.print) {
        return print_scene(given.print);
    }
    const bench_mode *mode = &BENCH_MODES[given.mode];
    bench_suite suite = {
        .timing.clock = given.cpu_time ? BENCH_CPU_CLOCK : BENCH_WALL_CLOCK,
        .setup = {.threads = given.threads ? given.threads : mode->threads,
                  .portable = given.portable},
    };
    if (given.cpu_time && suite.setup.threads > 1) {
        return cairn_usage_error(&PROGRAM, "--cpu-time: counts one thread, but this run has %u",
                                 suite.setup.threads);
    }
    cairn_error error;
    if (!choose_engines(&suite, given.engines ? given.engines : mode->engines,
                        given.engines != NULL, &error)) {
        return cairn_usage_error(&PROGRAM, "--engines: %s", error.message);
    }
    return run_scenes(&given, &suite, &error) ? EXIT_SUCCESS : cairn_program_fail(&PROGRAM, &error);
}
