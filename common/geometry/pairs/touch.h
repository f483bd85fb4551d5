/* The contact between two convex pieces, as they stand. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/shapes/piece.h"

/* Which points are wanted. */
typedef struct cairn_probe {
    float within;     /* there are none if the pieces are farther apart than this */
    float slack;      /* a point may be this far from touching, once `shift` is made */
    cairn_vec3 shift; /* of b, relative to a */
    cairn_collide_hint *hint;
} cairn_probe;

/* The greatest separation of a point that is wanted. */
static inline float cairn_probe_reach(const cairn_probe *probe, cairn_vec3 normal)
{
    return probe->slack - cairn_min(vec3_dot(probe->shift, normal), 0);
}

/* Sets the manifold's normal and points. If there are no points, the result is the separation of
 * the pieces along the normal. Only a may be a triangle. */
typedef float cairn_touch_routine(const cairn_piece *a, const cairn_piece *b,
                                  const cairn_probe *probe, cairn_manifold *manifold);

/* For any pieces. It picks one of the others. */
cairn_touch_routine cairn_touch_pieces;

cairn_touch_routine cairn_touch_spheres;
cairn_touch_routine cairn_touch_capsule_sphere;
cairn_touch_routine cairn_touch_capsules;
cairn_touch_routine cairn_touch_box_sphere;
cairn_touch_routine cairn_touch_box_capsule;
cairn_touch_routine cairn_touch_boxes;
cairn_touch_routine cairn_touch_triangle;
cairn_touch_routine cairn_touch_solids; /* any but a triangle, in double precision */

/* Exchanges the roles of a and b. `old_origin` is where b's origin was, from that of the new b. */
static inline void cairn_manifold_flip(cairn_manifold *manifold, cairn_vec3 old_origin)
{
    manifold->normal = vec3_negate(manifold->normal);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        cairn_manifold_point *point = &manifold->points[i];
        point->offset = vec3_add_scaled(vec3_add(point->offset, old_origin), manifold->normal,
                                        point->separation);
    }
}
