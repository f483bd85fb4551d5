/* The encoder's copy of the world, in rounded poses. */
#pragma once

#include "proto/stream/focus.h"
#include "proto/stream/model/definition.h"
#include "proto/stream/model/grid.h"
#include "proto/stream/model/templates.h"

/* Counts the changes that a quantised world has taken. Ticks cannot: they stand still in a pause.
 */
typedef uint64_t cairn_revision;

typedef struct cairn_quantised_body {
    cairn_id id;
    cairn_grid_pose pose;
    uint32_t hash;
    cairn_revision changed_at;
    cairn_revision defined_at;
    cairn_revision teleported_at;
    cairn_template *template;
    uint8_t *name; /* owned; NULL for none */
    uint32_t name_size;
    bool asleep;
    cairn_vec3 spin; /* as a cairn_row's, as of its last one */
} cairn_quantised_body;

/* From clients that see only the default layer. */
static inline bool cairn_quantised_body_is_hidden(const cairn_quantised_body *body)
{
    return body->template && !(body->template->layers & CAIRN_DEFAULT_LAYERS);
}

/* A zeroed one is empty. */
typedef struct cairn_quantised_world {
    cairn_stream_format format;
    cairn_revision revision;
    uint64_t epoch;
    uint64_t tick;
    double dropped_seconds;
    bool paused;
    uint32_t hash;
    uint32_t hidden_hash; /* the part of it from bodies that are not on the default layer */
    CAIRN_ARRAY(cairn_quantised_body) bodies;
    cairn_index_map index_of_id;
    size_t name_bytes;
    cairn_templates templates;
    cairn_buffer scratch;
} cairn_quantised_world;

/* NULL if absent. Adding or removing a body moves the others. */
cairn_quantised_body *cairn_quantised_world_find(const cairn_quantised_world *world, cairn_id id);

/* Gives the body with this id, new or not, its definition. A new one is at the origin. */
cairn_quantised_body *cairn_quantised_world_define(cairn_quantised_world *world, cairn_id id,
                                                   cairn_bytes definition, cairn_error *error);

void cairn_quantised_world_place(cairn_quantised_world *world, cairn_quantised_body *body,
                                 const cairn_grid_pose *pose, bool asleep);
void cairn_quantised_world_remove(cairn_quantised_world *world, cairn_quantised_body *body);

/* Removes every body and releases all memory. The quantised world can be used again. */
void cairn_quantised_world_clear(cairn_quantised_world *world);

static inline cairn_definition_parts
cairn_quantised_world_definition(const cairn_quantised_body *body)
{
    return (cairn_definition_parts){{body->name, body->name_size},
                                    {body->template->bytes, body->template->size}};
}
