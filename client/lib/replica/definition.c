#include "client/lib/replica/definition.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/centroid.h"
#include "client/lib/replica/shape.h"

#include <ctype.h>
#include <string.h>

/* Metres from the origin. A nearer centre is rounding, and a farther one is absurd. */
#define NEAREST_CENTER 1e-4f
#define FARTHEST_CENTER 1e6f

typedef struct shared_definition {
    cairn_client_definition definition; /* first, so that its address is this struct's */
    struct shared_definition *self;     /* for those who hold the definition as const */
    size_t references;
    cairn_client_shape shape;
    cairn_vec3 center;
    cairn_shape_arena arena;
    cairn_client_collider *collider; /* NULL until it is needed */
    uint8_t bytes[]; /* the encoded form, then the name and the owner, each with its NUL */
} shared_definition;

static const char *const type_names[] = {
    [CAIRN_CLIENT_DYNAMIC] = "dynamic",
    [CAIRN_CLIENT_STATIC] = "static",
    [CAIRN_CLIENT_KINEMATIC] = "kinematic",
};

const char *cairn_client_body_type_name(cairn_client_body_type type)
{
    return (size_t)type < CAIRN_COUNT_OF(type_names) ? type_names[type] : NULL;
}

static shared_definition *shared_of(const cairn_client_definition *definition)
{
    return ((const shared_definition *)definition)->self;
}

static cairn_client_body_type read_type(const msgpack_object *value)
{
    for (uint32_t type = 0; type < CAIRN_COUNT_OF(type_names); type++) {
        if (cairn_value_is_string(value, type_names[type])) {
            return type;
        }
    }
    return CAIRN_CLIENT_DYNAMIC;
}

static int32_t read_color(const msgpack_object *value)
{
    char digits[sizeof "rrggbb"] = {0};
    cairn_text text;
    if (!cairn_value_to_text(value, &text) || text.size != sizeof digits || text.data[0] != '#') {
        return CAIRN_CLIENT_NO_COLOR;
    }
    for (size_t i = 1; i < text.size; i++) {
        if (!isxdigit((unsigned char)text.data[i])) {
            return CAIRN_CLIENT_NO_COLOR;
        }
        digits[i - 1] = text.data[i];
    }
    return (int32_t)strtol(digits, NULL, 16);
}

static void read_properties(shared_definition *shared, const msgpack_object *map, size_t size)
{
    const cairn_client_value encoded = {shared->bytes, size};
    shared->definition = (cairn_client_definition){
        .type = read_type(cairn_value_find(map, "type")),
        .color = read_color(cairn_value_find(map, "color")),
        .shape = &shared->shape,
        .encoded = encoded,
        .character = cairn_value_find(map, "character") != NULL,
    };
    uint64_t layers = CAIRN_DEFAULT_LAYERS;
    cairn_value_to_uint(cairn_value_find(map, "layers"), &layers);
    shared->definition.layers = (uint32_t)layers;
    cairn_value_to_bool(cairn_value_find(map, "sensor"), &shared->definition.sensor);
    if (cairn_value_find(map, "data")) {
        shared->definition.data = cairn_client_value_get(encoded, "data");
    }
}

static cairn_vec3 read_center(const cairn_client_definition *definition, const msgpack_object *map)
{
    const cairn_vec3 center =
        cairn_value_find(map, "center_of_mass")
            ? cairn_vec3_of_vector(cairn_encoded_vector(definition->encoded, "center_of_mass"))
            : cairn_client_shape_centroid(definition->shape);
    const float distance = vec3_length(center);
    return distance > NEAREST_CENTER && distance < FARTHEST_CENTER ? center : (cairn_vec3){0};
}

static cairn_client_definition *build(const msgpack_object *map, cairn_bytes encoded, size_t room,
                                      cairn_error *error)
{
    cairn_text name = {0};
    cairn_value_to_text(cairn_value_find(map, "name"), &name);
    cairn_text owner = {0};
    cairn_value_to_text(cairn_value_find(map, "owner"), &owner);
    const size_t size = sizeof(shared_definition) + encoded.size + name.size + owner.size + 2;
    if (size > room) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, "it does not fit the client's memory limit");
        return NULL;
    }
    shared_definition *shared = calloc(1, size);
    if (!shared) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
        return NULL;
    }
    shared->self = shared;
    shared->references = 1;
    shared->arena = (cairn_shape_arena){.size = size, .limit = room};
    memcpy(shared->bytes, encoded.data, encoded.size);
    read_properties(shared, map, encoded.size);
    if (name.size > 0) {
        shared->definition.name = memcpy(shared->bytes + encoded.size, name.data, name.size);
    }
    if (owner.size > 0) {
        shared->definition.owner =
            memcpy(shared->bytes + encoded.size + name.size + 1, owner.data, owner.size);
    }
    if (!cairn_client_shape_read(cairn_value_find(map, "shape"), &shared->arena, &shared->shape,
                                 error)) {
        cairn_shape_arena_free(&shared->arena);
        free(shared);
        return NULL;
    }
    shared->center = read_center(&shared->definition, map);
    return &shared->definition;
}

cairn_client_definition *cairn_definition_parse(cairn_bytes encoded, const cairn_budget *budget,
                                                size_t room, cairn_error *error)
{
    cairn_document document;
    if (!cairn_document_parse(encoded, budget->message, &document, error)) {
        return NULL;
    }
    cairn_client_definition *definition = build(&document.root, encoded, room, error);
    cairn_document_free(&document);
    return definition;
}

cairn_client_definition *cairn_definition_retain(cairn_client_definition *definition)
{
    shared_of(definition)->references++;
    return definition;
}

void cairn_definition_release(const cairn_client_definition *definition)
{
    shared_definition *shared = definition ? shared_of(definition) : NULL;
    if (shared && --shared->references == 0) {
        cairn_client_collider_destroy(shared->collider);
        cairn_shape_arena_free(&shared->arena);
        free(shared);
    }
}

const cairn_client_collider *cairn_definition_collider(const cairn_client_definition *definition)
{
    shared_definition *shared = shared_of(definition);
    if (!shared->collider) {
        shared->collider = cairn_client_collider_create(definition);
    }
    return shared->collider;
}

cairn_vec3 cairn_definition_center(const cairn_client_definition *definition)
{
    return shared_of(definition)->center;
}

size_t cairn_definition_size(const cairn_client_definition *definition)
{
    return shared_of(definition)->arena.size;
}

bool cairn_definition_is(const cairn_client_definition *definition, cairn_bytes encoded)
{
    return definition->encoded.size == encoded.size &&
           memcmp(definition->encoded.data, encoded.data, encoded.size) == 0;
}
