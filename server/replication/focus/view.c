#include "server/replication/focus/view.h"

#include "proto/stream/packed/envelope.h"
#include "proto/stream/packed/packed.h"
#include "proto/stream/plain/plain.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HEADER_BYTES = 40,   /* of a state, in any encoding, about */
    HEADER_SHARE = 4,    /* headers may take one part in this many of an allowance */
    PLAYOUT_PERIODS = 2, /* for which a client still shows a slowed body's last move */
    BURST_SECONDS = 4,   /* after one, a viewer that falls behind is not to blame */
    /* So that one viewer, whose focus leaps to and fro, takes about a tenth of the thread at most.
     */
    NEW_BODIES_PER_SECOND = 100000,
    LEAST_BURST = 64 * 1024,
};

/* Seconds. As on a shared channel, a viewer at rest gets about one state a second, with a hash. */
static const double REST_TIME = 0.95;
static const double HASH_TIME = 0.9;

/* Seconds for which states may wait for a full socket before the viewer is skipped. */
static const double LONGEST_WAIT = 0.5;

static const cairn_cost_model COST_MODELS[] = {
    [CAIRN_VIEW_PLAIN] = {.bytes_per_unit = 44, .units_per_body = 1, .growth = 1},
    [CAIRN_VIEW_PACKED_1] = {.bytes_per_unit = 1, .units_per_body = 1, .growth = 1},
    [CAIRN_VIEW_CHUNKED] = {.bytes_per_unit = 1, .units_per_body = 0.8, .growth = 1.4},
};

static uint64_t key_of(const char *name)
{
    return name[0] ? cairn_profile_key((cairn_bytes){(const uint8_t *)name, strlen(name)}) : 0;
}

cairn_view *cairn_view_create(cairn_view_link *link, cairn_world_stream *stream, uint64_t last_seq,
                              double now)
{
    const cairn_view_request *request = &link->request;
    char avatar[sizeof CAIRN_AVATAR_PREFIX + CAIRN_MAX_PLAYER_SIZE];
    snprintf(avatar, sizeof avatar, CAIRN_AVATAR_PREFIX "%s", request->sight.player);
    const cairn_view view = {.link = link,
                             .stream = stream,
                             .interest.layers = request->sight.layers,
                             .allowance = cairn_allowance_start(request->budget, now),
                             .detail.model = COST_MODELS[request->format],
                             .owner = key_of(request->sight.player),
                             .avatar_name = request->sight.player[0] ? key_of(avatar) : 0,
                             .has_time = request->has_state,
                             .time = request->last_time,
                             .seq = last_seq};
    return cairn_duplicate(&view, sizeof view);
}

void cairn_view_restart(cairn_view *view, cairn_cell_tier *tier, bool is_new_world)
{
    cairn_interest_clear(&view->interest);
    cairn_chunked_view_clear(&view->chunked);
    cairn_private_view_clear(&view->own_states);
    cairn_motion_destroy(view->motion);
    view->motion = NULL;
    view->interest.tier = tier;
    view->needs_full = true;
    view->has_time &= !is_new_world;
    view->owed_until = 0;
}

void cairn_view_destroy(cairn_view *view)
{
    cairn_view_restart(view, NULL, true);
    cairn_detail_free(&view->detail);
    cairn_view_link_release(view->link);
    free(view);
}

static double least_allowance(double rate)
{
    return rate * HEADER_BYTES * HEADER_SHARE;
}

static void note_behind(cairn_view *view, double share, double now)
{
    cairn_world_stream *stream = view->stream;
    if (now - view->burst_at <= BURST_SECONDS) {
        return;
    }
    cairn_allowance_cut(&view->allowance, share, least_allowance(view->interest.tier->rate), now);
    stream->detail_cuts++;
    cairn_log_limited(stream->log, &stream->detail_lines, now, CAIRN_LOG_INFO,
                      "client %" PRIu64
                      " fell behind, so its far bodies slow down to fit %.0f bytes a second",
                      view->link->request.client, view->allowance.rate);
}

uint8_t cairn_view_pick_tier(cairn_view *view, const cairn_rate_ladder *ladder, double now)
{
    const uint8_t slowest = (uint8_t)(ladder->count - 1);
    uint8_t tier = view->link->request.tier < slowest ? view->link->request.tier : slowest;
    if (view->link->behind > 0 && view->interest.tier) {
        note_behind(view, atomic_exchange(&view->link->behind, 0), now);
    } else if (!view->was_skipped) {
        cairn_allowance_recover(&view->allowance,
                                view->detail.is_limiting || view->link->tier > tier, now);
    }
    while (tier < slowest && view->allowance.rate < least_allowance(ladder->rates[tier])) {
        tier++;
    }
    return tier;
}

static void take_focus(cairn_view *view, double now)
{
    cairn_focus focus;
    if (now < view->next_focus_at || !cairn_view_link_take_focus(view->link, &focus)) {
        return;
    }
    const bool is_on_avatar = !focus.has_position && !cairn_focus_has_body(&focus);
    view->radius = focus.radius > 0 ? focus.radius : INFINITY;
    view->target =
        (cairn_view_target){focus.body, is_on_avatar ? view->avatar_name : key_of(focus.body_name),
                            focus.has_position || focus.radius == 0, focus.position};
}

