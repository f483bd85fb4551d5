/* The manifold of two moving convex pieces, now or at their time of impact within the step. Each
 * function sets all of it but its parts, with offsets from the origin of b's piece. The query's
 * `point_margin` exceeds its `margin` by the arc of b's motion. */
#pragma once

#include "common/geometry/contact/dispatch.h"
#include "common/geometry/contact/sweep.h"

/* For pieces that are `separation` apart along the manifold's normal: finds where they first meet,
 * and puts the point at which they do first. There are no points if they do not. */
void cairn_time_of_impact(const cairn_swept_piece *a, const cairn_swept_piece *b,
                          const cairn_contact_query *query, float separation,
                          cairn_manifold *manifold);

/* Turns the result of cairn_collide_pieces at the start into that of the whole step. With no
 * points, it returns a lower bound on the present distance. */
float cairn_sweep_manifold(const cairn_swept_piece *a, const cairn_swept_piece *b,
                           const cairn_contact_query *query, float separation,
                           cairn_manifold *manifold);

static inline uint32_t cairn_manifold_deepest(const cairn_manifold *manifold)
{
    uint32_t deepest = 0;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        if (manifold->points[i].separation < manifold->points[deepest].separation) {
            deepest = i;
        }
    }
    return deepest;
}
