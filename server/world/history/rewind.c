/* Finds where bodies were, in a history that record.c keeps. */
#include "server/world/history/history.h"

/* Ticks: a time that was computed from a tick, even in single precision, means that tick. */
#define TICK_TOLERANCE 1e-3

/* Seconds. A client's clock may run on a little while the server stalls. A time that is further
 * ahead is a mistake, or from before a reset. */
#define MAX_LEAD 1.0

/* As in proto/stream/model/schedule.c, which decides the ticks that have states. */
#define INTERVAL_MARGIN 1e-6

/* In the units of cairn_query_budget. */
enum {
    COST_OF_POSE = 16,
    COST_OF_TICK = 2, /* to go back by one */
};

static cairn_moment moment_at(const cairn_history *history, double tick)
{
    const double states_per_tick = history->settings.send_rate / history->settings.tick_rate;
    const uint64_t whole = (uint64_t)tick;
    const double interval = floor((double)whole * states_per_tick + INTERVAL_MARGIN);
    const double from = ceil((interval - INTERVAL_MARGIN) / states_per_tick);
    cairn_moment moment = {tick, (uint64_t)fmax(from, (double)history->first),
                           (uint64_t)ceil((interval + 1 - INTERVAL_MARGIN) / states_per_tick)};
    for (uint32_t i = 0; i < history->pauses.count; i++) {
        const uint64_t pause = history->pauses.items[i];
        if (pause > moment.from && pause < moment.to) {
            *(pause <= whole ? &moment.from : &moment.to) = pause;
        }
    }
    return moment;
}

bool cairn_history_find_moment(const cairn_history *history, double time, cairn_moment *moment,
                               cairn_error *error)
{
    const cairn_history_settings *settings = &history->settings;
    const double now = (double)history->last / settings->tick_rate;
    const double oldest =
        fmax(now - settings->seconds, (double)history->first / settings->tick_rate);
    if (time > now + MAX_LEAD) {
        return cairn_refuse(error, "time: is %.3f s, but the world has only reached %.3f s", time,
                            now);
    }
    if ((oldest - time) * settings->tick_rate > TICK_TOLERANCE) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "time: is %.3f s, and the history goes back only to %.3f s (--history)",
                          time, oldest);
    }
    const double tick = fmin(fmax(time, oldest), now) * settings->tick_rate;
    *moment = moment_at(history, fabs(tick - round(tick)) <= TICK_TOLERANCE ? round(tick) : tick);
    return true;
}

static bool has_changed_since(const cairn_history *history, uint32_t slot, cairn_moment moment)
{
    const uint32_t track = history->slots.items[slot].track;
    return track != CAIRN_NO_INDEX && history->tracks.items[track].changed > moment.from;
}

bool cairn_history_supersedes(const cairn_history *history, const cairn_simulation *sim,
                              cairn_moment moment, cairn_id body)
{
    const uint32_t slot = cairn_simulation_handle_of(sim, body).slot;
    return sim->is_recorded &&
           (sim->bodies.items[slot].unrecorded || has_changed_since(history, slot, moment));
}

/* A search's ray, for the slab test of Kay and Kajiya. */
typedef struct slab_ray {
    cairn_vec3 origin, inverse_direction;
    float distance, radius;
} slab_ray;

static float inverse_of(float component)
{
    return fabsf(component) > 1e-20f ? 1 / component : 1e20f;
}

static bool may_touch(const slab_ray *ray, cairn_aabb box)
{
    box = aabb_grow(box, ray->radius);
    const cairn_vec3 a = vec3_mul(vec3_sub(box.low, ray->origin), ray->inverse_direction);
    const cairn_vec3 b = vec3_mul(vec3_sub(box.high, ray->origin), ray->inverse_direction);
    const cairn_vec3 enter = vec3_min(a, b);
    const cairn_vec3 leave = vec3_max(a, b);
    return cairn_max(cairn_max(enter.x, enter.y), cairn_max(enter.z, 0)) <=
           cairn_min(cairn_min(leave.x, leave.y), cairn_min(leave.z, ray->distance));
}

static void visit_tracks(const cairn_history *history, const cairn_history_search *search)
{
    const cairn_vec3 direction = search->ray.direction;
    const slab_ray ray = {
        position_to_vec3(search->ray.origin),
        {inverse_of(direction.x), inverse_of(direction.y), inverse_of(direction.z)},
        search->ray.distance,
        search->radius};
    cairn_query_spend(search->budget, history->tracks.count);
    for (uint32_t i = 0; i < history->tracks.count; i++) {
        const cairn_body_track *track = &history->tracks.items[i];
        if (track->changed <= search->moment.from || !may_touch(&ray, track->bounds)) {
            continue;
        }
        cairn_past_body body = track->body;
        if (!cairn_query_spend(search->budget,
                               COST_OF_POSE +
                                   COST_OF_TICK * (track->changed - search->moment.from))) {
            return;
        }
        if (cairn_track_pose_at(track, &history->log, search->moment, &body.pose)) {
            search->visit(search->context, &body);
        }
    }
}

void cairn_history_visit(const cairn_history *history, const cairn_simulation *sim,
                         const cairn_history_search *search)
{
    visit_tracks(history, search);
    /* No client has seen what commands did since the last record. */
    for (uint32_t i = 0; i < sim->unrecorded_slots.count && cairn_query_spend(search->budget, 1);
         i++) {
        const uint32_t slot = sim->unrecorded_slots.items[i];
        if (slot < history->slots.count && history->slots.items[slot].body.id != CAIRN_NO_ID &&
            !has_changed_since(history, slot, search->moment)) {
            search->visit(search->context, &history->slots.items[slot].body);
        }
    }
}
