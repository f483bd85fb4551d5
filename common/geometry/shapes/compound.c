#include "common/geometry/collide.h"
#include "common/geometry/shapes/mass_properties.h"

#include <stdlib.h>

static bool check_child(const cairn_shape_child *child, uint32_t index, cairn_error *error)
{
    const float square = quat_dot(child->placement.rotation, child->placement.rotation);
    if (cairn_shape_is_surface(child->shape)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "children[%u].shape: a mesh cannot be part of a compound", index);
    }
    if (!cairn_shape_point_fits(child->placement.position)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "children[%u].position: each coordinate must be from %g to %g m", index,
                          -CAIRN_MAX_SHAPE_SIZE, CAIRN_MAX_SHAPE_SIZE);
    }
    if (!(square > QUATERNION_MIN_SQUARE && square < 1 / QUATERNION_MIN_SQUARE)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "children[%u].rotation: must be a quaternion of about unit length",
                          index);
    }
    return true;
}

/* Checks the children, and finds the counts and the depth. */
static bool check_children(cairn_compound *compound, const cairn_shape_def *def, cairn_error *error)
{
    if (def->child_count == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "children: must have at least one shape");
    }
    *compound = (cairn_compound){.child_count = def->child_count, .depth = 1};
    for (uint32_t i = 0; i < def->child_count; i++) {
        if (!check_child(&def->children[i], i, error)) {
            return false;
        }
        const cairn_shape *child = def->children[i].shape;
        const bool nested = child->type == CAIRN_SHAPE_COMPOUND;
        compound->part_count += nested ? child->compound->part_count : 1;
        if (nested && child->compound->depth >= compound->depth) {
            compound->depth = child->compound->depth + 1;
        }
        if (compound->part_count > CAIRN_MAX_COMPOUND_PARTS) {
            return cairn_fail(error, CAIRN_ERROR_LIMIT,
                              "children: must be at most %d shapes, counting nested ones",
                              CAIRN_MAX_COMPOUND_PARTS);
        }
    }
    return compound->depth <= CAIRN_MAX_COMPOUND_DEPTH ||
           cairn_fail(error, CAIRN_ERROR_LIMIT, "children: compounds must nest at most %d deep",
                      CAIRN_MAX_COMPOUND_DEPTH);
}

static void flatten(cairn_compound *compound)
{
    cairn_compound_part *part = compound->parts;
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const cairn_shape *child = compound->children[i].shape;
        cairn_transform outer = compound->children[i].placement;
        outer.rotation = quat_normalize(outer.rotation);
        if (child->type != CAIRN_SHAPE_COMPOUND) {
            *part++ = (cairn_compound_part){child, outer};
            continue;
        }
        for (uint32_t k = 0; k < child->compound->part_count; k++) {
            const cairn_compound_part *inner = &child->compound->parts[k];
            *part++ = (cairn_compound_part){inner->shape, transform_mul(outer, inner->placement)};
        }
    }
}

static bool build_bvh(cairn_compound *compound, cairn_vec3 center)
{
    cairn_aabb *boxes = calloc(compound->part_count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < compound->part_count; i++) {
        cairn_compound_part *part = &compound->parts[i];
        const cairn_shape_measures *own = &part->shape->measures;
        const cairn_vec3 arm = vec3_sub(transform_point(part->placement, own->center), center);
        part->sweep_radius = vec3_length(arm) + own->sweep_radius;
        boxes[i] = aabb_shift(cairn_shape_bounds(part->shape, part->placement.rotation),
                              part->placement.position);
    }
    compound->bvh = (cairn_bvh){.items = compound->parts, .item_size = sizeof *compound->parts};
    const bool built = boxes && cairn_bvh_build(&compound->bvh, boxes, compound->part_count);
    free(boxes);
    return built;
}

bool cairn_compound_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error)
{
    cairn_compound *compound = shape->compound = calloc(1, sizeof *compound);
    if (!cairn_shape_check_memory(compound != NULL, error) ||
        !check_children(compound, def, error)) {
        return false;
    }
    compound->children = cairn_shape_copy(def->children, def->child_count, sizeof *def->children);
    compound->parts = calloc(compound->part_count, sizeof *compound->parts);
    if (!cairn_shape_check_memory(compound->children && compound->parts, error)) {
        return false;
    }
    flatten(compound);
    shape->measures = cairn_measure_parts(compound->parts, compound->part_count);
    return cairn_shape_check_memory(build_bvh(compound, shape->measures.center), error);
}

void cairn_compound_free(cairn_compound *compound)
{

    cairn_bvh_free(&compound->bvh);
    free(compound->children);
    free(compound->parts);
    free(compound);
}
