/* Turns a world's changes into state messages. An encoder keeps a quantised copy of the world, at a
 * cost that follows the changed bodies. Each of its tiers is one stream, at one rate and in one
 * encoding, whose bytes suit all of its clients. An encoder and its tiers belong to one thread at a
 * time.
 *
 * A client of a tier needs one of its full states, then every state that cairn_tier_advance gives
 * after that one was encoded. So a full state can be kept, with the states that follow, for later
 * joiners. One who misses a state, or moves to another tier, starts again from a full state whose
 * `first_seq` is above the last it got. */
#pragma once

#include "proto/stream/changes.h"
#include "proto/stream/message.h"
#include "proto/stream/precision.h"

typedef struct cairn_encoder cairn_encoder;
typedef struct cairn_tier cairn_tier;

/* Starts with an empty world at tick 0. NULL if memory ran out. */
cairn_encoder *cairn_encoder_create(cairn_stream_format format);

/* Destroys its remaining tiers too. Accepts NULL. */
void cairn_encoder_destroy(cairn_encoder *encoder);

/* Takes effect with the next full changes. For a relay, which follows cairn_decoder_format. */
void cairn_encoder_set_format(cairn_encoder *encoder, cairn_stream_format format);

/* Brings the quantised world up to date. Call it at every tick, or wake, even if nothing changed.
 * Removals and rows of unknown bodies are ignored. Fails if memory runs out or a definition is not
 * a map, and then only full changes make the quantised world right again. */
bool cairn_encoder_apply(cairn_encoder *encoder, const cairn_changes *changes, cairn_error *error);

uint32_t cairn_encoder_body_count(const cairn_encoder *encoder);

/* For those who encode parts of the world by themselves. It lasts as long as the encoder. */
const struct cairn_quantised_world *cairn_encoder_world(const cairn_encoder *encoder);

/* No state of any tier has had a higher one. */
uint64_t cairn_encoder_last_seq(const cairn_encoder *encoder);

/* Starts from the quantised world as it is, in constant time, and holds memory only for bodies that
 * move. Make a tier for its first client and destroy it after its last. `rate` is in Hz, and `now`
 * is monotonic time in seconds. NULL if memory ran out. */
cairn_tier *cairn_tier_create(cairn_encoder *encoder, double rate, cairn_encoding encoding,
                              double now);

/* Has a packed tier write format 2. Call it on a new tier. */
void cairn_tier_use_format_2(cairn_tier *tier);

/* Leaves out every body that is not on the default layer. Call it on a new tier. */
void cairn_tier_hide_layers(cairn_tier *tier);

/* Accepts NULL. */
void cairn_tier_destroy(cairn_tier *tier);

/* A state that was appended to a buffer, as whole frames, one for each part. */
typedef struct cairn_encoded_state {
    uint32_t parts;     /* 0 if no state was due */
    uint64_t first_seq; /* each part has its own. They grow across all of an encoder's tiers. */
    uint64_t last_seq;
    uint64_t tick;
    uint32_t rows;
    bool full;
} cairn_encoded_state;

/* Appends the tier's next state, if one is due. Call it after each cairn_encoder_apply, and from a
 * timer whenever those stop. A state is due:
 *  - when the tick passes a multiple of the tier's interval, if anything has changed;
 *  - one interval after that, empty, to tell clients that the world has come to rest;
 *  - by `now`, if changes are waiting and the ticks have stopped, as in a pause;
 *  - once a second at rest;
 *  - at once after full changes, and then it is full.
 * Only paused states share a tick, so a world that neither ticks nor is paused falls silent.
 * Fails only if memory runs out. The tier must then be destroyed. */
bool cairn_tier_advance(cairn_tier *tier, double now, cairn_buffer *out, cairn_encoded_state *state,
                        cairn_error *error);

/* Whether the tier's clients hold just what the quantised world does. True of a new tier, after
 * each state, and at rest, so a joiner waits for one interval at most. */
bool cairn_tier_can_join(const cairn_tier *tier);

/* Appends a full state for joiners, without disturbing the tier's stream. Needs
 * cairn_tier_can_join, and otherwise fails only if memory runs out. */
bool cairn_tier_encode_full(cairn_tier *tier, cairn_buffer *out, cairn_encoded_state *state,
                            cairn_error *error);

/* The same in two steps, for a large world. Capturing is a quick copy that sets the state's seqs
 * aside. It shares nothing with the encoder afterwards, so any thread can encode and destroy it. */
typedef struct cairn_full_state cairn_full_state;

/* NULL on failure. */
cairn_full_state *cairn_tier_capture_full(cairn_tier *tier, cairn_error *error);
bool cairn_full_state_encode(cairn_full_state *full, cairn_buffer *out, cairn_encoded_state *state,
                             cairn_error *error);

/* Accepts NULL. */
void cairn_full_state_destroy(cairn_full_state *full);
