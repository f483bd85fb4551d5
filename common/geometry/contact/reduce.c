#include "common/geometry/contact/reduce.h"

#include "common/geometry/math/simd_vec3.h"
#include "common/geometry/tolerances.h"

enum {
    MAX_GROUPS = CAIRN_MAX_CANDIDATES / 4
};

typedef struct point2 {
    float u, v;
} point2;

static inline void argmax_add(cairn_simd_argmax *best, const cairn_point_group *groups,
                              uint32_t group, float max_separation, cairn_simd4 scores)
{
    simd_argmax_add(best, group, scores, groups[group].separation <= max_separation);
}

static inline point2 point_at(const cairn_point_group *groups, uint32_t index)
{
    return (point2){groups[index / 4].u[index % 4], groups[index / 4].v[index % 4]};
}

/* Twice the area that each point makes with a line: positive on its left. */
static inline cairn_simd4 areas(const cairn_point_group *group, point2 from, point2 to)
{
    return (group->v - from.v) * (to.u - from.u) - (group->u - from.u) * (to.v - from.v);
}

static inline uint32_t choose_sides(const cairn_point_group *groups, uint32_t group_count,
                                    float max_separation, float least_area, uint32_t *chosen)
{
    const point2 a = point_at(groups, chosen[0]);
    const point2 b = point_at(groups, chosen[1]);
    cairn_simd_argmax widest = simd_argmax_start();
    for (uint32_t i = 0; i < group_count; i++) {
        argmax_add(&widest, groups, i, max_separation, simd4_abs(areas(&groups[i], a, b)));
    }
    if (simd_argmax_finish(&widest, &chosen[2]) < least_area) {
        return 2;
    }
    const point2 c = point_at(groups, chosen[2]);
    const cairn_simd4 outward = simd4_splat((c.u - a.u) * (b.v - a.v) - (c.v - a.v) * (b.u - a.u));
    cairn_simd_argmax outermost = simd_argmax_start();
    for (uint32_t i = 0; i < group_count; i++) {
        const cairn_simd4 ab = simd4_times_sign(areas(&groups[i], a, b), outward);
        const cairn_simd4 bc = simd4_times_sign(areas(&groups[i], b, c), outward);
        const cairn_simd4 ca = simd4_times_sign(areas(&groups[i], c, a), outward);
        argmax_add(&outermost, groups, i, max_separation, simd4_max(ab, simd4_max(bc, ca)));
    }
    return simd_argmax_finish(&outermost, &chosen[3]) < least_area ? 3 : 4;
}

uint32_t cairn_reduce_groups(const cairn_point_group *groups, uint32_t group_count,
                             float max_separation, uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS])
{
    cairn_simd_argmax deepest = simd_argmax_start();
    for (uint32_t i = 0; i < group_count; i++) {
        argmax_add(&deepest, groups, i, max_separation,
                   groups[i].u * REDUCE_TILT_U + groups[i].v * REDUCE_TILT_V -
                       groups[i].separation);
    }
    if (simd_argmax_finish(&deepest, &chosen[0]) == -INFINITY) {
        return 0;
    }
    const point2 first = point_at(groups, chosen[0]);
    cairn_simd_argmax farthest = simd_argmax_start();
    for (uint32_t i = 0; i < group_count; i++) {
        const cairn_simd4 u = groups[i].u - first.u;
        const cairn_simd4 v = groups[i].v - first.v;
        argmax_add(&farthest, groups, i, max_separation, u * u + v * v);
    }
    const float square = simd_argmax_finish(&farthest, &chosen[1]);
    if (square < REDUCE_POINT_SPACING * REDUCE_POINT_SPACING) {
        return 1;
    }
    return choose_sides(groups, group_count, max_separation, REDUCE_MIN_WIDTH * square, chosen);
}

void cairn_reduce_points(const cairn_manifold_point *points, uint32_t count, float max_separation,
                         cairn_manifold *manifold)
{
    if (count == 1) {
        manifold->points[0] = points[0];
        manifold->point_count = points[0].separation <= max_separation;
        return;
    }
    const cairn_vec3 along = vec3_perpendicular(manifold->normal);
    const cairn_vec3 across = vec3_cross(manifold->normal, along);
    cairn_point_group groups[MAX_GROUPS];
    for (uint32_t i = 0; i < count; i++) {
        cairn_point_group *group = &groups[i / 4];
        if (i % 4 == 0) {
            *group = (cairn_point_group){.separation = simd4_splat(INFINITY)};
        }
        group->u[i % 4] = vec3_dot(points[i].offset, along);
        group->v[i % 4] = vec3_dot(points[i].offset, across);
        group->separation[i % 4] = points[i].separation;
    }
    uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS];
    manifold->point_count =
        count > 0 ? cairn_reduce_groups(groups, (count + 3) / 4, max_separation, chosen) : 0;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        manifold->points[i] = points[chosen[i]];
    }
}
