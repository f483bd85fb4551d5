/* A player's connection: its inputs on their way in, and its `own` on the way out. */
#pragma once

#include "server/net/io/connection.h"

bool cairn_connection_take_input(cairn_connection *connection, const cairn_message *message,
                                 cairn_violation *fault);

/* Appends an `own` to `out`, if the client is a player and there is a new one. */
void cairn_connection_write_own(cairn_connection *connection, cairn_buffer *out);

/* An `own` goes with each state, but a world at rest has few states. This queues one by itself if
 * inputs have come since the last, and that is overdue. */
void cairn_connection_poll_own(cairn_connection *connection);
