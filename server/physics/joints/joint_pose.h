/* How a joint's two frames lie to each other. */
#pragma once

#include "server/physics/physics.h"

typedef struct cairn_joint_pose {
    cairn_quat a, b;       /* the frames, in the world; the x of each is its axis */
    cairn_vec3 separation; /* from b's anchor to a's */
} cairn_joint_pose;

/* The rotation of a's frame within b's, the short way round. */
cairn_quat cairn_joint_relative_rotation(const cairn_joint_pose *pose);

/* See cairn_joint_limits. A hinge's is the angle nearest to `last_angle`. */
float cairn_joint_position(cairn_joint_type type, const cairn_joint_pose *pose, float last_angle);
