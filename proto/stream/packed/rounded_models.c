#include "proto/stream/packed/rounded_models.h"

enum {
    EVEN = 0x8000,
    EVEN_OVER_ROOT_2 = 23170,
    MOST_STEPS = 16, /* from even odds, in half octaves: down to 128 in 65536 */
    MOST_AGE = 5,
    MOST_RESIDUAL_AGE = 5,
    MOST_LEVEL = 20, /* of a symbol's odds, in half octaves: up to 16,384 */
};

/* `seen` is 2^(age + 1) - 1, or at age 0 the model is fresh. */
typedef struct rounded_model {
    uint32_t age;
    int32_t steps; /* positive if 0 is the likelier bit */
} rounded_model;

/* The chance of the rarer bit. */
static int32_t rare_chance(int32_t steps)
{
    return (steps % 2 == 0 ? EVEN : EVEN_OVER_ROOT_2) >> steps / 2;
}

static rounded_model round_model(cairn_bit_model model)
{
    if (model.seen < 2) {
        return (rounded_model){0};
    }
    const int32_t rare = EVEN - abs(model.bias);
    int32_t steps = 0;
    while (steps < MOST_STEPS && 2 * rare < rare_chance(steps) + rare_chance(steps + 1)) {
        steps++;
    }
    return (rounded_model){cairn_bit_length(model.seen) - 1, model.bias < 0 ? -steps : steps};
}

static cairn_bit_model expand(rounded_model rounded)
{
    const int32_t bias = EVEN - rare_chance(abs(rounded.steps));
    return (cairn_bit_model){(int16_t)(rounded.steps < 0 ? -bias : bias),
                             (uint16_t)(rounded.age > 0 ? (2U << rounded.age) - 1 : 0)};
}

typedef void group_visitor(void *context, cairn_bit_model *models, size_t count);

static void visit_groups(cairn_motion_model *motion, group_visitor *visit, void *context)
{
    visit(context, motion->is_listed, CAIRN_COUNT_OF(motion->is_listed));
    visit(context, motion->has_flags, CAIRN_COUNT_OF(motion->has_flags));
    visit(context, motion->changes_pole, CAIRN_COUNT_OF(motion->changes_pole));
}

static void round_group(void *context, cairn_bit_model *models, size_t count)
{
    (void)context;
    for (cairn_bit_model *model = models; model < models + count; model++) {
        if (model->seen > 0) {
            *model = expand(round_model(*model));
        }
    }
}

/* Every symbol's odds but the likeliest's are rounded down, so rounding again changes nothing. */
typedef struct rounded_residual_model {
    uint32_t age; /* `seen` is 2^(age + 2) - 1, or at age 0 the model is fresh */
    uint32_t likeliest;
    int32_t levels[CAIRN_RESIDUAL_SYMBOLS];
} rounded_residual_model;

static uint32_t odds_of_level(int32_t level)
{
    return level > 0 ? (2U + (uint32_t)level % 2) << (level / 2 + 3) : 1;
}

static int32_t level_of_odds(uint32_t odds)
{
    const uint32_t length = cairn_bit_length(odds);
    return odds < odds_of_level(1) ? 0 : (int32_t)(2 * (length - 5) + (odds >> (length - 2) & 1));
}

static rounded_residual_model round_residual_model(const cairn_residual_model *model)
{
    const uint32_t length = cairn_bit_length(model->seen + 1U);
    rounded_residual_model rounded = {length > 3 ? length - 3 : 0};
    uint32_t most = 0;
    for (uint32_t i = 0; rounded.age > 0 && i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        const uint32_t odds = (uint32_t)(model->below[i + 1] - model->below[i]);
        rounded.levels[i] = level_of_odds(odds);
        rounded.likeliest = odds > most ? i : rounded.likeliest;
        most = odds > most ? odds : most;
    }
    return rounded;
}

