#include "proto/stream/plain/plain.h"

#include "proto/stream/model/spin.h"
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
    header->is_chunked = false;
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
                               flags & (CAIRN_ROW_ASLEEP | CAIRN_ROW_TELEPORTED), (cairn_vec3){0},
                               error);
}

static bool read_left(const msgpack_object *item, cairn_replica *replica, cairn_error *error)
{
    cairn_id id = CAIRN_NO_ID;
    if (!cairn_value_to_uint(item, &id)) {
        return cairn_damaged(error, "\"left\" holds %s", cairn_value_kind(item));
    }
    cairn_changes *changes = &replica->changes;
    return changes->left.count >= changes->removed.count ||
           cairn_array_try_push(&changes->left, id) || cairn_no_memory_for_state(error);
}

static void read_period(const msgpack_object *note, cairn_row *row)
{
    uint64_t period = 0;
    cairn_value_to_uint(cairn_value_at(note, 1), &period);
    row->period = (uint32_t)period;
}

static float read_spin_axis(const msgpack_object *value)
{
    double spin = 0;
    return cairn_value_to_number(value, &spin) && fabs(spin) <= CAIRN_MAX_SPIN ? (float)spin : 0;
}

static void read_spin(const msgpack_object *note, cairn_row *row)
{
    row->spin = (cairn_vec3){read_spin_axis(cairn_value_at(note, 1)),
                             read_spin_axis(cairn_value_at(note, 2)),
                             read_spin_axis(cairn_value_at(note, 3))};
}

typedef void note_reader(const msgpack_object *note, cairn_row *row);

/* Each note begins with an id. They are in the order of the rows, of which this part's begin at
 * `first_row`. */
static void read_notes(const msgpack_object *notes, note_reader *read_note, cairn_changes *changes,
                       uint32_t first_row)
{
    uint32_t next = 0;
    for (uint32_t i = first_row; i < changes->rows.count && next < cairn_value_length(notes); i++) {
        const msgpack_object *note = cairn_value_at(notes, next);
        cairn_id id = CAIRN_NO_ID;
        if (cairn_value_to_uint(cairn_value_at(note, 0), &id) && id == changes->rows.items[i].id) {
            read_note(note, &changes->rows.items[i]);
            next++;
        }
    }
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
    const uint32_t first_row = replica->changes.rows.count;
    const bool is_read = read_list(state, "removed", read_removed, replica, error) &&
                         read_list(state, "left", read_left, replica, error) &&
                         read_list(state, "added", read_added, replica, error) &&
                         read_list(state, "bodies", read_row, replica, error);
    read_notes(cairn_value_find(state, "slow"), read_period, &replica->changes, first_row);
    read_notes(cairn_value_find(state, "spins"), read_spin, &replica->changes, first_row);
    return is_read;
}
