/* A small world with every shape and joint, as a source of seeds and a target for commands. */
#pragma once

#include "proto/stream/message.h"
#include "server/world/world.h"

/* Limits low enough that any input runs in milliseconds. */
cairn_world_config cairn_fuzz_config(void);

/* The caller destroys it. */
cairn_world *cairn_fuzz_sample_world(void);

/* Steps the world, and requires that it stays finite. */
void cairn_fuzz_exercise(cairn_world *world, int steps);

/* Appends what a client of the sample world receives, from the welcome on. */
void cairn_fuzz_sample_stream(cairn_buffer *out, cairn_encoding encoding, int steps);

/* The same in packed format 2. */
void cairn_fuzz_sample_chunked_stream(cairn_buffer *out, int steps);

/* A copy of the input in which the packed states, from `start` on, have the right checksums, so
 * that damage reaches what lies behind them. The caller frees it. */
cairn_buffer cairn_fuzz_sealed_stream(cairn_bytes input, size_t start);
