/* Passes the world's events and changed bodies to the network service, in the world's turns. */
#pragma once

#include "server/host/hosted_world.h"

/* Describes the stream, and publishes every body. */
void cairn_publish_start(cairn_hosted_world *hosted);

void cairn_publish_events(cairn_hosted_world *hosted);

/* Events first, so that none comes after the state that shows it. */
void cairn_publish_all(cairn_hosted_world *hosted);
