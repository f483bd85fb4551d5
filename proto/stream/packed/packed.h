/* The packed encoding: rounded poses, predicted from their past, and range coded. The layout is in
 * docs/protocol.md. write.c and read.c follow it step for step, and share all that lies below. */
#pragma once

#include "proto/stream/model/outgoing.h"
#include "proto/stream/model/replica.h"
#include "proto/stream/packed/motion.h"

/* Appends a frame for each part, and gives their number. A full state carries `motion` as it is.
 * Any other state moves it on. */
uint32_t cairn_packed_write(cairn_buffer *out, const cairn_outgoing_state *state,
                            cairn_motion_model *motion);

/* `bytes` are the chunks of all the parts. The replica has begun the state. */
bool cairn_packed_read(cairn_bytes bytes, cairn_precision precision, cairn_motion_model *motion,
                       cairn_replica *replica, cairn_error *error);
