#include "proto/stream/packed/coder.h"

#include <stdlib.h>

enum {
    WINDOW_BYTES = 4, /* of the input, which the reader holds at any time */
    RAW_GROUP_BITS =
        8, /* at once: few enough that cutting up the range wastes next to none of it */
};

static uint8_t next_byte(cairn_coder *coder)
{
    const size_t at = coder->position++;
    coder->failed |= at >= coder->in.size + WINDOW_BYTES - 1;
    return at < coder->in.size ? coder->in.data[at] : 0;
}

/* Bit 32 of `low` is a carry into the bytes already written. */
static void write_top_byte(cairn_coder *coder)
{
    cairn_buffer *out = coder->out;
    bool carry = coder->low >> 32;
    for (size_t at = out->size; carry && at > 0; at--) {
        carry = ++out->data[at - 1] == 0;
    }
    if (out->size < out->capacity || cairn_buffer_reserve(out, 1)) {
        out->data[out->size++] = (uint8_t)(coder->low >> 24);
    }
    coder->low = (coder->low % CAIRN_CODER_SETTLED) << 8;
}

void cairn_coder_shift(cairn_coder *coder)
{
    for (; coder->range < CAIRN_CODER_SETTLED; coder->range <<= 8) {
        if (cairn_coder_is_reading(coder)) {
            coder->low = coder->low << 8 | next_byte(coder);
        } else {
            write_top_byte(coder);
        }
    }
}

cairn_coder cairn_coder_for_writing(cairn_buffer *out)
{
    return (cairn_coder){.out = out, .range = UINT32_MAX};
}

cairn_coder cairn_coder_for_reading(cairn_bytes in)
{
    cairn_coder coder = {.in = in, .range = UINT32_MAX};
    for (int i = 0; i < WINDOW_BYTES; i++) {
        coder.low = coder.low << 8 | next_byte(&coder);
    }
    coder.failed |= coder.low >= coder.range;
    return coder;
}

/* The range is wide enough to hold a point whose lower three bytes are those that the reader will
 * find there: the tail's, and then zeros. */
static void write_end(cairn_coder *coder)
{
    const cairn_buffer *tail = &coder->tail;
    uint64_t following = 0;
    for (size_t i = 1; i < WINDOW_BYTES; i++) {
        following = following << 8 | (i <= tail->size ? tail->data[tail->size - i] : 0U);
    }
    coder->low += (following - coder->low) % CAIRN_CODER_SETTLED;
    write_top_byte(coder);
    if (cairn_buffer_reserve(coder->out, tail->size)) {
        for (size_t i = tail->size; i-- > 0;) {
            coder->out->data[coder->out->size++] = tail->data[i];
        }
    }
    coder->failed |= tail->failed;
    cairn_buffer_free(&coder->tail);
}

bool cairn_coder_finish(cairn_coder *coder)
{
    if (cairn_coder_is_reading(coder)) {
        const uint64_t used = coder->position + (coder->tail_bits + 7) / 8;
        return !coder->failed && used == coder->in.size + WINDOW_BYTES - 1;
    }
    write_end(coder);
    return !coder->failed && !coder->out->failed;
}

/* `count` is no more than its byte has left. */
static uint32_t code_tail_byte(cairn_coder *coder, uint32_t count, uint32_t bits)
{
    const uint64_t index = coder->tail_bits / 8;
    const uint32_t shift = coder->tail_bits % 8;
    const uint32_t mask = (1U << count) - 1;
    coder->tail_bits += count;
    if (cairn_coder_is_reading(coder)) {
        coder->failed |= index >= coder->in.size;
        return coder->failed ? 0 : coder->in.data[coder->in.size - 1 - index] >> shift & mask;
    }
    cairn_buffer *tail = &coder->tail;
    if (shift == 0 && (tail->size < tail->capacity || cairn_buffer_reserve(tail, 1))) {
        tail->data[tail->size++] = 0;
    }
    if (!tail->failed) {
        tail->data[index] |= (uint8_t)((bits & mask) << shift);
    }
    return bits & mask;
}

