#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    HULL_POINTS = 14,
    FIRST_DIRECTIONS = 300,
    NARROWINGS = 24
};

cairn_shape *make_shape(cairn_shape_def def)
{
    cairn_error error;
    cairn_shape *shape = cairn_shape_create(&def, &error);
    cr_assert_not_null(shape, "%s", error.message);
    return shape;
}

cairn_shape *make_sphere(float radius)
{
    return make_shape((cairn_shape_def){CAIRN_SHAPE_SPHERE, .radius = radius});
}

cairn_shape *make_capsule(float radius, float length)
{
    return make_shape((cairn_shape_def){CAIRN_SHAPE_CAPSULE, .radius = radius, .length = length});
}

cairn_shape *make_cylinder(float radius, float length)
{
    return make_shape((cairn_shape_def){CAIRN_SHAPE_CYLINDER, .radius = radius, .length = length});
}

cairn_shape *make_box(float x, float y, float z)
{
    return make_shape((cairn_shape_def){CAIRN_SHAPE_BOX, .size = {x, y, z}});
}

cairn_shape *make_box_hull(cairn_vec3 size)
{
    cairn_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        const cairn_vec3 side = {i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f};
        corners[i] = vec3_mul(size, side);
    }
    return make_shape((cairn_shape_def){CAIRN_SHAPE_HULL, .points = corners, .point_count = 8});
}

cairn_shape *make_box_mesh(cairn_vec3 size)
{
    cairn_shape *hull = make_box_hull(size);
    cairn_shape_def def = cairn_shape_describe(hull);
    def.type = CAIRN_SHAPE_MESH;
    cairn_shape *mesh = make_shape(def);
    cairn_shape_release(hull);
    return mesh;
}

cairn_shape *make_terrain(uint32_t cells, float cell, float (*height)(float x, float z))
{
    const uint32_t side = cells + 1;
    cairn_vec3 *vertices = calloc((size_t)side * side, sizeof *vertices);
    cairn_triangle *triangles = calloc(2 * (size_t)side * side, sizeof *triangles);
    uint32_t count = 0;
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const uint32_t v = row * side + column;
            const float x = ((float)row - (float)cells / 2) * cell;
            const float z = ((float)column - (float)cells / 2) * cell;
            vertices[v] = (cairn_vec3){x, height(x, z), z};
            if (row < cells && column < cells) {
                triangles[count++] = (cairn_triangle){v, v + 1, v + side};
                triangles[count++] = (cairn_triangle){v + 1, v + side + 1, v + side};
            }
        }
    }
    cairn_shape *mesh = make_shape(
        (cairn_shape_def){CAIRN_SHAPE_MESH, .points = vertices, .point_count = side * side,
                          .triangles = triangles, .triangle_count = count});
    free(vertices);
    free(triangles);
    return mesh;
}

static float between(cairn_random *random, double low, double high)
{
    return (float)cairn_random_between(random, low, high);
}

static cairn_vec3 random_vector(cairn_random *random, double low, double high)
{
    const float x = between(random, low, high);
    const float y = between(random, low, high);
    return (cairn_vec3){x, y, between(random, low, high)};
}

cairn_vec3 random_direction(cairn_random *random)
{
    return vec3_normalize_or(random_vector(random, -1, 1), (cairn_vec3){0, 1, 0});
}

cairn_shape *random_shape(cairn_random *random, cairn_shape_type type)
{
    cairn_vec3 points[HULL_POINTS];
    cairn_shape_def def = {type, .points = points, .point_count = HULL_POINTS};
    def.size = random_vector(random, 0.3, 1.5);
    def.radius = def.size.x / 2;
    def.length = def.size.y;
    for (uint32_t i = 0; i < HULL_POINTS; i++) {
        points[i] = vec3_add(vec3_mul(random_direction(random), vec3_scale(def.size, 0.6f)),
                             (cairn_vec3){0.1f, 0, 0});
    }
    return make_shape(def);
}

cairn_quat random_rotation(cairn_random *random)
{
    const cairn_vec3 v = random_vector(random, -1, 1);
    return quat_normalize((cairn_quat){v.x, v.y, v.z, between(random, -1, 1)});
}

cairn_quat random_square_rotation(cairn_random *random)
{
    static const cairn_quat QUARTERS[] = {{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}};
    const cairn_quat first = QUARTERS[cairn_random_below(random, 4)];
    return quat_normalize(quat_mul(first, QUARTERS[cairn_random_below(random, 4)]));
}

cairn_collider collider_at(const cairn_shape *shape, double x, double y, double z)
{
    return (cairn_collider){shape, {{x, y, z}, CAIRN_QUAT_IDENTITY}};
}

cairn_collision collide_afresh(const cairn_collider *a, const cairn_collider *b, float margin)
{
    cairn_collide_hint hint = {0};
    cairn_collision collision = {0};
    cairn_collide(a, b, margin, &hint, &collision);
    return collision;
}

float least_separation(const cairn_collision *collision)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < collision->count; i++) {
        for (uint32_t k = 0; k < collision->manifolds[i].point_count; k++) {
            least = cairn_min(least, collision->manifolds[i].points[k].separation);
        }
    }
    return least;
}

