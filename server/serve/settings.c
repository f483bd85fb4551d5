#include "server/serve/settings.h"

#include "common/os/process.h"
#include "server/host/ticker.h"

#include <math.h>

enum {
    DEFAULT_SEND_RATE = 30,
    MAX_THREADS = 64,
    MAX_HISTORY = 60,
    MAX_INPUT_BUFFER = 100,
    MAX_INPUT_HOLD = 2,
    INPUTS_PER_TICK = 4,
    HOUR = 60 * 60,
    WEEK = 7 * 24 * HOUR,
};

#define FIELD(member) CAIRN_FIELD(cairn_server_settings, member)

static const cairn_option WORLD_OPTIONS[] = {
    {"list-scenes", NULL, "List the built-in scenes, and exit.", FIELD(list_scenes)},
    {"tick-rate", "HZ", "Steps a second.", FIELD(host.tick_rate), .min = CAIRN_MIN_TICK_RATE,
     .max = CAIRN_MAX_TICK_RATE},
    {"max-dt", "SECONDS",
     "The most time that one wake makes up for. The rest of a stall is dropped. At least two "
     "ticks.",
     FIELD(host.max_dt), .above_min = true, .max = HOUR,
     .default_help = "0.1, or three ticks if longer"},
    {"threads", "N",
     "Threads that share each step of the default world. The result is the same for any number.",
     FIELD(host.threads), .min = 1, .max = MAX_THREADS,
     .default_help = "half the processors, up to 8"},
    {"no-sleep", NULL, "Keep every body awake.", FIELD(host.no_sleep)},
    {"paused", NULL, "Start each new world paused, at tick 0.", FIELD(host.paused)},
    {"state", "FILE",
     "Keep the world there, with a journal beside it, so that a crash loses nothing. If the file "
     "exists, go on from it instead of SCENE.",
     FIELD(host.state)},
    {"checkpoint-interval", "SECONDS", "How often a world is saved, if it has changed.",
     FIELD(host.checkpoint_interval), .above_min = true, .max = WEEK},
    {"max-replay", "SECONDS",
     "Also save a world once its steps since the last save have taken this long, which is about "
     "how long a replay of its journal would take.",
     FIELD(host.max_replay), .above_min = true, .max = WEEK,
     .default_help = "1 in a cluster, and otherwise no limit"},
    {"sync-journal", NULL,
     "Show nothing before its journal is on disk. A power cut then loses nothing, but each tick "
     "and command waits for the disk.",
     FIELD(host.journal.is_synchronous)},
    {"keep-journal", NULL,
     "Keep the whole run in the journal, for cairn-sim --replay. It grows without end.",
     FIELD(host.journal.is_kept)},
    {0},
};

static const cairn_option MANY_WORLDS_OPTIONS[] = {
    {"scene-dir", "DIR", "Scenes that create_world may name, beside the built-in ones.",
     FIELD(host.scene_dir)},
    {"state-dir", "DIR", "Keep every world there, as --state keeps one.", FIELD(host.state_dir)},
    {"max-worlds", "N", "Worlds at once, the default one included.", FIELD(host.max_worlds),
     .min = 1},
    {"world-ttl", "SECONDS", "Remove a created world once it has had no client for so long.",
     FIELD(host.world_ttl), .above_min = true, .default_help = "never"},
    {"world-threads", "N",
     "Threads that the worlds share. Long steps and loading leave up to two of them free.",
     FIELD(host.world_threads), .min = 2, .max = MAX_THREADS,
     .default_help = "two more than the processors, up to 64"},
    {"max-world-metrics", "N", "Worlds that have metrics under their own name.",
     FIELD(host.max_world_metrics)},
    {0},
};

