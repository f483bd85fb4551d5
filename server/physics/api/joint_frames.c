/* Places a joint's frames on its bodies, from what is given in the world. */
#include "server/physics/api/checks.h"
#include "server/physics/support/lanes_rotation.h"

/* The sine of the most that an axle may lean towards its suspension's axis: 60°. */
#define MAX_CAMBER_SINE 0.8661f

/* A rotation that turns x to the axis. */
static cairn_quat rotation_to(cairn_vec3 axis)
{
    if (axis.x >= 0) {
        return quat_normalize((cairn_quat){0, -axis.z, axis.y, 1 + axis.x});
    }
    const cairn_quat to_opposite = quat_normalize((cairn_quat){0, axis.z, -axis.y, 1 - axis.x});
    return quat_mul(to_opposite, (cairn_quat){0, 1, 0, 0});
}

static cairn_transform frame_within(const cairn_pose *body, cairn_pose frame)
{
    return pose_relative_to(frame,
                            (cairn_pose){body->position, cairn_unit_rotation(body->rotation)});
}

static cairn_joint_frames frames_at(const cairn_pose *a, const cairn_pose *b, cairn_pose frame_a,
                                    cairn_pose frame_b)
{
    cairn_joint_frames frames = {frame_within(a, frame_a), frame_b, .initial = CAIRN_QUAT_IDENTITY};
    if (b) {
        const cairn_transform on_b = frame_within(b, frame_b);
        frames.b = (cairn_pose){position_add((cairn_position){0}, on_b.position), on_b.rotation};
        frames.initial = cairn_unit_rotation(b->rotation);
    }
    return frames;
}

static bool normalize_direction(const char *key, cairn_vec3 *axis, cairn_error *error)
{
    const float length = vec3_length(*axis);
    if (!(length > 1e-12f && length < 1e12f)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "%s: must be a direction, not [%g, %g, %g]", key, axis->x, axis->y,
                          axis->z);
    }
    *axis = vec3_scale(*axis, 1 / length);
    return true;
}

bool cairn_joint_make_frames(const cairn_pose *a, const cairn_pose *b, cairn_position anchor_a,
                             cairn_position anchor_b, cairn_vec3 axis, cairn_joint_frames *frames,
                             cairn_error *error)
{
    const bool one_anchor = vec3_is_zero(position_sub(anchor_a, anchor_b));
    if (!cairn_check_position(one_anchor ? "anchor" : "anchor_a", anchor_a, error) ||
        !cairn_check_position("anchor_b", anchor_b, error) ||
        !normalize_direction("axis", &axis, error)) {
        return false;
    }
    const cairn_quat rotation = rotation_to(axis);
    *frames = frames_at(a, b, (cairn_pose){anchor_a, rotation}, (cairn_pose){anchor_b, rotation});
    return true;
}

bool cairn_joint_make_generic_frames(const cairn_pose *a, const cairn_pose *b, cairn_pose frame,
                                     cairn_joint_frames *frames, cairn_error *error)
{
    if (!cairn_check_position("anchor", frame.position, error) ||
        !cairn_check_rotation("rotation", frame.rotation, error)) {
        return false;
    }
    frame.rotation = cairn_unit_rotation(frame.rotation);
    *frames = frames_at(a, b, frame, frame);
    return true;
}

/* A rotation that turns x and y to two directions at a right angle. */
static cairn_quat rotation_to_axes(cairn_vec3 x, cairn_vec3 y)
{
    const cairn_quat first = rotation_to(x);
    const cairn_vec3 rest = quat_unrotate(first, y);
    const cairn_quat roll = rest.y >= 0 ? (cairn_quat){rest.z, 0, 0, 1 + rest.y}
                                        : (cairn_quat){1 - rest.y, 0, 0, rest.z};
    return quat_mul(first, quat_normalize(roll));
}

/* The part of `v` across a unit `axis`, at unit length. */
static cairn_vec3 across(cairn_vec3 v, cairn_vec3 axis)
{
    return vec3_normalize_or(vec3_add_scaled(v, axis, -vec3_dot(v, axis)), v);
}

bool cairn_joint_make_wheel_frames(const cairn_pose *a, const cairn_pose *b, cairn_position anchor,
                                   cairn_vec3 axle, cairn_vec3 suspension,
                                   cairn_joint_frames *frames, cairn_error *error)
{
    if (!cairn_check_position("anchor", anchor, error) ||
        !normalize_direction("axis", &axle, error) ||
        !normalize_direction("suspension.axis", &suspension, error)) {
        return false;
    }
    const float sine = vec3_dot(axle, suspension);
    if (fabsf(sine) > MAX_CAMBER_SINE) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "suspension.axis: must be at least 30° from the axle");
    }
    *frames =
        frames_at(a, b, (cairn_pose){anchor, rotation_to_axes(axle, across(suspension, axle))},
                  (cairn_pose){anchor, rotation_to_axes(across(axle, suspension), suspension)});
    frames->camber = lanes_atan2(lanes_all(sine), lanes_all(sqrtf(1 - sine * sine)))[0];
    return true;
}
