#include "proto/stream/packed/rounded_models.h"

enum {
    EVEN = 0x8000,
    EVEN_OVER_ROOT_2 = 23170,
    MOST_STEPS = 16, /* from even odds, in half octaves: down to 128 in 65536 */
    MOST_AGE = 5,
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
    for (size_t i = 0; i < CAIRN_COUNT_OF(motion->predictor.errors); i++) {
        cairn_number_model *model = &motion->predictor.errors[i];
        visit(context, model->is_longer, CAIRN_NUMBER_MODEL_LENGTHS);
        visit(context, model->second_bit, CAIRN_NUMBER_MODEL_LENGTHS);
        visit(context, &model->is_negative, 1);
    }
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

void cairn_motion_round(cairn_motion_model *motion)
{
    visit_groups(motion, round_group, NULL);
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

void cairn_motion_code_rounded_models(cairn_motion_model *motion, cairn_coder *coder)
{
    visit_groups(motion, code_group, &(model_coder){coder});
}
