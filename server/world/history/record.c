/* Keeps a history up to date. rewind.c reads it. */
#include "server/world/history/history.h"

/* It borrows the metadata. */
static cairn_past_body observe(const cairn_simulation *sim, const cairn_simulation_body *body)
{
    if (body->id == CAIRN_NO_ID) {
        return (cairn_past_body){0};
    }
    const cairn_body_handle handle = cairn_simulation_handle(sim, body);
    const cairn_body_properties properties = cairn_body_get_properties(sim->physics, handle);
    return (cairn_past_body){body->id,
                             cairn_simulation_identity(body),
                             cairn_body_get_state(sim->physics, handle).pose,
                             properties.group,
                             (uint8_t)properties.type,
                             properties.sensor};
}

static void replace(cairn_past_body *kept, const cairn_past_body *body)
{
    if (body->id != CAIRN_NO_ID) {
        cairn_metadata_retain(body->identity.metadata);
    }
    cairn_metadata_release(kept->identity.metadata);
    *kept = *body;
}

static void cover_slots(cairn_history *history, const cairn_simulation *sim)
{
    while (history->slots.count < sim->bodies.count) {
        cairn_array_push(&history->slots, (cairn_recorded_body){.track = CAIRN_NO_INDEX});
    }
}

void cairn_history_start(cairn_history *history, cairn_simulation *sim,
                         cairn_history_settings settings)
{
    cairn_history_free(history);
    *history = (cairn_history){.settings = settings, .first = sim->tick, .last = sim->tick};
    sim->is_recorded = settings.seconds > 0;
    if (!sim->is_recorded) {
        return;
    }
    /* The oldest moment reaches back to the state before it. */
    history->window =
        (uint32_t)ceil((settings.seconds + 1 / settings.send_rate) * settings.tick_rate);
    cairn_array_reserve(&history->slots, sim->bodies.count);
    cover_slots(history, sim);
    for (uint32_t slot = 0; slot < sim->bodies.count; slot++) {
        const cairn_past_body body = observe(sim, &sim->bodies.items[slot]);
        replace(&history->slots.items[slot].body, &body);
    }
}

static void begin_track(cairn_history *history, uint32_t slot, uint64_t born, uint64_t tick)
{
    cairn_recorded_body *recorded = &history->slots.items[slot];
    cairn_body_track track = cairn_track_begin(&recorded->body, born, tick);
    track.slot = slot;
    recorded->track = history->tracks.count;
    cairn_array_push(&history->tracks, track);
}

/* The track of a body that is about to change, brought up to the last record. */
static cairn_body_track *continue_track(cairn_history *history, uint32_t slot)
{
    const cairn_recorded_body *recorded = &history->slots.items[slot];
    if (recorded->track == CAIRN_NO_INDEX) {
        begin_track(history, slot, 0, history->last);
    }
    cairn_body_track *track = &history->tracks.items[recorded->track];
    if (track->changed < history->last) {
        cairn_track_add(track, &history->log, history->last, recorded->body.pose, false,
                        history->window);
    }
    return track;
}

static bool is_same_to_queries(const cairn_past_body *a, const cairn_past_body *b)
{
    return a->id == b->id && a->identity.metadata->shape == b->identity.metadata->shape &&
           a->group == b->group && a->type == b->type && a->sensor == b->sensor;
}

/* A body whose shape or filter changed ends one track, and begins another. True if it still has the
 * same. */
static bool record_definition(cairn_history *history, const cairn_simulation *sim, uint32_t slot)
{
    cairn_recorded_body *recorded = &history->slots.items[slot];
    const cairn_past_body body = observe(sim, &sim->bodies.items[slot]);
    if (recorded->body.id != CAIRN_NO_ID) {
        cairn_body_track *track = continue_track(history, slot);
        if (body.id != CAIRN_NO_ID && is_same_to_queries(&recorded->body, &body)) {
            replace(&track->body, &body);
            replace(&recorded->body, &body);
            return true;
        }
        track->has_ended = true;
        track->changed = sim->tick;
        recorded->track = CAIRN_NO_INDEX;
    }
    replace(&recorded->body, &body);
    if (body.id != CAIRN_NO_ID) {
        begin_track(history, slot, sim->tick, sim->tick);
    }
    return false;
}

static void record_body(cairn_history *history, const cairn_simulation *sim, uint32_t slot)
{
    const cairn_simulation_body *body = &sim->bodies.items[slot];
    if (body->unrecorded & (CAIRN_DIRTY_NEW | CAIRN_DIRTY_REDEFINED) &&
        !record_definition(history, sim, slot)) {
        return;
    }
    cairn_body_track *track = continue_track(history, slot);
    cairn_pose *pose = &history->slots.items[slot].body.pose;
    *pose = cairn_body_get_state(sim->physics, cairn_simulation_handle(sim, body)).pose;
    cairn_track_add(track, &history->log, sim->tick, *pose,
                    (body->unrecorded & CAIRN_DIRTY_TELEPORTED) != 0, history->window);
}

static void link_track(cairn_history *history, const cairn_body_track *track, uint32_t index)
{
    if (!track->has_ended) {
        history->slots.items[track->slot].track = index;
    }
}

static void drop_expired(cairn_history *history)
{
    for (uint32_t i = history->tracks.count; i-- > 0;) {
        cairn_body_track *track = &history->tracks.items[i];
        const bool was_never_shown = track->has_ended && track->changed == track->born;
        if (was_never_shown || track->changed + history->window < history->last) {
            link_track(history, &history->tracks.items[history->tracks.count - 1], i);
            link_track(history, track, CAIRN_NO_INDEX);
            cairn_track_free(track);
            cairn_array_swap_remove(&history->tracks, i);
        }
    }
    if (history->tracks.count == 0) {
        cairn_array_free(&history->tracks);
    }
    if (history->last > history->window) {
        cairn_pose_log_trim(&history->log, history->last - history->window);
    }
    for (uint32_t i = history->pauses.count; i-- > 0;) {
        if (history->pauses.items[i] + history->window < history->last ||
            history->pauses.items[i] == history->last) {
            cairn_array_swap_remove(&history->pauses, i);
        }
    }
}

void cairn_history_record(cairn_history *history, cairn_simulation *sim, bool is_paused)
{
    if (!sim->is_recorded) {
        history->last = sim->tick;
        return;
    }
    cover_slots(history, sim);
    for (uint32_t i = 0; i < sim->unrecorded_slots.count; i++) {
        const uint32_t slot = sim->unrecorded_slots.items[i];
        record_body(history, sim, slot);
        sim->bodies.items[slot].unrecorded = 0;
    }
    sim->unrecorded_slots.count = 0;
    history->last = sim->tick;
    drop_expired(history);
    if (is_paused) {
        cairn_array_push(&history->pauses, sim->tick);
    }
}

void cairn_history_free(cairn_history *history)
{
    for (uint32_t i = 0; i < history->slots.count; i++) {
        cairn_metadata_release(history->slots.items[i].body.identity.metadata);
    }
    for (uint32_t i = 0; i < history->tracks.count; i++) {
        cairn_track_free(&history->tracks.items[i]);
    }
    cairn_array_free(&history->slots);
    cairn_array_free(&history->tracks);
    cairn_pose_log_free(&history->log);
    cairn_array_free(&history->pauses);
}
