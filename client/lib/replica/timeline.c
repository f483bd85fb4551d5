#include "client/lib/replica/timeline.h"

#include "client/lib/replica/definition.h"

/* A full state that comes this soon after the state before, as on a change of rate, is blended in.
 * A later one means that states were skipped, and the display cuts to it. */
#define BLEND_SECONDS 0.25
#define BLEND_INTERVALS 1.5

/* Seconds. Keeps a server's claim from swamping the precision of the client's clock. */
#define MAX_DROP 1e6

bool cairn_timebase_advance(cairn_timebase *timebase, uint64_t epoch, uint64_t tick,
                            double tick_rate)
{
    if (timebase->started && epoch == timebase->epoch && tick >= timebase->tick &&
        tick_rate == timebase->tick_rate) {
        timebase->tick = tick;
        return false;
    }
    const double start = timebase->started ? cairn_timebase_at(timebase, timebase->tick + 1) : 0;
    *timebase = (cairn_timebase){true, epoch, tick, tick_rate, start - (double)tick / tick_rate};
    return true;
}

/* The bytes of memory that it keeps alive. */
static size_t update_size(const cairn_update *update)
{
    return sizeof *update + update->definition_bytes +
           update->segments.capacity * sizeof(cairn_segment) +
           update->edits.capacity * sizeof(cairn_edit);
}

static void destroy_update(cairn_update *update)
{
    for (uint32_t i = 0; i < update->edits.count; i++) {
        cairn_definition_release(update->edits.items[i].definition);
    }
    cairn_array_free(&update->segments);
    cairn_array_free(&update->edits);
    free(update);
}

static void append(cairn_timeline *timeline, cairn_update *update)
{
    if (timeline->last) {
        timeline->last->next = update;
        timeline->bytes += update_size(update);
    } else {
        timeline->first = update;
    }
    timeline->last = update;
    timeline->count++;
}

void cairn_timeline_pop(cairn_timeline *timeline)
{
    cairn_update *first = timeline->first;
    timeline->first = first->next;
    timeline->count--;
    if (timeline->first) {
        timeline->bytes -= update_size(timeline->first);
    } else {
        timeline->last = NULL;
    }
    destroy_update(first);
}

static void drop_all(cairn_timeline *timeline)
{
    while (timeline->first) {
        cairn_timeline_pop(timeline);
    }
}

static bool is_over_limit(const cairn_timeline *timeline)
{
    const double span = timeline->last->timing.at - timeline->first->timing.at;
    return timeline->bytes > timeline->budget.backlog || timeline->count > CAIRN_BACKLOG_MOST ||
           (timeline->count > CAIRN_BACKLOG_FEWEST && span > CAIRN_BACKLOG_LONGEST_SECONDS);
}

static cairn_update *new_update(const cairn_timebase *timebase, cairn_state_timing timing)
{
    cairn_update *update = malloc(sizeof *update);
    if (update) {
        *update = (cairn_update){.timing = timing,
                                 .epoch = timebase->epoch,
                                 .tick = timebase->tick,
                                 .tick_rate = timebase->tick_rate};
    }
    return update;
}

static bool merge_backlog(cairn_timeline *timeline)
{
    cairn_update *merged = new_update(&timeline->timebase, timeline->last->timing);
    if (!merged || !cairn_client_replica_snapshot(&timeline->replica, merged)) {
        free(merged);
        return false;
    }
    merged->timing.restart = merged->timing.changed = true;
    merged->begun = true; /* it lacks the segments that the next state would reshape */
    for (const cairn_update *update = timeline->first; update; update = update->next) {
        merged->new_epoch |= update->new_epoch;
    }
    drop_all(timeline);
    append(timeline, merged);
    return true;
}

/* `before` is where the state before lies. */
static cairn_state_timing timing_of(const cairn_timeline *timeline, const cairn_changes *changes,
                                    double before)
{
    const double at = cairn_timebase_at(&timeline->timebase, changes->tick);
    const double since = changes->full ? 0 : cairn_timebase_at(&timeline->timebase, changes->since);
    return (cairn_state_timing){
        .at = at,
        .since = fmin(fmax(since, before), at),
        .dropped = fmin(fmax(changes->dropped_seconds - timeline->dropped_seconds, 0), MAX_DROP),
        .paused = changes->paused,
        .full = changes->full,
    };
}

static bool enqueue(cairn_timeline *timeline, const cairn_changes *changes,
                    cairn_playout_rates rates, cairn_error *error)
{
    changes = cairn_resampler_apply(&timeline->resampler, &timeline->replica, changes, rates.ticks);
    if (!changes) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    cairn_timebase *timebase = &timeline->timebase;
    const double before = cairn_timebase_at(timebase, timebase->tick);
    const bool new_epoch =
        cairn_timebase_advance(timebase, changes->epoch, changes->tick, rates.ticks);
    if ((new_epoch || timeline->damaged) && !changes->full) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a state that is not full does not follow from the one before");
    }
    cairn_update *update = new_update(timebase, timing_of(timeline, changes, before));
    if (!update) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    update->new_epoch = new_epoch;
    update->clear = new_epoch || timeline->damaged;
    cairn_state_timing *timing = &update->timing;
    const bool discontinuous = update->clear || timeline->interrupted;
    const bool skipped =
        timing->full && timing->at - before > fmax(BLEND_SECONDS, BLEND_INTERVALS / rates.states);
    if (discontinuous || skipped) {
        timing->since = timing->at;
    }
    cairn_update *previous = timeline->last && !timeline->last->begun ? timeline->last : NULL;
    if (!cairn_client_replica_apply(&timeline->replica, changes, &timeline->budget, update,
                                    previous, error)) {
        destroy_update(update);
        return false;
    }
    timing->restart = discontinuous || (skipped && timing->changed);
    append(timeline, update);
    return true;
}

static bool keep_in_bounds(cairn_timeline *timeline, cairn_error *error)
{
    return !is_over_limit(timeline) || merge_backlog(timeline) ||
           cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
}

bool cairn_timeline_add(cairn_timeline *timeline, const cairn_changes *changes,
                        cairn_playout_rates rates, cairn_state_timing *timing, cairn_error *error)
{
    timeline->damaged =
        !enqueue(timeline, changes, rates, error) || !keep_in_bounds(timeline, error);
    if (timeline->damaged) {
        return false;
    }
    timeline->interrupted = false;
    timeline->dropped_seconds = changes->dropped_seconds;
    *timing = timeline->last->timing;
    return true;
}

void cairn_timeline_rewind(cairn_timeline *timeline, cairn_timebase timebase)
{
    drop_all(timeline);
    timeline->timebase = timebase;
    timeline->damaged = true;
}

void cairn_timeline_free(cairn_timeline *timeline)
{
    drop_all(timeline);
    cairn_resampler_free(&timeline->resampler);
    cairn_client_replica_free(&timeline->replica);
}
