/* Reads a client's messages: its hello, acknowledgements, pings and commands. */
#pragma once

#include "server/net/io/connection.h"

/* False if there was nothing to read. */
bool cairn_connection_read(cairn_connection *connection);

/* Closes a broken connection, after passing on the commands that had arrived. */
void cairn_connection_fail(cairn_connection *connection);
