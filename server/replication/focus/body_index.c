#include "server/replication/focus/body_index.h"

static cairn_indexed_body *look_up(const cairn_body_index *index, const cairn_index_map *map,
                                   uint64_t key)
{
    const uint32_t at = key != 0 ? cairn_index_map_get(map, key) : CAIRN_NO_INDEX;
    return at != CAIRN_NO_INDEX ? &index->bodies.items[at] : NULL;
}

const cairn_indexed_body *cairn_body_index_find(const cairn_body_index *index, cairn_id id)
{
    return look_up(index, &index->index_of_id, id);
}

const cairn_indexed_body *cairn_body_index_find_name(const cairn_body_index *index, uint64_t name)
{
    return look_up(index, &index->index_of_name, name);
}

const cairn_id_array *cairn_body_index_owned_by(const cairn_body_index *index, uint64_t owner)
{
    const uint32_t at =
        owner != 0 ? cairn_index_map_get(&index->index_of_owner, owner) : CAIRN_NO_INDEX;
    return at != CAIRN_NO_INDEX ? &index->owners.items[at].ids : NULL;
}

static void note_roster(cairn_cell *cell, cairn_id id, bool departs)
{
    for (cairn_list_node *node = cell->watchers.next; node != &cell->watchers; node = node->next) {
        cairn_cell_changes *changes = CAIRN_CONTAINER_OF(node, cairn_cell_changes, node);
        changes->has_departures |= departs;
        cairn_array_push(&changes->roster, id);
        cairn_array_push(&changes->moved, id); /* it may have gone, and come back elsewhere */
    }
}

static void note_move(const cairn_indexed_body *body)
{
    cairn_list_node *watchers = &body->cell->watchers;
    for (cairn_list_node *node = watchers->next; node != watchers; node = node->next) {
        cairn_cell_changes *changes = CAIRN_CONTAINER_OF(node, cairn_cell_changes, node);
        if (body->noted_at <= changes->moves_taken) {
            cairn_array_push(&changes->moved, body->id);
        }
    }
}

static void leave_cell(cairn_body_index *index, const cairn_indexed_body *body)
{
    cairn_cell *cell = body->cell;
    cairn_array_swap_remove(&cell->members, body->place);
    if (body->place < cell->members.count) {
        look_up(index, &index->index_of_id, cell->members.items[body->place])->place = body->place;
    }
    cell->emptied_at = index->world->tick;
    note_roster(cell, body->id, true);
    cairn_cell_map_release(&index->cells, cell);
}

/* True if it changed cell. */
static bool place(cairn_body_index *index, cairn_indexed_body *body,
                  const cairn_quantised_body *source)
{
    const cairn_pose pose = cairn_grid_expand(&source->pose, index->world->format.precision);
    cairn_cell *cell = cairn_cell_map_place(&index->cells, body->cell, body->profile, &pose);
    if (cell == body->cell) {
        return false;
    }
    if (body->cell) {
        leave_cell(index, body);
    }
    body->cell = cell;
    body->place = cell->members.count;
    cairn_array_push(&cell->members, body->id);
    return true;
}

static void add_owned(cairn_body_index *index, uint64_t owner, cairn_id id)
{
    if (!cairn_body_index_owned_by(index, owner)) {
        cairn_index_map_put(&index->index_of_owner, owner, index->owners.count);
        cairn_array_push(&index->owners, (cairn_owned_bodies){owner});
    }
    cairn_id_array *ids =
        &index->owners.items[cairn_index_map_get(&index->index_of_owner, owner)].ids;
    cairn_array_push(ids, id);
}

static void remove_owned(cairn_body_index *index, uint64_t owner, cairn_id id)
{
    const uint32_t at = cairn_index_map_get(&index->index_of_owner, owner);
    cairn_id_array *ids = &index->owners.items[at].ids;
    uint32_t place = 0;
    while (ids->items[place] != id) {
        place++;
    }
    cairn_array_swap_remove(ids, place);
    if (ids->count == 0) {
        cairn_array_free(ids);
        cairn_index_map_remove(&index->index_of_owner, owner);
        cairn_array_swap_remove(&index->owners, at);
        if (at < index->owners.count) {
            cairn_index_map_put(&index->index_of_owner, index->owners.items[at].owner, at);
        }
    }
}

