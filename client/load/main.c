/* cairn-load: its command line. */
#include "client/cli/output.h"
#include "client/load/run.h"
#include "client/load/worlds.h"
#include "common/text/text.h"
#include "proto/json/command.h"
#include "proto/token/claims.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(member) CAIRN_FIELD(cairn_load_settings, member)

enum {
    DEFAULT_CLIENTS = 100,
    MAX_NUMBER_SIZE = sizeof ".4294967295" - 1 /* after a bot's name */
};

static const char *const ENCODINGS[] = {
    [CAIRN_ENCODING_PLAIN] = "plain", [CAIRN_ENCODING_PACKED] = "packed", NULL};

static const cairn_option LOAD[] = {
    {"clients", "N", "Connections to open. With --find-max, the most to try.", FIELD(clients),
     .min = 1,
     .default_help = "--players, or else 100; with --find-max, all that this machine allows"},
    {"seconds", "S", "How long to measure, from when every client has joined.", FIELD(seconds),
     .above_min = true},
    {"rate", "HZ", "States a second that each client asks for.", FIELD(rate), .above_min = true,
     .max = 1000, .default_help = "the server's send rate"},
    {"ramp", "N", "New connections a second. 0 opens them all at once.", FIELD(ramp)},
    {"encoding", "NAME", "The encoding to ask for.", FIELD(encoding), .choices = ENCODINGS},
    {"radius", "M",
     "Give each client a focus of this radius, which wanders over the world. A player's is on its "
     "avatar.",
     FIELD(radius), .above_min = true, .default_help = "the whole world"},
    {"wander-speed", "M/S", "How fast a focus wanders.", FIELD(wander_speed), .max = 10000},
    {"budget", "BYTES", "Bytes a second that each client asks for at most.", FIELD(budget),
     .min = 1, .default_help = "none"},
    {"timeout", "S", "A client that hears nothing for this long has failed, or is dropped.",
     FIELD(timeout), .min = 0.1},
    {"worlds", "N",
     "Spread the clients over the worlds load.1 to load.N, or with --world, NAME.1 to NAME.N.",
     FIELD(worlds), .min = 1, .default_help = "one world"},
    {"scene", "NAME",
     "Make those worlds first, from this scene of the server's, and remove them after.",
     FIELD(scene)},
    {"find-max", NULL,
     "Try more and more clients until a threshold breaks, and report the capacity.",
     FIELD(find_max)},
    {0},
};

static const cairn_option ROLES[] = {
    {"verify", "PERCENT", "Clients that decode every body and check the server's hashes.",
     FIELD(shares.verifying), .max = 100,
     .default_help = "1, up to 16 clients; always one of each kind"},
    {"slow", "PERCENT", "Clients that read slowly.", FIELD(shares.slow), .max = 100},
    {"slow-rate", "HZ", "States a second that a slow client reads.", FIELD(slow_rate),
     .above_min = true, .max = 1000, .default_help = "a third of its rate"},
    {"stopped", "PERCENT", "Clients that join, then stop reading.", FIELD(shares.stopped),
     .max = 100},
    {"reconnecting", "PERCENT", "Clients that keep leaving and joining again.",
     FIELD(shares.reconnecting), .max = 100},
    {"reconnect-every", "S", "How long such a client stays, on average.", FIELD(reconnect_every),
     .above_min = true},
    {"players", "N", "Steady clients that also play: each walks an avatar about.", FIELD(players)},
    {"key-file", "FILE", "Sign each player's token with this key, the server's --token-key-file.",
     FIELD(key_file)},
    {"commanders", "N", "Steady clients that also send commands and time the replies.",
     FIELD(commanders)},
    {"command-rate", "HZ", "Commands a second from each.", FIELD(command_rate), .above_min = true,
     .max = 10000},
    {"command", "JSON", "The command to send.", FIELD(command_json),
     .default_help = "move a small sensor of the client's own"},
    {0},
};

static const cairn_option THRESHOLDS[] = {
    {"max-age", "MS", "Frame age, at the 99th percentile.", FIELD(thresholds.age_ms),
     .default_help = "none; with --find-max, 100"},
    {"max-gap", "MS", "The gap between frames, likewise.", FIELD(thresholds.gap_ms)},
    {"max-join", "MS", "Join time, likewise.", FIELD(thresholds.join_ms)},
    {"max-command", "MS", "Command latency, likewise.", FIELD(thresholds.command_ms)},
    {"max-input", "MS", "Input latency, likewise.", FIELD(thresholds.input_ms)},
    {"max-lateness", "MS", "The server's tick lateness, likewise.", FIELD(thresholds.lateness_ms)},
    {"min-delivered", "PERCENT", "The share of their frames that steady clients get.",
     FIELD(thresholds.delivered_percent), .max = 100, .default_help = "none; with --find-max, 97"},
    {"min-speed", "PERCENT", "The world's speed, as a share of real time.",
     FIELD(thresholds.speed_percent), .max = 100, .default_help = "none; with --find-max, 99"},
    {0},
};

