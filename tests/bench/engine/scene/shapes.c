#include "tests/bench/engine/scene/reader.h"

static void read_points(const msgpack_object *list, bench_part *part)
{
    part->point_count = cairn_value_length(list);
    part->points = cairn_allocate(part->point_count, sizeof *part->points);
    for (uint32_t i = 0; i < part->point_count; i++) {
        cairn_value_to_vec3(cairn_value_at(list, i), &part->points[i]);
    }
}

static void read_triangles(const msgpack_object *list, bench_part *part)
{
    part->triangle_count = cairn_value_length(list);
    part->triangles = cairn_allocate(part->triangle_count, sizeof *part->triangles);
    for (uint32_t i = 0; i < part->triangle_count; i++) {
        cairn_position corners = {0};
        cairn_value_to_position(cairn_value_at(list, i), &corners);
        part->triangles[i] =
            (cairn_triangle){(uint32_t)corners.x, (uint32_t)corners.y, (uint32_t)corners.z};
    }
}

static bool read_part(const msgpack_object *map, bench_part *part, cairn_error *error)
{
    static const char *const KEYS[] = {"type",   "size",     "radius",    "length",
                                       "points", "vertices", "triangles", NULL};
    part->radius = bench_real_or(map, "radius", 0);
    if (bench_has_type(map, "box")) {
        part->type = BENCH_BOX;
        part->half_size = vec3_scale(bench_vector_at(map, "size"), 0.5f);
    } else if (bench_has_type(map, "capsule")) {
        part->type = BENCH_CAPSULE;
        part->half_size.y = bench_real_or(map, "length", 0) / 2;
    } else if (bench_has_type(map, "sphere")) {
        part->type = BENCH_SPHERE;
    } else if (bench_has_type(map, "hull")) {
        part->type = BENCH_HULL;
        read_points(cairn_value_find(map, "points"), part);
    } else if (bench_has_type(map, "mesh")) {
        part->type = BENCH_MESH;
        read_points(cairn_value_find(map, "vertices"), part);
        read_triangles(cairn_value_find(map, "triangles"), part);
    } else {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "the peers can be given only boxes, spheres, capsules, hulls, compounds "
                          "of those, and meshes");
    }
    return bench_has_only(map, KEYS, error);
}

bool bench_read_shape(const msgpack_object *map, bench_shape *shape, cairn_error *error)
{
    const msgpack_object *children = cairn_value_find(map, "children");
    shape->is_compound = children != NULL;
    shape->part_count = children ? cairn_value_length(children) : 1;
    shape->parts = cairn_allocate(shape->part_count, sizeof *shape->parts);
    for (uint32_t i = 0; i < shape->part_count; i++) {
        const msgpack_object *child = cairn_value_at(children, i);
        bench_part *part = &shape->parts[i];
        part->placement =
            (cairn_transform){bench_vector_at(child, "position"), bench_rotation_of(child)};
        if (!read_part(child ? cairn_value_find(child, "shape") : map, part, error)) {
            return false;
        }
    }
    shape->geometry = bench_shape_create(shape, error);
    return shape->geometry != NULL;
}

void bench_shape_free(bench_shape *shape)
{
    for (uint32_t i = 0; i < shape->part_count; i++) {
        free(shape->parts[i].points);
        free(shape->parts[i].triangles);
    }
    free(shape->parts);
    cairn_shape_release(shape->geometry);
}

static cairn_shape *create_part(const bench_part *part, cairn_error *error)
{
    static const cairn_shape_type TYPES[] = {[BENCH_BOX] = CAIRN_SHAPE_BOX,
                                             [BENCH_SPHERE] = CAIRN_SHAPE_SPHERE,
                                             [BENCH_CAPSULE] = CAIRN_SHAPE_CAPSULE,
                                             [BENCH_HULL] = CAIRN_SHAPE_HULL,
                                             [BENCH_MESH] = CAIRN_SHAPE_MESH};
    const cairn_shape_def def = {
        .type = TYPES[part->type],
        .radius = part->radius,
        .length = 2 * part->half_size.y,
        .size = vec3_scale(part->half_size, 2),
        .points = part->points,
        .point_count = part->point_count,
        .triangles = part->triangles,
        .triangle_count = part->triangle_count,
    };
    return cairn_shape_create(&def, error);
}

cairn_shape *bench_shape_create(const bench_shape *shape, cairn_error *error)
{
    if (!shape->is_compound) {
        return create_part(shape->parts, error);
    }
    cairn_shape_child *children = cairn_allocate(shape->part_count, sizeof *children);
    bool ok = true;
    for (uint32_t i = 0; ok && i < shape->part_count; i++) {
        children[i].shape = create_part(&shape->parts[i], error);
        children[i].placement = shape->parts[i].placement;
        ok = children[i].shape != NULL;
    }
    const cairn_shape_def def = {
        .type = CAIRN_SHAPE_COMPOUND, .children = children, .child_count = shape->part_count};
    cairn_shape *compound = ok ? cairn_shape_create(&def, error) : NULL;
    for (uint32_t i = 0; i < shape->part_count; i++) {
        cairn_shape_release(children[i].shape);
    }
    free(children);
    return compound;
}
