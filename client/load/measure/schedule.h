/* When each of the server's ticks was due, on this machine's clock.
 *
 * A running world keeps to   due(tick) = origin + tick / tick_rate + time dropped so far,
 * so one unknown, the origin, gives the age of every state. Nothing arrives before it is due, which
 * bounds the origin from above. A `status` is answered after it is asked, which bounds it from
 * below. A pause or a reset moves the origin, and the search starts again. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A moment of the world's time. */
typedef struct cairn_load_moment {
    uint64_t epoch;
    uint64_t tick;
    double dropped_seconds;
    bool paused;
} cairn_load_moment;

/* Zeroed but for `tick_rate`, it knows nothing. */
typedef struct cairn_load_schedule {
    double tick_rate;
    double round_trip; /* the shortest seen; 0 until one is */
    bool known;
    uint64_t epoch;
    uint64_t first_tick;     /* earlier ticks had another origin */
    double earliest, latest; /* bounds on the origin; `earliest` may be minus infinity */
} cairn_load_schedule;

/* These three must all come from one connection, so that they are in order. */
void cairn_load_schedule_see_round_trip(cairn_load_schedule *schedule, double seconds);
void cairn_load_schedule_see_state(cairn_load_schedule *schedule, cairn_load_moment moment,
                                   double arrived);
/* `tick_age` is how long before the answer its tick was due, or NaN if the server does not say. */
void cairn_load_schedule_see_status(cairn_load_schedule *schedule, cairn_load_moment moment,
                                    double tick_age, double asked, double arrived);

/* Seconds from when a state's tick was due until it arrived, on any connection. NaN if the world is
 * paused, or the state is from before the origin last moved. */
double cairn_load_schedule_age(const cairn_load_schedule *schedule, cairn_load_moment moment,
                               double arrived);

/* Seconds by which an age may be wrong. NaN if no status has bounded that. */
double cairn_load_schedule_error(const cairn_load_schedule *schedule);
