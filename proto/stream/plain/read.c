#include "proto/stream/plain/plain.h"

#include "proto/value/writer.h"

#include <inttypes.h>

/* No precision reaches this far, and differences of such positions still fit a float. */
static const double farthest_metres = 1e9;

/* Leaves room for any rounding, but not for a quaternion that cannot be normalised. */
static const double unit_tolerance = 0.1;

static bool read_flag(const msgpack_object *state, const char *key)
{
    bool flag = false;
    cairn_value_to_bool(cairn_value_find(state, key), &flag);
    return flag;
}

static uint8_t read_bits(const msgpack_object *stream, const char *key, uint8_t fallback)
{
    uint64_t bits = fallback;
    cairn_value_to_uint(cairn_value_find(stream, key), &bits);
    return bits < UINT8_MAX ? (uint8_t)bits : UINT8_MAX;
}

static void read_stream(const msgpack_object *stream, cairn_state_header *header)
{
    const cairn_precision usual = CAIRN_DEFAULT_PRECISION;
    header->rate = 0;
    header->format = (cairn_stream_format){
        .precision = {read_bits(stream, "position_bits", usual.position_bits),
                      read_bits(stream, "rotation_bits", usual.rotation_bits)}};
    cairn_value_to_real(cairn_value_find(stream, "rate"), &header->rate);
    cairn_value_to_real(cairn_value_find(stream, "tick_rate"), &header->format.tick_rate);
}

bool cairn_plain_read_header(const msgpack_object *state, cairn_state_header *header,
                             cairn_error *error)
{
    if (!cairn_value_to_uint(cairn_value_find(state, "tick"), &header->tick)) {
        return cairn_damaged(error, "it has no tick");
    }
    header->since = header->tick;
    cairn_value_to_uint(cairn_value_find(state, "since"), &header->since);
    header->paused = read_flag(state, "paused");
    header->full = read_flag(state, "full");
    header->more = read_flag(state, "more");
    uint64_t hash = 0;
    header->has_hash = cairn_value_to_uint(cairn_value_find(state, "hash"), &hash);
    header->hash = (uint32_t)hash;
    if (header->full) {
        header->dropped_seconds = 0;
        cairn_value_to_uint(cairn_value_find(state, "epoch"), &header->epoch);
        read_stream(cairn_value_find(state, "stream"), header);
    }
    cairn_value_to_real(cairn_value_find(state, "dropped_seconds"), &header->dropped_seconds);
    return true;
}

static bool read_removed(const msgpack_object *item, cairn_replica *replica, cairn_error *error)
{
    cairn_id id = CAIRN_NO_ID;
    return cairn_value_to_uint(item, &id)
               ? cairn_replica_remove(replica, id, error)
               : cairn_damaged(error, "\"removed\" holds %s", cairn_value_kind(item));
}

static bool read_added(const msgpack_object *item, cairn_replica *replica, cairn_error *error)
{
    cairn_id id = CAIRN_NO_ID;
    cairn_value_to_uint(cairn_value_find(item, "id"), &id);
    const size_t offset = replica->changes.definitions.size;
    cairn_write_value(&replica->changes.definitions, item);
    cairn_replica_body *body = NULL;
    return cairn_replica_define(replica, id, offset, &body, error);
}

static bool read_pose(const msgpack_object *row, cairn_pose *pose)
{
    double n[7];
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(n); i++) {
        if (!cairn_value_to_number(cairn_value_at(row, 1 + i), &n[i]) ||
            !(fabs(n[i]) <= farthest_metres)) {
            return false;
        }
    }
    *pose = (cairn_pose){{n[0], n[1], n[2]}, {(float)n[3], (float)n[4], (float)n[5], (float)n[6]}};
    return fabsf(quat_dot(pose->rotation, pose->rotation) - 1) <= unit_tolerance;
}

static bool read_row(const msgpack_object *row, cairn_replica *replica, cairn_error *error)
{
    cairn_id id = CAIRN_NO_ID;
    cairn_pose pose;
    uint64_t flags = 0;
    if (!cairn_value_to_uint(cairn_value_at(row, 0), &id) || !read_pose(row, &pose) ||
        !cairn_value_to_uint(cairn_value_at(row, CAIRN_PLAIN_ROW_LENGTH - 1), &flags)) {
        return cairn_damaged(error, "a row is not an id, a position, a rotation and flags");
    }
    cairn_replica_body *body = cairn_replica_find(replica, id);
    if (!body) {
        return cairn_damaged(error, "body %" PRIu64 " has a row, but was never added", id);
    }
    return cairn_replica_place(replica, body, &pose,
                               flags & (CAIRN_ROW_ASLEEP | CAIRN_ROW_TELEPORTED), error);
}

typedef bool item_reader(const msgpack_object *item, cairn_replica *replica, cairn_error *error);

static bool read_list(const msgpack_object *state, const char *key, item_reader *read_item,
                      cairn_replica *replica, cairn_error *error)
{
    const msgpack_object *list = cairn_value_find(state, key);
    if (list && list->type != MSGPACK_OBJECT_ARRAY) {
        return cairn_damaged(error, "\"%s\" is %s, not an array", key, cairn_value_kind(list));
    }
    for (uint32_t i = 0; i < cairn_value_length(list); i++) {
        if (!read_item(cairn_value_at(list, i), replica, error)) {
            return false;
        }
    }
    return true;
}

bool cairn_plain_read_bodies(const msgpack_object *state, cairn_replica *replica,
                             cairn_error *error)
{
    return read_list(state, "removed", read_removed, replica, error) &&
           read_list(state, "added", read_added, replica, error) &&
           read_list(state, "bodies", read_row, replica, error);
}
