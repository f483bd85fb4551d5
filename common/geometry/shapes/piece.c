#include "common/geometry/shapes/piece.h"

#include "common/geometry/collide.h"

void cairn_piece_iterator_start(cairn_piece_iterator *iterator, const cairn_shape *shape,
                                cairn_pose pose, const cairn_swept_bounds *region)
{
    iterator->whole = (cairn_piece){shape, pose};
    iterator->finished = false;
    iterator->count = 0;
    if (cairn_shape_is_convex(shape)) {
        iterator->tree.fraction = 1;
        iterator->tree.clearance = INFINITY;
        return;
    }
    iterator->axes = dmat3_from_quat(pose.rotation);
    const cairn_dvec3 place =
        dmat3_apply_transposed(&iterator->axes, dvec3_sub(region->pose.position, pose.position));
    const cairn_dvec3 translation =
        dmat3_apply_transposed(&iterator->axes, dvec3_from(region->translation));
    const cairn_aabb box =
        region->shape ? cairn_shape_bounds(region->shape, quat_mul(quat_inverse(pose.rotation),
                                                                   region->pose.rotation))
                      : (cairn_aabb){0};
    const cairn_bvh *bvh =
        cairn_shape_is_surface(shape) ? &shape->source->bvh : &shape->compound->bvh;
    cairn_bvh_iterator_start(&iterator->tree, bvh, aabb_shift(box, dvec3_round(place)),
                             dvec3_round(translation), region->padding);
}

static bool next_part(cairn_piece_iterator *iterator, cairn_piece *piece)
{
    if (!cairn_bvh_iterator_next(&iterator->tree, &piece->index)) {
        return false;
    }
    iterator->count++;
    const cairn_compound_part *part = &iterator->whole.shape->compound->parts[piece->index];
    const cairn_dvec3 offset = dmat3_apply(&iterator->axes, dvec3_from(part->placement.position));
    piece->shape = part->shape;
    piece->pose = (cairn_pose){dvec3_add(iterator->whole.pose.position, offset),
                               quat_mul(iterator->whole.pose.rotation, part->placement.rotation)};
    return true;
}

static bool next_triangle(cairn_piece_iterator *iterator, cairn_piece *piece)
{
    const cairn_triangle_source *source = iterator->whole.shape->source;
    *piece = iterator->whole;
    while (source->ops->next(source, &iterator->tree, &piece->index)) {
        if (iterator->tree.plane_count > 0) {
            const cairn_source_triangle triangle = source->ops->triangle(source, piece->index);
            if (cairn_bvh_iterator_excludes(&iterator->tree, triangle.vertices)) {
                continue;
            }
        }
        iterator->count++;
        return true;
    }
    return false;
}

bool cairn_piece_iterator_next(cairn_piece_iterator *iterator, cairn_piece *piece)
{
    if (cairn_shape_is_surface(iterator->whole.shape)) {
        return next_triangle(iterator, piece);
    }
    if (iterator->whole.shape->type == CAIRN_SHAPE_COMPOUND) {
        return next_part(iterator, piece);
    }
    const bool first = !iterator->finished;
    iterator->finished = true;
    *piece = iterator->whole;
    return first;
}

void cairn_piece_iterator_exclude(cairn_piece_iterator *iterator, cairn_position origin,
                                  cairn_dvec3 normal, double reach, double low)
{
    const double base = dvec3_dot(dvec3_sub(origin, iterator->whole.pose.position), normal);
    cairn_bvh_iterator_exclude(
        &iterator->tree,
        (cairn_bvh_plane){dvec3_round(dmat3_apply_transposed(&iterator->axes, normal)),
                          (float)(base + reach), (float)(base + low)});
}