uint64_t cairn_code_tail(cairn_coder *coder, uint32_t count, uint64_t bits)
{
    uint64_t coded = 0;
    for (uint32_t done = 0; done < count;) {
        const uint32_t room = 8 - coder->tail_bits % 8;
        const uint32_t group = count - done < room ? count - done : room;
        coded |= (uint64_t)code_tail_byte(coder, group, (uint32_t)(bits >> done)) << done;
        done += group;
    }
    return coded;
}

static uint32_t code_raw_group(cairn_coder *coder, uint32_t count, uint32_t bits)
{
    const uint32_t mask = (1U << count) - 1;
    coder->range >>= count;
    if (cairn_coder_is_reading(coder)) {
        bits = (uint32_t)coder->low / coder->range;
        coder->low = (uint32_t)coder->low % coder->range;
        coder->failed |= bits > mask;
    } else {
        coder->low += (uint64_t)(bits & mask) * coder->range;
    }
    cairn_coder_shift(coder);
    return bits & mask;
}

uint64_t cairn_code_raw(cairn_coder *coder, uint32_t count, uint64_t bits)
{
    uint64_t coded = 0;
    while (count > 0) {
        const uint32_t group = count < RAW_GROUP_BITS ? count : RAW_GROUP_BITS;
        count -= group;
        coded = coded << group | code_raw_group(coder, group, (uint32_t)(bits >> count));
    }
    return coded;
}

static uint32_t model_index(uint32_t length)
{
    return length < CAIRN_NUMBER_MODEL_LENGTHS ? length : CAIRN_NUMBER_MODEL_LENGTHS - 1;
}

/* Inlined into its three callers, since most of a state's time is spent here. */
static inline __attribute__((always_inline)) uint64_t
code_number(cairn_coder *coder, cairn_number_model *model, uint64_t number)
{
    const uint32_t written_length = cairn_bit_length(number);
    uint32_t length = 0;
    while (length < 64 &&
           cairn_code_bit(coder, &model->is_longer[model_index(length)], length < written_length)) {
        length++;
    }
    if (length < 2) {
        return length;
    }
    const uint32_t raw_count = length - 2;
    const uint64_t top = 2U + cairn_code_bit(coder, &model->second_bit[model_index(raw_count)],
                                             number >> raw_count & 1);
    return top << raw_count | cairn_code_raw(coder, raw_count, number);
}

uint64_t cairn_code_number(cairn_coder *coder, cairn_number_model *model, uint64_t number)
{
    return code_number(coder, model, number);
}

uint64_t cairn_code_bounded(cairn_coder *coder, cairn_number_model *model, uint64_t number,
                            uint64_t most)
{
    number = code_number(coder, model, number);
    coder->failed |= number > most;
    return number <= most ? number : 0;
}

int64_t cairn_code_near(cairn_coder *coder, cairn_number_model *model, int64_t value,
                        int64_t expected, int64_t reach)
{
    const uint64_t too_far = UINT64_C(1) << 62;
    const uint64_t distance = code_number(coder, model, (uint64_t)llabs(value - expected));
    const int64_t is_below =
        distance > 0 && cairn_code_bit(coder, &model->is_negative, value < expected);
    value = expected + (1 - 2 * is_below) * (int64_t)(distance % too_far);
    const bool is_within = distance < too_far && llabs(value) <= reach;
    coder->failed |= !is_within;
    return is_within ? value : 0;
}

uint32_t cairn_code_two_bits(cairn_coder *coder, cairn_bit_model models[3], uint32_t value)
{
    const uint32_t high = cairn_code_bit(coder, &models[0], value & 2);
    return 2 * high + cairn_code_bit(coder, &models[1 + high], value & 1);
}

void cairn_code_models(cairn_coder *coder, cairn_number_model *seen_model, cairn_bit_model *models,
                       size_t count)
{
    for (cairn_bit_model *model = models; model < models + count; model++) {
        model->seen =
            (uint16_t)cairn_code_bounded(coder, seen_model, model->seen, CAIRN_MODEL_MOST_SEEN);
        if (model->seen > 0) {
            const uint64_t chance = cairn_code_raw(coder, 16, (uint64_t)(model->bias + 0x8000));
            coder->failed |= chance == 0;
            model->bias = (int16_t)(chance > 0 ? (int32_t)chance - 0x8000 : 0);
        }
    }
}
