/* What a cairn_client is. A connection or a player fills its feed; the other stays zeroed. */
#pragma once

#include "client/lib/link/connection.h"
#include "client/lib/link/watcher.h"
#include "client/lib/recording/player.h"

typedef enum cairn_client_source {
    CAIRN_SOURCE_NONE, /* it failed before it had one */
    CAIRN_SOURCE_SERVER,
    CAIRN_SOURCE_FILE,
} cairn_client_source;

struct cairn_client {
    cairn_clock clock;
    cairn_client_verdict verdict;
    cairn_client_source source;
    char *source_name;
    cairn_feed feed;
    cairn_connection connection;
    cairn_player player;

    cairn_watcher *watcher; /* NULL unless it runs on the caller's loop */
    void (*notify)(cairn_client *client, void *user);
    void *user;
    uint64_t notified; /* the connection's `news` at the last call of `notify` */

    cairn_client_info info;
};

/* After anything that may have touched the socket. */
void cairn_client_update_watcher(cairn_client *client);
