#include "proto/stream/encoder.h"

#include "proto/stream/chunked/chunk.h"
#include "proto/stream/model/schedule.h"
#include "proto/stream/model/snapshot.h"
#include "proto/stream/model/spin.h"
#include "proto/stream/packed/packed.h"
#include "proto/stream/plain/plain.h"

#define NOTHING_MOVED UINT64_MAX

struct cairn_tier {
    cairn_encoder *encoder;
    cairn_tier *next;
    cairn_send_schedule schedule;
    cairn_dirty_list dirty;
    uint64_t since;  /* the tick before the first unsent move, or NOTHING_MOVED */
    bool needs_full; /* the quantised world was replaced, so the dirty list is of no use */
    bool is_chunked; /* it is packed in format 2 */
    cairn_motion_model *motion; /* NULL in the plain encoding */
};

struct cairn_encoder {
    cairn_quantised_world world;
    cairn_stream_format next_format;
    cairn_tier *tiers;
    uint64_t last_seq;
};

struct cairn_full_state {
    cairn_state_header header;
    cairn_snapshot snapshot;
    cairn_motion_model *motion; /* NULL in the plain encoding */
};

cairn_encoder *cairn_encoder_create(cairn_stream_format format)
{
    cairn_encoder *encoder = calloc(1, sizeof *encoder);
    if (encoder) {
        encoder->world.format = format;
        encoder->next_format = format;
    }
    return encoder;
}

static void free_tier(cairn_tier *tier)
{
    cairn_dirty_list_restart(&tier->dirty, 0);
    cairn_motion_destroy(tier->motion);
    free(tier);
}

void cairn_encoder_destroy(cairn_encoder *encoder)
{
    if (!encoder) {
        return;
    }
    while (encoder->tiers) {
        cairn_tier *tier = encoder->tiers;
        encoder->tiers = tier->next;
        free_tier(tier);
    }
    cairn_quantised_world_clear(&encoder->world);
    free(encoder);
}

void cairn_encoder_set_format(cairn_encoder *encoder, cairn_stream_format format)
{
    encoder->next_format = format;
}

uint32_t cairn_encoder_body_count(const cairn_encoder *encoder)
{
    return encoder->world.bodies.count;
}

const cairn_quantised_world *cairn_encoder_world(const cairn_encoder *encoder)
{
    return &encoder->world;
}

uint64_t cairn_encoder_last_seq(const cairn_encoder *encoder)
{
    return encoder->last_seq;
}

static void note_change(cairn_encoder *encoder, cairn_quantised_body *body)
{
    for (cairn_tier *tier = encoder->tiers; tier; tier = tier->next) {
        if (!tier->needs_full) {
            cairn_dirty_list_add(&tier->dirty, body);
        }
    }
    body->changed_at = encoder->world.revision;
}

static void start_over(cairn_encoder *encoder)
{
    cairn_quantised_world_clear(&encoder->world);
    encoder->world.format = encoder->next_format;
    for (cairn_tier *tier = encoder->tiers; tier; tier = tier->next) {
        tier->needs_full = true;
    }
}

static void remove_body(cairn_encoder *encoder, cairn_quantised_body *body)
{
    note_change(encoder, body);
    cairn_quantised_world_remove(&encoder->world, body);
}

/* A body that joins or leaves the default layer comes or goes for some tiers, so it starts anew. */
static void remove_if_relayered(cairn_encoder *encoder, cairn_id id, cairn_bytes definition)
{
    cairn_quantised_body *body = cairn_quantised_world_find(&encoder->world, id);
    if (body &&
        (body->template->layers ^ cairn_definition_layers(definition)) & CAIRN_DEFAULT_LAYERS) {
        remove_body(encoder, body);
    }
}

static bool apply_membership(cairn_encoder *encoder, const cairn_changes *changes,
                             cairn_error *error)
{
    cairn_quantised_world *world = &encoder->world;
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        cairn_quantised_body *body = cairn_quantised_world_find(world, changes->removed.items[i]);
        if (body) {
            remove_body(encoder, body);
        }
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        const cairn_id id = changes->added.items[i].id;
        const cairn_bytes definition = cairn_changes_definition(changes, i);
        remove_if_relayered(encoder, id, definition);
        cairn_quantised_body *body = cairn_quantised_world_define(world, id, definition, error);
        if (!body) {
            return false;
        }
        note_change(encoder, body);
    }
    return true;
}

/* A relay is told only fast spins, and those roughly, but its slower tiers need them all. */
static cairn_vec3 measure_spin(const cairn_quantised_world *world, const cairn_quantised_body *body,
                               const cairn_row *row, float seconds)
{
    if (row->flags != 0 || body->defined_at == world->revision) {
        return row->spin;
    }
    const cairn_quat from = cairn_grid_expand(&body->pose, world->format.precision).rotation;
    return vec3_scale(cairn_unwrap_turn(from, row->pose.rotation, vec3_scale(row->spin, seconds)),
                      1 / seconds);
}

