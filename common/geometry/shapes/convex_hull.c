/* Randomised incremental construction (Clarkson and Shor, 1989): each point p replaces the facets
 * with n·(p - a) > 0 by a fan to their horizon. Points are first snapped to a grid, on which that
 * test is exact in integers, so no degenerate input can tear the surface. */
#include "common/geometry/shapes/convex_hull.h"

#include "common/geometry/aabb.h"
#include "common/math/random.h"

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

typedef struct builder {
    grid_point *points;
    uint32_t count;
    CAIRN_ARRAY(facet) facets;
    CAIRN_ARRAY(edge) horizon;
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

static grid_point *snap_points(const cairn_vec3 *points, uint32_t count)
{
    cairn_aabb box = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        box = aabb_union(box, (cairn_aabb){points[i], points[i]});
    }
    grid_point *snapped = cairn_allocate(count, sizeof *snapped);
    for (uint32_t i = 0; i < count; i++) {
        snapped[i] = (grid_point){snap(points[i].x, box.low.x, box.high.x),
                                  snap(points[i].y, box.low.y, box.high.y),
                                  snap(points[i].z, box.low.z, box.high.z)};
    }
    return snapped;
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
            cairn_array_push(&hull->facets, make_facet(hull, 0, side.from, side.to));
            cairn_array_push(&hull->facets, make_facet(hull, side.from, 0, apex));
            cairn_array_push(&hull->facets, make_facet(hull, side.to, side.from, apex));
            cairn_array_push(&hull->facets, make_facet(hull, 0, side.to, apex));
            return true;
        }
    }
    return false;
}

/* An edge between two removed facets is met once in each direction, and cancels. */
static void toggle_edge(builder *hull, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < hull->horizon.count; i++) {
        if (hull->horizon.items[i].from == to && hull->horizon.items[i].to == from) {
            cairn_array_swap_remove(&hull->horizon, i);
            return;
        }
    }
    cairn_array_push(&hull->horizon, (edge){from, to});
}

static void add_point(builder *hull, uint32_t point)
{
    hull->horizon.count = 0;
    for (uint32_t i = hull->facets.count; i-- > 0;) {
        if (height_above(hull, &hull->facets.items[i], point) > 0) {
            const cairn_triangle visible = hull->facets.items[i].corners;
            toggle_edge(hull, visible.a, visible.b);
            toggle_edge(hull, visible.b, visible.c);
            toggle_edge(hull, visible.c, visible.a);
            cairn_array_swap_remove(&hull->facets, i);
        }
    }
    for (uint32_t i = 0; i < hull->horizon.count; i++) {
        const edge side = hull->horizon.items[i];
        cairn_array_push(&hull->facets, make_facet(hull, side.from, side.to, point));
    }
}

/* The order is shuffled, the same way each time, because a sorted one can take far longer. */
static void add_points(builder *hull)
{
    uint32_t *waiting = cairn_allocate(hull->count, sizeof *waiting);
    for (uint32_t i = 0; i < hull->count; i++) {
        waiting[i] = i;
    }
    cairn_random random = {0};
    for (uint32_t left = hull->count; left > 0; left--) {
        const uint32_t pick = cairn_random_below(&random, left);
        add_point(hull, waiting[pick]);
        waiting[pick] = waiting[left - 1];
    }
    free(waiting);
}

bool cairn_convex_hull(const cairn_vec3 *points, uint32_t count, cairn_triangle_array *surface)
{
    builder hull = {snap_points(points, count), count};
    const bool has_volume = count >= 4 && start_tetrahedron(&hull);
    if (has_volume) {
        add_points(&hull);
    }
    cairn_array_resize(surface, hull.facets.count);
    for (uint32_t i = 0; i < hull.facets.count; i++) {
        surface->items[i] = hull.facets.items[i].corners;
    }
    cairn_array_free(&hull.facets);
    cairn_array_free(&hull.horizon);
    free(hull.points);
    return has_volume;
}
