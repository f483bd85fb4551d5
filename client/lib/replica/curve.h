/* A body's path from one state to the next: a cubic that keeps to smooth motion and never swings
 * past an impact, and a turn at an even rate the short way round. */
#pragma once

#include "common/math/quat.h"

typedef struct cairn_curve {
    cairn_position to;
    cairn_vec3 stride; /* from the start to `to` */
    /* How far the tangents at the start and at the end pull the path off the straight line. */
    cairn_vec3 early_pull, late_pull;
    cairn_quat from_rotation; /* on the same side of the sphere as the next */
    cairn_quat to_rotation;
    float turn_easing;
} cairn_curve;

cairn_curve cairn_curve_straight(const cairn_pose *from, const cairn_pose *to);

/* Bends it by the body's accelerations around the two ends of its `seconds`. */
void cairn_curve_bend(cairn_curve *curve, cairn_vec3 before, cairn_vec3 after, float seconds);

/* Makes it start from rest, and gain speed evenly. */
static inline void cairn_curve_ease_in(cairn_curve *curve)
{
    curve->early_pull = curve->late_pull = vec3_scale(curve->stride, -1);
}

/* `bend` is 1 for the cubic, or 0 for the straight line. */
static inline cairn_position cairn_curve_position(const cairn_curve *curve, float fraction,
                                                  float bend)
{
    const float rest = 1 - fraction;
    const float bulge = fraction * rest * bend;
    cairn_vec3 offset = vec3_scale(curve->stride, -rest);
    offset = vec3_add_scaled(offset, curve->early_pull, bulge * rest);
    offset = vec3_add_scaled(offset, curve->late_pull, bulge * fraction);
    return position_add(curve->to, offset);
}

/* A normalised blend turns fastest midway. Easing the fraction evens that out without a sine. */
static inline cairn_quat cairn_curve_rotation(const cairn_curve *curve, float fraction)
{
    const float b = fraction + curve->turn_easing * fraction * (fraction - 0.5f) * (fraction - 1);
    const float a = 1 - b;
    const cairn_quat from = curve->from_rotation;
    const cairn_quat to = curve->to_rotation;
    return quat_normalize((cairn_quat){a * from.x + b * to.x, a * from.y + b * to.y,
                                       a * from.z + b * to.z, a * from.w + b * to.w});
}
