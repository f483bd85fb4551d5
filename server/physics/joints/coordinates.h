/* A joint's coordinates x, from the poses of its two frames, and the direction d of each. With V
 * and Ω the linear and angular velocity of a's frame relative to b, a translation's rate is d · V
 * and a rotation's is d · Ω. The solver measures a joint in each lane; the API uses the first. */
#pragma once

#include "server/physics/joints/layout.h"
#include "server/physics/support/lanes_rotation.h"

typedef struct joint_pose {
    lanes_quat a, b;                  /* the frames' rotations in the world */
    lanes_basis b_axes;               /* the same as `b` */
    lanes3 separation;                /* from b's anchor to a's */
    lanes angle, outer_angle, camber; /* see cairn_joint_frames */
} joint_pose;

typedef struct joint_coordinate {
    lanes3 direction;
    lanes value;
} joint_coordinate;

/* x = d · separation, for an axis d of b's frame. */
CAIRN_INLINE joint_coordinate measure_translation(const joint_pose *pose, int axis)
{
    const lanes3 direction = pose->b_axes.axes[axis];
    return (joint_coordinate){direction, lanes3_dot(direction, pose->separation)};
}

/* x = |separation|. */
CAIRN_INLINE joint_coordinate measure_length(lanes3 separation)
{
    const lanes length = lanes3_length(separation);
    return (joint_coordinate){lanes3_select(length > 1e-12f, lanes3_scale(separation, 1 / length),
                                            lanes3_all((cairn_vec3){0, 1, 0})),
                              length};
}

/* The angle by which `from` turns about `axis` to point as `to` does. `from` is across the axis. */
CAIRN_INLINE lanes angle_about(lanes3 axis, lanes3 from, lanes3 to)
{
    return lanes_atan2(lanes3_dot(lanes3_cross(from, to), axis), lanes3_dot(from, to));
}

/* Euler angles, by the axis. With i the inner axis of `a` and o the outer of `b`,
 *   Ω = inner' i + middle' n + outer' o,  where n = i × o / |i × o|,
 * so the directions are the basis that is dual to (i, n, o). Those of locked angles have unit
 * length, and their values are measured only `with_errors`. */
CAIRN_INLINE void measure_euler_angles(const joint_pose *pose, cairn_joint_layout layout,
                                       bool with_errors, joint_coordinate out[3])
{
    const cairn_euler_axes axes = cairn_layout_euler_axes(layout);
    const bool outer_is_free =
        !cairn_has_coordinate(layout.locked, CAIRN_AXIS_ROTATION_X + axes.outer);
    const lanes_basis a_axes = lanes_basis_of(pose->a);
    const lanes3 inner = a_axes.axes[axes.inner];
    const lanes3 outer = pose->b_axes.axes[axes.outer];
    const lanes sine = lanes3_dot(inner, outer);
    const lanes cosine = lanes_sqrt(lanes_max(1 - sine * sine, lanes_all(1e-4f)));
    const lanes secant = 1 / cosine;
    out[axes.inner] = (joint_coordinate){
        lanes3_scale(lanes3_add_scaled(inner, outer, -sine), secant * secant),
        lanes_unwrap(-angle_about(inner, a_axes.axes[axes.outer], outer), pose->angle)};
    out[axes.middle] = (joint_coordinate){lanes3_scale(lanes3_cross(inner, outer), secant)};
    out[axes.outer] = (joint_coordinate){lanes3_scale(lanes3_add_scaled(outer, inner, -sine),
                                                      outer_is_free ? secant * secant : secant)};
    if (with_errors) {
        out[axes.middle].value = lanes_atan2(sine, cosine) - pose->camber;
    }
    if (with_errors || outer_is_free) {
        const lanes angle = angle_about(outer, pose->b_axes.axes[axes.inner], inner);
        out[axes.outer].value = outer_is_free ? lanes_unwrap(angle, pose->outer_angle) : angle;
    }
}

CAIRN_INLINE lanes_quat relative_rotation(const joint_pose *pose)
{
    return lanes_quat_mul(lanes_quat_inverse(pose->b), pose->a);
}

/* The components of the rotation vector θ from b's frame to a's, whose directions are the rows of
 * the inverse of SO(3)'s left Jacobian:
 *   dᵢ = k eᵢ + θ × eᵢ / 2 + (1 - k) θᵢ θ / |θ|²,  where k = (|θ| / 2) cot(|θ| / 2)
 * So a spring on them has a potential, and does no work around a closed path. */
CAIRN_INLINE void measure_rotation_vector(const joint_pose *pose, joint_coordinate out[3])
{
    const lanes_rotation_vector log = lanes_quat_log(relative_rotation(pose));
    const lanes3 in_world = lanes_basis_apply(&pose->b_axes, log.vector);
    const lanes3 half = lanes3_scale(in_world, lanes_all(0.5f));
    const lanes along = (1 - log.half_cot) / (lanes3_dot(log.vector, log.vector) + 1e-6f);
    for (int axis = 0; axis < 3; axis++) {
        const lanes3 unit = pose->b_axes.axes[axis];
        const lanes value = lanes3_component(log.vector, axis);
        const lanes3 across = lanes3_add_scaled(lanes3_cross(half, unit), unit, log.half_cot);
        out[axis] = (joint_coordinate){lanes3_add_scaled(across, in_world, along * value), value};
    }
}

CAIRN_INLINE lanes3 x_axis_of(lanes_quat rotation)
{
    return lanes_basis_of(rotation).axes[0];
}

/* The angle between the two frames' x axes. */
CAIRN_INLINE joint_coordinate measure_swing(const joint_pose *pose)
{
    const lanes3 swung = x_axis_of(pose->a);
    const lanes3 cross = lanes3_cross(pose->b_axes.axes[0], swung);
    const lanes sine = lanes3_length(cross);
    return (joint_coordinate){
        lanes3_select(sine > 1e-6f, lanes3_scale(cross, 1 / sine), pose->b_axes.axes[1]),
        lanes_atan2(sine, lanes3_dot(pose->b_axes.axes[0], swung))};
}

/* What is left of the rotation after the swing: 2 atan(qx / qw), with d = (xa + xb) / (1 + xa ·
 * xb). It has no meaning at a swing of half a turn, near which d fades. */
CAIRN_INLINE joint_coordinate measure_twist(const joint_pose *pose)
{
    const lanes_quat q = relative_rotation(pose);
    const lanes3 swung = x_axis_of(pose->a);
    const lanes divisor = lanes_max(1 + lanes3_dot(swung, pose->b_axes.axes[0]), lanes_all(0.01f));
    return (joint_coordinate){lanes3_scale(lanes3_add(swung, pose->b_axes.axes[0]), 1 / divisor),
                              2 * lanes_atan2(lanes_flip(q.v.x, q.w), lanes_abs(q.w))};
}
