/* The chunks of format 2 for one set of bodies: a cell's, or a player's that are out of its sight.
 * A client that has had its keyframe, and every chunk since, holds its baseline. */
#pragma once

#include "proto/stream/packed/motion.h"
#include "server/replication/focus/baseline.h"
#include "server/replication/focus/body_index.h"

/* A chunk's records, and the large shapes that must come before it. */
typedef struct cairn_encoded_chunk {
    cairn_buffer record;
    cairn_index_array shapes; /* their numbers, which may repeat */
} cairn_encoded_chunk;

/* A zeroed one is empty. */
typedef struct cairn_chunk_stream {
    cairn_baseline baseline;
    cairn_motion_model *motion; /* NULL until a body moves */
    uint64_t version;           /* counts its chunks */
    cairn_encoded_chunk chunk;  /* of this frame; empty for none */
    cairn_id_array departed;    /* in that chunk */
    cairn_encoded_chunk key;    /* of this version; empty until it is asked for */
} cairn_chunk_stream;

/* Memory that is used for one stream after another. */
typedef struct cairn_chunk_scratch {
    cairn_baseline_delta delta;
    CAIRN_ARRAY(cairn_quantised_body) copies;
    uint64_t chunks, keys; /* encoded, and not yet counted */
} cairn_chunk_scratch;

/* Forgets the last frame's chunk. */
static inline void cairn_chunk_stream_clear(cairn_chunk_stream *stream)
{
    stream->chunk.record.size = stream->departed.count = 0;
}

/* Encodes the scratch's delta, which the stream's baseline has just taken, unless it is empty.
 * Its moves began at the tick `since`. */
void cairn_chunk_stream_encode(cairn_chunk_stream *stream, const cairn_body_index *index,
                               uint64_t since, cairn_chunk_scratch *scratch);

/* What brings an empty slot to the stream's version. Its bodies move `rate` times a second. */
const cairn_encoded_chunk *cairn_chunk_stream_key(cairn_chunk_stream *stream,
                                                  const cairn_body_index *index, double rate,
                                                  cairn_chunk_scratch *scratch);

/* Leaves it empty. */
void cairn_chunk_stream_free(cairn_chunk_stream *stream);
void cairn_chunk_scratch_free(cairn_chunk_scratch *scratch);