static const cairn_option STREAM_OPTIONS[] = {
    {"send-rate", "HZ", "States a second, for the fastest clients.", FIELD(host.send_rate),
     .min = CAIRN_MIN_TICK_RATE, .max = CAIRN_MAX_TICK_RATE,
     .default_help = "30, or the tick rate if lower"},
    {"position-precision", "METRES", "The largest error in a position that is sent.",
     FIELD(position_metres), .above_min = true},
    {"rotation-precision", "DEGREES", "The largest error in a rotation that is sent.",
     FIELD(rotation_degrees), .above_min = true},
    {"control-token-file", "FILE",
     "Take commands only from clients that present this token. Without it, all clients may "
     "command a server on loopback, and none may command any other.",
     FIELD(control_token_file)},
    {0},
};

static const cairn_option PLAYER_OPTIONS[] = {
    {"history", "SECONDS", "How far back a query's time may be. 0 keeps no history.",
     FIELD(host.history), .max = MAX_HISTORY},
    {"input-buffer", "TICKS", "How long a player's inputs wait, to even out their arrival.",
     FIELD(input_buffer), .max = MAX_INPUT_BUFFER},
    {"input-hold", "SECONDS",
     "How long an input is repeated while the next is late, and how early or late inputs may be "
     "before some are skipped.",
     FIELD(input_hold), .above_min = true, .max = MAX_INPUT_HOLD},
    {"max-input-rate", "HZ", "Inputs a second from one player. The rest are dropped.",
     FIELD(max_input_rate), .min = 1, .max = 1e6, .default_help = "four for each tick"},
    {0},
};

static const cairn_option QUOTA_OPTIONS[] = {
    {"max-commands-per-tick", "N", "One client's further commands wait for the next tick.",
     FIELD(host.max_commands_per_tick), .min = 1},
    {"max-work-per-tick", "UNITS",
     "The same for the work of its commands and queries. A unit is about a microsecond.",
     FIELD(host.max_work_per_tick), .min = 1, .max = UINT32_MAX, .default_help = "half a tick"},
    {0},
};

static const cairn_option WATCH_OPTIONS[] = {
    {"log-move", "METRES", "Log a body that moves farther than this in one wake.",
     FIELD(host.log_move), .above_min = true},
    {"health-timeout", "SECONDS", "/healthz fails when a tick is this long overdue.",
     FIELD(host.health_timeout), .above_min = true, .max = HOUR},
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"The world", WORLD_OPTIONS, 0},
    {"Many worlds", MANY_WORLDS_OPTIONS, 0},
    {"A cluster", CAIRN_CLUSTER_OPTIONS, offsetof(cairn_server_settings, cluster)},
    {"Serving", CAIRN_SERVICE_OPTIONS, offsetof(cairn_server_settings, service)},
    {"The stream and its commands", STREAM_OPTIONS, 0},
    {"Players", PLAYER_OPTIONS, 0},
    {"Limits on connections", CAIRN_SERVICE_LIMIT_OPTIONS,
     offsetof(cairn_server_settings, service)},
    {"Limits on each client's commands", QUOTA_OPTIONS, 0},
    {"Limits on each world", CAIRN_WORLD_LIMIT_OPTIONS,
     offsetof(cairn_server_settings, host.world_limits)},
    {"Watching", WATCH_OPTIONS, 0},
    {"Logging", CAIRN_LOG_OPTIONS, offsetof(cairn_server_settings, log)},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"Examples", "cairn-server dominoes\n"
                 "cairn-server level.json --state level.state --http 127.0.0.1:9447\n"
                 "cairn-server fountain --listen [::]:7447 --control-token-file control.token"},
    {0},
};

const cairn_program CAIRN_SERVER_PROGRAM = {
    .name = "cairn-server",
    .summary = "run worlds in real time and stream them to clients",
    .description =
        "SCENE is a file or the name of a built-in scene, by default tower. Once it "
        "accepts connections, the server prints \"listening on HOST:PORT\". SIGINT and "
        "SIGTERM stop it, and SIGHUP makes it read its token files and certificate again.",
    .operands = {"[SCENE]", 0, 1},
    .groups = GROUPS,
    .sections = SECTIONS,
};

