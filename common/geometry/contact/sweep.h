/* How a body and its pieces move during a step: the centre of mass goes straight, and the body
 * turns steadily about it. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/shapes/piece.h"

/* A piece, and the body that carries it. */
typedef struct cairn_swept_piece {
    cairn_piece piece;
    const cairn_collider *body;
} cairn_swept_piece;

/* A piece's motion in the frame of another body, along that frame's axes at the start. */
typedef struct cairn_relative_sweep {
    cairn_vec3 translation;
    float arc;     /* m: the surface stays this near to where `translation` alone takes it */
    float sagitta; /* m: each point stays this near to the chord of its own path */
} cairn_relative_sweep;

/* A pose fixed to the body, whose centre of mass is given, after a fraction of the step. */
cairn_pose cairn_sweep_pose_about(const cairn_collider *body, cairn_position center,
                                  cairn_pose pose, float fraction);

/* The inverse: where a pose that is fixed to the body at that fraction was at the start. */
cairn_pose cairn_sweep_rewind(const cairn_collider *body, cairn_pose pose, float fraction);

cairn_relative_sweep cairn_sweep_relative(const cairn_swept_piece *swept,
                                          const cairn_collider *frame);

/* An upper bound on how far rotation moves the body's surface during the step. */
static inline float cairn_sweep_arc(const cairn_collider *body)
{
    return vec3_length(body->rotation_vector) * body->shape->measures.sweep_radius;
}

static inline cairn_position cairn_placed_center(const cairn_shape *shape, cairn_pose pose)
{
    return vec3_is_zero(shape->measures.center)
               ? pose.position
               : position_add(pose.position, quat_rotate(pose.rotation, shape->measures.center));
}

static inline cairn_position cairn_sweep_center(const cairn_collider *body)
{
    return cairn_placed_center(body->shape, body->pose);
}

static inline cairn_pose cairn_sweep_pose(const cairn_collider *body, cairn_pose pose,
                                          float fraction)
{
    return cairn_sweep_pose_about(body, cairn_sweep_center(body), pose, fraction);
}

/* How far the shape's core reaches from its centre of mass. */
static inline float cairn_core_radius(const cairn_shape *shape)
{
    return shape->measures.outer_radius - shape->convex_radius;
}

/* Spin about such a shape's y axis does not move its surface. */
static inline bool cairn_is_axisymmetric(const cairn_shape *shape)
{
    return shape->type == CAIRN_SHAPE_CAPSULE || shape->type == CAIRN_SHAPE_CYLINDER;
}
