#include "server/replication/focus/profile.h"

#include "common/containers/hash_seed.h"
#include "proto/schema/shape.h"
#include "proto/stream/model/shape_table.h"
#include "proto/value/document.h"

static const cairn_body_bounds UNBOUNDED = {.radius = INFINITY};

uint64_t cairn_profile_key(cairn_bytes name)
{
    return cairn_hash_bytes(cairn_hash_seed(), name.data, name.size) | 1;
}

static cairn_body_bounds bounds_of_box(cairn_vec3 low, cairn_vec3 high)
{
    const cairn_vec3 half_size = vec3_scale(vec3_sub(high, low), 0.5f);
    return (cairn_body_bounds){vec3_add(low, half_size), half_size, vec3_length(half_size)};
}

static cairn_body_bounds bounds_of_points(const cairn_vec3 *points, uint32_t count)
{
    cairn_vec3 low = count > 0 ? points[0] : (cairn_vec3){0};
    cairn_vec3 high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = vec3_min(low, points[i]);
        high = vec3_max(high, points[i]);
    }
    return bounds_of_box(low, high);
}

static cairn_body_bounds bounds_of_field(const cairn_heightfield *field)
{
    return bounds_of_box((cairn_vec3){0, cairn_heightfield_y(field, 0), 0},
                         (cairn_vec3){(float)((field->columns - 1) * field->cell),
                                      cairn_heightfield_y(field, CAIRN_MAX_HEIGHT_SAMPLE),
                                      (float)((field->rows - 1) * field->cell)});
}

/* Half the size, along the axes, of a box that is turned. */
static cairn_vec3 turned_half_size(cairn_quat rotation, cairn_vec3 half)
{
    return vec3_add(vec3_abs(quat_rotate(rotation, (cairn_vec3){half.x, 0, 0})),
                    vec3_add(vec3_abs(quat_rotate(rotation, (cairn_vec3){0, half.y, 0})),
                             vec3_abs(quat_rotate(rotation, (cairn_vec3){0, 0, half.z}))));
}

static cairn_body_bounds bounds_of_shape(const cairn_shape_description *shape);

static cairn_body_bounds bounds_of_children(const cairn_shape_description *compound)
{
    cairn_vec3 low = {0};
    cairn_vec3 high = {0};
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const cairn_shape_description *child = &compound->children[i];
        const cairn_body_bounds part = bounds_of_shape(child);
        if (isinf(part.radius)) {
            return UNBOUNDED;
        }
        const cairn_vec3 centre = vec3_add(position_to_vec3(child->pose.position),
                                           quat_rotate(child->pose.rotation, part.centre));
        const cairn_vec3 half = turned_half_size(child->pose.rotation, part.half_size);
        low = i == 0 ? vec3_sub(centre, half) : vec3_min(low, vec3_sub(centre, half));
        high = i == 0 ? vec3_add(centre, half) : vec3_max(high, vec3_add(centre, half));
    }
    return bounds_of_box(low, high);
}

static cairn_body_bounds bounds_of_shape(const cairn_shape_description *shape)
{
    if (!shape->is_known) {
        return UNBOUNDED;
    }
    const float radius = (float)shape->radius;
    const float half_length = (float)shape->length / 2;
    const cairn_vec3 half_size = {(float)shape->size[0] / 2, (float)shape->size[1] / 2,
                                  (float)shape->size[2] / 2};
    switch (shape->type) {
    case CAIRN_SHAPE_SPHERE:
    case CAIRN_SHAPE_CAPSULE:
        return (cairn_body_bounds){.half_size = {radius, half_length + radius, radius},
                                   .radius = half_length + radius};
    case CAIRN_SHAPE_CYLINDER:
        return (cairn_body_bounds){.half_size = {radius, half_length, radius},
                                   .radius = hypotf(radius, half_length)};
    case CAIRN_SHAPE_BOX:
        return bounds_of_box(vec3_negate(half_size), half_size);
    case CAIRN_SHAPE_HULL:
    case CAIRN_SHAPE_MESH:
        return bounds_of_points(shape->points, shape->point_count);
    case CAIRN_SHAPE_HEIGHTFIELD:
        return bounds_of_field(&shape->heightfield);
    case CAIRN_SHAPE_COMPOUND:
        return bounds_of_children(shape);
    }
    return UNBOUNDED;
}

/* What cannot be read, as from a later server behind a relay, is near to everyone. */
static void parse(cairn_profile *profile, cairn_bytes template)
{
    cairn_error error;
    cairn_document document;
    cairn_document_parse(template, CAIRN_DOCUMENT_ANY_SIZE, &document, &error);
    cairn_text owner;
    if (cairn_value_to_text(cairn_value_find(&document.root, "owner"), &owner)) {
        profile->owner = cairn_profile_key((cairn_bytes){(const uint8_t *)owner.data, owner.size});
    }
    profile->is_static = cairn_value_is_string(cairn_value_find(&document.root, "type"), "static");
    cairn_shape_arena arena = {.limit = SIZE_MAX};
    const cairn_shape_parser parser = {&arena, CAIRN_DOCUMENT_MAX_DEPTH, .from_server = true};
    const cairn_fields fields = {cairn_value_find(&document.root, "shape"), &error};
    cairn_shape_description shape;
    profile->bounds =
        cairn_shape_parse(&parser, fields, &shape) ? bounds_of_shape(&shape) : UNBOUNDED;
    cairn_shape_arena_free(&arena);
    cairn_document_free(&document);
}

