/* Poses rounded to a precision: the only poses that a stream carries. */
#pragma once

#include "proto/stream/changes.h"
#include "proto/stream/precision.h"

#include <string.h>

enum {
    CAIRN_GRID_AXES = 6,
    CAIRN_GRID_FIRST_TURN = 3,         /* three axes of position, then three of rotation */
    CAIRN_GRID_MAX_POSITION = 1 << 30, /* steps from the origin */
};

/* A position is quantised as round(x * 2^position_bits). A rotation is the stereographic projection
 * of its unit quaternion about its largest component p (the modified Rodrigues parameters; Shuster,
 * "A survey of attitude representations", 1993). For each other component i:
 *
 *     s[i] = sign(q[p]) * q[i] / (1 + |q[p]|),  quantised as round(s[i] * 2^rotation_bits)
 *     q[i] = 2 s[i] / (1 + s . s),  q[p] = (1 - s . s) / (1 + s . s)
 *
 * Cells stay nearly equal cubes, where "smallest three" would stretch some to twice the length of
 * others, and the inverse needs no square root. A zeroed pose is the identity. */
typedef struct cairn_grid_pose {
    int32_t axes[CAIRN_GRID_AXES];
    uint32_t pole; /* the largest component: 0 to 3 for w, x, y, z */
} cairn_grid_pose;

/* Rounding what cairn_grid_expand gave changes nothing, so relays add no error. */
cairn_grid_pose cairn_grid_round(const cairn_pose *pose, cairn_precision precision);

cairn_pose cairn_grid_expand(const cairn_grid_pose *pose, cairn_precision precision);

/* The largest magnitude on an axis. */
static inline int32_t cairn_grid_reach(uint32_t axis, cairn_precision precision)
{
    return axis < CAIRN_GRID_FIRST_TURN ? CAIRN_GRID_MAX_POSITION : 1 << precision.rotation_bits;
}

static inline bool cairn_grid_equal(const cairn_grid_pose *a, const cairn_grid_pose *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* The nearest rotation about another pole, by integers alone. */
void cairn_grid_change_pole(cairn_grid_pose *pose, uint32_t pole, cairn_precision precision);

/* A world's hash is the sum of these, so that it can follow changes without walking the rest. */
uint32_t cairn_row_hash(const cairn_row *row);