/* False if the odds come to too much. */
static bool expand_residual_model(const rounded_residual_model *rounded,
                                  cairn_residual_model *model)
{
    *model = (cairn_residual_model){0};
    if (rounded->age == 0) {
        return true;
    }
    uint32_t odds[CAIRN_RESIDUAL_SYMBOLS];
    for (uint32_t i = 0; i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        odds[i] = odds_of_level(rounded->levels[i]);
    }
    const bool is_sound = cairn_residual_model_set(model, odds, rounded->likeliest);
    model->seen = (uint16_t)(is_sound ? (4U << rounded->age) - 1 : 0);
    return is_sound;
}

void cairn_motion_round(cairn_motion_model *motion)
{
    visit_groups(motion, round_group, NULL);
    for (size_t i = 0; i < CAIRN_PREDICTOR_CONTEXTS; i++) {
        cairn_residual_model *model = &motion->predictor.residuals[i];
        if (!cairn_residual_model_is_fresh(model)) {
            const rounded_residual_model rounded = round_residual_model(model);
            expand_residual_model(&rounded, model);
        }
    }
    motion->is_rounded = true;
}

typedef struct model_coder {
    cairn_coder *coder;
    bool was_used;
    cairn_bit_model is_used[2];
    cairn_number_model ages[2], steps;
} model_coder;

static void code_group(void *context, cairn_bit_model *models, size_t count)
{
    model_coder *state = context;
    bool is_used = false;
    for (size_t i = 0; i < count; i++) {
        is_used |= models[i].seen > 0;
    }
    state->was_used = cairn_code_bit(state->coder, &state->is_used[state->was_used], is_used);
    bool follows_fresh = false;
    for (size_t i = 0; state->was_used && i < count; i++) {
        rounded_model rounded = round_model(models[i]);
        rounded.age = (uint32_t)cairn_code_bounded(state->coder, &state->ages[follows_fresh],
                                                   rounded.age, MOST_AGE);
        if (rounded.age > 0) {
            rounded.steps =
                (int32_t)cairn_code_near(state->coder, &state->steps, rounded.steps, 0, MOST_STEPS);
        }
        models[i] = expand(rounded);
        follows_fresh = rounded.age == 0;
    }
}

typedef struct residual_model_coder {
    cairn_coder *coder;
    bool follows_fresh;
    cairn_number_model ages[2], likeliest, levels[2];
} residual_model_coder;

static void code_residual_model(residual_model_coder *state, cairn_residual_model *model)
{
    cairn_coder *coder = state->coder;
    rounded_residual_model rounded = round_residual_model(model);
    rounded.age = (uint32_t)cairn_code_bounded(coder, &state->ages[state->follows_fresh],
                                               rounded.age, MOST_RESIDUAL_AGE);
    state->follows_fresh = rounded.age == 0;
    if (rounded.age > 0) {
        rounded.likeliest = (uint32_t)cairn_code_bounded(coder, &state->likeliest,
                                                         rounded.likeliest, CAIRN_RESIDUAL_ESCAPE);
    }
    int32_t last = MOST_LEVEL;
    for (uint32_t i = 0; rounded.age > 0 && i < CAIRN_RESIDUAL_SYMBOLS; i++) {
        last = i == rounded.likeliest
                   ? MOST_LEVEL
                   : (int32_t)cairn_code_near(coder, &state->levels[last == 0], rounded.levels[i],
                                              last, MOST_LEVEL);
        coder->failed |= last < 0;
        rounded.levels[i] = last;
    }
    coder->failed |= !expand_residual_model(&rounded, model);
}

void cairn_motion_code_rounded_models(cairn_motion_model *motion, cairn_coder *coder)
{
    visit_groups(motion, code_group, &(model_coder){coder});
    residual_model_coder state = {coder};
    for (size_t i = 0; i < CAIRN_PREDICTOR_CONTEXTS; i++) {
        code_residual_model(&state, &motion->predictor.residuals[i]);
    }
}
