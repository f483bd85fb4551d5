#include "common/geometry/contact/candidates.h"

#include "common/geometry/contact/time_of_impact.h"

void cairn_candidate_iterator_start(cairn_candidate_iterator *iterator,
                                    const cairn_surface *surface, cairn_swept_bounds region,
                                    cairn_position origin)
{
    iterator->surface = surface;
    iterator->region = region;
    iterator->origin = origin;
    iterator->shapes_begun = 1;
    iterator->clearance = INFINITY;
    iterator->has_frame = false;
    cairn_piece_iterator_start(&iterator->pieces, surface->own->shape, surface->own->pose, &region);
}

/* The origin is kept in two parts, so that a small triangle far out in a mesh loses nothing. */
static void set_frame(cairn_candidate_iterator *iterator, cairn_pose pose)
{
    const cairn_dvec3 local =
        dmat3_apply_transposed(&iterator->pieces.axes, dvec3_sub(iterator->origin, pose.position));
    const cairn_vec3 rounded = dvec3_round(local);
    iterator->axes = simd_mat3_from_quat(pose.rotation);
    iterator->local_origin = simd4_from(rounded);
    iterator->local_remainder = simd4_from(dvec3_round(dvec3_sub(local, dvec3_from(rounded))));
    iterator->has_frame = true;
}

static void load_corners(cairn_candidate_iterator *iterator, cairn_candidate *candidate)
{
    if (!iterator->has_frame) {
        set_frame(iterator, candidate->piece.pose);
    }
    const cairn_triangle_source *source = candidate->piece.shape->source;
    const cairn_source_triangle triangle = source->ops->triangle(source, candidate->piece.index);
    cairn_simd4 corners[3];
    cairn_simd4 farthest = {0};
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_simd4 local =
            simd4_from(triangle.vertices[i]) - iterator->local_origin - iterator->local_remainder;
        corners[i] = simd_mat3_apply(&iterator->axes, local);
        farthest = simd4_max(farthest, simd4_abs(local));
    }
    candidate->corners = simd_mat3_from_rows(corners[0], corners[1], corners[2]);
    candidate->rounding = simd4_max3(farthest)[0] * CORNER_ROUNDING;
}

bool cairn_candidate_next(cairn_candidate_iterator *iterator, cairn_candidate *candidate)
{
    const cairn_surface *surface = iterator->surface;
    while (!cairn_piece_iterator_next(&iterator->pieces, &candidate->piece)) {
        if (iterator->shapes_begun == 1) {
            iterator->clearance = iterator->pieces.tree.clearance;
        }
        if (iterator->shapes_begun > surface->neighbour_count) {
            return false;
        }
        const cairn_placed_shape *next = &surface->neighbours[iterator->shapes_begun++ - 1];
        cairn_piece_iterator_start(&iterator->pieces, next->shape, next->pose, &iterator->region);
        iterator->has_frame = false;
    }
    candidate->is_triangle = cairn_shape_is_surface(candidate->piece.shape);
    candidate->is_own = iterator->shapes_begun == 1;
    candidate->is_placed = false;
    candidate->manifold.point_count = 0;
    if (candidate->is_triangle) {
        load_corners(iterator, candidate);
    } else {
        cairn_candidate_place(candidate, iterator->origin);
    }
    return true;
}

static cairn_separating_axis axis_along(const cairn_candidate *candidate, cairn_mover *mover,
                                        cairn_dvec3 normal, double separation)
{
    return cairn_mover_axis(mover, normal,
                            cairn_convex_height(&candidate->convex, normal) + separation);
}

static bool is_clear(const cairn_separating_axis *axis, float separation)
{
    return separation > axis->low - axis->reach;
}

float cairn_candidate_collide(cairn_candidate *candidate, cairn_mover *mover,
                              cairn_separating_axis *axis)
{
    cairn_manifold *manifold = &candidate->manifold;
    cairn_contact_query query = mover->query;
    candidate->hint = *query.hint;
    query.hint = &candidate->hint;
    float separation = 0;
    if (candidate->is_triangle) {
        const cairn_convex *triangle =
            cairn_candidate_place(candidate, mover->swept.piece.pose.position);
        candidate->side =
            cairn_triangle_side_of(triangle, &mover->start, mover->center, query.margin);
        separation =
            cairn_triangle_manifold(triangle, &mover->start, &candidate->side, &query, manifold);
    } else {
        separation = cairn_collide_pieces(&candidate->piece, &mover->swept.piece, &query, manifold);
    }
    const cairn_dvec3 normal = dvec3_from(manifold->normal);
    if (manifold->point_count > 0) {
        /* The manifold's normal may have been turned to a face's, along which the gap is less. */
        separation = cairn_manifold_separation(manifold);
        *axis = cairn_mover_axis(mover, normal,
                                 -cairn_convex_height(&mover->start, dvec3_negate(normal)));
    } else {
        *axis = axis_along(candidate, mover, normal, separation);
    }
    if (manifold->point_count > 0 || !is_clear(axis, separation)) {
        cairn_sweep_manifold(&(cairn_swept_piece){candidate->piece, mover->frame}, &mover->swept,
                             &query, separation, manifold);
    }
    return separation;
}
