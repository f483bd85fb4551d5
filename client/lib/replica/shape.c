#include "client/lib/replica/shape.h"

#include "client/lib/messages/values.h"
#include "common/containers/array.h"
#include "common/containers/hash.h"
#include "proto/value/value.h"

#include <stddef.h>

/* Metres. Far beyond any world, yet its square fits a float. */
#define MAX_EXTENT 1e9

struct cairn_shape_block {
    struct cairn_shape_block *next;
    max_align_t items[];
};

static const char *const names[] = {
    [CAIRN_CLIENT_SHAPE_SPHERE] = "sphere",   [CAIRN_CLIENT_SHAPE_BOX] = "box",
    [CAIRN_CLIENT_SHAPE_CAPSULE] = "capsule", [CAIRN_CLIENT_SHAPE_CYLINDER] = "cylinder",
    [CAIRN_CLIENT_SHAPE_HULL] = "hull",       [CAIRN_CLIENT_SHAPE_COMPOUND] = "compound",
    [CAIRN_CLIENT_SHAPE_MESH] = "mesh",
};

const char *cairn_client_shape_name(cairn_client_shape_type type)
{
    return (size_t)type < CAIRN_COUNT_OF(names) ? names[type] : NULL;
}

static void *allocate(cairn_shape_store *store, uint32_t count, size_t item_size,
                      cairn_error *error)
{
    const size_t room = store->limit > store->size ? store->limit - store->size : 0;
    if (count > room / item_size) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, "it does not fit the client's memory limit");
        return NULL;
    }
    const size_t size = sizeof(struct cairn_shape_block) + count * item_size;
    struct cairn_shape_block *block = calloc(1, size);
    if (!block) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
        return NULL;
    }
    block->next = store->blocks;
    store->blocks = block;
    store->size += size;
    return block->items;
}

void cairn_shape_store_free(cairn_shape_store *store)
{
    while (store->blocks) {
        struct cairn_shape_block *next = store->blocks->next;
        free(store->blocks);
        store->blocks = next;
    }
}

static bool refuse(const char *key, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "its shape has a bad \"%s\"", key);
}

static double length_of(cairn_position p)
{
    return sqrt(p.x * p.x + p.y * p.y + p.z * p.z);
}

static bool read_point(const msgpack_object *value, cairn_position *point)
{
    return cairn_value_to_position(value, point) && length_of(*point) <= MAX_EXTENT;
}

static bool read_extent(const msgpack_object *map, const char *key, double *extent,
                        cairn_error *error)
{
    return (cairn_value_to_real(cairn_value_find(map, key), extent) && *extent >= 0 &&
            *extent <= MAX_EXTENT) ||
           refuse(key, error);
}

static bool read_round(const msgpack_object *map, cairn_client_shape *shape, cairn_error *error)
{
    if (!read_extent(map, "radius", &shape->radius, error) ||
        (shape->type != CAIRN_CLIENT_SHAPE_SPHERE &&
         !read_extent(map, "length", &shape->length, error))) {
        return false;
    }
    const double half = shape->length / 2;
    shape->reach = shape->type == CAIRN_CLIENT_SHAPE_CYLINDER ? hypot(shape->radius, half)
                                                              : shape->radius + half;
    shape->hash = cairn_hash_bytes(shape->hash, (double[]){shape->radius, half}, sizeof(double[2]));
    return true;
}

static bool read_box(const msgpack_object *map, cairn_client_shape *shape, cairn_error *error)
{
    cairn_position size;
    if (!read_point(cairn_value_find(map, "size"), &size) ||
        fmin(size.x, fmin(size.y, size.z)) < 0) {
        return refuse("size", error);
    }
    shape->size = cairn_vector_of_position(size);
    shape->reach = length_of(size) / 2;
    shape->hash = cairn_hash_bytes(shape->hash, &size, sizeof size);
    return true;
}

static bool read_vertices(const msgpack_object *map, cairn_shape_store *store,
                          cairn_client_shape *shape, cairn_error *error)
{
    const char *key = shape->type == CAIRN_CLIENT_SHAPE_HULL ? "points" : "vertices";
    const msgpack_object *list = cairn_value_find(map, key);
    const uint32_t count = cairn_value_length(list);
    float(*vertices)[3] = allocate(store, count, sizeof *vertices, error);
    if (!vertices) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_position point;
        if (!read_point(cairn_value_at(list, i), &point)) {
            return refuse(key, error);
        }
        vertices[i][0] = (float)point.x;
        vertices[i][1] = (float)point.y;
        vertices[i][2] = (float)point.z;
        shape->reach = fmax(shape->reach, length_of(point));
    }
    shape->vertices = (const float *)vertices;
    shape->vertex_count = count;
    shape->hash = cairn_hash_bytes(shape->hash, vertices, count * sizeof *vertices);
    return true;
}

