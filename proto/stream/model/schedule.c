#include "proto/stream/model/schedule.h"

static const double rest_seconds = 1;

/* Under the time between states at rest, so that each of those has one. */
static const double hash_seconds = 0.9;

/* How long changes wait for their interval's last tick. A relay gets no ticks from a world at rest.
 */
static const double max_wait_intervals = 1.5;

cairn_send_schedule cairn_send_schedule_start(double rate, const cairn_quantised_world *world,
                                              double now)
{
    return (cairn_send_schedule){.rate = rate,
                                 .seen_tick = world->tick,
                                 .seen_tick_at = now,
                                 .sent_tick = world->tick,
                                 .sent_at = now,
                                 .hashed_at = now,
                                 .waiting_since = INFINITY,
                                 .sent_dropped_seconds = world->dropped_seconds,
                                 .sent_paused = world->paused};
}

uint64_t cairn_send_interval(double rate, const cairn_quantised_world *world, uint64_t tick)
{
    const double margin = 1e-6; /* for rates such as 60/7, which a double cannot hold */
    return (uint64_t)fmin((double)tick * rate / world->format.tick_rate + margin, 0x1p63);
}

static bool is_due_while_running(const cairn_send_schedule *schedule,
                                 const cairn_quantised_world *world, bool has_changes, double now)
{
    if (world->tick <= schedule->sent_tick) {
        return false;
    }
    if (has_changes) {
        return cairn_send_interval(schedule->rate, world, world->tick) >
                   cairn_send_interval(schedule->rate, world, schedule->seen_tick) ||
               now - schedule->waiting_since >= max_wait_intervals / schedule->rate;
    }
    /* Clients set their clocks by this state, so it goes with a fresh tick: the one nearest to its
     * time, since a relay at rest hears only one a second. */
    const double between_ticks = now - schedule->seen_tick_at;
    return world->tick != schedule->seen_tick &&
           now + between_ticks / 2 - schedule->sent_at >= rest_seconds;
}

bool cairn_send_schedule_poll(cairn_send_schedule *schedule, const cairn_quantised_world *world,
                              bool bodies_changed, double now)
{
    const bool has_changes = bodies_changed || world->paused != schedule->sent_paused ||
                             world->dropped_seconds != schedule->sent_dropped_seconds ||
                             schedule->owes_state ||
                             (world->paused && world->tick != schedule->sent_tick);
    schedule->waiting_since = has_changes ? fmin(schedule->waiting_since, now) : INFINITY;
    const bool is_due =
        world->paused ? now - schedule->sent_at >= (has_changes ? 1 / schedule->rate : rest_seconds)
                      : is_due_while_running(schedule, world, has_changes, now);
    if (world->tick != schedule->seen_tick) {
        schedule->seen_tick = world->tick;
        schedule->seen_tick_at = now;
    }
    return is_due;
}

bool cairn_send_schedule_send(cairn_send_schedule *schedule, const cairn_quantised_world *world,
                              bool has_bodies, double now)
{
    const double hashed_at = schedule->hashed_at;
    const bool needs_hash = now - hashed_at >= hash_seconds;
    *schedule = cairn_send_schedule_start(schedule->rate, world, now);
    schedule->owes_state = has_bodies && !world->paused;
    schedule->hashed_at = needs_hash ? now : hashed_at;
    return needs_hash;
}

void cairn_send_schedule_join(cairn_send_schedule *schedule, const cairn_quantised_world *world)
{
    /* The joiners got a pause or a tick that the others lack, so one more state is owed. */
    schedule->owes_state |= world->paused != schedule->sent_paused ||
                            (world->paused && world->tick != schedule->sent_tick);
    schedule->sent_tick = world->tick;
}
