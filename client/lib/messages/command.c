#include "client/lib/messages/command.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/definition.h"
#include "client/lib/replica/shape.h"
#include "proto/schema/heightfield.h"

#include <stdio.h>

enum {
    MAP32 = 0xdf,
    MAX_COLOR = 0xffffff
};

cairn_map_writer cairn_map_writer_begin(cairn_buffer *out)
{
    const cairn_map_writer map = {out, out->size, 0};
    cairn_buffer_append(out, (const uint8_t[]){MAP32, 0, 0, 0, 0}, 5);
    return map;
}

void cairn_map_writer_end(const cairn_map_writer *map)
{
    for (size_t i = 0; i < 4 && !map->out->failed; i++) {
        map->out->data[map->start + 1 + i] = (uint8_t)(map->count >> (24 - 8 * i));
    }
}

cairn_buffer *cairn_map_writer_key(cairn_map_writer *map, const char *key)
{
    map->count++;
    cairn_write_string(map->out, key);
    return map->out;
}

void cairn_map_writer_vector(cairn_map_writer *map, const char *key,
                             const cairn_client_vector *vector)
{
    if (vector) {
        cairn_write_position(cairn_map_writer_key(map, key),
                             (cairn_position){vector->x, vector->y, vector->z});
    }
}

void cairn_map_writer_rotation(cairn_map_writer *map, const char *key,
                               const cairn_client_rotation *rotation)
{
    if (rotation) {
        cairn_write_quat(cairn_map_writer_key(map, key),
                         (cairn_quat){rotation->x, rotation->y, rotation->z, rotation->w});
    }
}

/* A default is left out, since a server refuses some keys for some kinds of body. */
static void put_real(cairn_map_writer *map, const char *key, double value, double usual)
{
    if (value != usual) {
        cairn_write_real(cairn_map_writer_key(map, key), value);
    }
}

static void put_bool(cairn_map_writer *map, const char *key, bool value, bool usual)
{
    if (value != usual) {
        cairn_write_bool(cairn_map_writer_key(map, key), value);
    }
}

static void put_nonzero(cairn_map_writer *map, const char *key, const cairn_client_vector *vector)
{
    const bool is_zero = vector->x == 0 && vector->y == 0 && vector->z == 0;
    cairn_map_writer_vector(map, key, is_zero ? NULL : vector);
}

static void put_text(cairn_map_writer *map, const char *key, const char *text)
{
    if (text) {
        cairn_write_string(cairn_map_writer_key(map, key), text);
    }
}

static bool is_one_value(cairn_client_value value)
{
    cairn_error error;
    return value.data &&
           cairn_document_check(cairn_bytes_of_value(value), CAIRN_DOCUMENT_ANY_SIZE, &error);
}

bool cairn_map_writer_end_with(cairn_map_writer *map, cairn_client_value extra)
{
    cairn_bytes pairs = cairn_bytes_of_value(extra);
    uint32_t count = 0;
    if (extra.size > 0) {
        if (!is_one_value(extra) || !cairn_bytes_take_map(&pairs, &count)) {
            return false;
        }
        cairn_buffer_append(map->out, pairs.data, pairs.size);
    }
    map->count += count;
    cairn_map_writer_end(map);
    return true;
}

static bool put_vertices(cairn_map_writer *map, const char *key, const cairn_client_shape *shape)
{
    if (!shape->vertices || shape->vertex_count > UINT32_MAX) {
        return false;
    }
    cairn_write_array(cairn_map_writer_key(map, key), (uint32_t)shape->vertex_count);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        const float *vertex = &shape->vertices[3 * i];
        cairn_write_vec3(map->out, (cairn_vec3){vertex[0], vertex[1], vertex[2]});
    }
    return true;
}

static bool put_triangles(cairn_map_writer *map, const cairn_client_shape *shape)
{
    if (!shape->triangles || shape->triangle_count > UINT32_MAX) {
        return false;
    }
    cairn_write_array(cairn_map_writer_key(map, "triangles"), (uint32_t)shape->triangle_count);
    for (size_t i = 0; i < shape->triangle_count; i++) {
        cairn_write_array(map->out, 3);
        for (size_t corner = 0; corner < 3; corner++) {
            cairn_write_uint(map->out, shape->triangles[3 * i + corner]);
        }
    }
    return true;
}

static bool write_shape(cairn_buffer *out, const cairn_client_shape *given, int depth);

