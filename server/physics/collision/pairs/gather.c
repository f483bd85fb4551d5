#include "server/physics/collision/pairs/gather.h"

#include "server/physics/collision/pairs/reduce.h"

#include <float.h>
#include <string.h>

/* The cosine of the angle, a quarter of a degree, under which two manifolds become one. */
static const float SAME_NORMAL = 0.99999f;

static float least_separation(const cairn_manifold *manifold)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        least = cairn_min(least, manifold->points[i].separation);
    }
    return least;
}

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
    const float least = least_separation(added);
    if (least < patch->least) {
        patch->least = least;
        kept->normal = added->normal;
    }
    kept->arrival = cairn_min(kept->arrival, added->arrival);
}

void cairn_gather_add(cairn_gathering *gathering, const cairn_manifold *manifold)
{
    cairn_collision *result = gathering->result;
    cairn_patch *patches = gathering->patches;
    uint32_t place = 0;
    for (uint32_t i = 0; i < result->count; i++) {
        cairn_manifold *kept = &result->manifolds[i];
        if (kept->part_a == manifold->part_a && kept->part_b == manifold->part_b &&
            vec3_dot(kept->normal, manifold->normal) > SAME_NORMAL) {
            merge(&patches[i], kept, manifold);
            return;
        }
        place = patches[i].least > patches[place].least ? i : place;
    }
    const float least = least_separation(manifold);
    if (result->count < CAIRN_MAX_MANIFOLDS) {
        place = result->count++;
    } else if (least >= patches[place].least) {
        return;
    }
    result->manifolds[place] = *manifold;
    patches[place].count = 0;
    patches[place].least = least;
    append(&patches[place], manifold);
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
