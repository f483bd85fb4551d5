/* The jitter buffer of one player's inputs. It gives each number a tick, and yields one move a tick
 * however the inputs come. A late input loses its tick to a repeat of the one before, and does not
 * push the later ones back: a client that predicted a held key then needs no correction. */
#pragma once

#include "proto/stream/play.h"

/* In ticks. */
typedef struct cairn_input_timing {
    uint32_t delay; /* that an input is meant to wait */
    uint32_t hold;  /* for which one is repeated, and by which inputs may be early or late */
} cairn_input_timing;

typedef struct cairn_input_buffer {
    cairn_input_timing timing;
    cairn_input *ring; /* those that wait, by rising seq */
    uint32_t first, count, capacity;
    uint64_t newest;  /* the highest seq that has come */
    int64_t due;      /* the seq whose tick was the last */
    bool is_running;  /* numbers have ticks */
    bool is_moving;   /* `applied` is in effect */
    bool owes_jump;   /* of an input that got no tick of its own */
    uint32_t starved; /* ticks in a row with none to wait for */
    cairn_input applied;
    uint64_t repeated, skipped; /* counts for the caller, who may reset them */
} cairn_input_buffer;

cairn_input_buffer cairn_input_buffer_create(cairn_input_timing timing);
void cairn_input_buffer_free(cairn_input_buffer *buffer);

void cairn_input_buffer_put(cairn_input_buffer *buffer, const cairn_input *input);

/* Call it once a tick. False while the player sends no inputs, so that its `move` commands hold.
 * When they cease, the last move that it gives is a stop. */
bool cairn_input_buffer_take(cairn_input_buffer *buffer, cairn_input *move);

/* As of the last tick. */
cairn_input_progress cairn_input_buffer_progress(const cairn_input_buffer *buffer);
