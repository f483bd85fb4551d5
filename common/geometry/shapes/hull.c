/* Builds a hull shape: triangulates the convex hull, then merges coplanar triangles into faces. */
#include "common/containers/array.h"
#include "common/geometry/math/dvec3.h"
#include "common/geometry/shapes/convex_hull.h"
#include "common/geometry/shapes/mass_properties.h"

#include <string.h>

typedef struct builder {
    CAIRN_ARRAY(cairn_vec3) points;
    CAIRN_ARRAY(cairn_triangle) triangles;
    CAIRN_ARRAY(cairn_hull_face) faces;
    cairn_index_array face_corners;
    cairn_index_array in_plane; /* the points of the face that is being made */
    bool failed;                /* memory ran out */
    double flatness;
    double areas[2 * CAIRN_MAX_HULL_POINTS]; /* twice each triangle's; zero once it is in a face */
    bool used[CAIRN_MAX_HULL_POINTS];        /* by a triangle, and later by a face */
} builder;

static cairn_dvec3 point_at(const builder *hull, uint32_t index)
{
    return dvec3_from(hull->points.items[index]);
}

static cairn_dvec3 triangle_normal(const builder *hull, uint32_t index)
{
    const cairn_triangle t = hull->triangles.items[index];
    return dvec3_triangle_normal(point_at(hull, t.a), point_at(hull, t.b), point_at(hull, t.c));
}

static double extent_along(const builder *hull, cairn_dvec3 direction)
{
    double extent = -INFINITY;
    for (uint32_t i = 0; i < hull->points.count; i++) {
        extent = cairn_dmax(extent, dvec3_dot(point_at(hull, i), direction));
    }
    return extent;
}

/* Keeps the points' order. False if all were in use. */
static bool drop_unused_points(builder *hull)
{
    const uint32_t count = hull->points.count;
    hull->points.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (hull->used[i]) {
            hull->points.items[hull->points.count++] = hull->points.items[i];
        }
    }
    return hull->points.count < count;
}

/* Notes each triangle's area and corners, and gives the least width across any of them. A sliver's
 * normal may point anywhere, so the width is measured to both sides. */
static double measure_triangles(builder *hull)
{
    double width = INFINITY;
    memset(hull->used, 0, hull->points.count);
    for (uint32_t i = 0; i < hull->triangles.count; i++) {
        const cairn_triangle t = hull->triangles.items[i];
        const cairn_dvec3 normal = triangle_normal(hull, i);
        const cairn_dvec3 unit = dvec3_normalize_or(normal, (cairn_dvec3){0, 1, 0});
        hull->used[t.a] = hull->used[t.b] = hull->used[t.c] = true;
        hull->areas[i] = dvec3_length(normal);
        width =
            cairn_dmin(width, extent_along(hull, unit) + extent_along(hull, dvec3_negate(unit)));
    }
    return width;
}

static uint32_t farthest_in_plane(const builder *hull, cairn_dvec3 from)
{
    uint32_t farthest = hull->in_plane.items[0];
    double most = 0;
    for (uint32_t i = 0; i < hull->in_plane.count; i++) {
        const cairn_dvec3 offset = dvec3_sub(point_at(hull, hull->in_plane.items[i]), from);
        if (dvec3_length_squared(offset) > most) {
            most = dvec3_length_squared(offset);
            farthest = hull->in_plane.items[i];
        }
    }
    return farthest;
}

/* Quickhull in the face's plane (Barber, Dobkin and Huhdanpaa, 1996): splits the chord at the point
 * farthest outside it. Appends the corners from `from` up to, but without, `to`. */
static void trace_outline(builder *hull, cairn_dvec3 normal, uint32_t from, uint32_t to)
{
    const cairn_dvec3 start = point_at(hull, from);
    const cairn_dvec3 along =
        dvec3_normalize_or(dvec3_sub(point_at(hull, to), start), (cairn_dvec3){0});
    const cairn_dvec3 outward = dvec3_cross(along, normal);
    const cairn_dvec3 slanted = dvec3_add_scaled(outward, along, HULL_CHORD_SLANT);
    uint32_t corner = from;
    double most = -INFINITY;
    for (uint32_t i = 0; i < hull->in_plane.count; i++) {
        const cairn_dvec3 offset = dvec3_sub(point_at(hull, hull->in_plane.items[i]), start);
        if (dvec3_dot(offset, outward) > hull->flatness / 8 && dvec3_dot(offset, slanted) > most) {
            most = dvec3_dot(offset, slanted);
            corner = i;
        }
    }
    if (most == -INFINITY) {
        hull->failed |= !cairn_array_try_push(&hull->face_corners, from);
        return;
    }
    const uint32_t middle = hull->in_plane.items[corner];
    cairn_array_swap_remove(&hull->in_plane, corner);
    trace_outline(hull, normal, from, middle);
    trace_outline(hull, normal, middle, to);
}

/* Lists the points that lie in the plane, and takes the triangles among them off the list. */
static void collect_coplanar(builder *hull, cairn_dvec3 normal, double offset)
{
    bool inside[CAIRN_MAX_HULL_POINTS] = {0};
    hull->in_plane.count = 0;
    for (uint32_t i = 0; i < hull->points.count; i++) {
        if (dvec3_dot(point_at(hull, i), normal) >= offset - hull->flatness) {
            inside[i] = true;
            hull->failed |= !cairn_array_try_push(&hull->in_plane, i);
        }
    }
    for (uint32_t i = 0; i < hull->triangles.count; i++) {
        const cairn_triangle t = hull->triangles.items[i];
        if (inside[t.a] && inside[t.b] && inside[t.c]) {
            hull->areas[i] = 0;
        }
    }
}

