/* Randomised incremental construction (Clarkson and Shor, 1989): each point p replaces the facets
 * with n·(p - a) > 0 by a fan to their horizon. Points are first snapped to a grid, on which that
 * test is exact in integers, so no degenerate input can tear the surface. */
#include "common/geometry/shapes/convex_hull.h"

#include "common/geometry/aabb.h"
#include "common/math/random.h"

#include <stdlib.h>

/* Cells along each axis. A volume is then at most 6 × 2^60, which fits. */
static const double GRID_CELLS = 0x1p20;

typedef struct grid_point {
    int64_t x, y, z;
} grid_point;

typedef struct facet {
    cairn_triangle corners;
    grid_point normal;
} facet;

typedef struct edge {
    uint32_t from, to;
} edge;

/* By Euler's formula, n points make fewer than 2n facets and 3n edges. */
typedef struct builder {
    grid_point *points;
    uint32_t *waiting; /* the points that are yet to be added */
    facet *facets;
    edge *horizon;
    uint32_t count, facet_count, edge_count;
} builder;

static grid_point grid_sub(grid_point a, grid_point b)
{
    return (grid_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static int64_t grid_size(grid_point p)
{
    return llabs(p.x) + llabs(p.y) + llabs(p.z);
}

static int64_t snap(float value, float low, float high)
{
    return high > low ? (int64_t)(((double)value - low) / ((double)high - low) * GRID_CELLS + 0.5)
                      : 0;
}

static void snap_points(const cairn_vec3 *points, uint32_t count, grid_point *snapped)
{
    cairn_aabb box = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        box = aabb_union(box, (cairn_aabb){points[i], points[i]});
    }
    for (uint32_t i = 0; i < count; i++) {
        snapped[i] = (grid_point){snap(points[i].x, box.low.x, box.high.x),
                                  snap(points[i].y, box.low.y, box.high.y),
                                  snap(points[i].z, box.low.z, box.high.z)};
    }
}

static facet make_facet(const builder *hull, uint32_t a, uint32_t b, uint32_t c)
{
    const grid_point u = grid_sub(hull->points[b], hull->points[a]);
    const grid_point v = grid_sub(hull->points[c], hull->points[a]);
    return (facet){{a, b, c},
                   {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
}

/* Positive if the point is outside. */
static int64_t height_above(const builder *hull, const facet *base, uint32_t point)
{
    const grid_point offset = grid_sub(hull->points[point], hull->points[base->corners.a]);
    return base->normal.x * offset.x + base->normal.y * offset.y + base->normal.z * offset.z;
}

static bool start_tetrahedron(builder *hull)
{
    uint32_t b = 0;
    while (b + 1 < hull->count && grid_size(grid_sub(hull->points[b], hull->points[0])) == 0) {
        b++;
    }
    uint32_t c = b;
    while (c + 1 < hull->count && grid_size(make_facet(hull, 0, b, c).normal) == 0) {
        c++;
    }
    const facet base = make_facet(hull, 0, b, c);
    for (uint32_t apex = c + 1; apex < hull->count; apex++) {
        const int64_t height = height_above(hull, &base, apex);
        if (height != 0) {
            const edge side = height < 0 ? (edge){b, c} : (edge){c, b};
            hull->facets[hull->facet_count++] = make_facet(hull, 0, side.from, side.to);
            hull->facets[hull->facet_count++] = make_facet(hull, side.from, 0, apex);
            hull->facets[hull->facet_count++] = make_facet(hull, side.to, side.from, apex);
            hull->facets[hull->facet_count++] = make_facet(hull, 0, side.to, apex);
            return true;
        }
    }
    return false;
}

/* An edge between two removed facets is met once in each direction, and cancels. */
static void toggle_edge(builder *hull, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        if (hull->horizon[i].from == to && hull->horizon[i].to == from) {
            hull->horizon[i] = hull->horizon[--hull->edge_count];
            return;
        }
    }
    hull->horizon[hull->edge_count++] = (edge){from, to};
}

static void add_point(builder *hull, uint32_t point)
{
    hull->edge_count = 0;
    for (uint32_t i = hull->facet_count; i-- > 0;) {
        if (height_above(hull, &hull->facets[i], point) > 0) {
            const cairn_triangle visible = hull->facets[i].corners;
            toggle_edge(hull, visible.a, visible.b);
            toggle_edge(hull, visible.b, visible.c);
            toggle_edge(hull, visible.c, visible.a);
            hull->facets[i] = hull->facets[--hull->facet_count];
        }
    }
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        const edge side = hull->horizon[i];
        hull->facets[hull->facet_count++] = make_facet(hull, side.from, side.to, point);
    }
}

/* The order is shuffled, the same way each time, because a sorted one can take far longer. */
static void add_points(builder *hull)
{
    uint32_t *waiting = hull->waiting;
    for (uint32_t i = 0; i < hull->count; i++) {
        waiting[i] = i;
    }
    cairn_random random = {0};
    for (uint32_t left = hull->count; left > 0; left--) {
        const uint32_t pick = cairn_random_below(&random, left);
        add_point(hull, waiting[pick]);
        waiting[pick] = waiting[left - 1];
    }
}

bool cairn_convex_hull(const cairn_vec3 *points, uint32_t count, cairn_triangle *surface,
                       uint32_t *triangle_count)
{
    builder hull = {calloc(count, sizeof(grid_point)), calloc(count, sizeof(uint32_t)),
                    calloc(count, 2 * sizeof(facet)), calloc(count, 3 * sizeof(edge)), count};
    const bool allocated = hull.points && hull.waiting && hull.facets && hull.horizon;
    if (allocated) {
        snap_points(points, count, hull.points);
    }
    if (allocated && count >= 4 && start_tetrahedron(&hull)) {
        add_points(&hull);
    }
    *triangle_count = hull.facet_count;
    for (uint32_t i = 0; i < hull.facet_count; i++) {
        surface[i] = hull.facets[i].corners;
    }
    free(hull.points);
    free(hull.waiting);
    free(hull.facets);
    free(hull.horizon);
    return allocated;
}
