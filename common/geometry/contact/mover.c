#include "common/geometry/contact/mover.h"

void cairn_mover_init(cairn_mover *mover, const cairn_swept_piece *swept,
                      const cairn_collider *frame, float margin, cairn_collide_hint *hint)
{
    mover->swept = *swept;
    mover->frame = frame;
    mover->sweep = cairn_sweep_relative(swept, frame);
    mover->query =
        (cairn_contact_query){margin, margin + mover->sweep.arc, mover->sweep.translation, hint};
    mover->has_start = mover->has_end = false;
}

void cairn_mover_place(cairn_mover *mover)
{
    if (!mover->has_start) {
        cairn_convex_place(&mover->start, &mover->swept.piece, mover->swept.piece.pose.position);
        mover->center = cairn_convex_center(&mover->start);
        mover->has_start = true;
    }
}

static const cairn_convex *placed_end(cairn_mover *mover)
{
    if (!mover->has_end) {
        cairn_piece moved = mover->swept.piece;
        moved.pose =
            cairn_sweep_rewind(mover->frame, cairn_sweep_pose(mover->swept.body, moved.pose, 1), 1);
        cairn_convex_place(&mover->end, &moved, mover->swept.piece.pose.position);
        mover->has_end = true;
    }
    return &mover->end;
}

/* A piece that is missed by less than a seam's width counts, since it may hide another's edge. */
cairn_swept_bounds cairn_mover_region(const cairn_mover *mover)
{
    return (cairn_swept_bounds){mover->swept.piece.shape, mover->swept.piece.pose,
                                mover->sweep.translation,
                                cairn_max(mover->query.margin, mover->sweep.arc + SEAM_WIDTH)};
}

cairn_separating_axis cairn_mover_axis(cairn_mover *mover, cairn_dvec3 normal, double low)
{
    const cairn_relative_sweep *sweep = &mover->sweep;
    const float margin = mover->query.margin;
    cairn_separating_axis axis = {dvec3_round(normal), (float)low};
    float descent = sweep->arc - cairn_min(vec3_dot(sweep->translation, axis.normal), 0);
    if (descent + SEAM_WIDTH > margin && sweep->sagitta + SEAM_WIDTH < sweep->arc) {
        const double at_end = -cairn_convex_height(placed_end(mover), dvec3_negate(normal));
        descent = cairn_min(descent, cairn_max((float)(low - at_end), 0) + sweep->sagitta);
    }
    axis.reach = axis.low - cairn_max(margin, descent + SEAM_WIDTH);
    return axis;
}
