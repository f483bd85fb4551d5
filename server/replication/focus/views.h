/* Serves the viewers of one world that get only a part of it. Each watched cell is encoded once for
 * each rate, and a viewer's state gathers its cells' chunks. It belongs to the replicator's thread.
 * The world is not indexed until the first such viewer comes. */
#pragma once

#include "server/replication/stream.h"

typedef struct cairn_views cairn_views;

/* The encoder must outlive it. */
cairn_views *cairn_views_create(cairn_world_stream *stream, const cairn_encoder *encoder);

/* Accepts NULL. */
void cairn_views_destroy(cairn_views *views);

/* Call it after the encoder has taken these changes. */
void cairn_views_apply(cairn_views *views, const cairn_changes *changes);

/* Takes up new viewers, and gives each the state that is due. True if any got one. */
bool cairn_views_advance(cairn_views *views, const cairn_rate_ladder *ladder, double now);
