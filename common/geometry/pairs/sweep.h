/* The contact between two convex pieces, now or later in the step. */
#pragma once

#include "common/geometry/pairs/touch.h"

/* A piece, and the body that carries it. */
typedef struct cairn_mover {
    cairn_piece piece;
    const cairn_collider *body;
} cairn_mover;

/* Sets all of the manifold but its parts, with offsets from the origin of b's piece. If it has no
 * points, the result is a lower bound on the gap as the pieces stand. */
float cairn_sweep_pieces(const cairn_mover *a, const cairn_mover *b, float margin,
                         cairn_collide_hint *hint, cairn_manifold *manifold);

/* Where a pose that the body carries is, after a fraction of the step. */
cairn_pose cairn_sweep_pose(const cairn_collider *body, cairn_pose pose, float fraction);

/* The most that turning moves the body's outline during the step. */
static inline float cairn_sweep_swing(const cairn_collider *body)
{
    return vec3_length(body->turn) * body->shape->measures.turn_radius;
}

static inline cairn_position cairn_sweep_center(const cairn_collider *body)
{
    return position_add(body->pose.position,
                        quat_rotate(body->pose.rotation, body->shape->measures.center));
}
