/* Which part of its world a connection gets. */
#pragma once

#include "server/net/io/connection.h"

/* For a connection that has just joined a shared channel. Takes it off again unless it wants, and
 * may see, just what that carries. */
void cairn_connection_choose_view(cairn_connection *connection, const cairn_hello *hello,
                                  const cairn_sight *sight);

void cairn_connection_set_focus(cairn_connection *connection, const cairn_focus *focus);

/* What it may see. It must be served. */
cairn_sight cairn_connection_sight(const cairn_connection *connection);
