/* An adaptive binary range coder (G. N. N. Martin, "Range encoding", 1979). The code is a point in
 * the interval [low, low + range). A bit whose chance of being 0 is p, in 65536ths, narrows it:
 *
 *     split = (range >> 16) * p
 *     0:  range = split                        p += (65536 - p) >> shift
 *     1:  low += split,  range -= split        p -= p >> shift
 *
 * The shift grows from 1 to 7 as a model sees more bits, so it adapts fast and then settles. A byte
 * moves in or out whenever range < 2^24.
 *
 * Each call takes the value to write and returns the value read, so one description of a layout
 * serves both the encoder and the decoder. */
#pragma once

#include "common/containers/buffer.h"

enum {
    CAIRN_CODER_SETTLED = 1 << 24,   /* below this range, the top byte is decided */
    CAIRN_MODEL_MOST_SEEN = 63,      /* from here on, a bit moves its model by 1/128 of the way */
    CAIRN_NUMBER_MODEL_LENGTHS = 12, /* longer numbers share their models */
};

/* The odds of one decision. A zeroed one is even. */
typedef struct cairn_bit_model {
    int16_t bias; /* the chance of a 0, in 65536ths, less a half */
    uint16_t seen;
} cairn_bit_model;

/* An Elias gamma code with adaptive bits: the bit length in unary, then the lower bits. */
typedef struct cairn_number_model {
    cairn_bit_model is_longer[CAIRN_NUMBER_MODEL_LENGTHS];
    cairn_bit_model second_bit[CAIRN_NUMBER_MODEL_LENGTHS];
    cairn_bit_model is_negative;
} cairn_number_model;

typedef struct cairn_coder {
    cairn_buffer *out; /* NULL when reading */
    cairn_bytes in;
    size_t position; /* in `in`, which reads as zeros past its end */
    uint64_t low;    /* writing: where the range starts. Reading: how far into it the input is. */
    uint32_t range;
    bool failed; /* what was read is impossible, or memory ran out */

    /* Format 2 keeps the plain bits of its residuals out of the range, where each group would cost
     * a division. They fill bytes from the end backwards, as in Opus (RFC 6716, section 4.1). */
    uint64_t tail_bits; /* so far */
    cairn_buffer tail;  /* writing: those bytes, last first */
} cairn_coder;

/* `out` must be empty. */
cairn_coder cairn_coder_for_writing(cairn_buffer *out);
cairn_coder cairn_coder_for_reading(cairn_bytes in);

/* Writes the last bytes, or checks that the input ends here. False if anything has failed. */
bool cairn_coder_finish(cairn_coder *coder);

/* For the functions below. */
void cairn_coder_shift(cairn_coder *coder);

static inline bool cairn_coder_is_reading(const cairn_coder *coder)
{
    return !coder->out;
}

static inline uint32_t cairn_bit_length(uint64_t value)
{
    return value > 0 ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

/* Selects by mask, because no branch predictor can guess a well-coded bit. */
static inline bool cairn_code_bit(cairn_coder *coder, cairn_bit_model *model, bool bit)
{
    const uint32_t chance = (uint32_t)(model->bias + 0x8000);
    const uint32_t split = (coder->range >> 16) * chance;
    const bool is_reading = cairn_coder_is_reading(coder);
    bit = is_reading ? coder->low >= split : bit;
    const uint32_t if_one = 0U - bit;
    coder->low = is_reading ? coder->low - (split & if_one) : coder->low + (split & if_one);
    coder->range = split + ((coder->range - 2 * split) & if_one);

    const uint32_t rate_shift = 32 - (uint32_t)__builtin_clz(model->seen + 1U);
    const uint32_t moved =
        chance + (((0x10000 - chance) >> rate_shift) & ~if_one) - ((chance >> rate_shift) & if_one);
    model->bias = (int16_t)((int32_t)moved - 0x8000);
    model->seen = (uint16_t)(model->seen + (model->seen < CAIRN_MODEL_MOST_SEEN));
    if (coder->range < CAIRN_CODER_SETTLED) {
        cairn_coder_shift(coder);
    }
    return bit;
}

/* The low `count` bits, at even odds. */
uint64_t cairn_code_raw(cairn_coder *coder, uint32_t count, uint64_t bits);

/* The same, in the tail. */
uint64_t cairn_code_tail(cairn_coder *coder, uint32_t count, uint64_t bits);

uint64_t cairn_code_number(cairn_coder *coder, cairn_number_model *model, uint64_t number);

/* Fails, and gives 0, if the number is over `most`. */
uint64_t cairn_code_bounded(cairn_coder *coder, cairn_number_model *model, uint64_t number,
                            uint64_t most);

/* Codes how far `value` is from `expected`. Fails, and gives 0, if it is beyond ±`reach`. Both must
 * be under 2^60. */
int64_t cairn_code_near(cairn_coder *coder, cairn_number_model *model, int64_t value,
                        int64_t expected, int64_t reach);

/* 0 to 3: the high bit, then the low one with a model chosen by it. */
uint32_t cairn_code_two_bits(cairn_coder *coder, cairn_bit_model models[3], uint32_t value);

/* Codes the models' own state, for a joiner. `seen_model` codes their counts. */
void cairn_code_models(cairn_coder *coder, cairn_number_model *seen_model, cairn_bit_model *models,
                       size_t count);
