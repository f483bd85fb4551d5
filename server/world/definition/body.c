#include "server/world/definition/body.h"

#include "proto/schema/character.h"
#include "server/world/definition/user_data.h"

#include <string.h>

const char *const CAIRN_BODY_TYPE_NAMES[] = {[CAIRN_BODY_DYNAMIC] = "dynamic",
                                             [CAIRN_BODY_STATIC] = "static",
                                             [CAIRN_BODY_KINEMATIC] = "kinematic",
                                             NULL};

/* In the order of cairn_lock's bits. */
static const char *const LOCKS[] = {"x", "y", "z", "rotation_x", "rotation_y", "rotation_z", NULL};

typedef enum property_kind {
    TYPE,
    POSITIVE,
    REAL,
    VECTOR,
    SWITCH,
    BITS,
    LOCK_LIST,
} property_kind;

typedef struct property {
    const char *key;
    property_kind kind;
    size_t offset, size;
} property;

#define PROPERTY(member, kind)                                                                     \
    {                                                                                              \
        (#member), kind, offsetof(cairn_body_properties, member),                                  \
            sizeof(((cairn_body_properties *)0)->member)                                           \
    }

/* One table serves reading, `set` and writing. */
static const property PROPERTIES[] = {
    PROPERTY(type, TYPE),
    PROPERTY(density, POSITIVE),
    PROPERTY(mass, POSITIVE),
    PROPERTY(friction, REAL),
    PROPERTY(restitution, REAL),
    PROPERTY(rolling_resistance, REAL),
    PROPERTY(linear_damping, REAL),
    PROPERTY(angular_damping, REAL),
    PROPERTY(can_sleep, SWITCH),
    PROPERTY(sensor, SWITCH),
    PROPERTY(group, BITS),
    PROPERTY(mask, BITS),
    PROPERTY(locks, LOCK_LIST),
    PROPERTY(gravity_scale, REAL),
    PROPERTY(surface_velocity, VECTOR),
    PROPERTY(kinematic_contacts, SWITCH),
};

/* By place in PROPERTIES. */
enum {
    DENSITY_BIT = 1 << 1,
    MASS_BIT = 1 << 2,
    LOCKS_BIT = 1 << 12,
};

static bool read_property(cairn_fields in, const char *key, property_kind kind, void *value)
{
    uint32_t choice = 0;
    uint64_t whole = 0;
    bool read = false;
    switch (kind) {
    case TYPE:
        read = cairn_read_choice(in, key, CAIRN_BODY_TYPE_NAMES, &choice);
        *(cairn_body_type *)value = (cairn_body_type)choice;
        return read;
    case POSITIVE:
        return cairn_read_positive(in, key, value);
    case REAL:
        return cairn_read_float(in, key, value);
    case VECTOR:
        return cairn_read_vector(in, key, value);
    case SWITCH:
        return cairn_read_bool(in, key, value);
    case BITS:
        read = cairn_read_whole(in, key, 0, UINT32_MAX, &whole);
        *(uint32_t *)value = (uint32_t)whole;
        return read;
    default:
        read = cairn_read_choices(in, key, LOCKS, &choice);
        *(uint8_t *)value = (uint8_t)choice;
        return read;
    }
}

static bool read_properties(cairn_fields in, const char *type_key,
                            cairn_body_properties *properties, uint32_t *given)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(PROPERTIES); i++) {
        const property *entry = &PROPERTIES[i];
        const char *key = entry->kind == TYPE ? type_key : entry->key;
        if (!cairn_field(in, key)) {
            continue;
        }
        if (!read_property(in, key, entry->kind, (char *)properties + entry->offset)) {
            return false;
        }
        *given |= 1U << i;
    }
    return !cairn_field(in, "mass") || !cairn_field(in, "density") ||
           cairn_refuse(in.error, "mass: give either mass or density, not both");
}

/* Settings that are left out keep their values. */
static bool read_character(cairn_fields in, cairn_body_properties *properties)
{
    const cairn_fields character = cairn_fields_at(in, "character");
    properties->is_character = character.map != NULL;
    return !character.map || cairn_character_settings_read(character, &properties->character) ||
           cairn_fault_within(in.error, "character");
}

static bool read_state(cairn_fields in, cairn_body_state *state)
{
    return cairn_read_point(in, "position", &state->pose.position) &&
           cairn_read_rotation(in, "rotation", &state->pose.rotation) &&
           cairn_read_vector(in, "velocity", &state->velocity) &&
           cairn_read_vector(in, "angular_velocity", &state->angular_velocity) &&
           cairn_read_bool(in, "asleep", &state->asleep);
}

