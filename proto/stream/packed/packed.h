/* The packed encoding: rounded poses, predicted from their past, and range coded. The layout is in
 * docs/protocol.md. write.c and read.c follow it step for step, and share all that lies below. */
#pragma once

#include "proto/stream/model/outgoing.h"
#include "proto/stream/model/replica.h"
#include "proto/stream/packed/rounded_models.h"

/* Appends a frame for each part, and gives their number. A full state carries `motion` as it is.
 * Any other state moves it on. */
uint32_t cairn_packed_write(cairn_buffer *out, const cairn_outgoing_state *state,
                            cairn_motion_model *motion);

/* `bytes` are the chunks of all the parts. The replica has begun the state. */
bool cairn_packed_read(cairn_bytes bytes, cairn_precision precision, cairn_motion_model *motion,
                       cairn_replica *replica, cairn_error *error);

/* ---- The content alone, which format 2 uses for its chunks ---- */

typedef enum cairn_packed_kind {
    CAIRN_PACKED_DELTA,     /* removed bodies, added ones, and moves */
    CAIRN_PACKED_FULL,      /* every body as an added one, and the motion model */
    CAIRN_PACKED_KEY_CHUNK, /* the same in format 2, with its odds rounded */
    CAIRN_PACKED_ROSTER,    /* removed and added bodies only. It needs no motion model. */
} cairn_packed_kind;

/* NULL for a kind that does not carry the motion model. */
static inline cairn_odds_coder *cairn_odds_coder_of(cairn_packed_kind kind)
{
    return kind == CAIRN_PACKED_FULL        ? cairn_motion_code_exact_models
           : kind == CAIRN_PACKED_KEY_CHUNK ? cairn_motion_code_rounded_models
                                            : NULL;
}

/* Appends the literals' size, the literals, then the coded bytes. */
void cairn_packed_write_content(cairn_buffer *bytes, cairn_packed_kind kind,
                                const cairn_outgoing_state *state, cairn_motion_model *motion);

typedef struct cairn_packed_content {
    cairn_packed_kind kind;
    cairn_bytes literals, coded;
} cairn_packed_content;

/* Finds the two parts of what cairn_packed_write_content gave. */
bool cairn_packed_split(cairn_bytes bytes, cairn_packed_content *content, cairn_error *error);

bool cairn_packed_read_content(cairn_packed_content content, cairn_precision precision,
                               cairn_motion_model *motion, cairn_replica *replica,
                               cairn_error *error);
