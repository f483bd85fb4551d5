#include "client/lib/replica/curve.h"

/* Two accelerations within this factor of each other belong to one smooth motion. */
#define SMOOTH_RATIO 2.0f

typedef struct pulls {
    float early, late;
} pulls;

cairn_curve cairn_curve_straight(const cairn_pose *from, const cairn_pose *to)
{
    const cairn_quat q = from->rotation;
    const float cosine = quat_dot(q, to->rotation);
    const float gap = 1 - fabsf(cosine);
    return (cairn_curve){
        .to = to->position,
        .stride = position_sub(to->position, from->position),
        .from_rotation = cosine < 0 ? (cairn_quat){-q.x, -q.y, -q.z, -q.w} : q,
        .to_rotation = to->rotation,
        /* The first term is exact for small turns, and the second is fitted to large ones. */
        .turn_easing = gap * (2.0f / 3 + 0.25f * gap),
    };
}

/* Tangents between zero and three strides keep a cubic from turning back between its ends. */
static pulls keep_between_ends(pulls pull, float stride)
{
    const float low = cairn_min(0, 3 * stride);
    const float high = cairn_max(0, 3 * stride);
    return (pulls){cairn_clamp(stride + pull.early, low, high) - stride,
                   stride - cairn_clamp(stride - pull.late, low, high)};
}

/* An impact shows as a large acceleration at one end, and then only the gentler one is believed.
 * The path may leave the range of its ends just at the top of a flight, where nothing was hit. */
static pulls bend_axis(float stride, float before, float after, float scale, bool vertical)
{
    const float gentler = fabsf(before) < fabsf(after) ? before : after;
    const bool smooth = before * after > 0 &&
                        cairn_max(fabsf(before), fabsf(after)) <= SMOOTH_RATIO * fabsf(gentler);
    const pulls pull = {(smooth ? before : gentler) * scale, (smooth ? after : gentler) * scale};
    return smooth && vertical && gentler < 0 ? pull : keep_between_ends(pull, stride);
}

void cairn_curve_bend(cairn_curve *curve, cairn_vec3 before, cairn_vec3 after, float seconds)
{
    const float scale = -seconds * seconds / 2;
    const pulls x = bend_axis(curve->stride.x, before.x, after.x, scale, false);
    const pulls y = bend_axis(curve->stride.y, before.y, after.y, scale, true);
    const pulls z = bend_axis(curve->stride.z, before.z, after.z, scale, false);
    curve->early_pull = (cairn_vec3){x.early, y.early, z.early};
    curve->late_pull = (cairn_vec3){x.late, y.late, z.late};
}
