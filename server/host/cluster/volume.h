/* What the cluster itself reads on the shared volume. */
#pragma once

#include "server/host/cluster/state.h"

/* Reads DIR/volume, which the first server fills at random. It shows whether two share a folder. */
bool cairn_volume_identify(const char *dir, cairn_buffer *id, cairn_error *error);

/* Lists the worlds on another thread, and has those placed that the directory lacks. */
void cairn_volume_scan(cairn_cluster *cluster);