/* How far the shape reaches from its origin along a unit direction. */
static double extent(const cairn_collider *collider, cairn_dvec3 direction)
{
    const cairn_shape_def def = cairn_shape_describe(collider->shape);
    const cairn_dmat3 axes = dmat3_from_quat(collider->pose.rotation);
    const cairn_dvec3 d = dmat3_apply_transposed(&axes, direction);
    if (def.type == CAIRN_SHAPE_BOX) {
        return (fabs(d.x) * def.size.x + fabs(d.y) * def.size.y + fabs(d.z) * def.size.z) / 2;
    }
    if (def.type < CAIRN_SHAPE_HULL) {
        const double across = def.type == CAIRN_SHAPE_CYLINDER ? sqrt(d.x * d.x + d.z * d.z) : 1;
        return def.radius * across + fabs(d.y) * def.length / 2;
    }
    double most = -INFINITY;
    for (uint32_t i = 0; i < def.point_count; i++) {
        most = cairn_dmax(most, dvec3_dot(dvec3_from(def.points[i]), d));
    }
    return most;
}

double reference_separation_along(const cairn_collider *a, const cairn_collider *b,
                                  cairn_dvec3 direction)
{
    return dvec3_dot(dvec3_sub(b->pose.position, a->pose.position), direction) -
           extent(a, direction) - extent(b, dvec3_negate(direction));
}

typedef struct search {
    const cairn_collider *a, *b;
    cairn_dvec3 sideways[2];
    cairn_dvec3 direction;
    double widest;
} search;

static double try_direction(search *best, cairn_dvec3 toward)
{
    const cairn_dvec3 direction = dvec3_scale(toward, 1 / dvec3_length(toward));
    const double separation = reference_separation_along(best->a, best->b, direction);
    if (separation > best->widest) {
        best->widest = separation;
        best->direction = direction;
    }
    return separation;
}

/* A golden-section search inside another, which follows a sharp ridge where climbing stalls. */
static double narrow(search *best, cairn_dvec3 around, uint32_t levels)
{
    if (levels == 0) {
        return try_direction(best, around);
    }
    const cairn_dvec3 sideways = best->sideways[levels - 1];
    double near = -0.5;
    double far = 0.5;
    double kept = 0.118;
    double most = narrow(best, dvec3_add_scaled(around, sideways, kept), levels - 1);
    for (uint32_t i = 0; i < NARROWINGS; i++) {
        const double tried = kept + 0.382 * (near - kept);
        const double separation =
            narrow(best, dvec3_add_scaled(around, sideways, tried), levels - 1);
        if (separation > most) {
            far = kept;
            kept = tried;
            most = separation;
        } else {
            near = far;
            far = tried;
        }
    }
    return most;
}

double reference_separation(const cairn_collider *a, const cairn_collider *b,
                            cairn_dvec3 *direction)
{
    cairn_random random = {1};
    search best = {a, b, .widest = -INFINITY};
    for (uint32_t i = 0; i < FIRST_DIRECTIONS; i++) {
        try_direction(&best, dvec3_from(random_direction(&random)));
    }
    double before = -INFINITY;
    while (best.widest > before + 1e-3) {
        before = best.widest;
        best.sideways[0] = dvec3_perpendicular(best.direction);
        best.sideways[1] = dvec3_cross(best.direction, best.sideways[0]);
        narrow(&best, best.direction, 2);
    }
    *direction = best.direction;
    return best.widest;
}

void place_at_separation(const cairn_collider *a, cairn_collider *b, double separation)
{
    cairn_dvec3 direction = {0};
    const double now = reference_separation(a, b, &direction);
    b->pose.position = dvec3_add_scaled(b->pose.position, direction, separation - now);
}

double reference_height(const cairn_collider *collider, cairn_position point)
{
    const cairn_shape_def def = cairn_shape_describe(collider->shape);
    const cairn_dmat3 axes = dmat3_from_quat(collider->pose.rotation);
    const cairn_dvec3 p = dmat3_apply_transposed(&axes, dvec3_sub(point, collider->pose.position));
    const double beyond_end = fabs(p.y) - def.length / 2;
    if (def.type <= CAIRN_SHAPE_CAPSULE) {
        return dvec3_length((cairn_dvec3){p.x, cairn_dmax(beyond_end, 0), p.z}) - def.radius;
    }
    if (def.type == CAIRN_SHAPE_CYLINDER) {
        return cairn_dmax(beyond_end, sqrt(p.x * p.x + p.z * p.z) - def.radius);
    }
    if (def.type == CAIRN_SHAPE_BOX) {
        return cairn_dmax(fabs(p.x) - def.size.x / 2,
                          cairn_dmax(fabs(p.y) - def.size.y / 2, fabs(p.z) - def.size.z / 2));
    }
    double height = -INFINITY;
    for (uint32_t i = 0; i < def.triangle_count; i++) {
        const cairn_triangle t = def.triangles[i];
        const cairn_dvec3 corner = dvec3_from(def.points[t.a]);
        const cairn_dvec3 normal =
            dvec3_triangle_normal(corner, dvec3_from(def.points[t.b]), dvec3_from(def.points[t.c]));
        height = cairn_dmax(height, dvec3_dot(dvec3_sub(p, corner), normal) / dvec3_length(normal));
    }
    return height;
}
