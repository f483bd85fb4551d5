/* The inputs that were sent last, by their numbers. */
#pragma once

#include "proto/stream/play.h"

typedef struct cairn_sent_input {
    cairn_input input;
    double wall;   /* when it was sent */
    double gained; /* the pacer's figure then */
} cairn_sent_input;

typedef struct cairn_input_history {
    cairn_sent_input *ring;
    uint32_t capacity;
    uint64_t newest; /* 0 before the first */
} cairn_input_history;

static inline uint64_t cairn_input_history_oldest(const cairn_input_history *history)
{
    return history->newest < history->capacity ? 1 : history->newest - history->capacity + 1;
}

/* NULL if it was never sent, or is forgotten. */
static inline const cairn_sent_input *cairn_input_history_find(const cairn_input_history *history,
                                                               uint64_t seq)
{
    return seq >= cairn_input_history_oldest(history) && seq <= history->newest
               ? &history->ring[seq % history->capacity]
               : NULL;
}

/* Gives it the next number. */
static inline const cairn_input *cairn_input_history_add(cairn_input_history *history,
                                                         cairn_sent_input sent)
{
    sent.input.seq = ++history->newest;
    cairn_sent_input *slot = &history->ring[history->newest % history->capacity];
    *slot = sent;
    return &slot->input;
}
