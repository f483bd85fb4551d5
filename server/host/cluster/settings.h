/* The flags that make a server one of a cluster. */
#pragma once

#include "common/options/options.h"
#include "common/os/token.h"

typedef struct cairn_cluster_settings {
    const char *url; /* NULL for a server on its own */
    cairn_address advertise;
    const char *password_file;
    double lease; /* seconds */

    cairn_address valkey; /* from `url` */
} cairn_cluster_settings;

#define CAIRN_CLUSTER_DEFAULTS ((cairn_cluster_settings){.lease = 2})

extern const cairn_option CAIRN_CLUSTER_OPTIONS[];

/* Checks them, and reads the URL. No message quotes that, since it might hold a password. */
bool cairn_cluster_settings_resolve(cairn_cluster_settings *settings, cairn_error *error);

/* From the file, or else from CAIRN_CLUSTER_PASSWORD, or else none. */
bool cairn_cluster_read_password(const cairn_cluster_settings *settings, cairn_token *password,
                                 cairn_error *error);
