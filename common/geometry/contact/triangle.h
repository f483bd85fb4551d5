/* One two-sided triangle against a convex shape, with no regard for the triangle's neighbours. */
#pragma once

#include "common/geometry/contact/dispatch.h"
#include "common/geometry/convex/gjk.h"

/* A triangle, as the shape sees it. */
typedef struct cairn_triangle_side {
    cairn_gjk_result face; /* its normal towards the shape's centre, and the separation along it */
    /* The shape's lowest point is within the margin and over the face, or has entered through it.
     * That normal is then the contact's. */
    bool is_under;
} cairn_triangle_side;

cairn_triangle_side cairn_triangle_side_of(const cairn_convex *triangle, const cairn_convex *convex,
                                           cairn_dvec3 center, float margin);

/* As a cairn_collide_routine, for shapes that are already placed. */
float cairn_triangle_manifold(const cairn_convex *triangle, const cairn_convex *convex,
                              const cairn_triangle_side *side, const cairn_contact_query *query,
                              cairn_manifold *manifold);