static bool read_grid(cairn_body_spec *spec, cairn_fields in, uint64_t max_bodies)
{
    double count[3] = {0};
    double step[3] = {0};
    if (!cairn_fields_check(in, (cairn_keys){"count step", NULL, NULL}) ||
        !cairn_read_reals(in, "count", 3, count) || !cairn_read_reals(in, "step", 3, step)) {
        return false;
    }
    for (size_t i = 0; i < 3; i++) {
        if (count[i] < 1 || count[i] != floor(count[i])) {
            return cairn_refuse(in.error, "count[%zu]: must be a whole number, at least 1", i);
        }
    }
    const double total = fmin(count[0] * count[1] * count[2], 1e19);
    if (!cairn_limit_check("count", (uint64_t)total, "bodies", max_bodies, "max-bodies",
                           in.error)) {
        return false;
    }
    spec->count = (uint32_t)total;
    spec->count_x = (uint32_t)count[0];
    spec->count_z = (uint32_t)count[2];
    spec->step = (cairn_position){step[0], step[1], step[2]};
    return true;
}

/* The first and the last copy are opposite corners of the grid, so they bound the rest. */
static bool check_last_copy(const cairn_body_spec *spec, cairn_error *error)
{
    const cairn_body_record last = cairn_body_spec_copy(spec, spec->count - 1);
    cairn_name storage;
    if (cairn_identity_name(last.identity, &storage).size > CAIRN_MAX_NAME_SIZE) {
        return cairn_fail(
            error, CAIRN_ERROR_LIMIT,
            "name: with the number that repeat adds, it is over the limit of %d bytes",
            CAIRN_MAX_NAME_SIZE);
    }
    if (!cairn_body_check(&last.def, error)) {
        cairn_error_prefix(error, "repeat: the last copy's ");
        return false;
    }
    return true;
}

bool cairn_body_spec_read(cairn_body_spec *spec, cairn_fields in,
                          const cairn_parse_context *context)
{
    const cairn_keys keys = {"shape",
                             "position type rotation velocity angular_velocity asleep repeat "
                             "transient " CAIRN_PROPERTY_KEYS,
                             NULL};
    *spec = (cairn_body_spec){.def = cairn_body_default_def(), .count = 1};
    uint32_t given = 0;
    if (!cairn_fields_check(in, keys) || !read_state(in, &spec->def.state) ||
        !read_properties(in, "type", &spec->def.properties, &given) ||
        !cairn_mass_distribution_read(&spec->def.properties.distribution, in) ||
        !read_character(in, &spec->def.properties)) {
        return false;
    }
    const cairn_fields repeat = cairn_fields_at(in, "repeat");
    if (repeat.map && !read_grid(spec, repeat, context->limits->bodies)) {
        return cairn_fault_within(in.error, "repeat");
    }
    spec->metadata = cairn_metadata_read(in, context);
    if (!spec->metadata) {
        return false;
    }
    spec->def.properties.shape = spec->metadata->shape->geometry;
    return cairn_body_check(&spec->def, in.error) &&
           (!repeat.map || check_last_copy(spec, in.error));
}

cairn_body_record cairn_body_spec_copy(const cairn_body_spec *spec, uint32_t index)
{
    cairn_body_record copy = {{spec->metadata, CAIRN_UNNUMBERED}, spec->def};
    if (spec->count_x > 0) {
        const uint32_t row = index / spec->count_x;
        const uint32_t layer = row / spec->count_z;
        cairn_position *position = &copy.def.state.pose.position;
        position->x += spec->step.x * (index % spec->count_x);
        position->z += spec->step.z * (row % spec->count_z);
        position->y += spec->step.y * layer;
        copy.identity.number = index;
    }
    return copy;
}

void cairn_body_spec_release(cairn_body_spec *spec)
{
    cairn_metadata_release(spec->metadata);
    spec->metadata = NULL;
}

