#include "client/lib/collision/collider.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/shape.h"

#include <stdlib.h>

static cairn_shape *create_nested(const cairn_client_shape *given, int depth, cairn_error *error);

static cairn_shape *create_compound(const cairn_client_shape *shape, int depth, cairn_error *error)
{
    if (!shape->children || shape->child_count == 0 ||
        shape->child_count > CAIRN_MAX_COMPOUND_PARTS || depth == CAIRN_CLIENT_MAX_NESTING) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "children: none, too many or too deep");
        return NULL;
    }
    cairn_shape_child *children = calloc(shape->child_count, sizeof *children);
    if (!children) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
        return NULL;
    }
    cairn_shape_def def = {.type = CAIRN_SHAPE_COMPOUND, .children = children};
    for (; def.child_count < shape->child_count; def.child_count++) {
        const cairn_client_child *child = &shape->children[def.child_count];
        children[def.child_count] = (cairn_shape_child){
            create_nested(child->shape, depth + 1, error),
            {cairn_vec3_of_vector(child->position), cairn_quat_of_rotation(child->rotation)}};
        if (!children[def.child_count].shape) {
            break;
        }
    }
    cairn_shape *compound =
        def.child_count == shape->child_count ? cairn_shape_create(&def, error) : NULL;
    for (uint32_t i = 0; i < def.child_count; i++) {
        cairn_shape_release(children[i].shape);
    }
    free(children);
    return compound;
}

static cairn_shape *create_nested(const cairn_client_shape *given, int depth, cairn_error *error)
{
    cairn_client_shape shape = {0};
    cairn_shape_type type = CAIRN_SHAPE_SPHERE;
    if (!cairn_copy_sized(&shape, sizeof shape, given) ||
        !cairn_client_shape_engine_type(shape.type, &type) || shape.vertex_count > UINT32_MAX ||
        shape.triangle_count > UINT32_MAX) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "not a shape that this release knows");
        return NULL;
    }
    if (type == CAIRN_SHAPE_COMPOUND) {
        return create_compound(&shape, depth, error);
    }
    if (type == CAIRN_SHAPE_MESH && shape.heightfield) {
        const cairn_shape_def def = {CAIRN_SHAPE_HEIGHTFIELD,
                                     .heightfield = cairn_heightfield_of_client(shape.heightfield)};
        return cairn_shape_create(&def, error);
    }
    const cairn_shape_def def = {.type = type,
                                 .radius = (float)shape.radius,
                                 .length = (float)shape.length,
                                 .size = cairn_vec3_of_vector(shape.size),
                                 .points = (const cairn_vec3 *)shape.vertices,
                                 .point_count = shape.vertices ? (uint32_t)shape.vertex_count : 0,
                                 .triangles = (const cairn_triangle *)shape.triangles,
                                 .triangle_count =
                                     shape.triangles ? (uint32_t)shape.triangle_count : 0};
    return cairn_shape_create(&def, error);
}

cairn_shape *cairn_collision_shape_create(const cairn_client_shape *shape, cairn_error *error)
{
    return create_nested(shape, 0, error);
}

static uint32_t read_bits(cairn_client_value map, const char *key, uint32_t usual)
{
    return (uint32_t)cairn_client_value_unsigned(cairn_client_value_get(map, key), usual);
}

static bool read_character(cairn_client_value map, cairn_character_settings *settings)
{
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        *cairn_character_setting(settings, i) =
            (float)cairn_encoded_number(map, CAIRN_CHARACTER_KEYS[i].name);
    }
    return cairn_character_settings_check(*settings, &(cairn_error){0});
}

cairn_client_collider *cairn_client_collider_create(const cairn_client_definition *definition)
{
    const cairn_client_value map = definition->encoded;
    cairn_error error = {0};
    cairn_shape *shape = cairn_collision_shape_create(definition->shape, &error);
    cairn_client_collider *collider =
        error.code == CAIRN_ERROR_NO_MEMORY ? NULL : malloc(sizeof *collider);
    if (!collider) {
        cairn_shape_release(shape);
        return NULL;
    }
    const cairn_vec3 belt = cairn_vec3_of_vector(cairn_encoded_vector(map, "surface_velocity"));
    *collider =
        (cairn_client_collider){.shape = shape,
                                .group = read_bits(map, "group", 1),
                                .mask = read_bits(map, "mask", UINT32_MAX),
                                .surface_velocity = vec3_is_finite(belt) ? belt : (cairn_vec3){0}};
    collider->walks =
        shape && definition->character && definition->shape->type == CAIRN_CLIENT_SHAPE_CAPSULE &&
        read_character(cairn_client_value_get(map, "character"), &collider->character);
    return collider;
}

void cairn_client_collider_destroy(cairn_client_collider *collider)
{
    if (collider) {
        cairn_shape_release(collider->shape);
        free(collider);
    }
}