static cairn_server_settings default_settings(void)
{
    const uint32_t world_threads = cairn_usable_processors() + 2;
    return (cairn_server_settings){
        .host.scene = "tower",
        .host.tick_rate = 60,
        .host.threads = cairn_default_thread_count(),
        .host.world_threads = world_threads < MAX_THREADS ? world_threads : MAX_THREADS,
        .host.max_worlds = 10000,
        .host.max_world_metrics = 100,
        .position_metres = 0.001,
        .rotation_degrees = 0.1,
        .host.checkpoint_interval = 10,
        .host.history = 1,
        .input_buffer = 2,
        .input_hold = 0.1,
        .host.log_move = 5,
        .host.health_timeout = 5,
        .host.max_commands_per_tick = 1000,
        .cluster = CAIRN_CLUSTER_DEFAULTS,
        .service = cairn_service_default_settings(),
        .host.world_limits = cairn_world_default_limits(),
        .log = CAIRN_LOG_DEFAULTS,
    };
}

static bool resolve_precision(cairn_server_settings *settings, cairn_error *error)
{
    if (cairn_precision_within(settings->position_metres, settings->rotation_degrees,
                               &settings->host.precision, error)) {
        return true;
    }
    const cairn_precision finest = {CAIRN_MAX_POSITION_BITS, CAIRN_MAX_ROTATION_BITS};
    const bool too_fine = settings->position_metres < cairn_precision_metres(finest);
    cairn_error_prefix(error, "--%s-precision: ", too_fine ? "position" : "rotation");
    return false;
}

static bool resolve_cluster(cairn_server_settings *settings, cairn_error *error)
{
    const char *fault =
        !settings->host.state_dir ? "--cluster needs the --state-dir that its servers share"
        : settings->host.state ? "--cluster takes no --state: a server's default world is not saved"
                               : NULL;
    return cairn_cluster_settings_resolve(&settings->cluster, error) &&
           (!settings->cluster.url || !fault ||
            cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", fault));
}

static bool resolve_defaults(cairn_server_settings *settings, cairn_error *error)
{
    const char *fault = cairn_service_settings_fault(&settings->service);
    if (fault) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", fault);
    }
    settings->log.never_block = true;
    settings->host.why_no_control =
        settings->service.token_key_file ? "its token does not have the role \"control\""
        : settings->control_token_file
            ? "its hello did not have the control token"
            : "a server that is not on loopback needs --control-token-file";
    if (settings->host.max_work_per_tick == 0) {
        settings->host.max_work_per_tick = (cairn_work)(1e6 / settings->host.tick_rate / 2);
    }
    if (settings->host.max_replay == 0 && settings->cluster.url) {
        settings->host.max_replay = 1;
    }
    if (settings->max_input_rate == 0) {
        settings->max_input_rate = INPUTS_PER_TICK * settings->host.tick_rate;
    }
    if (settings->host.send_rate == 0) {
        settings->host.send_rate = fmin(DEFAULT_SEND_RATE, settings->host.tick_rate);
    }
    if (settings->host.send_rate > settings->host.tick_rate) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--send-rate %g is above the tick rate of %g, and a tick has one state",
                          settings->host.send_rate, settings->host.tick_rate);
    }
    if ((settings->host.journal.is_kept || settings->host.journal.is_synchronous) &&
        !settings->host.state && !settings->host.state_dir) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--keep-journal and --sync-journal need --state or --state-dir");
    }
    return resolve_cluster(settings, error) && resolve_precision(settings, error) &&
           cairn_ticker_resolve_max_dt(settings->host.tick_rate, &settings->host.max_dt, error);
}

bool cairn_server_settings_parse(int argc, char *const argv[], cairn_server_settings *settings,
                                 int *exit_status)
{
    *settings = default_settings();
    cairn_arguments arguments;
    if (!cairn_options_parse(&CAIRN_SERVER_PROGRAM, argc, argv, settings, &arguments)) {
        *exit_status = arguments.exit_status;
        return false;
    }
    if (arguments.operand_count > 0) {
        settings->host.scene = arguments.operands[0];
    }
    cairn_error error;
    if (!resolve_defaults(settings, &error)) {
        *exit_status = cairn_usage_error(&CAIRN_SERVER_PROGRAM, "%s", error.message);
        return false;
    }
    return true;
}
