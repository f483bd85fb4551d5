#include "client/lib/replica/timeline.h"

/* A full state that comes this soon after the state before, as on a change of rate, is blended in.
 * A later one means that states were skipped, and the picture cuts to it. */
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

static void append(cairn_timeline *timeline, cairn_update *update)
{
    if (timeline->last) {
        timeline->last->next = update;
        timeline->bytes += cairn_update_size(update);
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
        timeline->bytes -= cairn_update_size(timeline->first);
    } else {
        timeline->last = NULL;
    }
    cairn_update_destroy(first);
}

static void drop_all(cairn_timeline *timeline)
{
    while (timeline->first) {
        cairn_timeline_pop(timeline);
    }
}

static bool is_overgrown(const cairn_timeline *timeline)
{
    const double span = timeline->last->beat.at - timeline->first->beat.at;
    return timeline->bytes > timeline->budget.backlog || timeline->count > CAIRN_BACKLOG_MOST ||
           (timeline->count > CAIRN_BACKLOG_FEWEST && span > CAIRN_BACKLOG_LONGEST_SECONDS);
}

static cairn_update *new_update(const cairn_timebase *timebase, cairn_beat beat)
{
    cairn_update *update = malloc(sizeof *update);
    if (update) {
        *update = (cairn_update){.beat = beat,
                                 .epoch = timebase->epoch,
                                 .tick = timebase->tick,
                                 .tick_rate = timebase->tick_rate};
    }
    return update;
}

static bool merge_backlog(cairn_timeline *timeline)
{
    cairn_update *merged = new_update(&timeline->timebase, timeline->last->beat);
    if (!merged || !cairn_client_replica_snapshot(&timeline->replica, merged)) {
        free(merged);
        return false;
    }
    merged->beat.restart = merged->beat.changed = true;
    merged->begun = true; /* it lacks the glides that the next state would reshape */
    for (const cairn_update *update = timeline->first; update; update = update->next) {
        merged->new_epoch |= update->new_epoch;
    }
    drop_all(timeline);
    append(timeline, merged);
    return true;
}

/* `before` is where the state before lies. */
static cairn_beat beat_of(const cairn_timeline *timeline, const cairn_changes *changes,
                          double before)
{
    const double at = cairn_timebase_at(&timeline->timebase, changes->tick);
    const double since = changes->full ? 0 : cairn_timebase_at(&timeline->timebase, changes->since);
    return (cairn_beat){
        .at = at,
        .since = fmin(fmax(since, before), at),
        .dropped = fmin(fmax(changes->dropped_seconds - timeline->dropped_seconds, 0), MAX_DROP),
        .paused = changes->paused,
        .full = changes->full,
    };
}

static bool take_in(cairn_timeline *timeline, const cairn_changes *changes,
                    cairn_stream_rates rates, cairn_error *error)
{
    cairn_timebase *timebase = &timeline->timebase;
    const double before = cairn_timebase_at(timebase, timebase->tick);
    const bool new_epoch =
        cairn_timebase_advance(timebase, changes->epoch, changes->tick, rates.ticks);
    if ((new_epoch || timeline->damaged) && !changes->full) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a state that is not full does not follow from the one before");
    }
    cairn_update *update = new_update(timebase, beat_of(timeline, changes, before));
    if (!update) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    update->new_epoch = new_epoch;
    update->clear = new_epoch || timeline->damaged;
    cairn_beat *beat = &update->beat;
    const bool broken_off = update->clear || timeline->interrupted;
    const bool skipped =
        beat->full && beat->at - before > fmax(BLEND_SECONDS, BLEND_INTERVALS / rates.states);
    if (broken_off || skipped) {
        beat->since = beat->at;
    }
    cairn_update *previous = timeline->last && !timeline->last->begun ? timeline->last : NULL;
    if (!cairn_client_replica_apply(&timeline->replica, changes, &timeline->budget, update,
                                    previous, error)) {
        cairn_update_destroy(update);
        return false;
    }
    beat->restart = broken_off || (skipped && beat->changed);
    append(timeline, update);
    return true;
}

static bool keep_in_bounds(cairn_timeline *timeline, cairn_error *error)
{
    return !is_overgrown(timeline) || merge_backlog(timeline) ||
           cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
}

bool cairn_timeline_add(cairn_timeline *timeline, const cairn_changes *changes,
                        cairn_stream_rates rates, cairn_beat *beat, cairn_error *error)
{
    timeline->damaged =
        !take_in(timeline, changes, rates, error) || !keep_in_bounds(timeline, error);
    if (timeline->damaged) {
        return false;
    }
    timeline->interrupted = false;
    timeline->dropped_seconds = changes->dropped_seconds;
    *beat = timeline->last->beat;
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
    cairn_client_replica_free(&timeline->replica);
}
