/* One simulated client: it joins, reads states, acknowledges them, and plays its role. */
#pragma once

#include "client/load/clients/pool.h"

void cairn_load_viewer_connect(cairn_load_viewer *viewer, double now);

/* Does whatever is due. Call it every CAIRN_LOAD_POLL_PERIOD. */
void cairn_load_viewer_poll(cairn_load_viewer *viewer, double now);

/* When the clock stops: a client that is starved would otherwise leave no trace in the figures. */
void cairn_load_viewer_count_silence(cairn_load_viewer *viewer, double now);

/* For a cairn_load_network. */
bool cairn_load_viewer_on_message(cairn_load_link *link, const cairn_received *received, double now,
                                  cairn_error *error);
void cairn_load_viewer_on_lost(cairn_load_link *link, const char *cause);
