#include "proto/stream/model/schedule.h"

static const double rest_seconds = 1;

/* Under the time between states at rest, so that each of those has one. */
static const double hash_seconds = 0.9;

/* Intervals for which news waits for its tick. A relay hears no ticks once its world is at rest. */
static const double patience = 1.5;

cairn_schedule cairn_schedule_start(double rate, const cairn_mirror *mirror, double now)
{
    return (cairn_schedule){.rate = rate,
                            .seen_tick = mirror->tick,
                            .seen_tick_at = now,
                            .sent_tick = mirror->tick,
                            .sent_at = now,
                            .hashed_at = now,
                            .waiting_since = INFINITY,
                            .sent_dropped_seconds = mirror->dropped_seconds,
                            .sent_paused = mirror->paused};
}

/* Every tier of one rate, on any server or relay, ends its intervals at the same ticks. */
static double interval_of(const cairn_schedule *schedule, const cairn_mirror *mirror, uint64_t tick)
{
    const double margin = 1e-6; /* for rates such as 60/7, which a double cannot hold */
    return floor((double)tick * schedule->rate / mirror->format.tick_rate + margin);
}

static bool is_due_while_running(const cairn_schedule *schedule, const cairn_mirror *mirror,
                                 bool has_news, double now)
{
    if (mirror->tick <= schedule->sent_tick) {
        return false;
    }
    if (has_news) {
        return interval_of(schedule, mirror, mirror->tick) >
                   interval_of(schedule, mirror, schedule->seen_tick) ||
               now - schedule->waiting_since >= patience / schedule->rate;
    }
    /* Clients set their clocks by this state, so it goes with a fresh tick: the one nearest to its
     * time, since a relay at rest hears only one a second. */
    const double between_ticks = now - schedule->seen_tick_at;
    return mirror->tick != schedule->seen_tick &&
           now + between_ticks / 2 - schedule->sent_at >= rest_seconds;
}

bool cairn_schedule_poll(cairn_schedule *schedule, const cairn_mirror *mirror, bool bodies_changed,
                         double now)
{
    const bool has_news = bodies_changed || mirror->paused != schedule->sent_paused ||
                          mirror->dropped_seconds != schedule->sent_dropped_seconds ||
                          schedule->owes_state ||
                          (mirror->paused && mirror->tick != schedule->sent_tick);
    schedule->waiting_since = has_news ? fmin(schedule->waiting_since, now) : INFINITY;
    const bool is_due =
        mirror->paused ? now - schedule->sent_at >= (has_news ? 1 / schedule->rate : rest_seconds)
                       : is_due_while_running(schedule, mirror, has_news, now);
    if (mirror->tick != schedule->seen_tick) {
        schedule->seen_tick = mirror->tick;
        schedule->seen_tick_at = now;
    }
    return is_due;
}

bool cairn_schedule_send(cairn_schedule *schedule, const cairn_mirror *mirror, bool has_bodies,
                         double now)
{
    const double hashed_at = schedule->hashed_at;
    const bool needs_hash = now - hashed_at >= hash_seconds;
    *schedule = cairn_schedule_start(schedule->rate, mirror, now);
    schedule->owes_state = has_bodies && !mirror->paused;
    schedule->hashed_at = needs_hash ? now : hashed_at;
    return needs_hash;
}

void cairn_schedule_join(cairn_schedule *schedule, const cairn_mirror *mirror)
{
    /* The joiners know better than the others, which must not hide news from either. */
    schedule->owes_state |= mirror->paused != schedule->sent_paused ||
                            (mirror->paused && mirror->tick != schedule->sent_tick);
    schedule->sent_tick = mirror->tick;
}
