#include "common/geometry/contact/candidates.h"

#include "common/geometry/contact/time_of_impact.h"

void cairn_mover_init(cairn_mover *mover, const cairn_swept_piece *swept,
                      const cairn_collider *frame, float margin, cairn_collide_hint *hint)
{
    mover->swept = *swept;
    mover->sweep = cairn_sweep_relative(swept, frame);
    mover->query =
        (cairn_contact_query){margin, margin + mover->sweep.arc, mover->sweep.translation, hint};
    mover->is_placed = false;
}

static void place_mover(cairn_mover *mover)
{
    const cairn_piece *piece = &mover->swept.piece;
    const cairn_piece moved = {piece->shape, mover->sweep.end, piece->index};
    cairn_convex_place(&mover->start, piece, piece->pose.position);
    cairn_convex_place(&mover->end, &moved, piece->pose.position);
    mover->center = cairn_convex_center(&mover->start);
    mover->is_placed = true;
}

cairn_swept_bounds cairn_mover_region(const cairn_mover *mover)
{
    return (cairn_swept_bounds){mover->swept.piece.shape, mover->swept.piece.pose,
                                mover->sweep.translation,
                                cairn_max(mover->query.margin, mover->sweep.arc + SEAM_WIDTH)};
}

void cairn_candidate_iterator_start(cairn_candidate_iterator *iterator,
                                    const cairn_surface *surface, cairn_swept_bounds region)
{
    iterator->surface = surface;
    iterator->region = region;
    iterator->shapes_begun = 1;
    iterator->clearance = INFINITY;
    cairn_piece_iterator_start(&iterator->pieces, surface->own->shape, surface->own->pose, &region);
}

bool cairn_candidate_next_piece(cairn_candidate_iterator *iterator, cairn_position origin,
                                cairn_candidate *candidate)
{
    const cairn_surface *surface = iterator->surface;
    while (!cairn_piece_iterator_next(&iterator->pieces, &candidate->swept.piece)) {
        if (iterator->shapes_begun == 1) {
            iterator->clearance = cairn_min(iterator->clearance, iterator->pieces.tree.clearance);
        }
        if (iterator->shapes_begun > surface->neighbour_count) {
            return false;
        }
        const cairn_placed_shape *next = &surface->neighbours[iterator->shapes_begun++ - 1];
        cairn_piece_iterator_start(&iterator->pieces, next->shape, next->pose, &iterator->region);
    }
    candidate->swept.body = surface->own;
    candidate->is_own = iterator->shapes_begun == 1;
    candidate->side = (cairn_triangle_side){0};
    candidate->manifold.point_count = 0;
    cairn_convex_place(&candidate->convex, &candidate->swept.piece, origin);
    return true;
}

/* Whether a separation along an axis stays open all through the step. A piece that is missed by
 * less than a seam's width does not count as clear, since it may hide another's edge. */
static bool stays_clear(const cairn_candidate *candidate, const cairn_mover *mover,
                        cairn_dvec3 axis, float separation)
{
    const cairn_relative_sweep *sweep = &mover->sweep;
    const float approach = cairn_min(vec3_dot(sweep->translation, dvec3_round(axis)), 0);
    return separation + approach - sweep->arc > SEAM_WIDTH ||
           (separation - sweep->sagitta > SEAM_WIDTH &&
            cairn_separation_along(&candidate->convex, &mover->end, axis) - sweep->sagitta >
                SEAM_WIDTH);
}

bool cairn_candidate_next(cairn_candidate_iterator *iterator, cairn_mover *mover,
                          cairn_candidate *candidate)
{
    while (cairn_candidate_next_piece(iterator, mover->swept.piece.pose.position, candidate)) {
        if (!mover->is_placed) {
            place_mover(mover);
        }
        if (!cairn_candidate_is_triangle(candidate)) {
            return true;
        }
        candidate->side = cairn_triangle_side_of(&candidate->convex, &mover->start, mover->center,
                                                 mover->query.margin);
        const float separation = (float)candidate->side.face.separation;
        if (separation <= mover->query.margin ||
            !stays_clear(candidate, mover, candidate->side.face.normal, separation)) {
            return true;
        }
        iterator->clearance = cairn_min(iterator->clearance, separation);
    }
    return false;
}

float cairn_candidate_collide(cairn_candidate *candidate, const cairn_mover *mover)
{
    cairn_manifold *manifold = &candidate->manifold;
    cairn_contact_query query = mover->query;
    candidate->hint = *query.hint;
    query.hint = &candidate->hint;
    const float separation =
        cairn_candidate_is_triangle(candidate)
            ? cairn_triangle_manifold(&candidate->convex, &mover->start, &candidate->side, &query,
                                      manifold)
            : cairn_collide_pieces(&candidate->swept.piece, &mover->swept.piece, &query, manifold);
    if (manifold->point_count == 0 &&
        stays_clear(candidate, mover, dvec3_from(manifold->normal), separation)) {
        return separation;
    }
    return cairn_sweep_manifold(&candidate->swept, &mover->swept, &query, separation, manifold);
}
