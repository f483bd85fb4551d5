/* The ways to a port of 127.0.0.1: TCP or a WebSocket, with or without TLS. The WebSocket's client
 * shares no code with the server's, and checks the frames that it gets. */
#pragma once

#include "common/transport/tls.h"

typedef struct cairn_test_route {
    bool is_websocket;
    cairn_tls_context *tls; /* NULL for none */
} cairn_test_route;

/* A blocking transport that reads length-prefixed frames, and writes whole ones. */
cairn_transport cairn_test_dial(uint16_t port, cairn_test_route route);

/* Appends a masked frame. `first_byte` has FIN and the opcode. */
void cairn_test_append_frame(cairn_buffer *out, uint8_t first_byte, cairn_bytes payload);

/* Turns a server's frames into length-prefixed ones. A zeroed one is ready. */
typedef struct cairn_test_websocket {
    cairn_transport below;
    cairn_buffer received; /* the start of a frame */
    cairn_buffer messages; /* not yet read */
    cairn_buffer pongs;    /* their payloads, one after another */
    uint16_t close_code;   /* 0 until a close frame has come */
} cairn_test_websocket;

void cairn_test_websocket_take(cairn_test_websocket *websocket, cairn_bytes bytes);
void cairn_test_websocket_free(cairn_test_websocket *websocket);

/* For the `state` of a dialled WebSocket: sends the frame as it is described. */
void cairn_test_send_frame(cairn_test_websocket *websocket, uint8_t first_byte,
                           cairn_bytes payload);
