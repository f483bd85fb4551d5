/* Finds a quantised world's bodies by cell, by name and by owner. Keeping it up costs a look-up for
 * each body that changes, and a note for each channel that watches that body's cell. */
#pragma once

#include "server/replication/focus/cell_map.h"

typedef struct cairn_indexed_body {
    cairn_id id;
    cairn_cell *cell;
    uint32_t place; /* among the cell's members */
    cairn_profile *profile;
    uint64_t name; /* its cairn_profile_key; 0 for none */
    cairn_revision noted_at;
} cairn_indexed_body;

typedef struct cairn_owned_bodies {
    uint64_t owner;
    cairn_id_array ids;
} cairn_owned_bodies;

typedef struct cairn_body_index {
    const cairn_quantised_world *world;
    cairn_cell_map cells;
    cairn_profiles profiles;
    CAIRN_ARRAY(cairn_indexed_body) bodies;
    cairn_index_map index_of_id, index_of_name;
    CAIRN_ARRAY(cairn_owned_bodies) owners;
    cairn_index_map index_of_owner;
} cairn_body_index;

/* Indexes the world as it is. */
void cairn_body_index_init(cairn_body_index *index, const cairn_quantised_world *world,
                           double margin);

/* No cell may be watched. It does not look at the world, which may have been replaced. */
void cairn_body_index_free(cairn_body_index *index);

/* Follows changes, not full ones, that the world has just taken. True if any body changed. */
bool cairn_body_index_apply(cairn_body_index *index, const cairn_changes *changes);

/* NULL if there is none. They last until the next changes. */
const cairn_indexed_body *cairn_body_index_find(const cairn_body_index *index, cairn_id id);
const cairn_indexed_body *cairn_body_index_find_name(const cairn_body_index *index, uint64_t name);
const cairn_id_array *cairn_body_index_owned_by(const cairn_body_index *index, uint64_t owner);
