#include "proto/stream/packed/spin.h"

/* Radians in one move, by which a spin may be off before it is told again. */
#define TOLERANCE 0.75f

static int32_t nearest(float radians_a_second)
{
    const float spin = cairn_clamp(radians_a_second, -CAIRN_MAX_SPIN, CAIRN_MAX_SPIN);
    return (int32_t)(spin * CAIRN_SPIN_STEPS + copysignf(0.5f, spin));
}

cairn_grid_spin cairn_grid_spin_update(cairn_grid_spin held, cairn_vec3 spin, float seconds)
{
    if (!cairn_grid_spin_equal(held, (cairn_grid_spin){0}) &&
        vec3_length(vec3_sub(spin, cairn_grid_spin_expand(held))) * seconds < TOLERANCE) {
        return held;
    }
    return cairn_spin_is_fast(spin, seconds)
               ? (cairn_grid_spin){{nearest(spin.x), nearest(spin.y), nearest(spin.z)}}
               : (cairn_grid_spin){0};
}

void cairn_code_spin(cairn_coder *coder, cairn_spin_model *model, cairn_grid_spin *spin)
{
    const int64_t reach = (int64_t)CAIRN_MAX_SPIN * CAIRN_SPIN_STEPS;
    const bool is_spinning = cairn_code_bit(coder, &model->is_spinning,
                                            !cairn_grid_spin_equal(*spin, (cairn_grid_spin){0}));
    for (int32_t *axis = spin->axes; axis < spin->axes + 3; axis++) {
        *axis = is_spinning ? (int32_t)cairn_code_near(coder, &model->axes, *axis, 0, reach) : 0;
    }
}
