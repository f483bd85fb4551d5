/* The contact points of a capsule, which is b, that may lie along the other shape. */
#pragma once

#include "common/geometry/contact/dispatch.h"

/* A point of b's core, and its distance from a's. */
typedef struct cairn_capsule_point {
    float along; /* b's axis, from its origin */
    float separation;
} cairn_capsule_point;

/* b's core, and the normal of its contact, along the world's axes. */
typedef struct cairn_capsule_contact {
    cairn_simd4 axis, normal;
    float radius;
} cairn_capsule_contact;

static inline void cairn_capsule_add_point(const cairn_capsule_contact *line,
                                           cairn_capsule_point point, cairn_manifold *manifold)
{
    const cairn_simd4 offset = line->axis * point.along - line->normal * line->radius;
    manifold->points[manifold->point_count++] =
        (cairn_manifold_point){simd4_to_vec3(offset), point.separation};
}

/* Adds the ends of the interval that lies along a, if they are within `max_separation`. Adds the
 * closest point too, unless both ends are added and it is no deeper than they are. */
static inline void cairn_capsule_add_interval(const cairn_capsule_contact *line,
                                              cairn_capsule_point nearest,
                                              const cairn_capsule_point ends[2],
                                              float max_separation, cairn_manifold *manifold)
{
    const float same_place = CAPSULE_POINT_SPACING * line->radius;
    const float same_depth = CAPSULE_DEPTH_RATIO * line->radius;
    const bool low =
        ends[0].separation <= max_separation && ends[0].along < nearest.along - same_place;
    const bool high =
        ends[1].separation <= max_separation && ends[1].along > nearest.along + same_place;
    if (low) {
        cairn_capsule_add_point(line, ends[0], manifold);
    }
    if (!(low && high) ||
        nearest.separation < cairn_min(ends[0].separation, ends[1].separation) - same_depth) {
        cairn_capsule_add_point(line, nearest, manifold);
    }
    if (high) {
        cairn_capsule_add_point(line, ends[1], manifold);
    }
}
