/* The private definition of cairn_client. Of its connection and its player, one is unused. */
#pragma once

#include "client/lib/link/connection.h"
#include "client/lib/link/poller.h"
#include "client/lib/recording/player.h"

typedef enum cairn_client_source {
    CAIRN_SOURCE_NONE, /* it failed before it had one */
    CAIRN_SOURCE_SERVER,
    CAIRN_SOURCE_FILE,
} cairn_client_source;

struct cairn_client {
    cairn_clock clock;
    cairn_client_health health;
    cairn_client_source source;
    char *source_name;
    cairn_receiver receiver;
    cairn_client_connection connection;
    cairn_player player;

    cairn_poller *poller; /* NULL unless it runs on the caller's loop */
    void (*notify)(cairn_client *client, void *user);
    void *user;
    uint64_t notified; /* the connection's `change_count` at the last call of `notify` */

    bool stamps_epoch;
    cairn_error json_error;
    cairn_client_info info;
};

/* After anything that may have touched the socket. */
static inline void cairn_client_update_poller(cairn_client *client)
{
    cairn_poller_follow(client->poller, &client->connection.socket,
                        &client->connection.follower.output);
}
