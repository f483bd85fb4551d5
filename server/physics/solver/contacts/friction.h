/* A two-dimensional constraint whose impulse lies in a disc: sliding or rolling friction. */
#pragma once

#include "server/physics/support/lanes.h"
#include "server/physics/tuning.h"

/* Along the two tangents. */
typedef struct planar {
    lanes x, y;
} planar;

CAIRN_INLINE planar planar_add_scaled(planar a, planar b, lanes scale)
{
    return (planar){a.x + b.x * scale, a.y + b.y * scale};
}

CAIRN_INLINE lanes planar_square(planar v)
{
    return v.x * v.x + v.y * v.y;
}

typedef struct friction_mass {
    lanes xx, xy, yy; /* the effective mass, a symmetric 2 × 2 matrix */
    lanes least;      /* its smaller eigenvalue */
} friction_mass;

/* Inverts J M⁻¹ Jᵀ, which is first scaled by its trace to keep the determinant in range. */
CAIRN_INLINE friction_mass friction_mass_of(lanes xx, lanes xy, lanes yy)
{
    const lanes scale = lanes_reciprocal(xx + yy);
    xx = xx * scale + CAIRN_MIN_INVERSE_MASS_FRACTION;
    xy = xy * scale;
    yy = yy * scale + CAIRN_MIN_INVERSE_MASS_FRACTION;
    const lanes inverse = scale / (xx * yy - xy * xy);
    const lanes spread = 0.5f * (xx - yy);
    const lanes largest = 0.5f * (xx + yy) + lanes_sqrt(spread * spread + xy * xy);
    return (friction_mass){yy * inverse, -xy * inverse, xx * inverse, scale / largest};
}

/* The accumulated impulse that would leave no slip. */
CAIRN_INLINE planar stopping_impulse(const friction_mass *mass, planar slip, planar accumulated)
{
    return (planar){accumulated.x - (mass->xx * slip.x + mass->xy * slip.y),
                    accumulated.y - (mass->xy * slip.x + mass->yy * slip.y)};
}

/* Updates the `accumulated` impulse λ, and returns the change. It sticks, λ - M slip, if that is
 * within `limit`. Otherwise it is λ - least × slip projected onto the disc. A scalar mass makes
 * that converge to oppose the slip (maximum dissipation); projecting the sticking impulse would
 * not. */
CAIRN_INLINE planar solve_friction(const friction_mass *mass, planar slip, lanes limit,
                                   planar *accumulated)
{
    const planar stopping = stopping_impulse(mass, slip, *accumulated);
    const planar opposing = planar_add_scaled(*accumulated, slip, -mass->least);
    const lanes size = lanes_sqrt(planar_square(opposing));
    const lanes fraction = lanes_select(size > limit, limit / size, lanes_all(1));
    const lanes_mask sticks = planar_square(stopping) < limit * limit;
    const planar before = *accumulated;
    accumulated->x = lanes_select(sticks, stopping.x, opposing.x * fraction);
    accumulated->y = lanes_select(sticks, stopping.y, opposing.y * fraction);
    return (planar){accumulated->x - before.x, accumulated->y - before.y};
}
