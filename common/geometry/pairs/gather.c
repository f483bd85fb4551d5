#include "common/geometry/pairs/gather.h"

#include "common/geometry/pairs/reduce.h"

#include <float.h>
#include <string.h>

/* The cosine of the angle, a quarter of a degree, under which two manifolds become one. */
static const float SAME_NORMAL = 0.99999f;

static void append(cairn_patch *patch, const cairn_manifold *manifold)
{
    memcpy(patch->points + patch->count, manifold->points,
           manifold->point_count * sizeof *patch->points);
    patch->count += manifold->point_count;
}

static void merge(cairn_patch *patch, cairn_manifold *kept, const cairn_manifold *added)
{
    if (patch->count + added->point_count > CAIRN_PATCH_POINTS) {
        cairn_reduce_points(patch->points, patch->count, FLT_MAX, kept);
        patch->count = 0;
        append(patch, kept);
    }
    append(patch, added);
    const float least = cairn_manifold_gap(added);
    if (least < patch->least) {
        patch->least = least;
        kept->normal = added->normal;
    }
    kept->arrival = cairn_min(kept->arrival, added->arrival);
    kept->part_a = added->part_a < kept->part_a ? added->part_a : kept->part_a;
    kept->part_b = added->part_b < kept->part_b ? added->part_b : kept->part_b;
}

void cairn_gather_start(cairn_gathering *gathering, cairn_collision *result)
{
    gathering->result = result;
    gathering->joins_parts = false;
    result->count = 0;
}

static bool merge_with_like(cairn_gathering *gathering, const cairn_manifold *manifold)
{
    for (uint32_t i = 0; i < gathering->result->count; i++) {
        cairn_manifold *kept = &gathering->result->manifolds[i];
        const bool same_parts =
            kept->part_a == manifold->part_a && kept->part_b == manifold->part_b;
        if ((same_parts || gathering->joins_parts) &&
            vec3_dot(kept->normal, manifold->normal) > SAME_NORMAL) {
            merge(&gathering->patches[i], kept, manifold);
            return true;
        }
    }
    return false;
}

static void put(cairn_gathering *gathering, uint32_t place, const cairn_manifold *manifold)
{
    cairn_patch *patch = &gathering->patches[place];
    gathering->result->manifolds[place] = *manifold;
    patch->count = 0;
    patch->least = cairn_manifold_gap(manifold);
    append(patch, manifold);
}

/* Keeping only the deepest parts would rock a flat compound of many, as they took turns. */
static void join_parts(cairn_gathering *gathering)
{
    cairn_collision *result = gathering->result;
    cairn_gather_finish(gathering);
    gathering->joins_parts = true;
    result->count = 0;
    for (uint32_t i = 0; i < CAIRN_MAX_MANIFOLDS; i++) {
        const cairn_manifold manifold = result->manifolds[i];
        if (!merge_with_like(gathering, &manifold)) {
            put(gathering, result->count++, &manifold);
        }
    }
}

static void replace_shallowest(cairn_gathering *gathering, const cairn_manifold *manifold)
{
    const cairn_patch *patches = gathering->patches;
    uint32_t place = 0;
    for (uint32_t i = 1; i < CAIRN_MAX_MANIFOLDS; i++) {
        place = patches[i].least > patches[place].least ? i : place;
    }
    if (cairn_manifold_gap(manifold) < patches[place].least) {
        put(gathering, place, manifold);
    }
}

void cairn_gather_add(cairn_gathering *gathering, const cairn_manifold *manifold)
{
    cairn_collision *result = gathering->result;
    if (result->count == CAIRN_MAX_MANIFOLDS && !gathering->joins_parts) {
        join_parts(gathering);
    }
    if (merge_with_like(gathering, manifold)) {
        return;
    }
    if (result->count < CAIRN_MAX_MANIFOLDS) {
        put(gathering, result->count++, manifold);
    } else {
        replace_shallowest(gathering, manifold);
    }
}

void cairn_gather_finish(cairn_gathering *gathering)
{
    for (uint32_t i = 0; i < gathering->result->count; i++) {
        const cairn_patch *patch = &gathering->patches[i];
        cairn_manifold *manifold = &gathering->result->manifolds[i];
        if (patch->count > manifold->point_count) {
            cairn_reduce_points(patch->points, patch->count, FLT_MAX, manifold);
        }
    }
}
