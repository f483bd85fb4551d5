#include "proto/stream/chunked/slots.h"

#include "proto/stream/chunked/chunk.h"
#include "proto/stream/model/id_order.h"

typedef struct record_reader {
    cairn_slots *slots;
    cairn_replica *replica;
    cairn_precision precision;
    cairn_bytes rest;
    uint64_t slot;
    uint64_t first_unrounded; /* slot. Each is rounded once at most, which bounds the time. */
    bool has_reset;
    bool are_all_gone;
    cairn_id_array gone;
    cairn_error *error;
} record_reader;

static bool take_bytes(record_reader *reader, uint64_t size, cairn_bytes *bytes)
{
    if (size > reader->rest.size) {
        return cairn_damaged(reader->error, "a record is cut short");
    }
    *bytes = (cairn_bytes){reader->rest.data, size};
    reader->rest = (cairn_bytes){reader->rest.data + size, reader->rest.size - size};
    return true;
}

static bool take_number(record_reader *reader, uint64_t *number)
{
    return cairn_varint_take(&reader->rest, number) ||
           cairn_damaged(reader->error, "a record is cut short");
}

/* NULL on failure. */
static cairn_slot *current_slot(record_reader *reader)
{
    cairn_slots *slots = reader->slots;
    if (reader->slot >= reader->replica->limits.max_bodies) {
        cairn_error_set(reader->error, CAIRN_ERROR_LIMIT, "a state has over %u slots",
                        reader->replica->limits.max_bodies);
        return NULL;
    }
    while (slots->list.count <= reader->slot) {
        if (!cairn_array_try_push(&slots->list, (cairn_slot){0})) {
            (void)cairn_no_memory_for_state(reader->error);
            return NULL;
        }
    }
    return &slots->list.items[reader->slot];
}

static size_t size_without_tracks(const cairn_motion_model *motion)
{
    return motion ? sizeof *motion + motion->templates.size : 0;
}

static bool read_reset(record_reader *reader, uint64_t period)
{
    cairn_slot *slot = current_slot(reader);
    if (!slot) {
        return false;
    }
    reader->slots->motion_size -= size_without_tracks(slot->motion);
    cairn_motion_destroy(slot->motion);
    *slot = (cairn_slot){.reset_in = reader->replica->state, .period = (uint32_t)period};
    reader->has_reset = true;
    return period <= UINT32_MAX || cairn_damaged(reader->error, "a period is out of range");
}

static bool check_motion_size(const record_reader *reader)
{
    const size_t limit = reader->replica->limits.max_definition_bytes;
    return reader->slots->motion_size <= limit ||
           cairn_fail(reader->error, CAIRN_ERROR_LIMIT,
                      "the slots' motion models take over %zu bytes", limit);
}

static bool read_chunk(record_reader *reader, cairn_chunk chunk, uint64_t size)
{
    cairn_slot *slot = current_slot(reader);
    if (!slot || !take_bytes(reader, size, &chunk.bytes)) {
        return false;
    }
    const size_t size_before = size_without_tracks(slot->motion);
    if (chunk.kind != CAIRN_PACKED_ROSTER && !slot->motion &&
        !(slot->motion = cairn_motion_create())) {
        return cairn_no_memory_for_state(reader->error);
    }
    reader->replica->slot = (uint32_t)++reader->slot;
    reader->replica->period = slot->period;
    const bool is_read =
        cairn_chunk_read(chunk, reader->precision, slot->motion, reader->replica, reader->error);
    reader->slots->motion_size += size_without_tracks(slot->motion) - size_before;
    return is_read && check_motion_size(reader);
}

static bool read_round(record_reader *reader)
{
    const cairn_slot *slot = current_slot(reader);
    if (slot && slot->motion && reader->slot >= reader->first_unrounded) {
        cairn_motion_round(slot->motion);
    }
    reader->first_unrounded = reader->slot + 1;
    return slot != NULL;
}

static bool read_gone(record_reader *reader, uint64_t count)
{
    cairn_id id = CAIRN_NO_ID;
    reader->gone.count = 0;
    reader->are_all_gone = count == 0;
    for (uint64_t gap = 0; count > 0; count--) {
        if (!take_number(reader, &gap)) {
            return false;
        }
        id += gap;
        if (cairn_replica_find(reader->replica, id) && gap > 0 &&
            !cairn_array_try_push(&reader->gone, id)) {
            return cairn_no_memory_for_state(reader->error);
        }
    }
    return true;
}

