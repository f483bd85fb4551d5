/* The command line of cairn-server. */
#pragma once

#include "common/log/log.h"
#include "proto/stream/precision.h"
#include "server/net/settings.h"
#include "server/world/limits.h"

typedef struct cairn_server_settings {
    const char *scene;
    bool list_scenes;
    double tick_rate; /* Hz */
    double send_rate; /* Hz */
    double max_dt;    /* seconds */
    uint32_t threads;
    bool no_sleep;
    double position_metres, rotation_degrees;
    cairn_precision precision; /* follows from the two above */
    const char *control_token_file;

    double history;        /* seconds */
    uint32_t input_buffer; /* ticks */
    double input_hold;     /* seconds */
    double max_input_rate; /* Hz */

    const char *state;
    double checkpoint_interval; /* seconds */
    double log_move;            /* metres */
    double health_timeout;      /* seconds */

    uint64_t max_commands_per_tick;
    cairn_work max_work_per_tick;

    cairn_service_settings service;
    cairn_world_limits world_limits;
    cairn_log_settings log;
} cairn_server_settings;

extern const cairn_program CAIRN_SERVER_PROGRAM;

/* Also fills in the defaults that depend on other flags. If false, it has printed the help or the
 * error, and the program should end with `exit_status`. */
bool cairn_server_settings_parse(int argc, char *const argv[], cairn_server_settings *settings,
                                 int *exit_status);