static bool read_triangles(const msgpack_object *map, cairn_shape_store *store,
                           cairn_client_shape *shape, cairn_error *error)
{
    const msgpack_object *list = cairn_value_find(map, "triangles");
    const uint32_t count = cairn_value_length(list);
    uint32_t(*triangles)[3] = allocate(store, count, sizeof *triangles, error);
    if (!triangles) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint64_t index = UINT64_MAX;
            cairn_value_to_uint(cairn_value_at(cairn_value_at(list, i), corner), &index);
            if (index >= shape->vertex_count) {
                return refuse("triangles", error);
            }
            triangles[i][corner] = (uint32_t)index;
        }
    }
    shape->triangles = (const uint32_t *)triangles;
    shape->triangle_count = count;
    shape->hash = cairn_hash_bytes(shape->hash, triangles, count * sizeof *triangles);
    return true;
}

static bool read_placement(const msgpack_object *map, cairn_pose *pose, cairn_error *error)
{
    *pose = (cairn_pose){.rotation = CAIRN_QUAT_IDENTITY};
    const msgpack_object *position = cairn_value_find(map, "position");
    const msgpack_object *rotation = cairn_value_find(map, "rotation");
    if (position && !read_point(position, &pose->position)) {
        return refuse("position", error);
    }
    if (rotation && !(cairn_value_to_quat(rotation, &pose->rotation) &&
                      isnormal(quat_dot(pose->rotation, pose->rotation)))) {
        return refuse("rotation", error);
    }
    pose->rotation = quat_normalize(pose->rotation);
    return true;
}

static bool read_shape(const msgpack_object *map, int depth, cairn_shape_store *store,
                       cairn_client_shape *shape, cairn_error *error);

static bool read_children(const msgpack_object *map, int depth, cairn_shape_store *store,
                          cairn_client_shape *shape, cairn_error *error)
{
    if (depth == CAIRN_CLIENT_MAX_NESTING) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "its compounds nest more than %d deep", depth);
    }
    const msgpack_object *list = cairn_value_find(map, "children");
    const uint32_t count = cairn_value_length(list);
    cairn_client_child *children = allocate(store, count, sizeof *children, error);
    cairn_client_shape *parts = children ? allocate(store, count, sizeof *parts, error) : NULL;
    if (!parts) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object *child = cairn_value_at(list, i);
        cairn_pose pose;
        if (!read_placement(child, &pose, error) ||
            !read_shape(cairn_value_find(child, "shape"), depth + 1, store, &parts[i], error)) {
            return false;
        }
        children[i] = (cairn_client_child){&parts[i], cairn_vector_of_position(pose.position),
                                           cairn_rotation_of_quat(pose.rotation)};
        shape->reach = fmax(shape->reach, length_of(pose.position) + parts[i].reach);
        shape->hash = cairn_hash_bytes(shape->hash ^ parts[i].hash, &pose, sizeof pose);
    }
    shape->children = children;
    shape->child_count = count;
    return true;
}

static bool read_shape(const msgpack_object *map, int depth, cairn_shape_store *store,
                       cairn_client_shape *shape, cairn_error *error)
{
    *shape = (cairn_client_shape)CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_UNKNOWN);
    const msgpack_object *type = cairn_value_find(map, "type");
    for (uint32_t i = CAIRN_CLIENT_SHAPE_SPHERE; i < CAIRN_COUNT_OF(names); i++) {
        if (cairn_value_is_string(type, names[i])) {
            shape->type = i;
        }
    }
    shape->hash = cairn_hash_word(0, shape->type);
    switch (shape->type) {
    case CAIRN_CLIENT_SHAPE_SPHERE:
    case CAIRN_CLIENT_SHAPE_CAPSULE:
    case CAIRN_CLIENT_SHAPE_CYLINDER:
        return read_round(map, shape, error);
    case CAIRN_CLIENT_SHAPE_BOX:
        return read_box(map, shape, error);
    case CAIRN_CLIENT_SHAPE_HULL:
    case CAIRN_CLIENT_SHAPE_MESH:
        return read_vertices(map, store, shape, error) && read_triangles(map, store, shape, error);
    case CAIRN_CLIENT_SHAPE_COMPOUND:
        return read_children(map, depth, store, shape, error);
    default:
        return true;
    }
}

bool cairn_client_shape_read(const msgpack_object *map, cairn_shape_store *store,
                             cairn_client_shape *shape, cairn_error *error)
{
    return read_shape(map, 0, store, shape, error);
}
