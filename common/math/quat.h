/* Rotations as unit quaternions, and the rigid placements made of them. */
#pragma once

#include "common/math/vec3.h"

typedef struct cairn_quat {
    float x, y, z, w;
} cairn_quat;

#define CAIRN_QUAT_IDENTITY ((cairn_quat){0, 0, 0, 1})

/* A placement within some nearby frame. */
typedef struct cairn_transform {
    cairn_vec3 position;
    cairn_quat rotation;
} cairn_transform;

/* A placement in the world. */
typedef struct cairn_pose {
    cairn_position position;
    cairn_quat rotation;
} cairn_pose;

static inline cairn_vec3 quat_vector(cairn_quat q)
{
    return (cairn_vec3){q.x, q.y, q.z};
}

static inline float quat_dot(cairn_quat a, cairn_quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline cairn_quat quat_inverse(cairn_quat q)
{
    return (cairn_quat){-q.x, -q.y, -q.z, q.w};
}

/* Turns by `b`, then by `a`. */
static inline cairn_quat quat_mul(cairn_quat a, cairn_quat b)
{
    return (cairn_quat){a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y),
                        a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                        a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x),
                        a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

/* The quaternion must not be zero. */
static inline cairn_quat quat_normalize(cairn_quat q)
{
    const float scale = 1.0f / sqrtf(quat_dot(q, q));
    return (cairn_quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

static inline cairn_vec3 quat_rotate(cairn_quat q, cairn_vec3 v)
{
    const cairn_vec3 twice_cross = vec3_scale(vec3_cross(quat_vector(q), v), 2.0f);
    return vec3_add(vec3_add_scaled(v, twice_cross, q.w), vec3_cross(quat_vector(q), twice_cross));
}

static inline cairn_vec3 quat_unrotate(cairn_quat q, cairn_vec3 v)
{
    return quat_rotate(quat_inverse(q), v);
}

/* Uses libm, whose last bit varies between machines, so a step must not call it. */
static inline cairn_quat quat_from_axis_angle(cairn_vec3 unit_axis, float radians)
{
    const cairn_vec3 v = vec3_scale(unit_axis, sinf(radians / 2));
    return (cairn_quat){v.x, v.y, v.z, cosf(radians / 2)};
}

static inline cairn_vec3 transform_point(cairn_transform t, cairn_vec3 point)
{
    return vec3_add(t.position, quat_rotate(t.rotation, point));
}

static inline cairn_vec3 transform_point_back(cairn_transform t, cairn_vec3 point)
{
    return quat_unrotate(t.rotation, vec3_sub(point, t.position));
}

/* Places by `inner`, then by `outer`. */
static inline cairn_transform transform_mul(cairn_transform outer, cairn_transform inner)
{
    return (cairn_transform){transform_point(outer, inner.position),
                             quat_mul(outer.rotation, inner.rotation)};
}

static inline cairn_transform transform_inverse(cairn_transform t)
{
    return (cairn_transform){quat_unrotate(t.rotation, vec3_negate(t.position)),
                             quat_inverse(t.rotation)};
}

/* Where `pose` is, as seen from `frame`. */
static inline cairn_transform pose_relative_to(cairn_pose pose, cairn_pose frame)
{
    return (cairn_transform){
        quat_unrotate(frame.rotation, position_sub(pose.position, frame.position)),
        quat_mul(quat_inverse(frame.rotation), pose.rotation)};
}
