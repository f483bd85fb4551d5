#include "server/serve/settings.h"

#include "server/serve/ticker.h"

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
    {"tick-rate", "HZ", "Steps a second.", FIELD(tick_rate), .min = CAIRN_MIN_TICK_RATE,
     .max = CAIRN_MAX_TICK_RATE},
    {"max-dt", "SECONDS",
     "The most time that one wake makes up for. The rest of a stall is dropped. At least two "
     "ticks.",
     FIELD(max_dt), .above_min = true, .max = HOUR,
     .default_help = "0.1, or three ticks if longer"},
    {"threads", "N", "Threads that step the world. The result is the same for any number.",
     FIELD(threads), .min = 1, .max = MAX_THREADS, .default_help = "half the processors, up to 8"},
    {"no-sleep", NULL, "Keep every body awake.", FIELD(no_sleep)},
    {"state", "FILE",
     "Save the world there, at an interval and on stopping. If the file exists, go on from it "
     "instead of SCENE.",
     FIELD(state)},
    {"checkpoint-interval", "SECONDS", "How often --state is written, if the world has changed.",
     FIELD(checkpoint_interval), .above_min = true, .max = WEEK},
    {0},
};

static const cairn_option STREAM_OPTIONS[] = {
    {"send-rate", "HZ", "States a second, for the fastest clients.", FIELD(send_rate),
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
     FIELD(history), .max = MAX_HISTORY},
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
     FIELD(max_commands_per_tick), .min = 1},
    {"max-work-per-tick", "UNITS",
     "The same for the work of its commands and queries. A unit is about a microsecond.",
     FIELD(max_work_per_tick), .min = 1, .max = UINT32_MAX, .default_help = "half a tick"},
    {0},
};

static const cairn_option WATCH_OPTIONS[] = {
    {"log-move", "METRES", "Log a body that moves farther than this in one wake.", FIELD(log_move),
     .above_min = true},
    {"health-timeout", "SECONDS", "/healthz fails when a tick is this long overdue.",
     FIELD(health_timeout), .above_min = true, .max = HOUR},
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"The world", WORLD_OPTIONS, 0},
    {"Serving", CAIRN_SERVICE_OPTIONS, offsetof(cairn_server_settings, service)},
    {"The stream and its commands", STREAM_OPTIONS, 0},
    {"Players", PLAYER_OPTIONS, 0},
    {"Limits on connections", CAIRN_SERVICE_LIMIT_OPTIONS,
     offsetof(cairn_server_settings, service)},
    {"Limits on each client's commands", QUOTA_OPTIONS, 0},
    {"Limits on the world", CAIRN_WORLD_LIMIT_OPTIONS,
     offsetof(cairn_server_settings, world_limits)},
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
    .summary = "run a world in real time and stream it to clients",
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
    return (cairn_server_settings){
        .scene = "tower",
        .tick_rate = 60,
        .threads = cairn_default_thread_count(),
        .position_metres = 0.001,
        .rotation_degrees = 0.1,
        .checkpoint_interval = 10,
        .history = 1,
        .input_buffer = 2,
        .input_hold = 0.1,
        .log_move = 5,
        .health_timeout = 5,
        .max_commands_per_tick = 1000,
        .service = cairn_service_default_settings(),
        .world_limits = cairn_world_default_limits(),
        .log = CAIRN_LOG_DEFAULTS,
    };
}

static bool resolve_precision(cairn_server_settings *settings, cairn_error *error)
{
    if (cairn_precision_within(settings->position_metres, settings->rotation_degrees,
                               &settings->precision, error)) {
        return true;
    }
    const cairn_precision finest = {CAIRN_MAX_POSITION_BITS, CAIRN_MAX_ROTATION_BITS};
    const bool too_fine = settings->position_metres < cairn_precision_metres(finest);
    cairn_error_prefix(error, "--%s-precision: ", too_fine ? "position" : "rotation");
    return false;
}

static bool resolve_defaults(cairn_server_settings *settings, cairn_error *error)
{
    const char *fault = cairn_service_settings_fault(&settings->service);
    if (fault) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", fault);
    }
    settings->log.never_block = true;
    if (settings->max_work_per_tick == 0) {
        settings->max_work_per_tick = (cairn_work)(1e6 / settings->tick_rate / 2);
    }
    if (settings->max_input_rate == 0) {
        settings->max_input_rate = INPUTS_PER_TICK * settings->tick_rate;
    }
    if (settings->send_rate == 0) {
        settings->send_rate = fmin(DEFAULT_SEND_RATE, settings->tick_rate);
    }
    if (settings->send_rate > settings->tick_rate) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--send-rate %g is above the tick rate of %g, and a tick has one state",
                          settings->send_rate, settings->tick_rate);
    }
    return resolve_precision(settings, error) &&
           cairn_ticker_resolve_max_dt(settings->tick_rate, &settings->max_dt, error);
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
        settings->scene = arguments.operands[0];
    }
    cairn_error error;
    if (!resolve_defaults(settings, &error)) {
        *exit_status = cairn_usage_error(&CAIRN_SERVER_PROGRAM, "%s", error.message);
        return false;
    }
    return true;
}
