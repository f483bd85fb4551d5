#include "proto/stream/packed/packed.h"

#include "proto/stream/packed/added.h"
#include "proto/stream/packed/envelope.h"
#include "proto/stream/packed/id_list.h"

typedef struct state_reader {
    cairn_replica *replica;
    cairn_precision precision;
    bool is_chunked;
    cairn_motion_model *motion;
    cairn_coder coder;
    cairn_added_coder added_coder;
    cairn_id_array ids; /* the list last read */
    cairn_error *error;
} state_reader;

static bool is_sound(const state_reader *reader, const char *section)
{
    return !reader->coder.failed || cairn_damaged(reader->error, "its %s cannot be read", section);
}

static void read_ids(state_reader *reader, uint32_t most)
{
    reader->ids.count = 0;
    cairn_code_id_list(&reader->coder, &reader->ids, most);
}

static bool place(state_reader *reader, cairn_replica_body *body, const cairn_grid_pose *rounded,
                  uint32_t flags, cairn_grid_spin spin)
{
    const cairn_pose pose = cairn_grid_expand(rounded, reader->precision);
    body->rounded = *rounded;
    return cairn_replica_place(reader->replica, body, &pose, flags, cairn_grid_spin_expand(spin),
                               reader->error);
}

static bool read_removed(state_reader *reader)
{
    read_ids(reader, reader->replica->bodies.count);
    for (uint32_t i = 0; i < reader->ids.count; i++) {
        if (!cairn_replica_release(reader->replica, reader->ids.items[i], reader->error)) {
            return false;
        }
    }
    cairn_motion_stop_tracks(reader->motion, &reader->ids);
    return is_sound(reader, "removals");
}

static bool read_added_body(state_reader *reader, cairn_id id)
{
    cairn_added_body added = {0};
    cairn_added_coder_code(&reader->added_coder, &reader->coder, &added);
    if (!is_sound(reader, "added bodies")) {
        return false;
    }
    cairn_buffer *definitions = &reader->replica->changes.definitions;
    const size_t offset = definitions->size;
    if (!reader->is_chunked) {
        cairn_definition_join(definitions, id, &added.definition);
    } else if (!cairn_shape_table_join(&reader->replica->shapes, definitions, id,
                                       &added.definition)) {
        return cairn_damaged(reader->error, "a body has a shape that was never sent");
    }
    cairn_replica_body *body = NULL;
    return cairn_replica_define(reader->replica, id, offset, &body, reader->error) &&
           place(reader, body, &added.pose, added.flags, added.spin);
}

static bool read_added(state_reader *reader)
{
    const uint32_t most = reader->replica->limits.max_bodies;
    read_ids(reader, most);
    if (reader->coder.failed && reader->ids.count == 0) {
        return cairn_fail(reader->error, CAIRN_ERROR_LIMIT,
                          "a state adds over %u bodies, or is damaged", most);
    }
    for (uint32_t i = 0; i < reader->ids.count; i++) {
        if (!read_added_body(reader, reader->ids.items[i])) {
            return false;
        }
    }
    return true;
}

static bool read_roster(state_reader *reader)
{
    if (!read_removed(reader) || !read_added(reader)) {
        return false;
    }
    cairn_motion_stop_tracks(reader->motion, &reader->ids);
    return true;
}

static bool read_new_tracks(state_reader *reader)
{
    read_ids(reader, reader->replica->bodies.count);
    reader->coder.failed =
        reader->coder.failed || !cairn_motion_start_tracks(reader->motion, &reader->ids);
    return is_sound(reader, "list of moving bodies");
}

static cairn_replica_body *body_of(const cairn_replica *replica, cairn_track *track)
{
    cairn_replica_body *bodies = replica->bodies.items;
    if (track->body >= replica->bodies.count || bodies[track->body].row.id != track->id) {
        track->body = cairn_index_map_get(&replica->index_of_id, track->id);
    }
    return track->body != CAIRN_NO_INDEX ? &bodies[track->body] : NULL;
}

