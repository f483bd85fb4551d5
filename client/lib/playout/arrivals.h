/* Estimates the clock offset, the jitter and the playout delay from the arrival times of states:
 * adaptive playout as in Ramjee and others, "Adaptive playout mechanisms for packetized audio
 * applications in wide-area networks" (1994), but with windowed extremes in place of averages.
 *     offset = min over 3 s of (arrival - state time)
 *     jitter = the second highest peak, over 16 s, of (arrival - state time - offset)
 * "Wall" times are seconds on the client's own clock. */
#pragma once

#include "client/lib/replica/timing.h"

#include <stdint.h>

/* The most lateness that is buffered for: a TCP retransmission on a jittery link. Waiting for
 * longer would cost more than a held display does. */
#define CAIRN_MAX_JITTER 0.45

typedef struct cairn_arrival {
    double wall;
    bool prompt; /* false if the state may have lain unread, so that its lateness means nothing */
} cairn_arrival;

enum {
    /* Arrivals are grouped into periods. Few periods for the offset, so that it follows skew
     * and a changed route; many for lateness, so that rare pauses are remembered. */
    CAIRN_OFFSET_PERIODS = 12,
    CAIRN_LATENESS_PERIODS = 64,
    CAIRN_INTERVAL_SPANS = 3,
    CAIRN_TIME_SCALE_SAMPLES = 12
};

typedef struct cairn_arrivals {
    double max_delay; /* the user's cap, or 0 */
    cairn_state_timing newest;
    double offset;     /* wall time less timeline time, for a state that meets no queue */
    double jitter;     /* lateness beyond that, which has recurred */
    double interval;   /* timeline time between states, while bodies move */
    double time_scale; /* timeline seconds a wall second: under 1 in an overloaded world */

    double least_offsets[CAIRN_OFFSET_PERIODS];
    double worst_lateness[CAIRN_LATENESS_PERIODS];
    uint64_t period;
    double period_end;
    double spans[CAIRN_INTERVAL_SPANS]; /* newest first, as are the samples */
    struct cairn_span_sample {
        double span, dropped;
    } samples[CAIRN_TIME_SCALE_SAMPLES];
} cairn_arrivals;

/* Sets the interval that the server has promised. The first state noted must be a restart. */
void cairn_arrivals_expect(cairn_arrivals *arrivals, double interval);

void cairn_arrivals_note(cairn_arrivals *arrivals, const cairn_state_timing *timing,
                         cairn_arrival arrival);

/* The wall time by which the display should trail the fastest arrivals. */
double cairn_arrivals_delay(const cairn_arrivals *arrivals);

/* The moment that should be displayed, which may jump, and may be past the newest state at t:
 *     target = t + (wall - (t + offset + delay)) * time_scale */
double cairn_arrivals_target(const cairn_arrivals *arrivals, double wall);
