/* One TCP connection that carries frames. All links read into one shared buffer, so an idle one
 * holds no memory beyond this struct. */
#pragma once

#include "proto/stream/frame.h"

#include <uv.h>

enum {
    CAIRN_LOAD_READ_SIZE = 64 * 1024
};

typedef struct cairn_load_link cairn_load_link;

/* What all links share. The callbacks may close their link. */
typedef struct cairn_load_network {
    uv_loop_t *loop;
    const struct sockaddr *endpoint;
    void (*on_open)(cairn_load_link *link);
    void (*on_message)(cairn_load_link *link, cairn_bytes payload, double now);
    void (*on_lost)(cairn_load_link *link, const char *cause); /* it is closing already */
    uint8_t input[CAIRN_LOAD_READ_SIZE];
} cairn_load_network;

typedef enum cairn_load_link_state {
    CAIRN_LOAD_LINK_CLOSED,
    CAIRN_LOAD_LINK_CONNECTING,
    CAIRN_LOAD_LINK_OPEN,
    CAIRN_LOAD_LINK_CLOSING, /* until the loop has run once more */
} cairn_load_link_state;

/* A zeroed one is closed. It must not move while it is not. */
struct cairn_load_link {
    cairn_load_link_state state;
    bool rationed; /* it delivers only `ration` more messages, then stops reading */
    uint32_t ration;
    double heard_at; /* when bytes last came, or were last not wanted */
    void *owner;
    cairn_load_network *network;
    cairn_frame_reader reader;
    cairn_buffer backlog; /* read, but beyond the ration */
    cairn_buffer unsent;  /* what the kernel had no room for */
    uv_tcp_t socket;
    uv_connect_t connection;
};

/* The link must be closed. A failure goes to `on_lost`, perhaps at once. */
void cairn_load_link_open(cairn_load_link *link, cairn_load_network *network, void *owner,
                          double now);

/* Resets the connection, so that its port is free at once. Does nothing if it is not in use. */
void cairn_load_link_close(cairn_load_link *link);

/* Sends what is `unsent`, then the bytes. Whatever does not fit becomes `unsent`. */
void cairn_load_link_send(cairn_load_link *link, cairn_bytes bytes);

/* Lets a rationed link deliver this many messages, in place of what was left of its ration. */
void cairn_load_link_allow(cairn_load_link *link, uint32_t messages, double now);

/* For a link that does not read, and so would never learn of it. */
bool cairn_load_link_peer_has_closed(const cairn_load_link *link);
