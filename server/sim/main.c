#include "common/os/process.h"
#include "server/scenes/builtin.h"
#include "server/sim/run.h"

#include <stdlib.h>

/* Seconds: eleven days, which keeps the count of ticks within 32 bits at any tick rate. */
#define MAX_SECONDS 1e6

#define FIELD(member) CAIRN_FIELD(cairn_sim_settings, member)

static const cairn_option RUN_OPTIONS[] = {
    {"seconds", "S", "World time to run for.", FIELD(seconds), .max = MAX_SECONDS,
     .default_help = "10, or all of a replay"},
    {"replay", "FILE",
     "In place of a SCENE, play a server's journal, with that server's settings. FILE is a kept "
     "journal, or a checkpoint with its journal beside it.",
     FIELD(replay)},
    {"tick-rate", "HZ", "Steps a second.", FIELD(world.tick_rate), .min = CAIRN_MIN_TICK_RATE,
     .max = CAIRN_MAX_TICK_RATE},
    {"threads", "N", "Threads that step the world. The result is the same with any number.",
     FIELD(world.threads), .min = 1, .max = 64},
    {"no-sleep", NULL, "Keep every body awake.", FIELD(world.no_sleep)},
    {"history", "S", "How far back the time of a query in the script may be.", FIELD(world.history),
     .max = 60},
    {"list-scenes", NULL, "List the built-in scenes, and exit.", FIELD(list_scenes)},
    {0},
};

static const cairn_option OUTPUT_OPTIONS[] = {
    {"every", "S", "World time between lines, rounded to whole ticks, at least one.", FIELD(every)},
    {"events", NULL, "Add to each line the events since the one before.", FIELD(events)},
    {"summary", NULL, "Print only counts, the last hash and step times.", FIELD(summary)},
    {"export", NULL, "Print only the final world, as a scene.", FIELD(export)},
    {"save-state", "FILE", "Also write the final world as a checkpoint, for cairn-server --state.",
     FIELD(save_state)},
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"Options", RUN_OPTIONS, 0},
    {"Output", OUTPUT_OPTIONS, 0},
    {"Limits", CAIRN_WORLD_LIMIT_OPTIONS, offsetof(cairn_sim_settings, world.limits)},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"Examples", "cairn-sim tower --seconds 20 --summary\n"
                 "cairn-sim my-scene.json --every 0.1 --events\n"
                 "cairn-sim pyramid --seconds 5 --export > settled.json\n"
                 "cairn-sim --replay world.state.journal --events"},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-sim",
    .summary = "run a world offline, at full speed",
    .description =
        "SCENE is a file or the name of a built-in scene. The output is a JSON line with "
        "every body for tick 0, at each interval, and for the last tick. It is the same "
        "on every run. The exit status is 1 if a scripted command failed, or a replay was not "
        "exact.",
    .operands = {"SCENE", 0, 1},
    .groups = GROUPS,
    .sections = SECTIONS,
};

int main(int argc, char *argv[])
{
    cairn_process_prepare();
    cairn_sim_settings settings = {
        .seconds = -1, .every = 1, .world = cairn_world_default_config()};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &settings, &arguments)) {
        return arguments.exit_status;
    }
    if (settings.list_scenes) {
        cairn_builtin_scenes_print(stdout);
        return EXIT_SUCCESS;
    }
    if (settings.replay && arguments.operand_count > 0) {
        return cairn_usage_error(&PROGRAM, "give a SCENE or --replay, not both");
    }
    if (!settings.replay && arguments.operand_count == 0) {
        return cairn_usage_error(&PROGRAM, "give a SCENE: a file, or a name from --list-scenes");
    }
    if (settings.summary + settings.events + settings.export > 1) {
        return cairn_usage_error(&PROGRAM, "give only one of --summary, --events and --export");
    }
    return cairn_sim_run(&PROGRAM, settings.replay ? settings.replay : arguments.operands[0],
                         &settings);
}
