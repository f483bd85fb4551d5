#include "common/geometry/contact/box_frame.h"

void cairn_box_frame_crop(cairn_box_frame *frame, const cairn_piece *box, const cairn_piece *b,
                          const cairn_contact_query *query)
{
    const cairn_dmat3 axes = dmat3_from_quat(box->pose.rotation);
    const cairn_dvec3 place =
        dmat3_apply_transposed(&axes, dvec3_sub(b->pose.position, box->pose.position));
    const cairn_dvec3 half = dvec3_from(box->shape->half);
    /* The faces as seen from b: rounding spoils only those that are far away. */
    const cairn_simd4 low = -simd4_from(dvec3_round(dvec3_add(half, place)));
    const cairn_simd4 high = simd4_from(dvec3_round(dvec3_sub(half, place)));
    const cairn_simd4 to_surface = simd4_abs(simd4_max3(simd4_max(low, -high)));
    const cairn_simd4 window = to_surface + (3 * b->shape->measures.outer_radius +
                                             query->point_margin + vec3_length(query->translation));
    const cairn_simd4 kept_low = simd4_max(low, -window);
    const cairn_simd4 kept_high = simd4_min(high, window);
    frame->half = (kept_high - kept_low) * 0.5f;
    frame->center = (kept_high + kept_low) * -0.5f;
}
