/* Dead reckoning: a body's path at a constant velocity and spin. Times are the world's. */
#pragma once

#include "common/math/rotation_vector.h"

/* Seconds. A guess that reaches further is worse than none. */
#define CAIRN_LONGEST_EXTRAPOLATION 1.0

typedef struct cairn_trajectory {
    cairn_pose pose;
    double time;       /* of that pose */
    cairn_vec3 center; /* the point that it turns about, in its own frame */
    cairn_vec3 velocity, angular_velocity;
} cairn_trajectory;

/* Sets the velocities from the motion over the `seconds` that led to its pose. */
void cairn_trajectory_fit(cairn_trajectory *trajectory, cairn_vec3 displacement,
                          cairn_quat earlier_rotation, float seconds);

cairn_pose cairn_trajectory_pose(const cairn_trajectory *trajectory, double time);
