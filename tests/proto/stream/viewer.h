/* A client for tests. It keeps its own picture of the world, from the decoder's changes alone. */
#pragma once

#include "common/containers/index_map.h"
#include "proto/stream/decoder.h"
#include "proto/stream/encoder.h"

typedef struct viewer_body {
    cairn_row row;            /* as last sent */
    uint64_t definition_hash; /* see viewer_hash_of */
} viewer_body;

typedef struct viewer {
    cairn_decoder *decoder;
    CAIRN_ARRAY(viewer_body) bodies;
    cairn_index_map index_of_id;
    cairn_decoded_state last;
    uint32_t states;
    uint32_t verified;
    uint32_t mismatches;
} viewer;

viewer viewer_start(void);

/* Reads whole frames, up to the first that the decoder refuses. */
bool viewer_try_read(viewer *client, cairn_bytes frames, cairn_error *error);

/* Fails the test on a refusal, a hash that does not match, or a seq that does not grow. */
void viewer_read(viewer *client, const cairn_buffer *frames);

/* Reads a new full state of the tier. */
void viewer_join(viewer *client, cairn_tier *tier);

const viewer_body *viewer_find(const viewer *client, cairn_id id);
uint64_t viewer_hash_of(cairn_bytes definition);
bool viewer_poses_match(const cairn_pose *a, const cairn_pose *b); /* bit for bit */
double viewer_degrees_between(cairn_quat a, cairn_quat b);
double viewer_metres_between(cairn_position a, cairn_position b);
void viewer_free(viewer *client);