static void charge_for_new_cells(cairn_view *view, double now)
{
    double bodies = 0;
    for (uint32_t i = 0; i < view->interest.found.count; i++) {
        bodies += view->interest.found.items[i]->members.count;
    }
    view->next_focus_at = fmax(view->next_focus_at, now + bodies / NEW_BODIES_PER_SECOND);
}

static cairn_position position_of(const cairn_body_index *index, cairn_id id)
{
    return cairn_grid_expand(&cairn_quantised_world_find(index->world, id)->pose,
                             index->world->format.precision)
        .position;
}

/* What its token lets it see. Without an avatar, that is nothing. */
static cairn_region find_limit(const cairn_view *view)
{
    const cairn_body_index *index = view->interest.tier->index;
    const double radius = view->link->request.sight.radius;
    if (radius == 0) {
        return (cairn_region){.radius = INFINITY};
    }
    const cairn_indexed_body *avatar = cairn_body_index_find_name(index, view->avatar_name);
    return avatar && avatar->profile->owner == view->owner &&
                   cairn_layers_show(view->interest.layers, avatar->cell->layers)
               ? (cairn_region){position_of(index, avatar->id), radius}
               : (cairn_region){.radius = -INFINITY};
}

/* It follows only what it may see, or the cells that came and went would give the body away. */
static bool may_follow(const cairn_view *view, const cairn_indexed_body *body, cairn_region limit)
{
    return body && cairn_layers_show(view->interest.layers, body->cell->layers) &&
           ((view->owner != 0 && body->profile->owner == view->owner) ||
            cairn_cell_distance(body->cell, limit.centre) <= limit.radius);
}

static cairn_region find_focus(cairn_view *view, cairn_region limit)
{
    const cairn_body_index *index = view->interest.tier->index;
    cairn_view_target *target = &view->target;
    const cairn_indexed_body *body = target->id != CAIRN_NO_ID
                                         ? cairn_body_index_find(index, target->id)
                                         : cairn_body_index_find_name(index, target->name);
    if (may_follow(view, body, limit)) {
        target->position = position_of(index, body->id);
        target->is_known = true;
    }
    return (cairn_region){target->position, target->is_known ? view->radius : -INFINITY};
}

static cairn_world_time time_of(const cairn_quantised_world *world)
{
    return (cairn_world_time){world->epoch, world->tick, world->paused};
}

/* Those who need new cells wait while too much is unsent, since each gets a copy of its own. */
static bool lacks_room(cairn_view *view, bool needs_cells, double now)
{
    cairn_world_stream *stream = view->stream;
    if (!needs_cells || stream->max_view_bytes == 0 ||
        stream->view_bytes <= stream->max_view_bytes) {
        return false;
    }
    stream->view_deferrals++;
    cairn_log_limited(stream->log, &stream->deferral_lines, now, CAIRN_LOG_WARN,
                      "client %" PRIu64 " waits for its focus until others have read their states "
                      "(--max-buffered)",
                      view->link->request.client);
    return true;
}

/* States that wait count against the client only if its socket is full. Otherwise the server is
 * slow. */
static bool note_if_behind(cairn_view *view, double now)
{
    cairn_view_link *link = view->link;
    const bool is_blocked = link->has_states && now - view->waiting_since > LONGEST_WAIT;
    if (view->was_blocked && !is_blocked && !link->is_held && link->behind == 0) {
        link->behind = fmin(2 * LONGEST_WAIT / (now - view->waiting_since), 1);
    }
    view->was_blocked = is_blocked && link->is_blocked;
    return is_blocked || link->is_held;
}

static bool is_due(const cairn_view *view, const cairn_view_frame *frame)
{
    const cairn_quantised_world *world = view->interest.tier->index->world;
    return frame->has_content || view->needs_full || view->time.tick < view->owed_until ||
           world->paused != view->time.paused ||
           (world->paused && world->tick != view->time.tick) ||
           world->dropped_seconds != view->dropped_seconds ||
           frame->now - view->sent_at >= REST_TIME;
}

static void describe(const cairn_view *view, const cairn_view_frame *frame,
                     cairn_outgoing_state *state)
{
    const cairn_cell_tier *tier = view->interest.tier;
    const cairn_quantised_world *world = tier->index->world;
    const uint64_t since = frame->is_catch_up ? view->time.tick : tier->since;
    state->header = (cairn_state_header){
        .seq = view->seq + 1,
        .tick = world->tick,
        .since = frame->has_content && !view->needs_full ? since : world->tick,
        .paused = world->paused,
        .full = view->needs_full,
        .is_chunked = tier->is_chunked,
        .has_hash = frame->is_catch_up || frame->now - view->hashed_at >= HASH_TIME,
        .hash = frame->hash,
        .epoch = world->epoch,
        .dropped_seconds = world->dropped_seconds,
        .rate = tier->rate,
        .format = world->format};
    state->has_dropped = world->dropped_seconds != (view->needs_full ? 0 : view->dropped_seconds);
}