static bool read_moves(state_reader *reader)
{
    cairn_motion_model *motion = reader->motion;
    cairn_motion_pass pass =
        cairn_motion_begin(motion, &reader->coder, reader->precision, reader->is_chunked, 0);
    for (uint32_t i = 0; i < motion->tracks.count && !reader->coder.failed; i++) {
        cairn_track *track = &motion->tracks.items[i];
        if (!cairn_motion_code_listed(&pass, track, false)) {
            continue;
        }
        cairn_replica_body *body = body_of(reader->replica, track);
        if (!body || body->slot != reader->replica->slot) {
            return cairn_damaged(reader->error, "it moves a body that was never added");
        }
        cairn_move move = {0};
        cairn_motion_code_move(&pass, track, &body->rounded, &move);
        if (!place(reader, body, &move.pose, move.flags, move.spin)) {
            return false;
        }
    }
    cairn_motion_end(&pass);
    return is_sound(reader, "poses");
}

static bool read_everything(state_reader *reader, cairn_packed_kind kind)
{
    cairn_motion_reset(reader->motion);
    if (!read_added(reader)) {
        return false;
    }
    cairn_motion_code_all(reader->motion, &reader->coder, cairn_odds_coder_of(kind),
                          reader->replica->bodies.count);
    if (reader->is_chunked) {
        cairn_motion_code_spins(reader->motion, &reader->coder);
    }
    return is_sound(reader, "predictor");
}

static bool read_sections(state_reader *reader, cairn_packed_kind kind)
{
    const bool is_read = cairn_odds_coder_of(kind) ? read_everything(reader, kind)
                         : kind == CAIRN_PACKED_ROSTER
                             ? read_roster(reader)
                             : read_roster(reader) && read_new_tracks(reader) && read_moves(reader);
    return is_read &&
           ((cairn_coder_finish(&reader->coder) && reader->added_coder.literals_in.size == 0) ||
            cairn_damaged(reader->error, "bytes are left over"));
}

bool cairn_packed_split(cairn_bytes bytes, cairn_packed_content *content, cairn_error *error)
{
    uint64_t literal_size = 0;
    if (!cairn_varint_take(&bytes, &literal_size) || literal_size >= bytes.size) {
        return cairn_damaged(error, "it is cut short");
    }
    content->literals = (cairn_bytes){bytes.data, literal_size};
    content->coded = (cairn_bytes){bytes.data + literal_size, bytes.size - literal_size};
    return true;
}

bool cairn_packed_read_content(cairn_packed_content content, cairn_precision precision,
                               cairn_motion_model *motion, cairn_replica *replica,
                               cairn_error *error)
{
    const bool is_chunked = replica->slot > 0;
    state_reader reader = {.replica = replica,
                           .precision = precision,
                           .is_chunked = is_chunked,
                           .motion = motion,
                           .coder = cairn_coder_for_reading(content.coded),
                           .added_coder = {.precision = precision,
                                           .literals_in = content.literals,
                                           .is_chunked = is_chunked,
                                           .cache = motion ? &motion->templates : NULL},
                           .error = error};
    const bool is_read = read_sections(&reader, content.kind);
    cairn_added_coder_free(&reader.added_coder);
    cairn_array_free(&reader.ids);
    return is_read;
}

bool cairn_packed_read(cairn_bytes bytes, cairn_precision precision, cairn_motion_model *motion,
                       cairn_replica *replica, cairn_error *error)
{
    if (bytes.size == 0 && !replica->changes.full) {
        cairn_array_free(&motion->tracks);
        return true;
    }
    cairn_packed_content content = {replica->changes.full ? CAIRN_PACKED_FULL : CAIRN_PACKED_DELTA};
    return cairn_packed_split(bytes, &content, error) &&
           cairn_packed_read_content(content, precision, motion, replica, error);
}