bool cairn_body_patch_read(cairn_body_patch *patch, cairn_fields in,
                           const cairn_parse_context *context)
{
    *patch = (cairn_body_patch){
        .has_name = cairn_field(in, "name") || cairn_field_is_nil(in, "name"),
        .has_owner = cairn_field(in, "owner") || cairn_field_is_nil(in, "owner"),
        .has_layers = cairn_field(in, "layers") || cairn_field_is_nil(in, "layers"),
        .has_color = cairn_field(in, "color") || cairn_field_is_nil(in, "color"),
        .has_data = cairn_field(in, "data") || cairn_field_is_nil(in, "data")};
    patch->given = (cairn_field_is_nil(in, "mass") ? MASS_BIT : 0U) |
                   (cairn_field_is_nil(in, "locks") ? LOCKS_BIT : 0U);
    patch->has_character = cairn_field(in, "character") || cairn_field_is_nil(in, "character");
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        *cairn_character_setting(&patch->properties.character, i) = NAN;
    }
    if (!read_properties(in, "body_type", &patch->properties, &patch->given) ||
        !cairn_mass_patch_read(&patch->mass, in) || !read_character(in, &patch->properties)) {
        return false;
    }
    cairn_parse_context as_given = *context;
    as_given.default_owner = (cairn_text){0};
    patch->metadata = cairn_metadata_read(in, &as_given);
    return patch->metadata &&
           (patch->given || patch->metadata->shape || patch->has_name || patch->has_owner ||
            patch->has_layers || patch->has_color || patch->has_data || patch->has_character ||
            !cairn_mass_patch_is_empty(&patch->mass) ||
            cairn_refuse(in.error, ": has no property to set"));
}

static cairn_identity patch_identity(const cairn_body_patch *patch, cairn_identity old)
{
    const cairn_metadata *change = patch->metadata;
    if (!change->shape && !patch->has_name && !patch->has_owner && !patch->has_layers &&
        !patch->has_color && !patch->has_data) {
        return (cairn_identity){cairn_metadata_retain(old.metadata), old.number};
    }
    cairn_metadata model = *old.metadata;
    model.shape = change->shape ? change->shape : model.shape;
    model.name = patch->has_name ? change->name : model.name;
    model.owner = patch->has_owner ? change->owner : model.owner;
    model.layers = patch->has_layers ? change->layers : model.layers;
    model.color = patch->has_color ? change->color : model.color;
    model.data = patch->has_data ? change->data : model.data;
    return (cairn_identity){cairn_metadata_create(&model),
                            patch->has_name ? CAIRN_UNNUMBERED : old.number};
}

static void patch_character(cairn_body_properties given, cairn_body_properties *properties)
{
    if (!given.is_character || !properties->is_character) {
        properties->character = CAIRN_DEFAULT_CHARACTER;
    }
    properties->is_character = given.is_character;
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        const float value = *cairn_character_setting(&given.character, i);
        if (!isnan(value)) {
            *cairn_character_setting(&properties->character, i) = value;
        }
    }
}

cairn_body_record cairn_body_patch_apply(const cairn_body_patch *patch, cairn_body_record body)
{
    cairn_body_properties *properties = &body.def.properties;
    if (properties->mass > 0 && patch->given & MASS_BIT) {
        /* A definition with a mass has no density, so none may come back when the mass goes. */
        properties->density = cairn_body_default_def().properties.density;
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(PROPERTIES); i++) {
        if (patch->given >> i & 1) {
            memcpy((char *)properties + PROPERTIES[i].offset,
                   (const char *)&patch->properties + PROPERTIES[i].offset, PROPERTIES[i].size);
        }
    }
    if (patch->given & DENSITY_BIT) {
        properties->mass = 0;
    }
    cairn_mass_patch_apply(&patch->mass, &properties->distribution);
    if (patch->has_character) {
        patch_character(patch->properties, properties);
    }
    body.identity = patch_identity(patch, body.identity);
    properties->shape = body.identity.metadata->shape->geometry;
    body.def.state.asleep = false;
    if (properties->type == CAIRN_BODY_STATIC) {
        body.def.state.velocity = body.def.state.angular_velocity = (cairn_vec3){0};
    }
    return body;
}

void cairn_body_patch_release(cairn_body_patch *patch)
{
    cairn_metadata_release(patch->metadata);
    patch->metadata = NULL;
}

static void write_name(cairn_map_builder *map, cairn_identity identity)
{
    cairn_name storage;
    cairn_map_put_name(map, "name", cairn_identity_name(identity, &storage));
}

static void write_character(cairn_map_builder *map, const cairn_body_properties *properties)
{
    if (properties->is_character) {
        cairn_character_settings_write(cairn_map_key(map, "character"), properties->character);
    }
}

