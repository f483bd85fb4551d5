/* Many viewers on loopback, read by one thread. They count messages and decode none, so that the
 * server is what limits a trial. */
#pragma once

#include "proto/stream/message.h"
#include "tests/support/route.h"

typedef struct crowd_plan {
    uint16_t port;
    uint32_t size;
    cairn_encoding encoding;
    double rate; /* Hz */
    cairn_test_route route;
} crowd_plan;

typedef struct crowd_tally {
    uint64_t messages, bytes;
} crowd_tally;

typedef struct crowd crowd;

/* Connects them as fast as it can, and returns once each has read a state. */
crowd *crowd_gather(crowd_plan plan);

/* Reads for that long. Each viewer acknowledges twice a second. */
crowd_tally crowd_follow(crowd *viewers, double seconds);

/* TCP segments with data that they have received so far. States that a sender writes together
 * share one. */
uint64_t crowd_count_segments(const crowd *viewers);

void crowd_disperse(crowd *viewers);
