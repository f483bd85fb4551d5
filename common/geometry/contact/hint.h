/* A hint holds the last normal, with ten bits for each component. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/math/dvec3.h"

enum {
    CAIRN_HINT_BITS = 10,
    CAIRN_HINT_MASK = (1 << CAIRN_HINT_BITS) - 1,
    CAIRN_HINT_SCALE = CAIRN_HINT_MASK / 2
};

static inline uint32_t cairn_hint_pack(double value, uint32_t place)
{
    return ((uint32_t)(int32_t)(value * CAIRN_HINT_SCALE) & CAIRN_HINT_MASK)
           << (place * CAIRN_HINT_BITS);
}

static inline double cairn_hint_unpack(cairn_collide_hint hint, uint32_t place)
{
    const int32_t value = (int32_t)(hint.bits >> (place * CAIRN_HINT_BITS) & CAIRN_HINT_MASK);
    return value > CAIRN_HINT_SCALE ? value - CAIRN_HINT_MASK - 1 : value;
}

static inline cairn_collide_hint cairn_hint_from_normal(cairn_dvec3 normal)
{
    return (cairn_collide_hint){cairn_hint_pack(normal.x, 0) | cairn_hint_pack(normal.y, 1) |
                                cairn_hint_pack(normal.z, 2)};
}

/* Of any length, and zero at first. */
static inline cairn_dvec3 cairn_hint_normal(cairn_collide_hint hint)
{
    return (cairn_dvec3){cairn_hint_unpack(hint, 0), cairn_hint_unpack(hint, 1),
                         cairn_hint_unpack(hint, 2)};
}
