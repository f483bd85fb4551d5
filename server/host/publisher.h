/* Passes the world's events and changed bodies to the network service, in the world's turns. */
#pragma once

#include "server/host/hosted_world.h"

/* Describes the stream, and publishes every body. */
void cairn_publish_start(cairn_hosted_world *hosted);

void cairn_publish_events(cairn_hosted_world *hosted);

/* Events first, so that none comes after the state that shows it. */
void cairn_publish_all(cairn_hosted_world *hosted);

/* Each writes the journal, and is false if clients may be sent no more. The functions above call
 * the first. Call the second before any answer to a client. */
bool cairn_publish_commit(cairn_hosted_world *hosted, uint64_t steps_ahead);
bool cairn_publish_confirm(cairn_hosted_world *hosted);
