#include "client/lib/replica/shape.h"

#include "client/lib/messages/values.h"
#include "common/containers/array.h"
#include "common/containers/hash.h"

/* Metres. Far beyond any world, yet its square fits a float. */
#define MAX_REACH 1e9

/* The library's types are frozen in another order than the engine's. */
static const cairn_client_shape_type TYPES[] = {
    [CAIRN_SHAPE_SPHERE] = CAIRN_CLIENT_SHAPE_SPHERE,
    [CAIRN_SHAPE_CAPSULE] = CAIRN_CLIENT_SHAPE_CAPSULE,
    [CAIRN_SHAPE_BOX] = CAIRN_CLIENT_SHAPE_BOX,
    [CAIRN_SHAPE_CYLINDER] = CAIRN_CLIENT_SHAPE_CYLINDER,
    [CAIRN_SHAPE_HULL] = CAIRN_CLIENT_SHAPE_HULL,
    [CAIRN_SHAPE_COMPOUND] = CAIRN_CLIENT_SHAPE_COMPOUND,
    [CAIRN_SHAPE_MESH] = CAIRN_CLIENT_SHAPE_MESH,
    [CAIRN_SHAPE_HEIGHTFIELD] = CAIRN_CLIENT_SHAPE_MESH, /* which older programs can draw */
};

bool cairn_client_shape_engine_type(cairn_client_shape_type type, cairn_shape_type *engine_type)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(TYPES); i++) {
        if (TYPES[i] == type) {
            *engine_type = (cairn_shape_type)i;
            return true;
        }
    }
    return false;
}

const char *cairn_client_shape_name(cairn_client_shape_type type)
{
    cairn_shape_type known = CAIRN_SHAPE_SPHERE;
    return cairn_client_shape_engine_type(type, &known) ? CAIRN_SHAPE_TYPE_NAMES[known] : NULL;
}

static double length_of(double x, double y, double z)
{
    return sqrt(x * x + y * y + z * z);
}

/* Without its children. What its type lacks is zero, so one formula serves all types. */
static double reach_of(const cairn_shape_description *given)
{
    const double half = given->length / 2;
    double reach =
        given->type == CAIRN_SHAPE_CYLINDER ? hypot(given->radius, half) : given->radius + half;
    for (uint32_t i = 0; i < given->point_count; i++) {
        reach = fmax(reach, length_of(given->points[i].x, given->points[i].y, given->points[i].z));
    }
    return reach + length_of(given->size[0], given->size[1], given->size[2]) / 2;
}

static uint64_t hash_of(const cairn_shape_description *given, cairn_client_shape_type type)
{
    uint64_t hash = cairn_hash_bytes(type, &given->radius, sizeof given->radius);
    hash = cairn_hash_bytes(hash, &given->length, sizeof given->length);
    hash = cairn_hash_bytes(hash, given->size, sizeof given->size);
    if (given->points) {
        hash = cairn_hash_bytes(hash, given->points, given->point_count * sizeof *given->points);
        hash = cairn_hash_bytes(hash, given->triangles,
                                given->triangle_count * sizeof *given->triangles);
    }
    return hash;
}

static bool convert_heightfield(const cairn_heightfield *given, cairn_shape_arena *arena,
                                cairn_client_shape *shape, cairn_error *error)
{
    cairn_client_heightfield *field = cairn_shape_arena_allocate(arena, 1, sizeof *field, error);
    if (!field) {
        return false;
    }
    *field = (cairn_client_heightfield){given->samples, given->columns, given->rows,
                                        given->cell,    given->base,    given->height};
    uint16_t highest = 0;
    for (size_t i = 0; i < cairn_heightfield_count(given); i++) {
        highest = given->samples[i] > highest ? given->samples[i] : highest;
    }
    const double y = fmax(fabs(given->base), fabsf(cairn_heightfield_y(given, highest)));
    const double sizes[] = {given->columns, given->cell, given->base, given->height};
    shape->heightfield = field;
    shape->reach = fmax(shape->reach, length_of((given->columns - 1) * given->cell, y,
                                                (given->rows - 1) * given->cell));
    shape->hash =
        cairn_hash_bytes(cairn_hash_bytes(shape->hash, sizes, sizeof sizes), given->samples,
                         cairn_heightfield_count(given) * sizeof *given->samples);
    return true;
}

static bool convert(const cairn_shape_description *given, cairn_shape_arena *arena,
                    cairn_client_shape *shape, cairn_error *error);

static bool convert_children(const cairn_shape_description *given, cairn_shape_arena *arena,
                             cairn_client_shape *shape, cairn_error *error)
{
    const uint32_t count = given->child_count;
    cairn_client_child *children =
        cairn_shape_arena_allocate(arena, count, sizeof *children, error);
    cairn_client_shape *parts =
        children ? cairn_shape_arena_allocate(arena, count, sizeof *parts, error) : NULL;
    for (uint32_t i = 0; parts && i < count; i++) {
        const cairn_pose pose = given->children[i].pose;
        const cairn_position at = pose.position;
        if (!convert(&given->children[i], arena, &parts[i], error)) {
            return cairn_fault_within(error, "children[%u].shape", i);
        }
        children[i] = (cairn_client_child){&parts[i], cairn_vector_of_position(at),
                                           cairn_rotation_of_quat(pose.rotation)};
        shape->reach = fmax(shape->reach, length_of(at.x, at.y, at.z) + parts[i].reach);
        shape->hash = cairn_hash_bytes(shape->hash ^ parts[i].hash, &pose, sizeof pose);
    }
    shape->children = children;
    shape->child_count = count;
    return parts != NULL;
}

static bool convert(const cairn_shape_description *given, cairn_shape_arena *arena,
                    cairn_client_shape *shape, cairn_error *error)
{
    const double *size = given->size;
    const cairn_client_shape_type type =
        given->is_known ? TYPES[given->type] : CAIRN_CLIENT_SHAPE_UNKNOWN;
    *shape = (cairn_client_shape){.struct_size = sizeof *shape,
                                  .type = type,
                                  .radius = given->radius,
                                  .length = given->length,
                                  .size = {size[0], size[1], size[2]},
                                  .vertices = (const float *)given->points,
                                  .vertex_count = given->point_count,
                                  .triangles = (const uint32_t *)given->triangles,
                                  .triangle_count = given->triangle_count,
                                  .hash = hash_of(given, type),
                                  .reach = reach_of(given)};
    if ((given->children && !convert_children(given, arena, shape, error)) ||
        (given->heightfield.samples &&
         !convert_heightfield(&given->heightfield, arena, shape, error))) {
        return false;
    }
    const double least =
        fmin(fmin(given->radius, given->length), fmin(size[0], fmin(size[1], size[2])));
    return (least >= 0 && shape->reach <= MAX_REACH) ||
           cairn_refuse(error, ": has a size below 0, or reaches beyond %g m", MAX_REACH);
}

bool cairn_client_shape_read(const msgpack_object *map, cairn_shape_arena *arena,
                             cairn_client_shape *shape, cairn_error *error)
{
    const cairn_shape_parser parser = {arena, CAIRN_CLIENT_MAX_NESTING, .from_server = true};
    cairn_shape_description given;
    return (cairn_shape_parse(&parser, (cairn_fields){map, error}, &given) &&
            convert(&given, arena, shape, error)) ||
           cairn_fault_within(error, "shape");
}
