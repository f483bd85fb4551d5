/* The discrete narrow phase: the manifold of two convex pieces at fixed poses. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/shapes/piece.h"

/* Which contact points to generate. */
typedef struct cairn_contact_query {
    float margin;           /* there are none if the pieces are farther apart than this */
    float point_margin;     /* the greatest separation of a point after `translation` */
    cairn_vec3 translation; /* of b, relative to a */
    cairn_collide_hint *hint;
} cairn_contact_query;

/* The greatest present separation of a point that is kept. */
static inline float cairn_contact_max_separation(const cairn_contact_query *query,
                                                 cairn_vec3 normal)
{
    return query->point_margin - cairn_min(vec3_dot(query->translation, normal), 0);
}

/* Sets the manifold's normal and points. If there are no points, the result is the separation of
 * the pieces along the normal. Only a may be a triangle. */
typedef float cairn_collide_routine(const cairn_piece *a, const cairn_piece *b,
                                    const cairn_contact_query *query, cairn_manifold *manifold);

/* Dispatches to one of the routines below. */
cairn_collide_routine cairn_collide_pieces;

cairn_collide_routine cairn_collide_spheres;
cairn_collide_routine cairn_collide_capsule_sphere;
cairn_collide_routine cairn_collide_capsules;
cairn_collide_routine cairn_collide_box_sphere;
cairn_collide_routine cairn_collide_box_capsule;
cairn_collide_routine cairn_collide_boxes;
cairn_collide_routine cairn_collide_triangle;
cairn_collide_routine cairn_collide_convex; /* any but a triangle, in double precision */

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
