#include "server/world/formats/triangle_mesh.h"

#include "common/geometry/math/dvec3.h"

#include <string.h>

/* m. A point no farther outside a hull is part of it, as in the engine's own hulls. */
static const double HULL_TOLERANCE = 2e-4;

enum {
    MAX_HULL_ROUNDS = 64 /* each about triples the corners, so a few suffice */
};

void cairn_triangle_mesh_compact(cairn_triangle_mesh *mesh, uint32_t first_vertex,
                                 uint32_t first_corner)
{
    const uint32_t count = mesh->vertices.count - first_vertex;
    uint32_t *places = cairn_allocate((size_t)count + 1, sizeof *places);
    for (uint32_t i = first_corner; i < mesh->corners.count; i++) {
        places[mesh->corners.items[i] - first_vertex] = 1;
    }
    mesh->vertices.count = first_vertex;
    for (uint32_t i = 0; i < count; i++) {
        if (places[i]) {
            places[i] = mesh->vertices.count++;
            mesh->vertices.items[places[i]] = mesh->vertices.items[first_vertex + i];
        }
    }
    for (uint32_t i = first_corner; i < mesh->corners.count; i++) {
        mesh->corners.items[i] = places[mesh->corners.items[i] - first_vertex];
    }
    free(places);
}

void cairn_triangle_mesh_flip(cairn_triangle_mesh *mesh, uint32_t first_corner)
{
    for (uint32_t i = first_corner; i < mesh->corners.count; i += 3) {
        const uint32_t second = mesh->corners.items[i + 1];
        mesh->corners.items[i + 1] = mesh->corners.items[i + 2];
        mesh->corners.items[i + 2] = second;
    }
}

static cairn_dvec3 farthest_along(const cairn_triangle_mesh *mesh, cairn_dvec3 direction)
{
    cairn_dvec3 best = dvec3_from(mesh->vertices.items[0]);
    for (uint32_t i = 1; i < mesh->vertices.count; i++) {
        const cairn_dvec3 point = dvec3_from(mesh->vertices.items[i]);
        best = dvec3_dot(point, direction) > dvec3_dot(best, direction) ? point : best;
    }
    return best;
}

/* Each pair is extreme across the span of those before, so only flat vertices give a flat seed. */
static void add_seed(const cairn_triangle_mesh *mesh, cairn_triangle_mesh *kept)
{
    cairn_dvec3 direction = {1, 0, 0};
    cairn_dvec3 first_span = direction;
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_dvec3 high = farthest_along(mesh, direction);
        const cairn_dvec3 low = farthest_along(mesh, dvec3_negate(direction));
        const cairn_dvec3 span = dvec3_normalize_or(dvec3_sub(high, low), direction);
        cairn_array_push(&kept->vertices, dvec3_round(high));
        cairn_array_push(&kept->vertices, dvec3_round(low));
        first_span = i == 0 ? span : first_span;
        direction = i == 0 ? dvec3_perpendicular(span) : dvec3_cross(first_span, span);
    }
}

static bool holds(const cairn_triangle_mesh *mesh, cairn_vec3 point)
{
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        if (vec3_is_zero(vec3_sub(mesh->vertices.items[i], point))) {
            return true;
        }
    }
    return false;
}

/* Sets `kept` to the hull's corners and, as there is room, the vertex farthest outside each of its
 * triangles. Gives whether any is outside. */
static bool expand(const cairn_triangle_mesh *mesh, cairn_shape_def hull, uint32_t max_points,
                   cairn_triangle_mesh *kept)
{
    cairn_array_resize(&kept->vertices, hull.point_count);
    memcpy(kept->vertices.items, hull.points, hull.point_count * sizeof *hull.points);
    bool found = false;
    for (uint32_t i = 0; i < hull.triangle_count; i++) {
        const cairn_triangle triangle = hull.triangles[i];
        const cairn_dvec3 a = dvec3_from(hull.points[triangle.a]);
        const cairn_dvec3 normal =
            dvec3_normalize_or(dvec3_cross(dvec3_sub(dvec3_from(hull.points[triangle.b]), a),
                                           dvec3_sub(dvec3_from(hull.points[triangle.c]), a)),
                               (cairn_dvec3){0});
        const cairn_dvec3 point = farthest_along(mesh, normal);
        if (dvec3_dot(dvec3_sub(point, a), normal) > HULL_TOLERANCE &&
            !holds(kept, dvec3_round(point))) {
            found = true;
            if (kept->vertices.count == max_points) {
                break;
            }
            cairn_array_push(&kept->vertices, dvec3_round(point));
        }
    }
    return found;
}

/* Grows a hull from within, as Quickhull does. Vertices that make none are left for whoever builds
 * the shape to refuse. */
bool cairn_triangle_mesh_keep_hull(cairn_triangle_mesh *mesh, uint32_t max_points)
{
    cairn_array_free(&mesh->corners);
    if (mesh->vertices.count <= max_points) {
        return true;
    }
    cairn_triangle_mesh kept = {0};
    add_seed(mesh, &kept);
    bool has_more = true;
    bool has_room = kept.vertices.count <= max_points;
    for (uint32_t round = 0; has_more && has_room && round < MAX_HULL_ROUNDS; round++) {
        const cairn_shape_def def = cairn_triangle_mesh_def(&kept, CAIRN_SHAPE_HULL);
        cairn_shape *hull = cairn_shape_create(&def, &(cairn_error){0});
        has_room = hull && cairn_shape_describe(hull).point_count < max_points;
        has_more = hull && expand(mesh, cairn_shape_describe(hull), max_points, &kept);
        cairn_shape_release(hull);
    }
    cairn_triangle_mesh_free(mesh);
    *mesh = kept;
    return !has_more;
}

void cairn_triangle_mesh_free(cairn_triangle_mesh *mesh)
{
    cairn_array_free(&mesh->vertices);
    cairn_array_free(&mesh->corners);
}
