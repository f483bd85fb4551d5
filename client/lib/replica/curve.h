/* A body's path from one state to the next. Its centre of mass follows a cubic Hermite spline in
 * u, from 0 to 1, with displacement d and end tangents m0 and m1:
 *     p(u) = p1 - (1 - u) d + u (1 - u) ((1 - u) (m0 - d) + u (d - m1)) */
#pragma once

#include "common/math/quat.h"

typedef struct cairn_curve {
    cairn_position to;                      /* of the body's origin */
    cairn_vec3 displacement;                /* d */
    cairn_vec3 early_tangent, late_tangent; /* m0 - d and d - m1; zero for a straight line */
    cairn_quat from_rotation;               /* in the same hemisphere as the next: the short way */
    cairn_quat to_rotation;
    float slerp_correction;
    bool is_simple;    /* the next two are zero */
    cairn_vec3 center; /* in the body's frame */
    cairn_vec3
        turn; /* a fast spin's rotation vector, in that frame. `from_rotation` includes it. */
} cairn_curve;

/* A straight line for `center`, about which the body turns by roughly `turn` or, if that is zero,
 * the short way. */
void cairn_curve_set(cairn_curve *curve, const cairn_pose *from, const cairn_pose *to,
                     cairn_vec3 center, cairn_vec3 turn);

/* Sets the tangents from the accelerations a0 and a1 around the ends of its T `seconds`, by Taylor
 * expansion: m0 = d - a0 T^2 / 2, m1 = d + a1 T^2 / 2. */
void cairn_curve_bend(cairn_curve *curve, cairn_vec3 before, cairn_vec3 after, float seconds);

/* Constant acceleration from rest: m0 = 0, m1 = 2 d. */
static inline void cairn_curve_ease_in(cairn_curve *curve)
{
    curve->early_tangent = curve->late_tangent = vec3_scale(curve->displacement, -1);
}

/* `bend` is 1 for the cubic, or 0 for the straight line. */
static inline cairn_position cairn_curve_position(const cairn_curve *curve, float fraction,
                                                  float bend)
{
    const float rest = 1 - fraction;
    const float bulge = fraction * rest * bend;
    cairn_vec3 offset = vec3_scale(curve->displacement, -rest);
    offset = vec3_add_scaled(offset, curve->early_tangent, bulge * rest);
    offset = vec3_add_scaled(offset, curve->late_tangent, bulge * fraction);
    return position_add(curve->to, offset);
}

/* Normalised lerp, with the fraction corrected to approximate slerp without a sine (Kapoulkine,
 * "Approximating slerp", 2015): u' = u + k u (u - 1/2) (u - 1). */
static inline cairn_quat cairn_curve_rotation(const cairn_curve *curve, float fraction)
{
    const float b =
        fraction + curve->slerp_correction * fraction * (fraction - 0.5f) * (fraction - 1);
    const float a = 1 - b;
    const cairn_quat from = curve->from_rotation;
    const cairn_quat to = curve->to_rotation;
    return quat_normalize((cairn_quat){a * from.x + b * to.x, a * from.y + b * to.y,
                                       a * from.z + b * to.z, a * from.w + b * to.w});
}

/* For the function below: adds the fast spin, and the origin's swing about the centre. */
cairn_pose cairn_curve_complete(const cairn_curve *curve, cairn_pose pose, float fraction);

static inline cairn_pose cairn_curve_pose(const cairn_curve *curve, float fraction, float bend)
{
    const cairn_pose pose = {cairn_curve_position(curve, fraction, bend),
                             cairn_curve_rotation(curve, fraction)};
    return curve->is_simple ? pose : cairn_curve_complete(curve, pose, fraction);
}
