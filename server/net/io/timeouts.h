#pragma once

#include "server/net/io/connection.h"

/* Applies the time limits, which may close the connection. Call it a few times a second. */
void cairn_connection_check_timeouts(cairn_connection *connection);