/* For clients that cast and predict. */
static void write_filter(cairn_map_builder *map, const cairn_body_properties *properties)
{
    const cairn_body_properties usual = cairn_body_default_def().properties;
    if (properties->group != usual.group) {
        cairn_write_uint(cairn_map_key(map, "group"), properties->group);
    }
    if (properties->mask != usual.mask) {
        cairn_write_uint(cairn_map_key(map, "mask"), properties->mask);
    }
}

void cairn_body_write_streamed(cairn_buffer *out, cairn_identity identity,
                               const cairn_body_properties *properties)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_uint(cairn_map_key(&map, "id"), properties->tag);
    write_name(&map, identity);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_BODY_TYPE_NAMES[properties->type]);
    cairn_map_put_packed(&map, "shape", identity.metadata->shape->streamed);
    if (properties->sensor) {
        cairn_write_bool(cairn_map_key(&map, "sensor"), true);
    }
    write_character(&map, properties);
    write_filter(&map, properties);
    if (properties->distribution.has_center) {
        cairn_write_vec3(cairn_map_key(&map, "center_of_mass"), properties->distribution.center);
    }
    cairn_map_put_name(&map, "owner", identity.metadata->owner);
    cairn_metadata_write_layers(&map, identity.metadata);
    cairn_map_put_name(&map, "color", identity.metadata->color);
    if (identity.metadata->data.size > 0) {
        cairn_user_data_write_streamed(cairn_map_key(&map, "data"), identity.metadata->data);
    }
    cairn_map_close(&map);
}

static void write_locks(cairn_buffer *out, uint8_t locks)
{
    cairn_write_array(out, (uint32_t)__builtin_popcount(locks));
    for (size_t i = 0; LOCKS[i]; i++) {
        if (locks >> i & 1) {
            cairn_write_string(out, LOCKS[i]);
        }
    }
}

static void write_property(cairn_buffer *out, property_kind kind, const void *value)
{
    switch (kind) {
    case TYPE:
        cairn_write_string(out, CAIRN_BODY_TYPE_NAMES[*(const cairn_body_type *)value]);
        break;
    case VECTOR:
        cairn_write_vec3(out, *(const cairn_vec3 *)value);
        break;
    case SWITCH:
        cairn_write_bool(out, *(const bool *)value);
        break;
    case BITS:
        cairn_write_uint(out, *(const uint32_t *)value);
        break;
    case LOCK_LIST:
        write_locks(out, *(const uint8_t *)value);
        break;
    default:
        cairn_write_float(out, *(const float *)value);
    }
}

static void write_properties(cairn_map_builder *map, cairn_body_properties properties)
{
    const cairn_body_properties defaults = cairn_body_default_def().properties;
    if (properties.mass > 0) {
        properties.density = defaults.density;
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(PROPERTIES); i++) {
        const property *entry = &PROPERTIES[i];
        const char *value = (const char *)&properties + entry->offset;
        if (memcmp(value, (const char *)&defaults + entry->offset, entry->size) != 0) {
            write_property(cairn_map_key(map, entry->key), entry->kind, value);
        }
    }
}

static void write_state(cairn_map_builder *map, const cairn_body_state *state)
{
    cairn_write_position(cairn_map_key(map, "position"), state->pose.position);
    if (!vec3_is_zero(quat_vector(state->pose.rotation))) {
        cairn_write_quat(cairn_map_key(map, "rotation"), state->pose.rotation);
    }
    if (!vec3_is_zero(state->velocity)) {
        cairn_write_vec3(cairn_map_key(map, "velocity"), state->velocity);
    }
    if (!vec3_is_zero(state->angular_velocity)) {
        cairn_write_vec3(cairn_map_key(map, "angular_velocity"), state->angular_velocity);
    }
    if (state->asleep) {
        cairn_write_bool(cairn_map_key(map, "asleep"), true);
    }
}

void cairn_body_write_keys(cairn_map_builder *map, const cairn_body_record *body)
{
    write_name(map, body->identity);
    cairn_map_put_packed(map, "shape", body->identity.metadata->shape->source);
    write_state(map, &body->def.state);
    write_properties(map, body->def.properties);
    cairn_mass_distribution_write_keys(map, &body->def.properties.distribution);
    write_character(map, &body->def.properties);
    cairn_map_put_name(map, "owner", body->identity.metadata->owner);
    cairn_metadata_write_layers(map, body->identity.metadata);
    cairn_map_put_name(map, "color", body->identity.metadata->color);
    if (body->identity.metadata->data.size > 0) {
        cairn_map_put_packed(map, "data", body->identity.metadata->data);
    }
}
