#include "common/geometry/pairs/reduce.h"

enum {
    MOST_GROUPS = CAIRN_MAX_CANDIDATES / 4
};

/* The patch is taken to slope by this much, so that rounding does not decide which point of a level
 * one is the deepest. It is askew so that no side of a box is level. */
static const float SLOPE_U = 2.3e-4f;
static const float SLOPE_V = 1.1e-4f;

/* Metres. Points that are nearer than this are one point. */
static const float SAME_PLACE = 2e-4f;

/* A point must stand out from the others by this share of the patch's length. */
static const float LEAST_WIDTH = 2e-3f;

typedef struct spot {
    float u, v;
} spot;

typedef struct contest {
    cairn_quad scores;
    cairn_quad_mask entrants;
} contest;

static inline contest contest_start(void)
{
    return (contest){quad_all(-INFINITY)};
}

static inline void enter(contest *best, const cairn_point_group *groups, uint32_t group,
                         float reach, cairn_quad scores)
{
    const cairn_quad_mask better = (scores > best->scores) & (groups[group].separation <= reach);
    const cairn_quad_mask entrants = (cairn_quad_mask){0, 1, 2, 3} + (int32_t)(4 * group);
    best->scores = quad_select(better, scores, best->scores);
    best->entrants = (better & entrants) | (~better & best->entrants);
}

/* Gives the winning score. */
static inline float decide(const contest *best, uint32_t *winner)
{
    const cairn_quad most = quad_max4(best->scores);
    *winner = (uint32_t)best->entrants[__builtin_ctz(quad_bits(best->scores == most) | 8)];
    return most[0];
}

static inline spot spot_of(const cairn_point_group *groups, uint32_t index)
{
    return (spot){groups[index / 4].u[index % 4], groups[index / 4].v[index % 4]};
}

/* Twice the area that each point makes with a line: positive on its left. */
static inline cairn_quad areas(const cairn_point_group *group, spot from, spot to)
{
    return (group->v - from.v) * (to.u - from.u) - (group->u - from.u) * (to.v - from.v);
}

static inline uint32_t choose_sides(const cairn_point_group *groups, uint32_t group_count,
                                    float reach, float least_area, uint32_t *chosen)
{
    const spot a = spot_of(groups, chosen[0]);
    const spot b = spot_of(groups, chosen[1]);
    contest widest = contest_start();
    for (uint32_t i = 0; i < group_count; i++) {
        enter(&widest, groups, i, reach, quad_abs(areas(&groups[i], a, b)));
    }
    if (decide(&widest, &chosen[2]) < least_area) {
        return 2;
    }
    const spot c = spot_of(groups, chosen[2]);
    const cairn_quad outward = quad_all((c.u - a.u) * (b.v - a.v) - (c.v - a.v) * (b.u - a.u));
    contest outermost = contest_start();
    for (uint32_t i = 0; i < group_count; i++) {
        const cairn_quad ab = quad_times_sign(areas(&groups[i], a, b), outward);
        const cairn_quad bc = quad_times_sign(areas(&groups[i], b, c), outward);
        const cairn_quad ca = quad_times_sign(areas(&groups[i], c, a), outward);
        enter(&outermost, groups, i, reach, quad_max(ab, quad_max(bc, ca)));
    }
    return decide(&outermost, &chosen[3]) < least_area ? 3 : 4;
}

uint32_t cairn_reduce_groups(const cairn_point_group *groups, uint32_t group_count, float reach,
                             uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS])
{
    contest deepest = contest_start();
    for (uint32_t i = 0; i < group_count; i++) {
        enter(&deepest, groups, i, reach,
              groups[i].u * SLOPE_U + groups[i].v * SLOPE_V - groups[i].separation);
    }
    if (decide(&deepest, &chosen[0]) == -INFINITY) {
        return 0;
    }
    const spot first = spot_of(groups, chosen[0]);
    contest farthest = contest_start();
    for (uint32_t i = 0; i < group_count; i++) {
        const cairn_quad u = groups[i].u - first.u;
        const cairn_quad v = groups[i].v - first.v;
        enter(&farthest, groups, i, reach, u * u + v * v);
    }
    const float square = decide(&farthest, &chosen[1]);
    if (square < SAME_PLACE * SAME_PLACE) {
        return 1;
    }
    return choose_sides(groups, group_count, reach, LEAST_WIDTH * square, chosen);
}

void cairn_reduce_points(const cairn_manifold_point *points, uint32_t count, float reach,
                         cairn_manifold *manifold)
{
    if (count == 1) {
        manifold->points[0] = points[0];
        manifold->point_count = points[0].separation <= reach;
        return;
    }
    const cairn_vec3 along = vec3_perpendicular(manifold->normal);
    const cairn_vec3 across = vec3_cross(manifold->normal, along);
    cairn_point_group groups[MOST_GROUPS];
    for (uint32_t i = 0; i < count; i++) {
        cairn_point_group *group = &groups[i / 4];
        if (i % 4 == 0) {
            *group = (cairn_point_group){.separation = quad_all(INFINITY)};
        }
        group->u[i % 4] = vec3_dot(points[i].offset, along);
        group->v[i % 4] = vec3_dot(points[i].offset, across);
        group->separation[i % 4] = points[i].separation;
    }
    uint32_t chosen[CAIRN_MAX_MANIFOLD_POINTS];
    manifold->point_count =
        count > 0 ? cairn_reduce_groups(groups, (count + 3) / 4, reach, chosen) : 0;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        manifold->points[i] = points[chosen[i]];
    }
}
