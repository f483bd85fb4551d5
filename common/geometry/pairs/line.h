/* The points of a sphere or a capsule, which is b, against something else. */
#pragma once

#include "common/geometry/pairs/touch.h"

/* A point of b's core, and its distance from a's. */
typedef struct cairn_line_point {
    float along; /* b's axis, from its origin */
    float separation;
} cairn_line_point;

/* b's core, and the normal of its contact, along the world's axes. */
typedef struct cairn_line {
    cairn_quad axis, normal;
    float radius;
} cairn_line;

/* The cosine of the most that a further point's own normal may differ from the manifold's. */
#define CAIRN_LINE_SAME_NORMAL 0.98f

static inline void cairn_line_add(const cairn_line *line, cairn_line_point point,
                                  cairn_manifold *manifold)
{
    const cairn_quad offset = line->axis * point.along - line->normal * line->radius;
    manifold->points[manifold->point_count++] =
        (cairn_manifold_point){quad_to_vec3(offset), point.separation};
}

/* Adds the ends of the stretch that lies along a, if they are within reach, and the nearest point
 * unless the ends already stand for it. */
static inline void cairn_line_add_stretch(const cairn_line *line, cairn_line_point nearest,
                                          const cairn_line_point ends[2], float reach,
                                          cairn_manifold *manifold)
{
    const float same_place = 0.02f * line->radius;
    const float same_depth = 2e-4f * line->radius;
    const bool low = ends[0].separation <= reach && ends[0].along < nearest.along - same_place;
    const bool high = ends[1].separation <= reach && ends[1].along > nearest.along + same_place;
    if (low) {
        cairn_line_add(line, ends[0], manifold);
    }
    if (!(low && high) ||
        nearest.separation < cairn_min(ends[0].separation, ends[1].separation) - same_depth) {
        cairn_line_add(line, nearest, manifold);
    }
    if (high) {
        cairn_line_add(line, ends[1], manifold);
    }
}
