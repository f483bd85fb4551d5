/* A box's own frame, in which the fast routines work. */
#pragma once

#include "common/geometry/pairs/touch.h"

/* A box that is this many times larger than b is cropped to the part around b. */
#define CAIRN_CROP_RATIO 8

typedef struct cairn_box_frame {
    cairn_quad_matrix axes; /* in the world */
    cairn_quad half;
    cairn_quad center; /* b's origin */
} cairn_box_frame;

/* Leaves all that b can reach, and its way out if it is inside. So floats keep their precision at
 * the far end of a floor that is kilometres long. */
void cairn_box_frame_crop(cairn_box_frame *frame, const cairn_piece *box, const cairn_piece *b,
                          const cairn_probe *probe);

static inline void cairn_box_frame_set(cairn_box_frame *frame, const cairn_piece *box,
                                       const cairn_piece *b, const cairn_probe *probe)
{
    frame->axes = quad_matrix_from_quat(box->pose.rotation);
    if (box->shape->measures.outer_radius > CAIRN_CROP_RATIO * b->shape->measures.outer_radius) {
        cairn_box_frame_crop(frame, box, b, probe);
        return;
    }
    const cairn_quad_matrix inverse = quad_matrix_transpose(&frame->axes);
    frame->half = quad_from(box->shape->half);
    frame->center =
        quad_matrix_apply(&inverse, quad_from(position_sub(b->pose.position, box->pose.position)));
}
