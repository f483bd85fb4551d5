/* A box's local frame, in which the single-precision routines work. */
#pragma once

#include "common/geometry/contact/dispatch.h"

typedef struct cairn_box_frame {
    cairn_simd_mat3 axes; /* in the world */
    cairn_simd4 half;
    cairn_simd4 center; /* b's origin */
} cairn_box_frame;

/* Crops the box to what b can reach, and to the nearest face if b is inside. So floats keep their
 * precision at the far end of a floor that is kilometres long. */
void cairn_box_frame_crop(cairn_box_frame *frame, const cairn_piece *box, const cairn_piece *b,
                          const cairn_contact_query *query);

static inline void cairn_box_frame_set(cairn_box_frame *frame, const cairn_piece *box,
                                       const cairn_piece *b, const cairn_contact_query *query)
{
    frame->axes = simd_mat3_from_quat(box->pose.rotation);
    if (box->shape->measures.outer_radius > BOX_CROP_RATIO * b->shape->measures.outer_radius) {
        cairn_box_frame_crop(frame, box, b, query);
        return;
    }
    const cairn_simd_mat3 inverse = simd_mat3_transpose(&frame->axes);
    frame->half = simd4_from(box->shape->half);
    frame->center =
        simd_mat3_apply(&inverse, simd4_from(position_sub(b->pose.position, box->pose.position)));
}