/* Gives the body if it moved. Its spin is measured over `seconds`, unless that is 0. */
static const cairn_quantised_body *apply_row(cairn_encoder *encoder, const cairn_row *row,
                                             float seconds)
{
    cairn_quantised_world *world = &encoder->world;
    cairn_quantised_body *body = cairn_quantised_world_find(world, row->id);
    if (!body) {
        return NULL;
    }
    const cairn_grid_pose pose = cairn_grid_round(&row->pose, world->format.precision);
    const bool asleep = row->flags & CAIRN_ROW_ASLEEP;
    const bool teleported = row->flags & CAIRN_ROW_TELEPORTED;
    const bool moved = !cairn_grid_equal(&pose, &body->pose);
    body->spin = seconds > 0 ? measure_spin(world, body, row, seconds) : row->spin;
    if (moved || teleported || asleep != body->asleep) {
        note_change(encoder, body);
        cairn_quantised_world_place(world, body, &pose, asleep);
        body->teleported_at = teleported ? world->revision : body->teleported_at;
    }
    return moved ? body : NULL;
}

static void apply_rows(cairn_encoder *encoder, const cairn_changes *changes, uint64_t since)
{
    const double tick_rate = encoder->world.format.tick_rate;
    const bool measures_spins = !changes->has_exact_spins && changes->tick > since && tick_rate > 0;
    const float seconds = measures_spins ? (float)((double)(changes->tick - since) / tick_rate) : 0;
    bool moved = false;
    bool moved_in_sight = false;
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        const cairn_quantised_body *body = apply_row(encoder, &changes->rows.items[i], seconds);
        moved |= body != NULL;
        moved_in_sight |= body && !cairn_quantised_body_is_hidden(body);
    }
    for (cairn_tier *tier = encoder->tiers; moved && tier; tier = tier->next) {
        if (since < tier->since && (moved_in_sight || !tier->dirty.hides_layers)) {
            tier->since = since;
        }
    }
}

bool cairn_encoder_apply(cairn_encoder *encoder, const cairn_changes *changes, cairn_error *error)
{
    cairn_quantised_world *world = &encoder->world;
    const uint64_t since = changes->since > world->tick ? changes->since : world->tick;
    if (changes->full) {
        start_over(encoder);
        world->epoch = changes->epoch;
    }
    world->revision++;
    world->tick = changes->tick;
    world->paused = changes->paused;
    world->dropped_seconds = changes->dropped_seconds;
    if (!apply_membership(encoder, changes, error)) {
        return false;
    }
    apply_rows(encoder, changes, since);
    return true;
}

cairn_tier *cairn_tier_create(cairn_encoder *encoder, double rate, cairn_encoding encoding,
                              double now)
{
    cairn_tier *tier = malloc(sizeof *tier);
    if (!tier) {
        return NULL;
    }
    *tier = (cairn_tier){.encoder = encoder,
                         .next = encoder->tiers,
                         .schedule = cairn_send_schedule_start(rate, &encoder->world, now),
                         .dirty.revision = encoder->world.revision,
                         .since = NOTHING_MOVED};
    if (encoding == CAIRN_ENCODING_PACKED) {
        tier->motion = cairn_motion_create();
        if (!tier->motion) {
            free(tier);
            return NULL;
        }
    }
    encoder->tiers = tier;
    return tier;
}

void cairn_tier_use_format_2(cairn_tier *tier)
{
    tier->is_chunked = tier->motion != NULL;
}

void cairn_tier_hide_layers(cairn_tier *tier)
{
    tier->dirty.hides_layers = true;
}

void cairn_tier_destroy(cairn_tier *tier)
{
    if (!tier) {
        return;
    }
    cairn_tier **link = &tier->encoder->tiers;
    while (*link != tier) {
        link = &(*link)->next;
    }
    *link = tier->next;
    free_tier(tier);
}

static cairn_state_header header_of(const cairn_tier *tier)
{
    const cairn_quantised_world *world = &tier->encoder->world;
    return (cairn_state_header){.seq = tier->encoder->last_seq + 1,
                                .tick = world->tick,
                                .since = tier->since < world->tick ? tier->since : world->tick,
                                .paused = world->paused,
                                .is_chunked = tier->is_chunked,
                                .hash = world->hash -
                                        (tier->dirty.hides_layers ? world->hidden_hash : 0),
                                .epoch = world->epoch,
                                .dropped_seconds = world->dropped_seconds,
                                .rate = tier->schedule.rate,
                                .format = world->format};
}

static bool no_memory(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "no memory to encode a state");
}