/* Gives the number of parts. */
static uint32_t write_state(cairn_view *view, const cairn_outgoing_state *state,
                            cairn_bytes content, cairn_buffer *out)
{
    switch (view->link->request.format) {
    case CAIRN_VIEW_CHUNKED:
        return cairn_envelope_write(out, state, content);
    case CAIRN_VIEW_PACKED_1:
        if (!view->motion && !(view->motion = cairn_motion_create())) {
            cairn_out_of_memory();
        }
        return cairn_packed_write(out, state, view->motion);
    default:
        return cairn_plain_write(out, state);
    }
}

/* Sorts the bytes of a state by what they were for. */
static void settle_cost(cairn_view *view, cairn_view_frame *frame, size_t size)
{
    const cairn_cell_tier *tier = view->interest.tier;
    const cairn_baseline_delta *delta = &tier->scratch->delta;
    cairn_frame_cost *cost = &frame->cost;
    if (cost->bursts > LEAST_BURST || view->needs_full) {
        view->burst_at = size > LEAST_BURST ? frame->now : view->burst_at;
    }
    if (frame->is_catch_up || cost->bursts > size) {
        *cost = (cairn_frame_cost){.bursts = size};
        return;
    }
    size -= cost->bursts;
    if (!tier->is_chunked && delta->moves > 0 && size > HEADER_BYTES) {
        cost->moves = (size - HEADER_BYTES) * delta->moves / delta->content.listings.count;
        if (delta->moves == delta->content.listings.count) {
            double *bytes_per_row = &view->detail.model.bytes_per_unit;
            *bytes_per_row +=
                ((double)cost->moves / delta->moves - *bytes_per_row) / tier->rate / 2;
        }
    }
    cost->overhead = size - cost->moves - cost->switches;
}

static void send_state(cairn_view *view, cairn_view_frame *frame, cairn_outgoing_state *state,
                       cairn_bytes content)
{
    const cairn_quantised_world *world = view->interest.tier->index->world;
    cairn_buffer frames = {0};
    describe(view, frame, state);
    const uint32_t parts = write_state(view, state, content, &frames);
    if (frames.failed) {
        cairn_out_of_memory();
    }
    settle_cost(view, frame, frames.size);
    const cairn_encoded_state encoded = {parts, view->seq + 1, view->seq + parts, world->tick,
                                         .full = view->needs_full};
    view->waiting_since = view->link->has_states ? view->waiting_since : frame->now;
    view->time = time_of(world);
    cairn_view_link_put_state(view->link, cairn_shared_state_create(&frames, encoded, view->time,
                                                                    &view->stream->view_bytes));
    const uint64_t owed = world->tick + 1 + PLAYOUT_PERIODS * (uint64_t)frame->longest_period;
    if (world->paused) {
        view->owed_until = 0;
    } else if (frame->has_content && owed > view->owed_until) {
        view->owed_until = owed;
    }
    view->seq += parts;
    view->has_time = true;
    view->needs_full = false;
    view->sent_at = frame->now;
    view->hashed_at = state->header.has_hash ? frame->now : view->hashed_at;
    view->dropped_seconds = world->dropped_seconds;
}

bool cairn_view_serve(cairn_view *view, cairn_buffer *content, double now)
{
    cairn_interest *interest = &view->interest;
    cairn_view_frame frame = {interest, view->owner, view->needs_full || view->was_skipped, now};
    cairn_chunked_view_observe(&view->chunked, interest);
    take_focus(view, now);
    const cairn_region limit = find_limit(view);
    const cairn_region focus = find_focus(view, limit);
    view->was_skipped =
        note_if_behind(view, now) ||
        (view->has_time &&
         !cairn_world_time_follows(time_of(interest->tier->index->world), view->time)) ||
        lacks_room(view, frame.is_catch_up || cairn_interest_is_stale(interest, focus, limit), now);
    if (view->was_skipped) {
        return false;
    }
    cairn_interest_update(interest, focus, limit);
    charge_for_new_cells(view, now);
    view->stream->detail_switches +=
        cairn_detail_update(&view->detail, interest, &view->allowance, focus.centre, now);
    cairn_outgoing_state state = {0};
    cairn_buffer_clear(content);
    if (interest->tier->is_chunked) {
        cairn_chunked_view_gather(&view->chunked, &frame, content);
    } else {
        state.content = cairn_private_view_gather(&view->own_states, &frame);
    }
    if (content->failed) {
        cairn_out_of_memory();
    }
    const bool sends = is_due(view, &frame);
    if (sends) {
        send_state(view, &frame, &state, cairn_buffer_bytes(content));
    }
    frame.cost.overhead += atomic_exchange(&view->link->own_bytes, 0);
    cairn_allowance_count(&view->allowance, frame.cost, now);
    return sends;
}
