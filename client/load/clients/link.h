/* The load tester's driver of the follower: one connection. All links read into one shared
 * buffer, so an idle one holds little memory beyond this struct. */
#pragma once

#include "common/containers/array.h"
#include "common/transport/tls.h"
#include "proto/follower/follower.h"

#include <uv.h>

enum {
    CAIRN_LOAD_READ_SIZE = 64 * 1024
};

typedef struct cairn_load_link cairn_load_link;

/* Another server of a cluster, looked up when a link is first sent there. */
typedef struct cairn_load_peer {
    cairn_address address;
    struct addrinfo *endpoints;
} cairn_load_peer;

/* What all links share. */
typedef struct cairn_load_network {
    uv_loop_t *loop;
    const cairn_address *server;
    const struct addrinfo *endpoint; /* of that */
    CAIRN_ARRAY(cairn_load_peer) peers;
    cairn_tls_context *tls; /* NULL for no TLS */
    cairn_follower_config config;
    /* False loses the link, for the reason in `error`. */
    bool (*on_message)(cairn_load_link *link, const cairn_received *received, double now,
                       cairn_error *error);
    void (*on_lost)(cairn_load_link *link, const char *cause); /* it is closing already */
    uint8_t input[CAIRN_LOAD_READ_SIZE];
} cairn_load_network;

typedef enum cairn_load_link_state {
    CAIRN_LOAD_LINK_CLOSED,
    CAIRN_LOAD_LINK_CONNECTING,
    CAIRN_LOAD_LINK_IN_HANDSHAKE, /* of TLS */
    CAIRN_LOAD_LINK_OPEN,
    CAIRN_LOAD_LINK_CLOSING, /* until the loop has run once more */
} cairn_load_link_state;

/* A zeroed one is closed. It must not move while it is not. */
struct cairn_load_link {
    cairn_load_link_state state;
    bool throttled; /* it delivers only `quota` more messages, then stops reading */
    uint32_t quota;
    double opened_at, dialled_at;
    bool is_resting; /* it is connecting, and has no socket until its next attempt */
    void *owner;
    cairn_load_network *network;
    cairn_follower follower;
    cairn_buffer backlog;      /* read, but beyond the quota */
    cairn_transport transport; /* its type is NULL while there is no socket */
    uv_poll_t poll;
    int watched_events;
};

/* Once its links are closed. */
void cairn_load_network_free(cairn_load_network *network);

/* The link must be closed. A failure goes to `on_lost`, perhaps at once. `config` is
 * the network's, or a copy with another hello. */
void cairn_load_link_open(cairn_load_link *link, cairn_load_network *network,
                          const cairn_follower_config *config, void *owner, double now);

/* Resets the connection, so that its port is free at once. Does nothing if it is not in use. */
void cairn_load_link_close(cairn_load_link *link);

/* Sends what it can of the follower's output. */
void cairn_load_link_flush(cairn_load_link *link);

/* Sends what is due, repeats an unanswered connect(), and loses a link that has timed out. Silence
 * before `awake_since` does not count. */
void cairn_load_link_tick(cairn_load_link *link, double now, double awake_since);

/* Sets the quota of a throttled link, and delivers up to that many messages. */
void cairn_load_link_allow(cairn_load_link *link, uint32_t messages, double now);

/* For a link that does not read, and so would never learn of it. */
bool cairn_load_link_peer_has_closed(const cairn_load_link *link);