static void add_face(builder *hull, uint32_t seed)
{
    const cairn_dvec3 normal = dvec3_scale(triangle_normal(hull, seed), 1 / hull->areas[seed]);
    const double offset = extent_along(hull, normal);
    hull->areas[seed] = 0;
    collect_coplanar(hull, normal, offset);
    if (hull->failed) {
        return;
    }

    const uint32_t first = hull->face_corners.count;
    const uint32_t one = farthest_in_plane(hull, point_at(hull, hull->triangles.items[seed].a));
    const uint32_t other = farthest_in_plane(hull, point_at(hull, one));
    trace_outline(hull, normal, one, other);
    trace_outline(hull, normal, other, one);
    const uint32_t count = hull->face_corners.count - first;
    if (count < 3) {
        hull->face_corners.count = first;
        return;
    }
    hull->failed |= !cairn_array_try_push(
        &hull->faces, (cairn_hull_face){dvec3_round(normal), (float)offset, first, count});
}

/* The largest triangles go first, since their normals are the most exact. */
static void find_faces(builder *hull)
{
    hull->faces.count = hull->face_corners.count = 0;
    for (;;) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < hull->triangles.count; i++) {
            largest = hull->areas[i] > hull->areas[largest] ? i : largest;
        }
        if (hull->areas[largest] == 0) {
            break;
        }
        add_face(hull, largest);
    }
    memset(hull->used, 0, hull->points.count);
    for (uint32_t i = 0; i < hull->face_corners.count; i++) {
        hull->used[hull->face_corners.items[i]] = true;
    }
}

static double largest_coordinate(const builder *hull)
{
    float largest = 0;
    for (uint32_t i = 0; i < hull->points.count; i++) {
        largest = cairn_max(largest, simd4_max3(simd4_abs(simd4_from(hull->points.items[i])))[0]);
    }
    return largest;
}

/* Starts again whenever points turn out not to be corners, so the hull depends on its corners
 * alone, and its own description gives it back bit for bit. False if it is flat, or memory ran out.
 */
static bool build(builder *hull)
{
    while (!hull->failed && hull->points.count > 0) {
        hull->failed = !cairn_convex_hull(hull->points.items, hull->points.count,
                                          hull->triangles.items, &hull->triangles.count);
        if (hull->triangles.count == 0) {
            return false;
        }
        const double width = measure_triangles(hull);
        if (drop_unused_points(hull)) {
            continue;
        }
        const double rounding = HULL_RELATIVE_ERROR * largest_coordinate(hull);
        if (width < cairn_dmax(HULL_WIDTH_ALLOWANCE * CAIRN_MIN_SHAPE_SIZE, 16 * rounding)) {
            return false;
        }
        hull->flatness =
            cairn_dmax(HULL_COPLANAR_DISTANCE * cairn_dmin(width / HULL_THIN_WIDTH, 1), rounding);
        find_faces(hull);
        if (!hull->failed && !drop_unused_points(hull)) {
            return true;
        }
    }
    return false;
}

#define DUPLICATE_ITEMS(array) cairn_shape_copy((array).items, (array).count, sizeof *(array).items)

static bool finish(const builder *hull, cairn_hull *made)
{
    *made = (cairn_hull){.points = DUPLICATE_ITEMS(hull->points),
                         .triangles = DUPLICATE_ITEMS(hull->triangles),
                         .faces = DUPLICATE_ITEMS(hull->faces),
                         .face_corners = DUPLICATE_ITEMS(hull->face_corners),
                         .point_count = hull->points.count,
                         .triangle_count = hull->triangles.count,
                         .face_count = hull->faces.count,
                         .flatness = (float)hull->flatness};
    return made->points && made->triangles && made->faces && made->face_corners &&
           cairn_hull_build_tables(made);
}

bool cairn_hull_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error)
{
    if (def->point_count < 4 || def->point_count > CAIRN_MAX_HULL_POINTS) {
        return cairn_fail(error, def->point_count < 4 ? CAIRN_ERROR_BAD_REQUEST : CAIRN_ERROR_LIMIT,
                          "points: must have from 4 to %d items, not %u", CAIRN_MAX_HULL_POINTS,
                          def->point_count);
    }
    if (!cairn_shape_check_points("points", def->points, def->point_count, error)) {
        return false;
    }
    shape->hull = calloc(1, sizeof *shape->hull);
    builder hull = {.points = {cairn_shape_copy(def->points, def->point_count, sizeof *def->points),
                               def->point_count}};
    hull.failed = !shape->hull || !hull.points.items ||
                  !cairn_array_try_reserve(&hull.triangles, 2 * (size_t)def->point_count);
    const bool has_volume = build(&hull);
    const bool allocated = has_volume ? finish(&hull, shape->hull) : !hull.failed;
    if (has_volume && allocated) {
        shape->measures = cairn_measure_hull(shape->hull);
    }
    cairn_array_free(&hull.points);
    cairn_array_free(&hull.triangles);
    cairn_array_free(&hull.faces);
    cairn_array_free(&hull.face_corners);
    cairn_array_free(&hull.in_plane);
    if (!cairn_shape_check_memory(allocated, error)) {
        return false;
    }
    return has_volume ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "points: they lie in one plane, but a hull must be at least %g m thick",
                      CAIRN_MIN_SHAPE_SIZE);
}

void cairn_hull_free(cairn_hull *hull)
{
    free(hull->points);
    free(hull->triangles);
    free(hull->faces);
    free(hull->face_corners);
    free(hull->point_groups);
    free(hull->plane_groups);
    free(hull->fan_starts);
    free(hull->fans);
    free(hull);
}
