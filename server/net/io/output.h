/* Writes to a client. States go straight from their shared buffers. Other messages wait in the
 * connection's queue, which has priority, and may come between two parts of a state. */
#pragma once

#include "server/net/io/connection.h"
#include "server/net/io/worker_message.h"

/* May take the reply's frame. */
void cairn_connection_queue_reply(cairn_connection *connection, cairn_encoded_reply *reply);
void cairn_connection_queue_events(cairn_connection *connection, const cairn_event_batch *events);

/* Writes a bounded amount of whatever is due. */
void cairn_connection_write(cairn_connection *connection);

/* Gives up the rest of the current state, so that it can be freed. */
void cairn_connection_abandon_state(cairn_connection *connection);
