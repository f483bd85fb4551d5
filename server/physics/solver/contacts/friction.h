/* A resistance in the contact's plane whose size is bounded: friction, or rolling resistance. */
#pragma once

#include "server/physics/support/lanes.h"
#include "server/physics/tuning.h"

/* Along the two tangents. */
typedef struct planar {
    lanes x, y;
} planar;

typedef struct friction_mass {
    lanes xx, xy, yy; /* the mass in the plane */
    lanes least;      /* in its lightest direction */
} friction_mass;

/* From the inverse mass in the plane. It is scaled first, to keep its determinant in range. */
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

/* Updates the `accumulated` impulse, and gives the change. It stops the slip if it can. If not, it
 * ends up straight against the slip, which shortening the impulse that would have stopped it does
 * not. */
CAIRN_INLINE planar solve_friction(const friction_mass *mass, planar slip, lanes limit,
                                   planar *accumulated)
{
    const planar stopping = {accumulated->x - (mass->xx * slip.x + mass->xy * slip.y),
                             accumulated->y - (mass->xy * slip.x + mass->yy * slip.y)};
    const planar opposing = {accumulated->x - mass->least * slip.x,
                             accumulated->y - mass->least * slip.y};
    const lanes size = lanes_sqrt(opposing.x * opposing.x + opposing.y * opposing.y);
    const lanes fraction = lanes_select(size > limit, limit / size, lanes_all(1));
    const lanes_mask sticks = stopping.x * stopping.x + stopping.y * stopping.y < limit * limit;
    const planar before = *accumulated;
    accumulated->x = lanes_select(sticks, stopping.x, opposing.x * fraction);
    accumulated->y = lanes_select(sticks, stopping.y, opposing.y * fraction);
    return (planar){accumulated->x - before.x, accumulated->y - before.y};
}
