#include "client/lib/replica/resampler.h"

#include <string.h>

/* A body's clock runs at these speeds until its lag is its period, so a change of rate is no jump.
 */
#define SLOWEST 0.5
#define FASTEST 1.5

static cairn_lagging_body *find(const cairn_resampler *resampler, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&resampler->indices, id);
    return index != CAIRN_NO_INDEX ? &resampler->bodies.items[index] : NULL;
}

/* NULL if memory ran out. */
static cairn_lagging_body *add(cairn_resampler *resampler, const cairn_lagging_body *body)
{
    const uint32_t index = resampler->bodies.count;
    if (!cairn_array_try_reserve(&resampler->bodies, (size_t)index + 1) ||
        !cairn_index_map_try_put(&resampler->indices, body->id, index)) {
        return NULL;
    }
    resampler->bodies.items[resampler->bodies.count++] = *body;
    return &resampler->bodies.items[index];
}

static void drop(cairn_resampler *resampler, const cairn_lagging_body *body)
{
    const uint32_t index = (uint32_t)(body - resampler->bodies.items);
    cairn_index_map_remove(&resampler->indices, body->id);
    cairn_array_swap_remove(&resampler->bodies, index);
    if (index < resampler->bodies.count) {
        /* Cannot fail: the map has just lost a key. */
        cairn_index_map_try_put(&resampler->indices, body->id, index);
    }
}

static void add_sample(cairn_lagging_body *body, const cairn_row *row, uint64_t tick)
{
    cairn_pose_sample sample = {(double)tick, row->pose, row->flags, row->spin};
    if (body->count == CAIRN_RESAMPLER_SAMPLES) {
        sample.flags |= body->ahead[--body->count].flags & CAIRN_ROW_TELEPORTED;
    }
    body->ahead[body->count++] = sample;
    body->period = row->period;
}

/* Holds the row back, or passes it on. False if memory ran out. */
static bool take_row(cairn_resampler *resampler, const cairn_client_replica *replica,
                     const cairn_row *row, uint64_t tick)
{
    cairn_lagging_body *body = find(resampler, row->id);
    const cairn_known_body *known =
        body || row->period == 0 ? NULL : cairn_client_replica_find(replica, row->id);
    if (known && !cairn_pose_is_same(&known->pose, &row->pose)) {
        body = add(resampler,
                   &(cairn_lagging_body){row->id, .is_new = true, .center = known->center,
                                         .shown = {(double)tick - row->period, known->pose}});
        if (!body) {
            return false;
        }
    }
    if (body) {
        add_sample(body, row, tick);
    }
    return body || cairn_array_try_push(&resampler->resampled.rows, *row);
}

/* Moves `shown` on to that tick, or to the last sample. */
static void play(cairn_lagging_body *body, double tick, double tick_rate)
{
    uint32_t teleported = 0;
    body->shown.flags &= CAIRN_ROW_ASLEEP;
    while (body->count > 0 && body->ahead[0].tick <= tick) {
        body->shown = body->ahead[0];
        teleported |= body->shown.flags & CAIRN_ROW_TELEPORTED;
        memmove(body->ahead, body->ahead + 1, --body->count * sizeof *body->ahead);
    }
    const cairn_pose_sample *next = body->ahead;
    if (body->count > 0 && tick > body->shown.tick) {
        if (!(next->flags & CAIRN_ROW_TELEPORTED)) {
            const double ticks = next->tick - body->shown.tick;
            const cairn_vec3 turn = vec3_scale(next->spin, (float)(ticks / tick_rate));
            cairn_curve line;
            cairn_curve_set(&line, &body->shown.pose, &next->pose, body->center, turn);
            body->shown.pose =
                cairn_curve_pose(&line, (float)((tick - body->shown.tick) / ticks), 0);
            body->shown.spin = next->spin;
            body->shown.flags = 0;
        }
        body->shown.tick = tick;
    }
    body->shown.flags |= teleported;
}

/* Gives each lagging body its row. A pause shows them all where they are. */
static bool play_all(cairn_resampler *resampler, const cairn_changes *changes)
{
    const double now = (double)changes->tick;
    const double elapsed = now - (double)resampler->tick;
    for (uint32_t i = resampler->bodies.count; i-- > 0;) {
        cairn_lagging_body *body = &resampler->bodies.items[i];
        const double from = body->shown.tick;
        const double to = body->is_new ? from
                                       : fmin(fmax(now - body->period, from + SLOWEST * elapsed),
                                              from + FASTEST * elapsed);
        body->is_new = false;
        play(body, changes->paused ? now : to, resampler->tick_rate);
        /* Its clock may run slow or fast, and its spin with it. */
        const float speed = elapsed > 0 ? (float)((to - from) / elapsed) : 0;
        const cairn_row row = {body->id, body->shown.pose, body->shown.flags,
                               .spin = vec3_scale(body->shown.spin, speed)};
        if (!cairn_array_try_push(&resampler->resampled.rows, row)) {
            return false;
        }
        if (body->count == 0) {
            drop(resampler, body);
        }
    }
    return true;
}

static bool has_slow_rows(const cairn_changes *changes)
{
    uint32_t periods = 0;
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        periods |= changes->rows.items[i].period;
    }
    return periods != 0;
}

static bool resample(cairn_resampler *resampler, const cairn_client_replica *replica,
                     const cairn_changes *changes)
{
    cairn_changes *out = &resampler->resampled;
    cairn_changes borrowed = *changes;
    borrowed.rows = out->rows;
    *out = borrowed;
    out->rows.count = 0;
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        const cairn_lagging_body *body = find(resampler, changes->removed.items[i]);
        if (body) {
            drop(resampler, body);
        }
    }
    const bool was_playing = resampler->bodies.count > 0;
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        if (!cairn_pose_is_plausible(&changes->rows.items[i].pose)) {
            return cairn_array_try_push(&out->rows, changes->rows.items[i]); /* to be refused */
        }
        if (!take_row(resampler, replica, &changes->rows.items[i], changes->tick)) {
            return false;
        }
    }
    if (was_playing && resampler->tick < out->since) {
        out->since = resampler->tick;
    }
    return play_all(resampler, changes);
}

const cairn_changes *cairn_resampler_apply(cairn_resampler *resampler,
                                           const cairn_client_replica *replica,
                                           const cairn_changes *changes, double tick_rate)
{
    const cairn_changes *result = changes;
    resampler->tick_rate = tick_rate;
    if (changes->full) {
        cairn_resampler_free(resampler);
    } else if (resampler->bodies.count > 0 || has_slow_rows(changes)) {
        result = resample(resampler, replica, changes) ? &resampler->resampled : NULL;
    }
    resampler->tick = changes->tick;
    return result;
}

bool cairn_resampler_copy(cairn_resampler *to, const cairn_resampler *from)
{
    cairn_resampler_free(to);
    to->tick = from->tick;
    bool has_room = true;
    for (uint32_t i = 0; has_room && i < from->bodies.count; i++) {
        has_room = add(to, &from->bodies.items[i]) != NULL;
    }
    return has_room;
}

void cairn_resampler_free(cairn_resampler *resampler)
{
    cairn_array_free(&resampler->bodies);
    cairn_array_free(&resampler->resampled.rows);
    cairn_index_map_free(&resampler->indices);
}
