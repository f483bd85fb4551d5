/* The half-spaces that a velocity or a displacement must stay in, and the nearest one that does. */
#pragma once

#include "common/geometry/math/dvec3.h"

#include <stdint.h>

enum {
    CAIRN_MAX_PLANES = 8 /* and so the most surfaces that one move meets, after which it stops */
};

/* Allows each v with v·normal ≥ bound. */
typedef struct cairn_clip_plane {
    cairn_dvec3 normal; /* unit */
    double bound;
} cairn_clip_plane;

typedef struct cairn_clip_planes {
    cairn_clip_plane items[CAIRN_MAX_PLANES];
    uint32_t count;
} cairn_clip_planes;

/* The allowed vector that is nearest to `v`, or zero if the planes leave none. */
cairn_dvec3 cairn_planes_clip(const cairn_clip_planes *planes, cairn_dvec3 v);
