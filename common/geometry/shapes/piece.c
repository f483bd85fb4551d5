#include "common/geometry/shapes/piece.h"

#include "common/geometry/collide.h"

void cairn_piece_walk_start(cairn_piece_walk *walk, const cairn_shape *shape, cairn_pose pose,
                            const cairn_region *region)
{
    walk->whole = (cairn_piece){shape, pose};
    walk->finished = false;
    if (cairn_shape_is_convex(shape)) {
        walk->tree.fraction = 1;
        walk->tree.clearance = INFINITY;
        return;
    }
    walk->axes = dmat3_from_quat(pose.rotation);
    const cairn_dvec3 place =
        dmat3_apply_transposed(&walk->axes, dvec3_sub(region->pose.position, pose.position));
    const cairn_dvec3 shift = dmat3_apply_transposed(&walk->axes, dvec3_from(region->shift));
    const cairn_quat rotation = quat_mul(quat_inverse(pose.rotation), region->pose.rotation);
    const cairn_aabb box =
        region->shape ? cairn_shape_bounds(region->shape, rotation) : (cairn_aabb){0};
    const cairn_bvh *bvh =
        shape->type == CAIRN_SHAPE_MESH ? &shape->mesh->bvh : &shape->compound->bvh;
    cairn_bvh_walk_start(&walk->tree, bvh, aabb_shift(box, dvec3_round(place)), dvec3_round(shift),
                         region->padding);
}

static bool next_part(cairn_piece_walk *walk, cairn_piece *piece)
{
    if (!cairn_bvh_walk_next(&walk->tree, &piece->index)) {
        return false;
    }
    const cairn_part *part = &walk->whole.shape->compound->parts[piece->index];
    const cairn_dvec3 offset = dmat3_apply(&walk->axes, dvec3_from(part->placement.position));
    piece->shape = part->shape;
    piece->pose = (cairn_pose){dvec3_add(walk->whole.pose.position, offset),
                               quat_mul(walk->whole.pose.rotation, part->placement.rotation)};
    return true;
}

static bool next_triangle(cairn_piece_walk *walk, cairn_piece *piece)
{
    const cairn_mesh *mesh = walk->whole.shape->mesh;
    *piece = walk->whole;
    while (cairn_bvh_walk_next(&walk->tree, &piece->index)) {
        const cairn_triangle triangle = mesh->triangles[piece->index];
        const cairn_quad a = quad_from(mesh->vertices[triangle.a]);
        const cairn_quad b = quad_from(mesh->vertices[triangle.b]);
        const cairn_quad c = quad_from(mesh->vertices[triangle.c]);
        if (cairn_bvh_walk_reaches(&walk->tree, quad_min(a, quad_min(b, c)),
                                   quad_max(a, quad_max(b, c)))) {
            return true;
        }
    }
    return false;
}

bool cairn_piece_walk_next(cairn_piece_walk *walk, cairn_piece *piece)
{
    if (walk->whole.shape->type == CAIRN_SHAPE_MESH) {
        return next_triangle(walk, piece);
    }
    if (walk->whole.shape->type == CAIRN_SHAPE_COMPOUND) {
        return next_part(walk, piece);
    }
    const bool first = !walk->finished;
    walk->finished = true;
    *piece = walk->whole;
    return first;
}
