#include "proto/stream/model/mirror.h"

#include <inttypes.h>

cairn_mirror_body *cairn_mirror_find(const cairn_mirror *mirror, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&mirror->index_of_id, id);
    return index != CAIRN_NO_INDEX ? &mirror->bodies.items[index] : NULL;
}

void cairn_mirror_place(cairn_mirror *mirror, cairn_mirror_body *body, const cairn_grid_pose *pose,
                        bool asleep)
{
    const cairn_row row = {body->id, cairn_grid_expand(pose, mirror->format.precision),
                           asleep ? CAIRN_ROW_ASLEEP : 0};
    mirror->hash -= body->hash;
    body->pose = *pose;
    body->asleep = asleep;
    body->hash = cairn_row_hash(&row);
    mirror->hash += body->hash;
}

static cairn_mirror_body *find_or_add(cairn_mirror *mirror, cairn_id id)
{
    cairn_mirror_body *body = cairn_mirror_find(mirror, id);
    if (!body && cairn_array_try_reserve(&mirror->bodies, mirror->bodies.count + 1) &&
        cairn_index_map_try_put(&mirror->index_of_id, id, mirror->bodies.count)) {
        body = &mirror->bodies.items[mirror->bodies.count++];
        *body = (cairn_mirror_body){.id = id};
        cairn_mirror_place(mirror, body, &(cairn_grid_pose){0}, false);
    }
    return body;
}

static void release_definition(cairn_mirror *mirror, cairn_mirror_body *body)
{
    cairn_templates_release(&mirror->templates, body->template);
    mirror->name_bytes -= body->name_size;
    free(body->name);
}

static cairn_mirror_body *store(cairn_mirror *mirror, cairn_id id,
                                const cairn_definition_parts *parts)
{
    cairn_template *template = cairn_templates_acquire(&mirror->templates, parts->template);
    uint8_t *name = parts->name.data ? malloc(parts->name.size + 1) : NULL;
    cairn_mirror_body *body =
        template && (name || !parts->name.data) ? find_or_add(mirror, id) : NULL;
    if (!body) {
        cairn_templates_release(&mirror->templates, template);
        free(name);
        return NULL;
    }
    release_definition(mirror, body);
    body->template = template;
    body->name = name ? memcpy(name, parts->name.data, parts->name.size) : NULL;
    body->name_size = (uint32_t)parts->name.size;
    body->defined_at = mirror->revision;
    mirror->name_bytes += body->name_size;
    return body;
}

cairn_mirror_body *cairn_mirror_define(cairn_mirror *mirror, cairn_id id, cairn_bytes definition,
                                       cairn_error *error)
{
    cairn_definition_parts parts;
    const bool is_split = cairn_definition_split(definition, &mirror->scratch, &parts);
    if (id == CAIRN_NO_ID || (!is_split && !mirror->scratch.failed)) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST,
                        "body %" PRIu64 " needs an id above 0 and a definition that is one map",
                        id);
        return NULL;
    }
    cairn_mirror_body *body = is_split ? store(mirror, id, &parts) : NULL;
    if (!body) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "no memory to mirror body %" PRIu64, id);
    }
    return body;
}

void cairn_mirror_remove(cairn_mirror *mirror, cairn_mirror_body *body)
{
    const uint32_t index = (uint32_t)(body - mirror->bodies.items);
    mirror->hash -= body->hash;
    release_definition(mirror, body);
    cairn_index_map_remove(&mirror->index_of_id, body->id);
    cairn_array_swap_remove(&mirror->bodies, index);
    if (index < mirror->bodies.count) {
        /* Cannot fail: the map has just lost a key. */
        cairn_index_map_try_put(&mirror->index_of_id, body->id, index);
    }
}

void cairn_mirror_clear(cairn_mirror *mirror)
{
    for (uint32_t i = 0; i < mirror->bodies.count; i++) {
        release_definition(mirror, &mirror->bodies.items[i]);
    }
    cairn_array_free(&mirror->bodies);
    cairn_index_map_free(&mirror->index_of_id);
    cairn_templates_free(&mirror->templates);
    cairn_buffer_free(&mirror->scratch);
    mirror->hash = 0;
}
