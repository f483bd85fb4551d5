/* The command line of cairn-server. */
#pragma once

#include "common/log/log.h"
#include "server/host/cluster/settings.h"
#include "server/host/settings.h"
#include "server/net/settings.h"

typedef struct cairn_server_settings {
    bool list_scenes;
    double position_metres, rotation_degrees; /* host.precision follows from these */
    const char *control_token_file;

    uint32_t input_buffer; /* ticks */
    double input_hold;     /* seconds */
    double max_input_rate; /* Hz */

    cairn_host_settings host;
    cairn_cluster_settings cluster;
    cairn_service_settings service;
    cairn_log_settings log;
} cairn_server_settings;

extern const cairn_program CAIRN_SERVER_PROGRAM;

/* Also fills in the defaults that depend on other flags. If false, it has printed the help or the
 * error, and the program should end with `exit_status`. */
bool cairn_server_settings_parse(int argc, char *const argv[], cairn_server_settings *settings,
                                 int *exit_status);