static void undefine(cairn_body_index *index, const cairn_indexed_body *body)
{
    if (look_up(index, &index->index_of_name, body->name) == body) {
        cairn_index_map_remove(&index->index_of_name, body->name);
    }
    if (body->profile->owner != 0) {
        remove_owned(index, body->profile->owner, body->id);
    }
    cairn_profiles_release(&index->profiles, body->profile);
}

static void define(cairn_body_index *index, const cairn_quantised_body *source)
{
    cairn_profile *profile = cairn_profiles_acquire(&index->profiles, source->template);
    cairn_indexed_body *body = look_up(index, &index->index_of_id, source->id);
    if (body) {
        undefine(index, body);
    } else {
        cairn_index_map_put(&index->index_of_id, source->id, index->bodies.count);
        cairn_array_push(&index->bodies, (cairn_indexed_body){source->id});
        body = &index->bodies.items[index->bodies.count - 1];
    }
    body->profile = profile;
    body->name =
        source->name ? cairn_profile_key((cairn_bytes){source->name, source->name_size}) : 0;
    body->noted_at = index->world->revision;
    if (body->name != 0) {
        cairn_index_map_put(&index->index_of_name, body->name,
                            (uint32_t)(body - index->bodies.items));
    }
    if (profile->owner != 0) {
        add_owned(index, profile->owner, body->id);
    }
    place(index, body, source);
    note_roster(body->cell, body->id, false);
}

static void remove_body(cairn_body_index *index, cairn_indexed_body *body)
{
    const uint32_t at = (uint32_t)(body - index->bodies.items);
    const cairn_indexed_body *last = &index->bodies.items[index->bodies.count - 1];
    leave_cell(index, body);
    undefine(index, body);
    cairn_index_map_remove(&index->index_of_id, body->id);
    if (last != body) {
        cairn_index_map_put(&index->index_of_id, last->id, at);
        if (look_up(index, &index->index_of_name, last->name) == last) {
            cairn_index_map_put(&index->index_of_name, last->name, at);
        }
    }
    cairn_array_swap_remove(&index->bodies, at);
}

/* True if the row changed its body. */
static bool apply_row(cairn_body_index *index, cairn_id id)
{
    const cairn_revision revision = index->world->revision;
    const cairn_quantised_body *source = cairn_quantised_world_find(index->world, id);
    cairn_indexed_body *body =
        source && source->changed_at == revision ? look_up(index, &index->index_of_id, id) : NULL;
    if (!body || body->noted_at == revision) {
        return false;
    }
    if (place(index, body, source)) {
        note_roster(body->cell, id, false);
    } else {
        note_move(body);
    }
    body->noted_at = revision;
    return true;
}

bool cairn_body_index_apply(cairn_body_index *index, const cairn_changes *changes)
{
    bool has_changed = changes->removed.count > 0 || changes->added.count > 0;
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        cairn_indexed_body *body = look_up(index, &index->index_of_id, changes->removed.items[i]);
        if (body) {
            remove_body(index, body);
        }
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        const cairn_quantised_body *source =
            cairn_quantised_world_find(index->world, changes->added.items[i].id);
        if (source) {
            define(index, source);
        }
    }
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        has_changed |= apply_row(index, changes->rows.items[i].id);
    }
    return has_changed;
}

void cairn_body_index_init(cairn_body_index *index, const cairn_quantised_world *world,
                           double margin)
{
    *index = (cairn_body_index){.world = world};
    cairn_cell_map_init(&index->cells, margin);
    cairn_array_reserve(&index->bodies, world->bodies.count);
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        define(index, &world->bodies.items[i]);
    }
}

void cairn_body_index_free(cairn_body_index *index)
{
    for (uint32_t i = 0; i < index->bodies.count; i++) {
        const cairn_indexed_body *body = &index->bodies.items[i];
        body->cell->members.count--;
        cairn_cell_map_release(&index->cells, body->cell);
        cairn_profiles_release(&index->profiles, body->profile);
    }
    for (uint32_t i = 0; i < index->owners.count; i++) {
        cairn_array_free(&index->owners.items[i].ids);
    }
    cairn_array_free(&index->owners);
    cairn_array_free(&index->bodies);
    cairn_index_map_free(&index->index_of_id);
    cairn_index_map_free(&index->index_of_name);
    cairn_index_map_free(&index->index_of_owner);
    cairn_profiles_free(&index->profiles);
    cairn_cell_map_free(&index->cells);
}
