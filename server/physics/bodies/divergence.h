/* The guard between the solver and the world. An ill-conditioned solve can diverge, and one pose
 * that is not finite would corrupt the broad phase. A body whose result is not sound keeps its last
 * pose and stops. The checks may run on many threads at once. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/tuning.h"

/* Whether a velocity from the solver, before it is clamped to the speed limits, is not finite or is
 * beyond what any collision or force could give. A small body may spin very fast by rolling, so
 * spin is judged at its surface too. */
static inline bool cairn_velocity_is_runaway(const cairn_body *body, cairn_twist velocity)
{
    const float speed_squared = vec3_length_squared(velocity.linear);
    const float spin_squared = vec3_length_squared(velocity.angular);
    if (speed_squared <= CAIRN_MAX_SPEED * CAIRN_MAX_SPEED &&
        spin_squared <= CAIRN_MAX_ANGULAR_SPEED * CAIRN_MAX_ANGULAR_SPEED) {
        return false;
    }
    const float factor =
        cairn_twist_is_zero(body->load) ? CAIRN_RUNAWAY_FACTOR : CAIRN_FORCED_RUNAWAY_FACTOR;
    const float radius = cairn_max(body->measures->inner_radius, CAIRN_MIN_SHAPE_SIZE / 2);
    const float max_spin = cairn_max(CAIRN_MAX_ANGULAR_SPEED, CAIRN_MAX_SPEED / radius);
    return !(sqrtf(speed_squared) <= factor * CAIRN_MAX_SPEED &&
             sqrtf(spin_squared) <= factor * max_spin);
}

/* Whether the pose and velocity are finite, and the rotation is a unit quaternion. */
static inline bool cairn_body_is_sound(const cairn_body *body)
{
    return isfinite(body->center.x + body->center.y + body->center.z) &&
           isfinite(vec3_length_squared(body->velocity.linear) +
                    vec3_length_squared(body->velocity.angular)) &&
           fabsf(quat_dot(body->rotation, body->rotation) - 1) < CAIRN_UNIT_TOLERANCE;
}

/* Stops a body at a sound pose of its centre of mass, and flags it as CAIRN_BODY_DIVERGED. */
void cairn_body_reject_motion(cairn_physics *physics, uint32_t slot, cairn_pose center);

/* On the calling thread, for a flagged body: clears the warm starts of its contacts and joints,
 * which hold the same bad numbers, counts it, and records an event. */
void cairn_body_report_divergence(cairn_physics *physics, uint32_t slot);
