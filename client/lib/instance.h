/* The private definition of cairn_client. Of its connection and its player, one is unused. */
#pragma once

#include "client/lib/link/connection.h"
#include "client/lib/platform/poller.h"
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
    char player_name[CAIRN_MAX_PLAYER_SIZE]; /* the hello's, like the next */
    char world_name[CAIRN_MAX_WORLD_NAME_SIZE];
    cairn_receiver receiver;
    cairn_client_connection connection;
    cairn_player player;

    struct uv_loop_s *loop;
    cairn_poller *poller; /* NULL unless it runs on the caller's loop */
    void (*notify)(cairn_client *client, void *user);
    void *user;
    uint64_t notified; /* the connection's `change_count` at the last call of `notify` */

    bool stamps_epoch;
    cairn_error json_error;
    cairn_client_info info;
    cairn_client_play play;
    cairn_client_hit hit;
};

/* What a call that needs a server gives, if the client has none. */
static inline cairn_client_code cairn_client_code_without_server(const cairn_client *client)
{
    return client->source == CAIRN_SOURCE_FILE ? CAIRN_CLIENT_UNSUPPORTED
                                               : CAIRN_CLIENT_DISCONNECTED;
}

/* Whether it has a whole state or, if it keeps no bodies, a welcome. */
static inline bool cairn_client_is_ready(const cairn_client *client)
{
    const cairn_receiver *receiver = &client->receiver;
    return client->health.state == CAIRN_CLIENT_PLAYING ||
           (client->health.state == CAIRN_CLIENT_CONNECTED &&
            (receiver->position.has_state || !receiver->decoder));
}

/* After anything that may have touched the socket. */
static inline void cairn_client_update_poller(cairn_client *client)
{
    cairn_poller_follow(client->poller, client->connection.socket,
                        &client->connection.follower.output);
    const cairn_client_connection *connection = &client->connection;
    if (client->poller) {
        cairn_poller_hasten(client->poller, cairn_controller_wait(&connection->controller,
                                                                  cairn_clock_now(client->clock)));
    }
}

/* Sends the inputs that are due, for a player. */
void cairn_client_send_inputs(cairn_client *client, double now);

/* NULL asks for the whole world. False if it is not sound. */
bool cairn_client_focus_read(const cairn_client_focus *given, cairn_focus *focus);