static bool put_children(cairn_map_writer *map, const cairn_client_shape *shape, int depth)
{
    if (!shape->children || shape->child_count > UINT32_MAX || depth == CAIRN_CLIENT_MAX_NESTING) {
        return false;
    }
    cairn_write_array(cairn_map_writer_key(map, "children"), (uint32_t)shape->child_count);
    for (size_t i = 0; i < shape->child_count; i++) {
        const cairn_client_child *child = &shape->children[i];
        cairn_map_writer entry = cairn_map_writer_begin(map->out);
        cairn_map_writer_vector(&entry, "position", &child->position);
        cairn_map_writer_rotation(&entry, "rotation", &child->rotation);
        if (!write_shape(cairn_map_writer_key(&entry, "shape"), child->shape, depth + 1)) {
            return false;
        }
        cairn_map_writer_end(&entry);
    }
    return true;
}

static bool put_dimensions(cairn_map_writer *map, const cairn_client_shape *shape, int depth)
{
    switch (shape->type) {
    case CAIRN_CLIENT_SHAPE_CAPSULE:
    case CAIRN_CLIENT_SHAPE_CYLINDER:
        cairn_write_real(cairn_map_writer_key(map, "length"), shape->length);
        /* fall through */
    case CAIRN_CLIENT_SHAPE_SPHERE:
        cairn_write_real(cairn_map_writer_key(map, "radius"), shape->radius);
        return true;
    case CAIRN_CLIENT_SHAPE_BOX:
        cairn_map_writer_vector(map, "size", &shape->size);
        return true;
    case CAIRN_CLIENT_SHAPE_HULL:
        return put_vertices(map, "points", shape);
    case CAIRN_CLIENT_SHAPE_MESH:
        return put_vertices(map, "vertices", shape) && put_triangles(map, shape);
    case CAIRN_CLIENT_SHAPE_COMPOUND:
        return put_children(map, shape, depth);
    default:
        return false;
    }
}

static bool write_heightfield(cairn_buffer *out, cairn_heightfield field)
{
    if (!field.samples || field.columns > CAIRN_MAX_HEIGHTFIELD_SIDE ||
        field.rows > CAIRN_MAX_HEIGHTFIELD_SIDE) {
        return false;
    }
    cairn_heightfield_write(out, &field);
    return true;
}

static bool write_shape(cairn_buffer *out, const cairn_client_shape *given, int depth)
{
    cairn_client_shape shape = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_UNKNOWN);
    if (!cairn_copy_sized(&shape, sizeof shape, given)) {
        return false;
    }
    if (shape.type == CAIRN_CLIENT_SHAPE_MESH && shape.heightfield) {
        return write_heightfield(out, cairn_heightfield_of_client(shape.heightfield));
    }
    cairn_map_writer map = cairn_map_writer_begin(out);
    put_text(&map, "type", cairn_client_shape_name(shape.type));
    return put_dimensions(&map, &shape, depth) &&
           cairn_map_writer_end_with(&map, (cairn_client_value){0});
}

static void put_properties(cairn_map_writer *map, const cairn_client_new_body *body)
{
    const cairn_client_new_body usual = CAIRN_CLIENT_NEW_BODY_INIT;
    put_real(map, "density", body->density, usual.density);
    put_real(map, "mass", body->mass, usual.mass);
    put_real(map, "friction", body->friction, usual.friction);
    put_real(map, "restitution", body->restitution, usual.restitution);
    put_real(map, "rolling_resistance", body->rolling_resistance, usual.rolling_resistance);
    put_real(map, "linear_damping", body->linear_damping, usual.linear_damping);
    put_real(map, "angular_damping", body->angular_damping, usual.angular_damping);
    put_bool(map, "can_sleep", body->can_sleep, usual.can_sleep);
    put_bool(map, "asleep", body->asleep, usual.asleep);
    put_bool(map, "sensor", body->sensor, usual.sensor);
    put_bool(map, "transient", body->transient, usual.transient);
    if (body->color != CAIRN_CLIENT_NO_COLOR) {
        char color[sizeof "#rrggbb"];
        snprintf(color, sizeof color, "#%06x", (unsigned)body->color & MAX_COLOR);
        put_text(map, "color", color);
    }
    if (body->data.size > 0) {
        cairn_buffer_append(cairn_map_writer_key(map, "data"), body->data.data, body->data.size);
    }
}

static void write_types(cairn_buffer *out, uint32_t types)
{
    const char *names[CAIRN_CLIENT_KINEMATIC + 1];
    uint32_t count = 0;
    for (cairn_client_body_type type = 0; type <= CAIRN_CLIENT_KINEMATIC; type++) {
        if (types & 1U << type) {
            names[count++] = cairn_client_body_type_name(type);
        }
    }
    cairn_write_array(out, count);
    for (uint32_t i = 0; i < count; i++) {
        cairn_write_string(out, names[i]);
    }
}

