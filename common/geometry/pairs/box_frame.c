#include "common/geometry/pairs/box_frame.h"

void cairn_box_frame_crop(cairn_box_frame *frame, const cairn_piece *box, const cairn_piece *b,
                          const cairn_probe *probe)
{
    const cairn_dmat3 axes = dmat3_from_quat(box->pose.rotation);
    const cairn_dvec3 place =
        dmat3_apply_transposed(&axes, dvec3_sub(b->pose.position, box->pose.position));
    const cairn_dvec3 half = dvec3_from(box->shape->half);
    /* The faces as seen from b: rounding spoils only those that are far away. */
    const cairn_quad low = -quad_from(dvec3_round(dvec3_add(half, place)));
    const cairn_quad high = quad_from(dvec3_round(dvec3_sub(half, place)));
    const cairn_quad to_surface = quad_abs(quad_max3(quad_max(low, -high)));
    const cairn_quad window = to_surface + (3 * b->shape->measures.outer_radius + probe->slack +
                                            vec3_length(probe->shift));
    const cairn_quad kept_low = quad_max(low, -window);
    const cairn_quad kept_high = quad_min(high, window);
    frame->half = (kept_high - kept_low) * 0.5f;
    frame->center = (kept_high + kept_low) * -0.5f;
}
