/* From a client's hello to its welcome. A player's waits for the backend, which makes its avatar.
 */
#pragma once

#include "server/net/io/connection.h"

/* Takes a client's first message. */
bool cairn_connection_greet(cairn_connection *connection, const cairn_message *message,
                            cairn_violation *fault);

/* The backend has taken a player in. */
void cairn_connection_welcome_player(cairn_connection *connection, cairn_id avatar);

/* The backend ends the connection, before its welcome or after. */
void cairn_connection_dismiss(cairn_connection *connection, const cairn_error *cause);

/* The same, when its route has closed: commands that have no reply yet get none. */
void cairn_connection_cut_off(cairn_connection *connection, const cairn_error *cause);