static bool encode(const cairn_outgoing_state *state, cairn_motion_model *motion, cairn_buffer *out,
                   cairn_encoded_state *encoded)
{
    const uint32_t parts = !motion                    ? cairn_plain_write(out, state)
                           : state->header.is_chunked ? cairn_chunked_write(out, state, motion)
                                                      : cairn_packed_write(out, state, motion);
    *encoded = (cairn_encoded_state){.parts = parts,
                                     .first_seq = state->header.seq,
                                     .last_seq = state->header.seq + parts - 1,
                                     .tick = state->header.tick,
                                     .rows = state->content.listings.count,
                                     .full = state->header.full};
    return !out->failed;
}

bool cairn_tier_can_join(const cairn_tier *tier)
{
    return !tier->needs_full && tier->dirty.entries.count == 0;
}

static uint64_t most_parts(const cairn_snapshot *snapshot)
{
    const uint64_t most_bytes = snapshot->definition_bytes + CAIRN_MOST_BYTES_A_STATE +
                                (uint64_t)snapshot->bodies.count * CAIRN_MOST_BYTES_A_BODY;
    return most_bytes / CAIRN_STATE_PART_SIZE + 1;
}

cairn_full_state *cairn_tier_capture_full(cairn_tier *tier, cairn_error *error)
{
    if (!cairn_tier_can_join(tier)) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST,
                        "a tier cannot be joined while it has changes to send");
        return NULL;
    }
    if (tier->is_chunked) { /* as writing the key will do to the clone */
        cairn_motion_round(tier->motion);
        cairn_template_cache_keep_used(&tier->motion->templates);
    }
    cairn_full_state *full = calloc(1, sizeof *full);
    if (full && tier->motion) {
        full->motion = cairn_motion_clone(tier->motion);
    }
    if (!full || (tier->motion && !full->motion) ||
        !cairn_snapshot_take(&full->snapshot, &tier->encoder->world, tier->dirty.hides_layers)) {
        cairn_full_state_destroy(full);
        no_memory(error);
        return NULL;
    }
    full->header = header_of(tier);
    full->header.full = true;
    full->header.has_hash = true;
    tier->encoder->last_seq += most_parts(&full->snapshot);
    cairn_send_schedule_join(&tier->schedule, &tier->encoder->world);
    return full;
}

bool cairn_full_state_encode(cairn_full_state *full, cairn_buffer *out, cairn_encoded_state *state,
                             cairn_error *error)
{
    cairn_outgoing_state outgoing = {.header = full->header,
                                     .has_dropped = full->header.dropped_seconds != 0};
    const bool is_encoded = cairn_snapshot_list(&full->snapshot, &outgoing.content) &&
                            encode(&outgoing, full->motion, out, state);
    cairn_state_content_free(&outgoing.content);
    return is_encoded || no_memory(error);
}

void cairn_full_state_destroy(cairn_full_state *full)
{
    if (full) {
        cairn_snapshot_free(&full->snapshot);
        cairn_motion_destroy(full->motion);
        free(full);
    }
}

bool cairn_tier_encode_full(cairn_tier *tier, cairn_buffer *out, cairn_encoded_state *state,
                            cairn_error *error)
{
    cairn_full_state *full = cairn_tier_capture_full(tier, error);
    const bool is_encoded = full && cairn_full_state_encode(full, out, state, error);
    cairn_full_state_destroy(full);
    return is_encoded;
}

static void restart(cairn_tier *tier, double now)
{
    const cairn_quantised_world *world = &tier->encoder->world;
    tier->needs_full = false;
    tier->since = NOTHING_MOVED;
    tier->schedule = cairn_send_schedule_start(tier->schedule.rate, world, now);
    cairn_dirty_list_restart(&tier->dirty, world->revision);
    if (tier->motion) {
        cairn_motion_reset(tier->motion);
    }
}

bool cairn_tier_advance(cairn_tier *tier, double now, cairn_buffer *out, cairn_encoded_state *state,
                        cairn_error *error)
{
    *state = (cairn_encoded_state){0};
    if (tier->needs_full) {
        restart(tier, now);
        return cairn_tier_encode_full(tier, out, state, error);
    }
    const cairn_quantised_world *world = &tier->encoder->world;
    cairn_dirty_list *dirty = &tier->dirty;
    const bool bodies_changed = dirty->entries.count > 0 || dirty->flagged.count > 0;
    if (!cairn_send_schedule_poll(&tier->schedule, world, bodies_changed, now)) {
        return true;
    }
    cairn_outgoing_state delta = {.header = header_of(tier)};
    delta.has_dropped = world->dropped_seconds != tier->schedule.sent_dropped_seconds;
    delta.header.has_hash = cairn_send_schedule_send(&tier->schedule, world, bodies_changed, now);
    tier->since = NOTHING_MOVED;
    const bool is_taken = cairn_dirty_list_take(dirty, world, &delta.content);
    if (delta.content.listings.count == 0) {
        delta.header.since = delta.header.tick; /* whatever moved has come back, or gone */
    }
    const bool is_encoded = is_taken && encode(&delta, tier->motion, out, state);
    tier->encoder->last_seq += state->parts;
    cairn_state_content_free(&delta.content);
    return is_encoded || no_memory(error);
}
