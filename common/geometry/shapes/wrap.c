/* Randomised incremental construction. Points are first moved to a grid, on which every test is
 * exact in integers, so no arrangement of them can tear the surface. */
#include "common/geometry/shapes/wrap.h"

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

typedef struct wrapper {
    grid_point *points;
    uint32_t count;
    CAIRN_ARRAY(facet) facets;
    CAIRN_ARRAY(edge) horizon;
} wrapper;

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

static facet make_facet(const wrapper *wrap, uint32_t a, uint32_t b, uint32_t c)
{
    const grid_point u = grid_sub(wrap->points[b], wrap->points[a]);
    const grid_point v = grid_sub(wrap->points[c], wrap->points[a]);
    return (facet){{a, b, c},
                   {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
}

/* Positive if the point is outside. */
static int64_t height_above(const wrapper *wrap, const facet *base, uint32_t point)
{
    const grid_point offset = grid_sub(wrap->points[point], wrap->points[base->corners.a]);
    return base->normal.x * offset.x + base->normal.y * offset.y + base->normal.z * offset.z;
}

static bool start_tetrahedron(wrapper *wrap)
{
    uint32_t b = 0;
    while (b + 1 < wrap->count && grid_size(grid_sub(wrap->points[b], wrap->points[0])) == 0) {
        b++;
    }
    uint32_t c = b;
    while (c + 1 < wrap->count && grid_size(make_facet(wrap, 0, b, c).normal) == 0) {
        c++;
    }
    const facet base = make_facet(wrap, 0, b, c);
    for (uint32_t apex = c + 1; apex < wrap->count; apex++) {
        const int64_t height = height_above(wrap, &base, apex);
        if (height != 0) {
            const edge side = height < 0 ? (edge){b, c} : (edge){c, b};
            cairn_array_push(&wrap->facets, make_facet(wrap, 0, side.from, side.to));
            cairn_array_push(&wrap->facets, make_facet(wrap, side.from, 0, apex));
            cairn_array_push(&wrap->facets, make_facet(wrap, side.to, side.from, apex));
            cairn_array_push(&wrap->facets, make_facet(wrap, 0, side.to, apex));
            return true;
        }
    }
    return false;
}

/* An edge between two removed facets is met once in each direction, and cancels. */
static void open_edge(wrapper *wrap, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < wrap->horizon.count; i++) {
        if (wrap->horizon.items[i].from == to && wrap->horizon.items[i].to == from) {
            cairn_array_swap_remove(&wrap->horizon, i);
            return;
        }
    }
    cairn_array_push(&wrap->horizon, (edge){from, to});
}

static void add_point(wrapper *wrap, uint32_t point)
{
    wrap->horizon.count = 0;
    for (uint32_t i = wrap->facets.count; i-- > 0;) {
        if (height_above(wrap, &wrap->facets.items[i], point) > 0) {
            const cairn_triangle seen = wrap->facets.items[i].corners;
            open_edge(wrap, seen.a, seen.b);
            open_edge(wrap, seen.b, seen.c);
            open_edge(wrap, seen.c, seen.a);
            cairn_array_swap_remove(&wrap->facets, i);
        }
    }
    for (uint32_t i = 0; i < wrap->horizon.count; i++) {
        const edge rim = wrap->horizon.items[i];
        cairn_array_push(&wrap->facets, make_facet(wrap, rim.from, rim.to, point));
    }
}

/* The order is shuffled, the same way each time, because a sorted one can take far longer. */
static void add_points(wrapper *wrap)
{
    uint32_t *waiting = cairn_allocate(wrap->count, sizeof *waiting);
    for (uint32_t i = 0; i < wrap->count; i++) {
        waiting[i] = i;
    }
    cairn_random random = {0};
    for (uint32_t left = wrap->count; left > 0; left--) {
        const uint32_t pick = cairn_random_below(&random, left);
        add_point(wrap, waiting[pick]);
        waiting[pick] = waiting[left - 1];
    }
    free(waiting);
}

bool cairn_wrap_points(const cairn_vec3 *points, uint32_t count, cairn_triangle_array *surface)
{
    wrapper wrap = {snap_points(points, count), count};
    const bool solid = count >= 4 && start_tetrahedron(&wrap);
    if (solid) {
        add_points(&wrap);
    }
    cairn_array_resize(surface, wrap.facets.count);
    for (uint32_t i = 0; i < wrap.facets.count; i++) {
        surface->items[i] = wrap.facets.items[i].corners;
    }
    cairn_array_free(&wrap.facets);
    cairn_array_free(&wrap.horizon);
    free(wrap.points);
    return solid;
}
