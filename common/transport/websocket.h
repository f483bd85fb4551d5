/* The server's end of a WebSocket, over another transport.
 *
 * `write` takes length-prefixed frames, cut anywhere, and sends each as one binary message. It
 * gathers its own header in place of each prefix, so the payloads stay shared and are not copied.
 * `read` gives the bytes as they came, for cairn_websocket_next: the length of a message that comes
 * in fragments is known only at its end, and until then the caller accounts for its memory. */
#pragma once

#include "common/transport/transport.h"
#include "common/transport/websocket_reader.h"

/* Puts the WebSocket on top of `transport`. `response` is the HTTP that accepts the upgrade, and
 * goes out first. False if there is no memory, and then nothing has changed. */
bool cairn_websocket_wrap(cairn_transport *transport, cairn_bytes response);

/* NULL if the transport is of another type. */
cairn_websocket_reader *cairn_websocket_reader_of(const cairn_transport *transport);

/* Answers a ping, once the message that is being written has ended. It needs a WebSocket. */
void cairn_websocket_pong(cairn_transport *transport, cairn_bytes payload);

/* The status that `shutdown` sends. The first one that is set holds. Other types ignore it. */
void cairn_websocket_set_close_code(cairn_transport *transport, uint16_t code);
