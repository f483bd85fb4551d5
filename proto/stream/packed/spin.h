/* A body's spin as format 2 tells it. */
#pragma once

#include "proto/stream/model/spin.h"
#include "proto/stream/packed/coder.h"

enum {
    CAIRN_SPIN_STEPS = 8 /* to a radian a second */
};

/* Zero while the short way between two rotations is the right one. */
typedef struct cairn_grid_spin {
    int32_t axes[3];
} cairn_grid_spin;

static inline cairn_vec3 cairn_grid_spin_expand(cairn_grid_spin spin)
{
    return vec3_scale((cairn_vec3){(float)spin.axes[0], (float)spin.axes[1], (float)spin.axes[2]},
                      1.0f / CAIRN_SPIN_STEPS);
}

static inline bool cairn_grid_spin_equal(cairn_grid_spin a, cairn_grid_spin b)
{
    return a.axes[0] == b.axes[0] && a.axes[1] == b.axes[1] && a.axes[2] == b.axes[2];
}

/* What clients should hold for a move of that many seconds: `held`, while it is close enough. */
cairn_grid_spin cairn_grid_spin_update(cairn_grid_spin held, cairn_vec3 spin, float seconds);

/* Codes whether it is zero, and if not, its axes. */
typedef struct cairn_spin_model {
    cairn_bit_model is_spinning;
    cairn_number_model axes;
} cairn_spin_model;

void cairn_code_spin(cairn_coder *coder, cairn_spin_model *model, cairn_grid_spin *spin);
