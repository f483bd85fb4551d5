#include "proto/stream/packed/coder.h"

#include "common/math/random.h"
#include "proto/stream/packed/envelope.h"
#include "proto/stream/packed/residual.h"

#include <criterion/criterion.h>

static int64_t code_residual(cairn_coder *coder, cairn_residual_model *model, int64_t residual)
{
    if (cairn_coder_is_reading(coder)) {
        return cairn_residual_read(coder, model, true);
    }
    cairn_residual_write(coder, model, true, residual);
    return residual;
}

/* Codes a seeded mix of all kinds of value, and counts those that came out different. A reader is
 * told nothing. */
static uint32_t code_mix(cairn_coder *coder, uint64_t seed, uint32_t count)
{
    const uint64_t told = cairn_coder_is_reading(coder) ? 0 : UINT64_MAX;
    const int64_t reach = INT64_C(1) << 40;
    cairn_random random = {seed};
    cairn_bit_model rare = {0};
    cairn_number_model model = {0};
    cairn_residual_model residuals = {0};
    cairn_residual_model_start(&residuals, 3);
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t length = 1 + cairn_random_below(&random, 64);
        const uint64_t bits = cairn_random_next(&random) >> (64 - length);
        const uint64_t ones = UINT64_MAX >> (64 - length); /* which make long carries */
        const bool bit = cairn_random_below(&random, 500) == 0;
        const int64_t near = (int64_t)(bits % (uint64_t)reach) - 1000;
        wrong += cairn_code_bit(coder, &rare, bit && told) != bit;
        wrong += cairn_code_raw(coder, length, ones & told) != ones;
        wrong += cairn_code_number(coder, &model, bits & told) != bits;
        wrong += cairn_code_near(coder, &model, told ? near : 0, -7, reach) != near;
        if (seed % 2 == 1) { /* so that only some have a tail */
            const int64_t residual = (int64_t)(bits >> 30) * (length % 2 == 0 ? 1 : -1);
            wrong += code_residual(coder, &residuals, residual) != residual;
        }
    }
    return wrong;
}

Test(coder, reads_what_it_wrote_and_ends_where_it_ended)
{
    cairn_buffer out = {0};
    uint32_t faults = 0;
    for (uint32_t seed = 0; seed < 1000; seed++) {
        const uint32_t count = seed < 990 ? seed % 20 : 5000;
        cairn_buffer_clear(&out);
        cairn_coder writer = cairn_coder_for_writing(&out);
        faults += code_mix(&writer, seed, count);
        faults += !cairn_coder_finish(&writer);

        cairn_coder reader = cairn_coder_for_reading(cairn_buffer_bytes(&out));
        faults += code_mix(&reader, seed, count);
        faults += !cairn_coder_finish(&reader);

        cairn_buffer_append(&out, "", 1);
        reader = cairn_coder_for_reading(cairn_buffer_bytes(&out));
        code_mix(&reader, seed, count);
        faults += seed % 2 == 0 && cairn_coder_finish(&reader); /* a tail would be read wrong */
    }
    cr_assert_eq(faults, 0);
    cairn_buffer_free(&out);
}

Test(coder, comes_within_a_twentieth_of_the_entropy)
{
    enum {
        BITS = 100000
    };
    cairn_random random = {1};
    cairn_buffer out = {0};
    cairn_coder coder = cairn_coder_for_writing(&out);
    cairn_bit_model model = {0};
    for (int i = 0; i < BITS; i++) {
        cairn_code_bit(&coder, &model, cairn_random_below(&random, 10) == 0);
    }
    cr_assert(cairn_coder_finish(&coder));
    const double entropy = -BITS * (0.1 * log2(0.1) + 0.9 * log2(0.9)) / 8;
    cr_assert_float_eq((double)out.size / entropy, 1, 0.05);
    cairn_buffer_free(&out);
}

Test(coder, a_number_over_its_bound_fails)
{
    cairn_buffer out = {0};
    cairn_coder coder = cairn_coder_for_writing(&out);
    cairn_code_number(&coder, &(cairn_number_model){0}, 11);
    cr_assert(cairn_coder_finish(&coder));
    coder = cairn_coder_for_reading(cairn_buffer_bytes(&out));
    cr_assert_eq(cairn_code_bounded(&coder, &(cairn_number_model){0}, 0, 10), 0);
    cr_assert_not(cairn_coder_finish(&coder));
    cairn_buffer_free(&out);
}

Test(envelope, the_check_is_crc_16_ccitt_false)
{
    uint8_t data[] = "123456789..";
    cairn_envelope_seal(data, 11);
    cr_assert_arr_eq(data + 9, "\x29\xb1", 2);
}

Test(envelope, a_peek_reads_the_header_without_the_check)
{
    const uint8_t data[] = {0, 9, 2, 'x', 0, 0}; /* no flags, tick 9, since 7, a wrong check */
    cairn_state_header header = {0};
    cairn_bytes chunk;
    cairn_error error;
    cr_assert_not(cairn_envelope_read((cairn_bytes){data, sizeof data}, &header, &chunk, &error));
    cr_assert(cairn_envelope_peek((cairn_bytes){data, sizeof data}, &header, &chunk, &error));
    cr_assert(header.tick == 9 && header.since == 7 && chunk.size == 1);
    for (size_t size = 0; size < 5; size++) {
        cr_assert_not(cairn_envelope_peek((cairn_bytes){data, size}, &header, &chunk, &error));
    }
}
