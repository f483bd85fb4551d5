#include "client/lib/replica/curve.h"

#include "common/math/rotation_vector.h"
#include "proto/stream/model/spin.h"

/* Two accelerations within this factor of each other belong to one smooth motion. */
#define SMOOTH_RATIO 2.0f

typedef struct tangents {
    float early, late;
} tangents;

void cairn_curve_set(cairn_curve *curve, const cairn_pose *from, const cairn_pose *to,
                     cairn_vec3 center, cairn_vec3 turn)
{
    cairn_quat q = from->rotation;
    curve->to = to->position;
    curve->displacement = position_sub(to->position, from->position);
    curve->early_tangent = curve->late_tangent = curve->turn = (cairn_vec3){0};
    curve->center = center;
    curve->is_simple = vec3_length_squared(center) + vec3_length_squared(turn) == 0;
    if (!curve->is_simple) {
        curve->displacement = vec3_add(curve->displacement, quat_swing(center, q, to->rotation));
    }
    if (!curve->is_simple && !vec3_is_zero(turn)) {
        curve->turn = cairn_unwrap_turn(q, to->rotation, turn);
        q = quat_normalize(quat_mul(q, quat_from_rotation_vector(curve->turn)));
    }
    const float cosine = quat_dot(q, to->rotation);
    const float gap = 1 - fabsf(cosine);
    curve->from_rotation = cosine < 0 ? (cairn_quat){-q.x, -q.y, -q.z, -q.w} : q;
    curve->to_rotation = to->rotation;
    /* k: the first term is exact for small angles, and the second is fitted to large ones. */
    curve->slerp_correction = gap * (2.0f / 3 + 0.25f * gap);
}

cairn_pose cairn_curve_complete(const cairn_curve *curve, cairn_pose pose, float fraction)
{
    if (!vec3_is_zero(curve->turn)) {
        const cairn_quat undone = quat_from_rotation_vector(vec3_scale(curve->turn, fraction - 1));
        pose.rotation = quat_normalize(quat_mul(pose.rotation, undone));
    }
    pose.position =
        position_add(pose.position, quat_swing(curve->center, pose.rotation, curve->to_rotation));
    return pose;
}

/* The cubic is monotone if 0 <= m / d <= 3 at both ends (Fritsch and Carlson, "Monotone piecewise
 * cubic interpolation", 1980). */
static inline tangents make_monotone(tangents tangent, float displacement)
{
    const float low = cairn_min(0, 3 * displacement);
    const float high = cairn_max(0, 3 * displacement);
    return (tangents){cairn_clamp(displacement + tangent.early, low, high) - displacement,
                      displacement - cairn_clamp(displacement - tangent.late, low, high)};
}

/* An impact shows as a large acceleration at one end, and then only the smaller one is used.
 * The path may overshoot its ends only at the apex of a free flight. */
static inline __attribute__((always_inline)) tangents
bend_axis(float displacement, float before, float after, float scale, bool vertical)
{
    const float gentler = fabsf(before) < fabsf(after) ? before : after;
    const bool smooth = before * after > 0 &&
                        cairn_max(fabsf(before), fabsf(after)) <= SMOOTH_RATIO * fabsf(gentler);
    const tangents tangent = {(smooth ? before : gentler) * scale,
                              (smooth ? after : gentler) * scale};
    return smooth && vertical && gentler < 0 ? tangent : make_monotone(tangent, displacement);
}

void cairn_curve_bend(cairn_curve *curve, cairn_vec3 before, cairn_vec3 after, float seconds)
{
    const float scale = -seconds * seconds / 2;
    const tangents x = bend_axis(curve->displacement.x, before.x, after.x, scale, false);
    const tangents y = bend_axis(curve->displacement.y, before.y, after.y, scale, true);
    const tangents z = bend_axis(curve->displacement.z, before.z, after.z, scale, false);
    curve->early_tangent = (cairn_vec3){x.early, y.early, z.early};
    curve->late_tangent = (cairn_vec3){x.late, y.late, z.late};
}
