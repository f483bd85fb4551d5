#include "proto/stream/model/spin.h"

#include "common/math/rotation_vector.h"

/* Radians. Beyond this, a float cannot place a turn, and no eye could follow it. */
#define LONGEST_TURN 1e4f

/* The rotations give the axis exactly, except near whole turns, where any axis fits. The rough one
 * takes over as sin²(θ/2) falls below this. */
#define ROUGH_AXIS_WEIGHT 0.0625f

cairn_vec3 cairn_unwrap_turn(cairn_quat from, cairn_quat to, cairn_vec3 rough)
{
    const cairn_quat change = quat_mul(quat_inverse(from), to);
    const float angle = vec3_length(rough);
    if (!(angle > 0 && angle < LONGEST_TURN)) {
        return quat_to_rotation_vector(change);
    }
    const cairn_vec3 rough_axis = vec3_scale(rough, 1 / angle);
    const cairn_vec3 seen = quat_vector(change);
    const cairn_vec3 axis =
        vec3_normalize_or(vec3_add_scaled(vec3_scale(rough_axis, ROUGH_AXIS_WEIGHT), seen,
                                          vec3_dot(seen, rough_axis)),
                          rough_axis);
    const cairn_quat rest = quat_mul(change, quat_from_rotation_vector(vec3_scale(axis, -angle)));
    return vec3_scale(axis, angle + vec3_dot(quat_to_rotation_vector(rest), axis));
}