static const cairn_option OUTPUT[] = {
    {"json", NULL, "Print the report as one line of JSON.", FIELD(json)},
    {"quiet", NULL, "Show no progress on the terminal.", FIELD(quiet)},
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"Connection", CAIRN_TARGET_OPTIONS, offsetof(cairn_load_settings, target)},
    {"Load", LOAD, 0},
    {"Kinds of client", ROLES, 0},
    {"Thresholds", THRESHOLDS, 0},
    {"Output", OUTPUT, 0},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"Examples", "cairn-load --clients 2000 --seconds 30 --max-age 100 --min-delivered 97\n"
                 "cairn-load --clients 500 --slow 5 --stopped 5 --reconnecting 10 --commanders 4\n"
                 "cairn-load --players 500 --rate 30 --min-speed 99\n"
                 "cairn-load --clients 2000 --rate 15 --radius 100\n"
                 "cairn-load --players 400 --worlds 100 --scene playground\n"
                 "cairn-load --find-max --rate 10"},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-load",
    .summary = "load-test a server or a relay",
    .description =
        "Opens real connections, follows the world on each, and reports how fresh and how "
        "regular the frames were. A frame's age runs from when its tick was due on the server "
        "until it was read here.\n"
        "The exit status is 1 if a client failed to join, was dropped or saw a wrong hash, or if "
        "a threshold broke.",
    .groups = GROUPS,
    .sections = SECTIONS,
};

static bool read_command(cairn_load_settings *settings, cairn_error *error)
{
    const cairn_bytes text = {(const uint8_t *)settings->command_json,
                              strlen(settings->command_json)};
    const bool ok = cairn_json_to_command(text, &settings->command, error);
    if (!ok) {
        cairn_error_prefix(error, "--command: ");
    }
    return ok;
}

static bool check_players(cairn_load_settings *settings, cairn_error *error)
{
    const char *name = settings->target.player;
    if (settings->players == 0) {
        const char *flag = name                                                ? "--player"
                           : settings->key_file                                ? "--key-file"
                           : settings->thresholds.input_ms != CAIRN_LOAD_UNSET ? "--max-input"
                                                                               : NULL;
        return !flag || cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s needs --players N", flag);
    }
    if (name && strlen(name) > CAIRN_MAX_PLAYER_SIZE - MAX_NUMBER_SIZE) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "--player may have at most %d bytes",
                          CAIRN_MAX_PLAYER_SIZE - MAX_NUMBER_SIZE);
    }
    settings->clients = settings->clients > 0 ? settings->clients : settings->players;
    return settings->players <= settings->clients ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "--players is more than --clients (%u)",
                      settings->clients);
}

static bool read_key(cairn_load_settings *settings, cairn_error *error)
{
    return !settings->key_file || (cairn_token_read(settings->key_file, &settings->key, error) &&
                                   cairn_jwt_check_key(&settings->key, settings->key_file, error));
}

static bool check_worlds(const cairn_load_settings *settings, cairn_error *error)
{
    if (settings->scene && settings->worlds == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "--scene needs --worlds N");
    }
    const cairn_load_world_name last =
        cairn_load_world_of(settings, cairn_load_world_count(settings) - 1);
    const cairn_text name = cairn_text_of(last.text);
    if (!cairn_utf8_is_valid(name.data, name.size)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "--world is not UTF-8");
    }
    return !settings->target.world || cairn_world_name_check(name, error);
}

static bool check_usage(cairn_load_settings *settings, cairn_error *error)
{
    const cairn_load_shares *shares = &settings->shares;
    if (shares->slow + shares->stopped + shares->reconnecting > 100) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--slow, --stopped and --reconnecting add up to more than 100 %%");
    }
    if (!check_players(settings, error) || !check_worlds(settings, error)) {
        return false;
    }
    if (settings->clients == 0 && !settings->find_max) {
        settings->clients = DEFAULT_CLIENTS;
    }
    if (settings->clients > 0 && settings->commanders > settings->clients) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--commanders is more than --clients (%u)", settings->clients);
    }
    if (settings->commanders == 0 &&
        (settings->command_json || settings->thresholds.command_ms != CAIRN_LOAD_UNSET)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s needs --commanders",
                          settings->command_json ? "--command" : "--max-command");
    }
    return !settings->command_json || read_command(settings, error);
}

/* The crowd stands for browsers, so its handshakes cost the server what theirs do. */
static bool prepare_tls(cairn_load_settings *settings, cairn_error *error)
{
    const cairn_target *target = &settings->target;
    if (!cairn_tls_client_context(&target->server, target->ca_file, &settings->tls, error)) {
        return false;
    }
    if (settings->tls) {
        cairn_tls_context_prefer_x25519(settings->tls);
    }
    return true;
}

static bool run_in_worlds(cairn_load_settings *settings, cairn_error *error)
{
    uint32_t made = 0;
    const bool has_passed =
        cairn_load_create_worlds(settings, &made, error) && cairn_load_run(settings, error);
    cairn_error later;
    return cairn_load_remove_worlds(settings, made, has_passed ? error : &later) && has_passed;
}

int main(int argc, char *argv[])
{
    const double none = CAIRN_LOAD_UNSET;
    cairn_load_settings settings = {
        .target = CAIRN_TARGET_DEFAULTS,
        .seconds = 10,
        .ramp = 2000,
        .timeout = 15,
        .wander_speed = 10,
        .encoding = CAIRN_ENCODING_PACKED,
        .shares = {.verifying = none},
        .reconnect_every = 5,
        .command_rate = 10,
        .thresholds = {none, none, none, none, none, none, none, none},
    };
    cairn_output_prepare();
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &settings, &arguments)) {
        return arguments.exit_status;
    }
    cairn_error error;
    if (!check_usage(&settings, &error)) {
        return cairn_usage_error(&PROGRAM, "%s", error.message);
    }
    const bool ok = cairn_target_token(&settings.target, &settings.token, &error) &&
                    read_key(&settings, &error) && prepare_tls(&settings, &error) &&
                    run_in_worlds(&settings, &error);
    cairn_tls_context_release(settings.tls);
    cairn_buffer_free(&settings.command);
    return ok ? EXIT_SUCCESS : cairn_program_fail(&PROGRAM, &error);
}