bool cairn_put_cast(cairn_map_writer *map, const cairn_client_cast *given)
{
    cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    if (!cairn_copy_sized(&cast, sizeof cast, given)) {
        return false;
    }
    put_text(map, "op", cast.shape ? "shape_cast" : "raycast");
    cairn_map_writer_vector(map, "origin", &cast.origin);
    cairn_map_writer_vector(map, "direction", &cast.direction);
    cairn_write_real(cairn_map_writer_key(map, "distance"), cast.distance);
    put_bool(map, "sensors", cast.sensors, false);
    if (cast.mask != UINT32_MAX) {
        cairn_write_uint(cairn_map_writer_key(map, "mask"), cast.mask);
    }
    if (cast.types != 0) {
        write_types(cairn_map_writer_key(map, "types"), cast.types);
    }
    if (cast.ignore != 0) {
        cairn_write_array(cairn_map_writer_key(map, "ignore"), 1);
        cairn_write_uint(map->out, cast.ignore);
    }
    cairn_map_writer_rotation(map, "rotation", cast.shape ? &cast.rotation : NULL);
    return !cast.shape || write_shape(cairn_map_writer_key(map, "shape"), cast.shape, 0);
}

bool cairn_put_message(cairn_map_writer *map, cairn_client_value data, const char *to)
{
    if (!is_one_value(data)) {
        return false;
    }
    put_text(map, "to", to);
    cairn_buffer_append(cairn_map_writer_key(map, "data"), data.data, data.size);
    return true;
}

bool cairn_write_new_body(cairn_buffer *out, const cairn_client_new_body *given)
{
    cairn_client_new_body body = CAIRN_CLIENT_NEW_BODY_INIT;
    if (!cairn_copy_sized(&body, sizeof body, given) || !cairn_client_body_type_name(body.type) ||
        body.color < CAIRN_CLIENT_NO_COLOR || body.color > MAX_COLOR ||
        (body.data.size > 0 && !is_one_value(body.data))) {
        return false;
    }
    cairn_map_writer map = cairn_map_writer_begin(out);
    put_text(&map, "name", body.name);
    put_text(&map, "type", cairn_client_body_type_name(body.type));
    cairn_map_writer_vector(&map, "position", &body.position);
    cairn_map_writer_rotation(&map, "rotation", &body.rotation);
    put_nonzero(&map, "velocity", &body.velocity);
    put_nonzero(&map, "angular_velocity", &body.angular_velocity);
    put_properties(&map, &body);
    return write_shape(cairn_map_writer_key(&map, "shape"), body.shape, 0) &&
           cairn_map_writer_end_with(&map, body.extra);
}

static void put_freedom(cairn_map_writer *map, const cairn_client_new_joint *joint)
{
    cairn_map_writer_vector(map, "axis", &joint->axis);
    if (joint->limited) {
        cairn_write_array(cairn_map_writer_key(map, "limits"), 2);
        cairn_write_real(map->out, joint->low);
        cairn_write_real(map->out, joint->high);
    }
    if (joint->motor_max_force != 0) {
        cairn_map_writer motor = cairn_map_writer_begin(cairn_map_writer_key(map, "motor"));
        cairn_write_real(cairn_map_writer_key(&motor, "speed"), joint->motor_speed);
        cairn_write_real(cairn_map_writer_key(&motor, "max_force"), joint->motor_max_force);
        cairn_map_writer_end(&motor);
    }
}

bool cairn_write_new_joint(cairn_buffer *out, const cairn_client_new_joint *given)
{
    static const char *const type_names[] = {"fixed",    "ball",    "hinge", "slider",
                                             "distance", "generic", "wheel"};
    cairn_client_new_joint joint = CAIRN_CLIENT_NEW_JOINT_INIT(CAIRN_CLIENT_JOINT_FIXED);
    if (!cairn_copy_sized(&joint, sizeof joint, given) ||
        (size_t)joint.type >= CAIRN_COUNT_OF(type_names)) {
        return false;
    }
    cairn_map_writer map = cairn_map_writer_begin(out);
    put_text(&map, "type", type_names[joint.type]);
    put_text(&map, "name", joint.name);
    cairn_write_uint(cairn_map_writer_key(&map, "a"), joint.a);
    if (joint.b != 0) {
        cairn_write_uint(cairn_map_writer_key(&map, "b"), joint.b);
    }
    const bool is_distance = joint.type == CAIRN_CLIENT_JOINT_DISTANCE;
    cairn_map_writer_vector(&map, is_distance ? "anchor_a" : "anchor", &joint.anchor);
    cairn_map_writer_vector(&map, "anchor_b", is_distance ? &joint.anchor_b : NULL);
    if (joint.type == CAIRN_CLIENT_JOINT_HINGE || joint.type == CAIRN_CLIENT_JOINT_SLIDER ||
        joint.type == CAIRN_CLIENT_JOINT_WHEEL) {
        put_freedom(&map, &joint);
    }
    return cairn_map_writer_end_with(&map, joint.extra);
}
