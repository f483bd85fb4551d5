#include "proto/stream/model/replica.h"

#include <inttypes.h>

enum {
    KEPT_DEFINITION_BYTES = 64 * 1024 /* more is given back once the state that needed it is over */
};

void cairn_replica_begin(cairn_replica *replica, bool full)
{
    if (replica->changes.definitions.capacity > KEPT_DEFINITION_BYTES) {
        cairn_changes_free(&replica->changes);
    }
    cairn_changes_clear(&replica->changes);
    replica->changes.full = full;
    replica->state++;
    replica->unplaced = 0;
    replica->slot = replica->period = replica->released.count = 0;
    if (full) {
        cairn_shape_table_free(&replica->shapes);
        replica->bodies.count = replica->unhashed.count = 0;
        replica->hash = 0;
        cairn_index_map_free(&replica->index_of_id);
    }
}

cairn_replica_body *cairn_replica_find(const cairn_replica *replica, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&replica->index_of_id, id);
    return index != CAIRN_NO_INDEX ? &replica->bodies.items[index] : NULL;
}

static void update_hash(cairn_replica *replica, cairn_replica_body *body)
{
    if (body->is_unhashed) {
        replica->hash -= body->hash;
        body->hash = cairn_row_hash(&body->row);
        body->is_unhashed = false;
        replica->hash += body->hash;
    }
}

static void update_hashes(cairn_replica *replica)
{
    while (replica->unhashed.count > 0) {
        const uint32_t index = cairn_array_pop(&replica->unhashed);
        if (index < replica->bodies.count) {
            update_hash(replica, &replica->bodies.items[index]);
        }
    }
}

static bool is_listed(const cairn_replica *replica, const cairn_replica_body *body)
{
    return body->defined_in == replica->state || body->placed_in == replica->state;
}

static bool refuse_repeat(cairn_id id, cairn_error *error)
{
    return cairn_damaged(error, "body %" PRIu64 " is listed twice, or out of turn", id);
}

bool cairn_replica_remove(cairn_replica *replica, cairn_id id, cairn_error *error)
{
    cairn_replica_body *body = cairn_replica_find(replica, id);
    if (!body) {
        return true;
    }
    if (is_listed(replica, body)) {
        return refuse_repeat(id, error);
    }
    if (!cairn_array_try_push(&replica->changes.removed, id)) {
        return cairn_no_memory_for_state(error);
    }
    const uint32_t index = (uint32_t)(body - replica->bodies.items);
    update_hash(replica, &replica->bodies.items[replica->bodies.count - 1]); /* it will move */
    replica->hash -= body->hash;
    cairn_index_map_remove(&replica->index_of_id, id);
    cairn_array_swap_remove(&replica->bodies, index);
    if (index < replica->bodies.count) {
        /* Cannot fail: the map has just lost a key. */
        cairn_index_map_try_put(&replica->index_of_id, body->row.id, index);
    }
    return true;
}

bool cairn_replica_release(cairn_replica *replica, cairn_id id, cairn_error *error)
{
    if (replica->slot == 0) {
        return cairn_replica_remove(replica, id, error);
    }
    cairn_replica_body *body = cairn_replica_find(replica, id);
    if (!body || body->slot != replica->slot) {
        return true;
    }
    body->slot = 0;
    return cairn_array_try_push(&replica->released, id) || cairn_no_memory_for_state(error);
}

static bool add(cairn_replica *replica, cairn_id id, cairn_replica_body **body, cairn_error *error)
{
    if (id == CAIRN_NO_ID) {
        return cairn_damaged(error, "a body has no id above 0");
    }
    if (replica->bodies.count >= replica->limits.max_bodies) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "the world has over %" PRIu32 " bodies",
                          replica->limits.max_bodies);
    }
    if (!cairn_array_try_reserve(&replica->bodies, replica->bodies.count + 1) ||
        !cairn_index_map_try_put(&replica->index_of_id, id, replica->bodies.count)) {
        return cairn_no_memory_for_state(error);
    }
    *body = &replica->bodies.items[replica->bodies.count++];
    **body = (cairn_replica_body){.row.id = id};
    return true;
}

bool cairn_replica_define(cairn_replica *replica, cairn_id id, size_t offset,
                          cairn_replica_body **body, cairn_error *error)
{
    if (replica->changes.definitions.size > replica->limits.max_definition_bytes) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "a state's definitions take over %zu bytes",
                          replica->limits.max_definition_bytes);
    }
    *body = cairn_replica_find(replica, id);
    if (!*body && !add(replica, id, body, error)) {
        return false;
    }
    if (is_listed(replica, *body)) {
        return refuse_repeat(id, error);
    }
    (*body)->defined_in = replica->state;
    (*body)->slot = replica->slot;
    replica->unplaced++;
    return cairn_changes_add_written(&replica->changes, id, offset) ||
           cairn_no_memory_for_state(error);
}

bool cairn_replica_place(cairn_replica *replica, cairn_replica_body *body, const cairn_pose *pose,
                         uint32_t flags, cairn_vec3 spin, cairn_error *error)
{
    if (body->placed_in == replica->state) {
        return refuse_repeat(body->row.id, error);
    }
    const cairn_row row = {body->row.id, *pose, flags, replica->period, spin};
    const uint32_t index = (uint32_t)(body - replica->bodies.items);
    if (!cairn_array_try_push(&replica->changes.rows, row) ||
        (!body->is_unhashed && !cairn_array_try_push(&replica->unhashed, index))) {
        return cairn_no_memory_for_state(error);
    }
    replica->unplaced -= body->defined_in == replica->state;
    body->placed_in = replica->state;
    body->row.pose = *pose;
    body->row.flags = flags & CAIRN_ROW_ASLEEP;
    body->is_unhashed = true;
    return true;
}

bool cairn_replica_end(cairn_replica *replica, const cairn_state_header *header, cairn_error *error)
{
    cairn_changes *changes = &replica->changes;
    changes->epoch = header->epoch;
    changes->tick = header->tick;
    changes->since = header->since;
    changes->dropped_seconds = header->dropped_seconds;
    changes->paused = header->paused;
    if (header->has_hash || replica->unhashed.count > replica->bodies.count) {
        update_hashes(replica);
    }
    return replica->unplaced == 0 ||
           cairn_damaged(error, "%" PRIu32 " added bodies have no row", replica->unplaced);
}

bool cairn_replica_copy(cairn_replica *to, const cairn_replica *from)
{
    *to = (cairn_replica){.limits = from->limits, .hash = from->hash, .state = from->state};
    bool has_room = cairn_array_try_reserve(&to->bodies, from->bodies.count) &&
                    cairn_shape_table_copy(&to->shapes, &from->shapes);
    for (uint32_t i = 0; has_room && i < from->bodies.count; i++) {
        to->bodies.items[to->bodies.count++] = from->bodies.items[i];
        update_hash(to, &to->bodies.items[i]);
        has_room = cairn_index_map_try_put(&to->index_of_id, from->bodies.items[i].row.id, i);
    }
    return has_room;
}

void cairn_replica_free(cairn_replica *replica)
{
    cairn_array_free(&replica->bodies);
    cairn_array_free(&replica->released);
    cairn_array_free(&replica->unhashed);
    cairn_shape_table_free(&replica->shapes);
    cairn_index_map_free(&replica->index_of_id);
    cairn_changes_free(&replica->changes);
}
