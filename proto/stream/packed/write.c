#include "proto/stream/packed/packed.h"

#include "proto/stream/packed/added.h"
#include "proto/stream/packed/envelope.h"
#include "proto/stream/packed/id_list.h"

typedef struct state_writer {
    const cairn_state_content *content;
    cairn_precision precision;
    bool is_chunked, is_key;
    float seconds; /* that a move is shown over */
    cairn_motion_model *motion;
    cairn_coder coder;
    cairn_buffer literals;
} state_writer;

static cairn_grid_spin spin_of(const state_writer *writer, const cairn_listing *listing,
                               cairn_grid_spin held)
{
    return writer->is_chunked ? cairn_grid_spin_update(held, listing->body->spin, writer->seconds)
                              : held;
}

/* Gives their ids, which the caller frees. */
static cairn_id_array write_added(state_writer *writer)
{
    const cairn_state_content *content = writer->content;
    cairn_id_array ids = {0};
    for (uint32_t i = 0; i < content->listings.count; i++) {
        const cairn_listing *listing = &content->listings.items[i];
        writer->coder.failed |= !listing->held && !cairn_array_try_push(&ids, listing->body->id);
    }
    cairn_code_id_list(&writer->coder, &ids, UINT32_MAX);
    cairn_added_coder added_coder = {.precision = writer->precision,
                                     .literals_out = &writer->literals,
                                     .is_chunked = writer->is_chunked,
                                     .is_key = writer->is_key,
                                     .cache = writer->motion ? &writer->motion->templates : NULL};
    for (uint32_t i = 0; i < content->listings.count && !writer->coder.failed; i++) {
        const cairn_listing *listing = &content->listings.items[i];
        if (!listing->held) {
            const cairn_grid_spin spin = spin_of(writer, listing, (cairn_grid_spin){0});
            cairn_added_body added = {cairn_quantised_world_definition(listing->body),
                                      listing->body->pose, listing->flags, spin,
                                      listing->body->template};
            cairn_added_coder_code(&added_coder, &writer->coder, &added);
        }
    }
    if (writer->is_key && added_coder.cache) {
        cairn_template_cache_keep(added_coder.cache, added_coder.cached);
    }
    cairn_added_coder_free(&added_coder);
    return ids;
}

/* Names the bodies that move but have no track, and gives them one. */
static void write_new_tracks(state_writer *writer)
{
    const cairn_motion_model *motion = writer->motion;
    cairn_id_array ids = {0};
    uint32_t next = 0;
    for (uint32_t i = 0; i < writer->content->listings.count; i++) {
        const cairn_listing *listing = &writer->content->listings.items[i];
        const cairn_id id = listing->body->id;
        while (next < motion->tracks.count && motion->tracks.items[next].id < id) {
            next++;
        }
        const bool has_track = next < motion->tracks.count && motion->tracks.items[next].id == id;
        writer->coder.failed |= listing->held && !has_track && !cairn_array_try_push(&ids, id);
    }
    cairn_code_id_list(&writer->coder, &ids, UINT32_MAX);
    writer->coder.failed |= !cairn_motion_start_tracks(writer->motion, &ids);
    cairn_array_free(&ids);
}

static void write_moves(state_writer *writer, uint64_t span)
{
    cairn_motion_model *motion = writer->motion;
    const cairn_listing *listings = writer->content->listings.items;
    const uint32_t count = writer->content->listings.count;
    cairn_motion_pass pass =
        cairn_motion_begin(motion, &writer->coder, writer->precision, writer->is_chunked, span);
    uint32_t next = 0;
    for (uint32_t i = 0; i < motion->tracks.count; i++) {
        cairn_track *track = &motion->tracks.items[i];
        while (next < count && listings[next].body->id < track->id) {
            next++;
        }
        const bool moves = next < count && listings[next].body->id == track->id;
        cairn_motion_code_listed(&pass, track, moves);
        if (moves) {
            cairn_move move = {listings[next].body->pose, listings[next].flags,
                               spin_of(writer, &listings[next], track->spin)};
            cairn_motion_code_move(&pass, track, listings[next].held, &move);
        }
    }
    cairn_motion_end(&pass);
}

static void write_roster(state_writer *writer)
{
    cairn_id_array removed = writer->content->removed;
    cairn_code_id_list(&writer->coder, &removed, UINT32_MAX);
    cairn_id_array added = write_added(writer);
    cairn_motion_stop_tracks(writer->motion, &removed);
    cairn_motion_stop_tracks(writer->motion, &added);
    cairn_array_free(&added);
}

static void write_delta(state_writer *writer, const cairn_state_header *header)
{
    cairn_motion_model *motion = writer->motion;
    const uint64_t from = motion->tracks.count > 0 ? motion->tick : header->since;
    write_roster(writer);
    write_new_tracks(writer);
    write_moves(writer, header->tick - from);
    motion->tick = header->tick;
}

void cairn_packed_write_content(cairn_buffer *bytes, cairn_packed_kind kind,
                                const cairn_outgoing_state *state, cairn_motion_model *motion)
{
    cairn_buffer coded = {0};
    state_writer writer = {.content = &state->content,
                           .precision = state->header.format.precision,
                           .is_chunked = state->header.is_chunked,
                           .is_key = kind == CAIRN_PACKED_KEY_CHUNK,
                           .seconds = cairn_outgoing_seconds(state, 0),
                           .motion = motion,
                           .coder = cairn_coder_for_writing(&coded)};
    if (cairn_odds_coder_of(kind)) {
        free(write_added(&writer).items);
        cairn_motion_code_all(motion, &writer.coder, cairn_odds_coder_of(kind), UINT32_MAX);
        if (writer.is_key) {
            cairn_motion_code_spins(motion, &writer.coder);
        }
    } else if (kind == CAIRN_PACKED_ROSTER) {
        write_roster(&writer);
    } else {
        write_delta(&writer, &state->header);
    }
    bytes->failed = !cairn_coder_finish(&writer.coder) || writer.literals.failed;
    cairn_varint_write(bytes, writer.literals.size);
    cairn_buffer_append(bytes, writer.literals.data, writer.literals.size);
    cairn_buffer_append(bytes, coded.data, coded.size);
    cairn_buffer_free(&writer.literals);
    cairn_buffer_free(&coded);
}

uint32_t cairn_packed_write(cairn_buffer *out, const cairn_outgoing_state *state,
                            cairn_motion_model *motion)
{
    cairn_buffer bytes = {0};
    if (state->header.full || state->content.removed.count > 0 ||
        state->content.listings.count > 0) {
        cairn_packed_write_content(
            &bytes, state->header.full ? CAIRN_PACKED_FULL : CAIRN_PACKED_DELTA, state, motion);
    } else {
        cairn_array_free(&motion->tracks);
    }
    const uint32_t parts = cairn_envelope_write(out, state, cairn_buffer_bytes(&bytes));
    out->failed |= bytes.failed;
    cairn_buffer_free(&bytes);
    return parts;
}