static cairn_template *intern(cairn_profiles *profiles, cairn_bytes bytes)
{
    cairn_template *interned = cairn_templates_acquire(&profiles->interned, bytes);
    if (!interned) {
        cairn_out_of_memory();
    }
    return interned;
}

static void index_shape(cairn_profiles *profiles, uint32_t index)
{
    const cairn_large_shape *shape = profiles->shapes.items[index];
    cairn_index_map_put(&profiles->index_of_shape_bytes, (uintptr_t)shape->bytes, index);
    cairn_index_map_put(&profiles->index_of_shape_number, shape->number, index);
}

static cairn_large_shape *acquire_shape(cairn_profiles *profiles, cairn_bytes bytes)
{
    cairn_template *interned = intern(profiles, bytes);
    uint32_t index = cairn_index_map_get(&profiles->index_of_shape_bytes, (uintptr_t)interned);
    if (index == CAIRN_NO_INDEX) {
        const cairn_large_shape shape = {++profiles->shapes_made, .bytes = interned};
        index = profiles->shapes.count;
        cairn_array_push(&profiles->shapes, cairn_duplicate(&shape, sizeof shape));
        index_shape(profiles, index);
    }
    profiles->shapes.items[index]->users++;
    return profiles->shapes.items[index];
}

static void release_shape(cairn_profiles *profiles, cairn_large_shape *shape)
{
    cairn_template *bytes = shape->bytes;
    if (--shape->users == 0) {
        const uint32_t index = cairn_index_map_get(&profiles->index_of_shape_number, shape->number);
        cairn_index_map_remove(&profiles->index_of_shape_number, shape->number);
        cairn_index_map_remove(&profiles->index_of_shape_bytes, (uintptr_t)bytes);
        cairn_array_swap_remove(&profiles->shapes, index);
        if (index < profiles->shapes.count) {
            index_shape(profiles, index);
        }
        profiles->shapes_dropped++;
        free(shape);
    }
    cairn_templates_release(&profiles->interned, bytes);
}

static void set_shape_aside(cairn_profiles *profiles, cairn_profile *profile, cairn_bytes template)
{
    cairn_bytes shape;
    if (!cairn_definition_find(template, "shape", &shape) || shape.size < CAIRN_LARGE_SHAPE_SIZE) {
        return;
    }
    profile->large_shape = acquire_shape(profiles, shape);
    cairn_buffer shortened = {0};
    cairn_shape_reference_write(&shortened, template, shape, profile->large_shape->number);
    if (shortened.failed) {
        cairn_out_of_memory();
    }
    profile->short_template = intern(profiles, cairn_buffer_bytes(&shortened));
    cairn_buffer_free(&shortened);
}

cairn_profile *cairn_profiles_acquire(cairn_profiles *profiles, cairn_template *template)
{
    uint32_t index = cairn_index_map_get(&profiles->index_of_template, (uintptr_t) template);
    if (index == CAIRN_NO_INDEX) {
        const cairn_bytes bytes = {template->bytes, template->size};
        cairn_profile *made = cairn_allocate(1, sizeof *made);
        made->template = template;
        cairn_template_ref(template);
        parse(made, bytes);
        set_shape_aside(profiles, made, bytes);
        index = profiles->all.count;
        cairn_array_push(&profiles->all, made);
        cairn_index_map_put(&profiles->index_of_template, (uintptr_t) template, index);
    }
    profiles->all.items[index]->users++;
    return profiles->all.items[index];
}

void cairn_profiles_release(cairn_profiles *profiles, cairn_profile *profile)
{
    if (--profile->users > 0) {
        return;
    }
    const uintptr_t key = (uintptr_t)profile->template;
    const uint32_t index = cairn_index_map_get(&profiles->index_of_template, key);
    cairn_index_map_remove(&profiles->index_of_template, key);
    cairn_array_swap_remove(&profiles->all, index);
    if (index < profiles->all.count) {
        cairn_index_map_put(&profiles->index_of_template,
                            (uintptr_t)profiles->all.items[index]->template, index);
    }
    if (profile->large_shape) {
        release_shape(profiles, profile->large_shape);
        cairn_templates_release(&profiles->interned, profile->short_template);
    }
    cairn_template_unref(profile->template);
    free(profile);
}

const cairn_large_shape *cairn_profiles_find_shape(const cairn_profiles *profiles, uint32_t number)
{
    const uint32_t index = cairn_index_map_get(&profiles->index_of_shape_number, number);
    return index != CAIRN_NO_INDEX ? profiles->shapes.items[index] : NULL;
}

void cairn_profiles_free(cairn_profiles *profiles)
{
    cairn_array_free(&profiles->all);
    cairn_array_free(&profiles->shapes);
    cairn_index_map_free(&profiles->index_of_template);
    cairn_index_map_free(&profiles->index_of_shape_bytes);
    cairn_index_map_free(&profiles->index_of_shape_number);
    cairn_templates_free(&profiles->interned);
}
