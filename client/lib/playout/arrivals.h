/* What the arrival times of states say about the link and the server's clock. "Wall" times are
 * seconds on the client's own clock. */
#pragma once

#include "client/lib/replica/beat.h"

#include <stdint.h>

/* The most lateness that is buffered for: a TCP retransmission on a jittery link. Waiting for
 * longer would cost more than a held picture does. */
#define CAIRN_MAX_JITTER 0.45

typedef struct cairn_arrival {
    double wall;
    bool prompt; /* false if the state may have lain unread, so that its lateness means nothing */
} cairn_arrival;

enum {
    /* Arrivals are summed up by periods. Few periods for the offset, so that it follows skew
     * and a changed route; many for lateness, so that rare pauses are remembered. */
    CAIRN_OFFSET_PERIODS = 12,
    CAIRN_LATENESS_PERIODS = 64,
    CAIRN_INTERVAL_SPANS = 3,
    CAIRN_PACE_STRIDES = 12
};

typedef struct cairn_arrivals {
    cairn_beat newest;
    double offset;   /* wall time less timeline time, for a state that meets no queue */
    double jitter;   /* lateness beyond that, which has recurred */
    double interval; /* timeline time between states, while bodies move */
    double pace;     /* timeline seconds a wall second: under 1 in an overloaded world */

    double least_offsets[CAIRN_OFFSET_PERIODS];
    double worst_lateness[CAIRN_LATENESS_PERIODS];
    uint64_t period;
    double period_end;
    double spans[CAIRN_INTERVAL_SPANS]; /* newest first, as are the strides */
    struct cairn_stride {
        double span, dropped;
    } strides[CAIRN_PACE_STRIDES];
} cairn_arrivals;

/* Sets the interval that the server has promised. The first state noted must be a restart. */
void cairn_arrivals_expect(cairn_arrivals *arrivals, double interval);

void cairn_arrivals_note(cairn_arrivals *arrivals, const cairn_beat *beat, cairn_arrival arrival);

/* The wall time by which the picture should trail the fastest arrivals. */
double cairn_arrivals_delay(const cairn_arrivals *arrivals);

/* The moment that should be on show. It may jump, and may be past the newest state. */
double cairn_arrivals_target(const cairn_arrivals *arrivals, double wall);
