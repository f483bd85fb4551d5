/* How format 2 codes a prediction's error: one of 16 symbols for its size, with odds that adapt,
 * and then plain bits. That is one step of the range coder and no branch, where a number model
 * takes a step and a branch for each bit of the length, and no processor can guess those.
 *
 *     symbol   0   1    2    3    4    5        6         ...   14              15
 *     error    0   +1   -1   ±2   ±3   ±4..7    ±8..15    ...   ±2048..4095     any other
 */
#pragma once

#include "proto/stream/packed/coder.h"

#include <stdlib.h>
#include <string.h>

enum {
    CAIRN_RESIDUAL_SYMBOLS = 16,
    CAIRN_RESIDUAL_ESCAPE = CAIRN_RESIDUAL_SYMBOLS - 1,
    CAIRN_RESIDUAL_ODDS_BITS = 15,
    CAIRN_RESIDUAL_ODDS = 1 << CAIRN_RESIDUAL_ODDS_BITS,
    CAIRN_RESIDUAL_MOST_SEEN = 127,
};

/* A zeroed one is fresh, and must be started before it is used. */
typedef struct cairn_residual_model {
    uint16_t below[CAIRN_RESIDUAL_SYMBOLS + 1]; /* the odds of all lower symbols; rising strictly */
    uint16_t seen;
} cairn_residual_model;

static inline bool cairn_residual_model_is_fresh(const cairn_residual_model *model)
{
    return model->below[CAIRN_RESIDUAL_SYMBOLS] == 0;
}

/* Sets its odds, those of `likeliest` to what the others leave. False if that is nothing. */
bool cairn_residual_model_set(cairn_residual_model *model,
                              const uint32_t odds[CAIRN_RESIDUAL_SYMBOLS], uint32_t likeliest);

/* Gives it odds that halve with each step away from a symbol. */
void cairn_residual_model_start(cairn_residual_model *model, uint32_t likeliest);

/* For the functions below. */
int64_t cairn_code_escaped_residual(cairn_coder *coder, int64_t residual);
void cairn_residual_write(cairn_coder *coder, cairn_residual_model *model, bool adapts,
                          int64_t residual);

typedef int16_t cairn_odds_lanes __attribute__((vector_size(16)));

static inline cairn_odds_lanes cairn_odds_load(const uint16_t *below)
{
    cairn_odds_lanes lanes;
    memcpy(&lanes, below, sizeof lanes);
    return lanes;
}

/* Moves eight of the sums toward those that would leave every other symbol odds of 1. */
static inline void cairn_odds_adapt(uint16_t *below, cairn_odds_lanes symbols,
                                    cairn_odds_lanes is_above, int pace)
{
    const cairn_odds_lanes target =
        symbols + (is_above & (CAIRN_RESIDUAL_ODDS - CAIRN_RESIDUAL_SYMBOLS));
    cairn_odds_lanes lanes = cairn_odds_load(below);
    lanes += (target - lanes) >> pace;
    memcpy(below, &lanes, sizeof lanes);
}

/* A symbol, and its share of the odds. */
typedef struct cairn_residual_share {
    uint32_t symbol, start, size;
} cairn_residual_share;

/* Finds the share that holds `point`, and then perhaps makes it larger. */
static inline __attribute__((always_inline)) cairn_residual_share
cairn_residual_model_take(cairn_residual_model *model, uint32_t point, bool adapts)
{
    const cairn_odds_lanes low_is_above = cairn_odds_load(model->below) > (int16_t)point;
    const cairn_odds_lanes high_is_above = cairn_odds_load(model->below + 8) > (int16_t)point;
    const cairn_odds_lanes counts = 2 + low_is_above + high_is_above;
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    /* The product gathers the sum of four lanes in its top one. */
    const size_t end = (size_t)((halves[0] + halves[1]) * 0x0001000100010001U >> 48);
    const uint32_t start = model->below[end - 1];
    const cairn_residual_share share = {(uint32_t)end - 1, start, model->below[end] - start};
    if (adapts) {
        const int pace = 32 - __builtin_clz(model->seen + 4U);
        cairn_odds_adapt(model->below, (cairn_odds_lanes){0, 1, 2, 3, 4, 5, 6, 7}, low_is_above,
                         pace);
        cairn_odds_adapt(model->below + 8, (cairn_odds_lanes){8, 9, 10, 11, 12, 13, 14, 15},
                         high_is_above, pace);
        model->seen = (uint16_t)(model->seen + (model->seen < CAIRN_RESIDUAL_MOST_SEEN));
    }
    return share;
}

/* A symbol's errors, as 2 * size + sign: the least, and the bits that tell them apart. */
typedef struct cairn_residual_class {
    uint16_t least, bits, mask;
} cairn_residual_class;

extern const cairn_residual_class CAIRN_RESIDUAL_CLASSES[CAIRN_RESIDUAL_SYMBOLS];

/* As cairn_coder_shift for a reader whose range is 2^8 or more, with no branch on how many bytes.
 */
static inline void cairn_coder_refill(cairn_coder *coder)
{
    if (__builtin_expect(coder->position + 2 > coder->in.size, false)) {
        cairn_coder_shift(coder);
        return;
    }
    const uint8_t *next = coder->in.data + coder->position;
    const uint32_t bits = (uint32_t)__builtin_clz(coder->range) & 24;
    coder->low = (coder->low << 16 | (uint16_t)(next[0] << 8 | next[1])) << bits >> 16;
    coder->range <<= bits;
    coder->position += bits / 8;
}

/* As cairn_code_tail for a reader, in one load. */
static inline uint32_t cairn_residual_read_bits(cairn_coder *coder,
                                                const cairn_residual_class *class)
{
    const uint64_t reach = coder->tail_bits / 8 + sizeof(uint32_t);
    if (__builtin_expect(reach > coder->in.size, false)) {
        return (uint32_t)cairn_code_tail(coder, class->bits, 0);
    }
    const uint8_t *at = coder->in.data + (coder->in.size - reach);
    const uint32_t word =
        (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    const uint32_t bits = word >> coder->tail_bits % 8 & class->mask;
    coder->tail_bits += class->bits;
    return bits;
}

static inline __attribute__((always_inline)) int64_t
cairn_residual_read(cairn_coder *coder, cairn_residual_model *model, bool adapts)
{
    const uint32_t unit = coder->range >> CAIRN_RESIDUAL_ODDS_BITS;
    const uint32_t point = (uint32_t)coder->low / unit;
    if (__builtin_expect(point >= CAIRN_RESIDUAL_ODDS, false)) {
        coder->failed = true;
        return 0;
    }
    const cairn_residual_share share = cairn_residual_model_take(model, point, adapts);
    coder->low -= (uint64_t)unit * share.start;
    coder->range = unit * share.size;
    cairn_coder_refill(coder);
    if (__builtin_expect(share.symbol == CAIRN_RESIDUAL_ESCAPE, false)) {
        return cairn_code_escaped_residual(coder, 0);
    }
    const cairn_residual_class *class = &CAIRN_RESIDUAL_CLASSES[share.symbol];
    const int64_t folded = (int64_t) class->least + cairn_residual_read_bits(coder, class);
    return (folded >> 1 ^ -(folded & 1)) + (folded & 1);
}
