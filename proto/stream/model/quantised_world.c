#include "proto/stream/model/quantised_world.h"

#include <inttypes.h>

cairn_quantised_body *cairn_quantised_world_find(const cairn_quantised_world *world, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&world->index_of_id, id);
    return index != CAIRN_NO_INDEX ? &world->bodies.items[index] : NULL;
}

static uint32_t hidden_hash_of(const cairn_quantised_body *body)
{
    return cairn_quantised_body_is_hidden(body) ? body->hash : 0;
}

void cairn_quantised_world_place(cairn_quantised_world *world, cairn_quantised_body *body,
                                 const cairn_grid_pose *pose, bool asleep)
{
    const cairn_row row = {body->id, cairn_grid_expand(pose, world->format.precision),
                           asleep ? CAIRN_ROW_ASLEEP : 0};
    world->hash -= body->hash;
    world->hidden_hash -= hidden_hash_of(body);
    body->pose = *pose;
    body->asleep = asleep;
    body->hash = cairn_row_hash(&row);
    world->hash += body->hash;
    world->hidden_hash += hidden_hash_of(body);
}

static cairn_quantised_body *find_or_add(cairn_quantised_world *world, cairn_id id)
{
    cairn_quantised_body *body = cairn_quantised_world_find(world, id);
    if (!body && cairn_array_try_reserve(&world->bodies, world->bodies.count + 1) &&
        cairn_index_map_try_put(&world->index_of_id, id, world->bodies.count)) {
        body = &world->bodies.items[world->bodies.count++];
        *body = (cairn_quantised_body){.id = id};
        cairn_quantised_world_place(world, body, &(cairn_grid_pose){0}, false);
    }
    return body;
}

static void release_definition(cairn_quantised_world *world, cairn_quantised_body *body)
{
    world->hidden_hash -= hidden_hash_of(body);
    cairn_templates_release(&world->templates, body->template);
    world->name_bytes -= body->name_size;
    free(body->name);
}

static cairn_quantised_body *store(cairn_quantised_world *world, cairn_id id,
                                   const cairn_definition_parts *parts)
{
    cairn_template *template = cairn_templates_acquire(&world->templates, parts->template);
    uint8_t *name = parts->name.data ? malloc(parts->name.size + 1) : NULL;
    cairn_quantised_body *body =
        template && (name || !parts->name.data) ? find_or_add(world, id) : NULL;
    if (!body) {
        cairn_templates_release(&world->templates, template);
        free(name);
        return NULL;
    }
    release_definition(world, body);
    body->template = template;
    world->hidden_hash += hidden_hash_of(body);
    body->name = name ? memcpy(name, parts->name.data, parts->name.size) : NULL;
    body->name_size = (uint32_t)parts->name.size;
    body->defined_at = world->revision;
    world->name_bytes += body->name_size;
    return body;
}

cairn_quantised_body *cairn_quantised_world_define(cairn_quantised_world *world, cairn_id id,
                                                   cairn_bytes definition, cairn_error *error)
{
    cairn_definition_parts parts;
    const bool is_split = cairn_definition_split(definition, &world->scratch, &parts);
    if (id == CAIRN_NO_ID || (!is_split && !world->scratch.failed)) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST,
                        "body %" PRIu64 " needs an id above 0 and a definition that is one map",
                        id);
        return NULL;
    }
    cairn_quantised_body *body = is_split ? store(world, id, &parts) : NULL;
    if (!body) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "no memory to copy body %" PRIu64, id);
    }
    return body;
}

void cairn_quantised_world_remove(cairn_quantised_world *world, cairn_quantised_body *body)
{
    const uint32_t index = (uint32_t)(body - world->bodies.items);
    world->hash -= body->hash;
    release_definition(world, body);
    cairn_index_map_remove(&world->index_of_id, body->id);
    cairn_array_swap_remove(&world->bodies, index);
    if (index < world->bodies.count) {
        /* Cannot fail: the map has just lost a key. */
        cairn_index_map_try_put(&world->index_of_id, body->id, index);
    }
}

void cairn_quantised_world_clear(cairn_quantised_world *world)
{
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        release_definition(world, &world->bodies.items[i]);
    }
    cairn_array_free(&world->bodies);
    cairn_index_map_free(&world->index_of_id);
    cairn_templates_free(&world->templates);
    cairn_buffer_free(&world->scratch);
    world->hash = 0;
}
