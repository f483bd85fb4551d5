/* Clients that come and go, and the events about clients. See world.h for the rest. */
#pragma once

#include "server/world/state.h"

/* Does nothing for a client that is not in. */
void cairn_membership_end(cairn_world *world, cairn_id client);

/* The same, and has the host close its connection. */
void cairn_membership_dismiss(cairn_world *world, cairn_id client, cairn_error_code cause);

/* Posts the event `message`. `data` is msgpack. */
void cairn_membership_post_message(cairn_world *world, cairn_id sender, cairn_bytes data,
                                   cairn_audience audience);
