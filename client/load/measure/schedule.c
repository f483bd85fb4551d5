#include "client/load/measure/schedule.h"

#include <math.h>

static double seconds_from_origin(const cairn_load_schedule *schedule, cairn_load_moment moment)
{
    return (double)moment.tick / schedule->tick_rate + moment.dropped_seconds;
}

static void narrow(cairn_load_schedule *schedule, cairn_load_moment moment, double earliest,
                   double latest)
{
    if (moment.paused) {
        schedule->known = false;
        return;
    }
    /* Bounds that contradict the old ones mean a pause that no state showed, or clocks that have
     * drifted apart. */
    if (!schedule->known || moment.epoch != schedule->epoch || earliest > schedule->latest) {
        schedule->known = true;
        schedule->epoch = moment.epoch;
        schedule->first_tick = moment.tick;
        schedule->earliest = earliest;
        schedule->latest = latest;
        return;
    }
    if (moment.tick >= schedule->first_tick) {
        schedule->latest = fmin(schedule->latest, latest);
        schedule->earliest = fmax(schedule->earliest, earliest);
        if (schedule->earliest > schedule->latest) {
            schedule->earliest = earliest;
        }
    }
}

void cairn_load_schedule_see_round_trip(cairn_load_schedule *schedule, double seconds)
{
    if (schedule->round_trip == 0 || seconds < schedule->round_trip) {
        schedule->round_trip = seconds;
    }
}

void cairn_load_schedule_see_state(cairn_load_schedule *schedule, cairn_load_moment moment,
                                   double arrived)
{
    narrow(schedule, moment, -INFINITY, arrived - seconds_from_origin(schedule, moment));
}

void cairn_load_schedule_see_status(cairn_load_schedule *schedule, cairn_load_moment moment,
                                    double tick_age, double asked, double arrived)
{
    cairn_load_schedule_see_round_trip(schedule, arrived - asked);
    if (isnan(tick_age)) {
        cairn_load_schedule_see_state(schedule, moment, arrived);
        return;
    }
    const double answered = seconds_from_origin(schedule, moment) + tick_age;
    narrow(schedule, moment, asked - answered, arrived - answered);
}

/* Cristian's algorithm (1989): the tightest upper bound, less half the shortest round trip. */
static double origin(const cairn_load_schedule *schedule)
{
    return fmax(schedule->latest - schedule->round_trip / 2, schedule->earliest);
}

double cairn_load_schedule_age(const cairn_load_schedule *schedule, cairn_load_moment moment,
                               double arrived)
{
    if (!schedule->known || moment.paused || moment.epoch != schedule->epoch ||
        moment.tick < schedule->first_tick) {
        return NAN;
    }
    return fmax(0, arrived - origin(schedule) - seconds_from_origin(schedule, moment));
}

double cairn_load_schedule_error(const cairn_load_schedule *schedule)
{
    if (!schedule->known || isinf(schedule->earliest)) {
        return NAN;
    }
    return fmax(origin(schedule) - schedule->earliest, schedule->latest - origin(schedule));
}
