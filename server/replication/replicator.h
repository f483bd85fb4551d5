/* Encodes a world's changes once for each channel that has viewers, and makes the keyframes that
 * they ask for. It belongs to the thread of its loop, which many replicators can share. */
#pragma once

#include "server/replication/stream.h"

#include <uv.h>

typedef struct cairn_replicator cairn_replicator;

cairn_replicator *cairn_replicator_create(cairn_world_stream *stream, uv_loop_t *loop);
void cairn_replicator_destroy(cairn_replicator *replicator);

/* Takes effect with the next changes, which must be full. Call it before the first. */
void cairn_replicator_describe(cairn_replicator *replicator, cairn_stream_description description);
void cairn_replicator_apply(cairn_replicator *replicator, const cairn_changes *changes);

/* Publishes whatever is due. Call it from a timer too, for when no changes come. */
void cairn_replicator_advance(cairn_replicator *replicator);
