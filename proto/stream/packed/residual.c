#include "proto/stream/packed/residual.h"

enum {
    NEIGHBOUR_ODDS = 4096, /* in a started model, of a symbol next to the likeliest */
    LEAST_STARTING_ODDS = 16,
    ESCAPED_LENGTH_BITS = 5,
    LEAST_ESCAPED_LENGTH = 13, /* bits of 4096 */
};

const cairn_residual_class CAIRN_RESIDUAL_CLASSES[CAIRN_RESIDUAL_SYMBOLS] = {
    {0, 0, 0},        {2, 0, 0},        {3, 0, 0},        {4, 1, 1},
    {6, 1, 1},        {8, 3, 7},        {16, 4, 15},      {32, 5, 31},
    {64, 6, 63},      {128, 7, 127},    {256, 8, 255},    {512, 9, 511},
    {1024, 10, 1023}, {2048, 11, 2047}, {4096, 12, 4095}, {8192, 0, 0}};

bool cairn_residual_model_set(cairn_residual_model *model,
                              const uint32_t odds[CAIRN_RESIDUAL_SYMBOLS], uint32_t likeliest)
{
    uint32_t others = 0;
    for (uint32_t i = 0; i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        others += i != likeliest ? odds[i] : 0;
    }
    if (others >= CAIRN_RESIDUAL_ODDS) {
        return false;
    }
    for (uint32_t i = 0; i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        const uint32_t own = i != likeliest ? odds[i] : CAIRN_RESIDUAL_ODDS - others;
        model->below[i + 1] = (uint16_t)(model->below[i] + own);
    }
    return true;
}

void cairn_residual_model_start(cairn_residual_model *model, uint32_t likeliest)
{
    uint32_t odds[CAIRN_RESIDUAL_SYMBOLS];
    for (uint32_t i = 0; i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        const uint32_t halved = 2U * NEIGHBOUR_ODDS >> abs((int)i - (int)likeliest);
        odds[i] = halved > LEAST_STARTING_ODDS ? halved : LEAST_STARTING_ODDS;
    }
    cairn_residual_model_set(model, odds, likeliest);
}

static uint64_t fold(int64_t residual)
{
    return 2 * (uint64_t)llabs(residual) + (residual < 0);
}

int64_t cairn_code_escaped_residual(cairn_coder *coder, int64_t residual)
{
    const uint32_t written_length = cairn_bit_length((uint64_t)llabs(residual));
    const uint32_t length =
        LEAST_ESCAPED_LENGTH + (uint32_t)cairn_code_tail(coder, ESCAPED_LENGTH_BITS,
                                                         written_length - LEAST_ESCAPED_LENGTH);
    const uint64_t folded = UINT64_C(1) << length | cairn_code_tail(coder, length, fold(residual));
    return folded & 1 ? -(int64_t)(folded >> 1) : (int64_t)(folded >> 1);
}

static uint32_t symbol_of(uint64_t folded)
{
    static const uint8_t SMALL[] = {0, 0, 1, 2, 3, 3, 4, 4};
    const uint32_t symbol = folded < sizeof SMALL ? SMALL[folded] : cairn_bit_length(folded) + 1;
    return symbol < CAIRN_RESIDUAL_ESCAPE ? symbol : CAIRN_RESIDUAL_ESCAPE;
}

void cairn_residual_write(cairn_coder *coder, cairn_residual_model *model, bool adapts,
                          int64_t residual)
{
    const uint64_t folded = fold(residual);
    const uint32_t symbol = symbol_of(folded);
    const uint32_t unit = coder->range >> CAIRN_RESIDUAL_ODDS_BITS;
    const cairn_residual_share share =
        cairn_residual_model_take(model, model->below[symbol], adapts);
    coder->low += (uint64_t)unit * share.start;
    coder->range = unit * share.size;
    cairn_coder_shift(coder);
    if (symbol == CAIRN_RESIDUAL_ESCAPE) {
        cairn_code_escaped_residual(coder, residual);
    } else {
        const cairn_residual_class *class = &CAIRN_RESIDUAL_CLASSES[symbol];
        cairn_code_tail(coder, class->bits, folded - class->least);
    }
}
