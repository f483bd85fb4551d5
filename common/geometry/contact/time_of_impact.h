/* The manifold of two moving convex pieces, now or at their time of impact within the step. */
#pragma once

#include "common/geometry/contact/dispatch.h"

/* A piece, and the body that it belongs to. */
typedef struct cairn_swept_piece {
    cairn_piece piece;
    const cairn_collider *body;
} cairn_swept_piece;

/* Sets all of the manifold but its parts, with offsets from the origin of b's piece. If it has no
 * points, the result is a lower bound on the present distance. */
float cairn_time_of_impact(const cairn_swept_piece *a, const cairn_swept_piece *b, float margin,
                           cairn_collide_hint *hint, cairn_manifold *manifold);

/* A pose fixed to the body, after a fraction of the step. */
cairn_pose cairn_sweep_pose(const cairn_collider *body, cairn_pose pose, float fraction);

/* An upper bound on how far rotation moves the body's surface during the step. */
static inline float cairn_sweep_arc(const cairn_collider *body)
{
    return vec3_length(body->rotation_vector) * body->shape->measures.sweep_radius;
}

static inline cairn_position cairn_sweep_center(const cairn_collider *body)
{
    return position_add(body->pose.position,
                        quat_rotate(body->pose.rotation, body->shape->measures.center));
}