static bool read_shape(record_reader *reader, uint64_t number)
{
    uint64_t size = 0;
    cairn_bytes shape;
    return take_number(reader, &size) && take_bytes(reader, size, &shape) &&
           cairn_shape_table_put(&reader->replica->shapes, number, shape,
                                 reader->replica->limits.max_definition_bytes, reader->error);
}

static bool read_record(record_reader *reader)
{
    uint64_t head = 0;
    if (!take_number(reader, &head)) {
        return false;
    }
    if (head % 2 == 0) {
        return read_chunk(reader, (cairn_chunk){CAIRN_PACKED_DELTA}, head / 2);
    }
    const uint64_t number = head >> CAIRN_RECORD_NUMBER_SHIFT;
    switch (head >> 1 & CAIRN_RECORD_TYPE_MASK) {
    case CAIRN_RECORD_SKIP:
        reader->slot += number;
        return reader->slot <= UINT32_MAX || cairn_damaged(reader->error, "it skips too far");
    case CAIRN_RECORD_RESET:
        return read_reset(reader, number);
    case CAIRN_RECORD_DELTA:
        return read_chunk(reader, (cairn_chunk){CAIRN_PACKED_DELTA, true}, number);
    case CAIRN_RECORD_KEY:
        return read_chunk(reader, (cairn_chunk){CAIRN_PACKED_KEY_CHUNK, true}, number);
    case CAIRN_RECORD_ROSTER:
        return read_chunk(reader, (cairn_chunk){CAIRN_PACKED_ROSTER, true}, number);
    case CAIRN_RECORD_GONE:
        return read_gone(reader, number);
    case CAIRN_RECORD_SHAPE:
        return read_shape(reader, number);
    default:
        return number == 0 ? read_round(reader)
                           : cairn_damaged(reader->error, "a record is of no known type");
    }
}

/* Releases the bodies that were in a slot before this state emptied it. */
static bool release_reset_bodies(const record_reader *reader)
{
    cairn_replica *replica = reader->replica;
    for (uint32_t i = 0; reader->has_reset && i < replica->bodies.count; i++) {
        const cairn_replica_body *body = &replica->bodies.items[i];
        replica->slot = body->slot;
        if (body->slot > 0 && body->defined_in != replica->state &&
            reader->slots->list.items[body->slot - 1].reset_in == replica->state &&
            !cairn_replica_release(replica, body->row.id, reader->error)) {
            return false;
        }
    }
    return true;
}

static bool remove_unclaimed(const record_reader *reader)
{
    cairn_replica *replica = reader->replica;
    for (uint32_t i = 0; i < replica->released.count; i++) {
        const cairn_id id = replica->released.items[i];
        const cairn_replica_body *body = cairn_replica_find(replica, id);
        if (!body || body->slot > 0) {
            continue;
        }
        if (!reader->are_all_gone && !cairn_ids_contain(&reader->gone, id) &&
            !cairn_array_try_push(&replica->changes.left, id)) {
            return cairn_no_memory_for_state(reader->error);
        }
        if (!cairn_replica_remove(replica, id, reader->error)) {
            return false;
        }
    }
    return true;
}

bool cairn_slots_read(cairn_slots *slots, cairn_bytes content, cairn_precision precision,
                      cairn_replica *replica, cairn_error *error)
{
    record_reader reader = {slots, replica, precision, content, .error = error};
    bool is_read = true;
    while (is_read && reader.rest.size > 0) {
        is_read = read_record(&reader);
    }
    is_read = is_read && release_reset_bodies(&reader) && remove_unclaimed(&reader);
    cairn_array_free(&reader.gone);
    return is_read;
}

bool cairn_slots_copy(cairn_slots *to, const cairn_slots *from)
{
    bool has_room = cairn_array_try_reserve(&to->list, from->list.count);
    for (uint32_t i = 0; has_room && i < from->list.count; i++) {
        cairn_slot slot = from->list.items[i];
        if (slot.motion) {
            slot.motion = cairn_motion_clone(slot.motion);
            has_room = slot.motion != NULL;
        }
        to->list.items[to->list.count++] = slot;
    }
    to->motion_size = from->motion_size;
    return has_room;
}

size_t cairn_slots_size(const cairn_slots *slots)
{
    size_t size = slots->list.count * sizeof(cairn_slot);
    for (uint32_t i = 0; i < slots->list.count; i++) {
        size += cairn_motion_size(slots->list.items[i].motion);
    }
    return size;
}

void cairn_slots_free(cairn_slots *slots)
{
    for (uint32_t i = 0; i < slots->list.count; i++) {
        cairn_motion_destroy(slots->list.items[i].motion);
    }
    cairn_array_free(&slots->list);
    slots->motion_size = 0;
}
