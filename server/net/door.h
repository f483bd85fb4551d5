/* The thread that accepts connections and deals them to the workers. */
#pragma once

#include "server/net/commons.h"

typedef struct cairn_door cairn_door;

/* NULL on failure. The listener must outlive it. */
cairn_door *cairn_door_open(cairn_commons *commons, const cairn_listener *listener,
                            cairn_error *error);

/* Accepts NULL. */
void cairn_door_close(cairn_door *door);
