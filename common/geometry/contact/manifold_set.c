#include "common/geometry/contact/manifold_set.h"

#include "common/geometry/contact/reduce.h"
#include "common/geometry/tolerances.h"

#include <float.h>
#include <string.h>

static void append(cairn_contact_patch *patch, const cairn_manifold *manifold)
{
    memcpy(patch->points + patch->count, manifold->points,
           manifold->point_count * sizeof *patch->points);
    patch->count += manifold->point_count;
}

static void merge(cairn_contact_patch *patch, cairn_manifold *kept, const cairn_manifold *added)
{
    if (patch->count + added->point_count > CAIRN_PATCH_POINTS) {
        cairn_reduce_points(patch->points, patch->count, FLT_MAX, kept);
        patch->count = 0;
        append(patch, kept);
    }
    append(patch, added);
    const float least = cairn_manifold_separation(added);
    if (least < patch->least) {
        patch->least = least;
        kept->normal = added->normal;
    }
    kept->time_of_impact = cairn_min(kept->time_of_impact, added->time_of_impact);
    kept->part_a = added->part_a < kept->part_a ? added->part_a : kept->part_a;
    kept->part_b = added->part_b < kept->part_b ? added->part_b : kept->part_b;
}

void cairn_manifold_set_start(cairn_manifold_set *set, cairn_collision *result)
{
    set->result = result;
    set->joins_parts = false;
    result->count = 0;
}

/* A box around the points, or an empty one unless they make a face at that separation. */
static cairn_aabb face_bounds(const cairn_manifold_point *points, uint32_t count, float level)
{
    cairn_aabb box = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        if (count < 3 || fabsf(points[i].separation - level) > MERGE_FACE_GAP) {
            return CAIRN_AABB_EMPTY;
        }
        box = aabb_union(box, (cairn_aabb){points[i].offset, points[i].offset});
    }
    return aabb_grow(box, MERGE_FACE_GAP);
}

/* Parts that lie flat and side by side make one face. Solved apart, the first would take all the
 * load on its inner edge, and friction would act off centre. */
static bool extends_face(const cairn_contact_patch *patch, const cairn_manifold *manifold)
{
    return manifold->time_of_impact == 0 &&
           aabb_overlaps(face_bounds(manifold->points, manifold->point_count, patch->least),
                         face_bounds(patch->points, patch->count, patch->least));
}

static bool merge_by_normal(cairn_manifold_set *set, const cairn_manifold *manifold)
{
    for (uint32_t i = 0; i < set->result->count; i++) {
        cairn_manifold *kept = &set->result->manifolds[i];
        const bool same_parts =
            kept->part_a == manifold->part_a && kept->part_b == manifold->part_b;
        if (vec3_dot(kept->normal, manifold->normal) > MERGE_COSINE &&
            (same_parts || set->joins_parts || extends_face(&set->patches[i], manifold))) {
            merge(&set->patches[i], kept, manifold);
            return true;
        }
    }
    return false;
}

static void put(cairn_manifold_set *set, uint32_t place, const cairn_manifold *manifold)
{
    cairn_contact_patch *patch = &set->patches[place];
    set->result->manifolds[place] = *manifold;
    patch->count = 0;
    patch->least = cairn_manifold_separation(manifold);
    append(patch, manifold);
}

/* Merges manifolds across parts. Keeping only the deepest would make a flat compound rock, since
 * its deepest parts change from step to step. */
static void join_parts(cairn_manifold_set *set)
{
    cairn_collision *result = set->result;
    cairn_manifold_set_finish(set);
    set->joins_parts = true;
    result->count = 0;
    for (uint32_t i = 0; i < CAIRN_MAX_MANIFOLDS; i++) {
        const cairn_manifold manifold = result->manifolds[i];
        if (!merge_by_normal(set, &manifold)) {
            put(set, result->count++, &manifold);
        }
    }
}

static void replace_shallowest(cairn_manifold_set *set, const cairn_manifold *manifold)
{
    const cairn_contact_patch *patches = set->patches;
    uint32_t place = 0;
    for (uint32_t i = 1; i < CAIRN_MAX_MANIFOLDS; i++) {
        place = patches[i].least > patches[place].least ? i : place;
    }
    if (cairn_manifold_separation(manifold) < patches[place].least) {
        put(set, place, manifold);
    }
}

void cairn_manifold_set_add(cairn_manifold_set *set, const cairn_manifold *manifold)
{
    cairn_collision *result = set->result;
    if (result->count == CAIRN_MAX_MANIFOLDS && !set->joins_parts) {
        join_parts(set);
    }
    if (merge_by_normal(set, manifold)) {
        return;
    }
    if (result->count < CAIRN_MAX_MANIFOLDS) {
        put(set, result->count++, manifold);
    } else {
        replace_shallowest(set, manifold);
    }
}

void cairn_manifold_set_finish(cairn_manifold_set *set)
{
    for (uint32_t i = 0; i < set->result->count; i++) {
        const cairn_contact_patch *patch = &set->patches[i];
        cairn_manifold *manifold = &set->result->manifolds[i];
        if (patch->count > manifold->point_count) {
            cairn_reduce_points(patch->points, patch->count, FLT_MAX, manifold);
        }
    }
}
