/* Finds out what a new connection speaks, and takes it up to its first message of the protocol.
 *
 *     [TLS handshake] ──> first byte ──> a capital letter: HTTP ──> /stream: a WebSocket
 *                              │                              └───> a response, and the end
 *                              └───────> any other: length-prefixed frames
 *
 * Until then nothing is written to it, not even a refusal, whose form depends on the answer. */
#pragma once

#include "server/net/io/connection.h"

/* Each of these needs a connection that is still opening, except the first. */
void cairn_opening_begin(cairn_connection *connection);

/* Call this when its socket is ready. */
void cairn_opening_advance(cairn_connection *connection);

/* Call this when its step comes back from the handshaker. */
void cairn_opening_resume(cairn_connection *connection);

/* Goes by what has already arrived, and spends no handshake on it. */
void cairn_opening_cut_short(cairn_connection *connection);

void cairn_opening_check_timeout(cairn_connection *connection);
