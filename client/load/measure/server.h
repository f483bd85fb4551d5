/* The server's own figures for a trial, from two answers to `status`. */
#pragma once

#include "common/containers/array.h"
#include "common/math/histogram.h"

#include <msgpack.h>

typedef struct cairn_load_bucket {
    double microseconds;
    uint64_t count;
} cairn_load_bucket;

/* A figure that the server does not give is NaN. A zeroed one was never taken. */
typedef struct cairn_load_status {
    double at; /* monotonic seconds */
    double bodies, awake;
    double stalls, dropped_seconds, cpu_seconds;
    double relay_cpu_seconds;
    CAIRN_ARRAY(cairn_load_bucket) lateness; /* of every tick since the server started */
} cairn_load_status;

/* Replaces the content of `status`. */
void cairn_load_status_read(cairn_load_status *status, const msgpack_object *result, double at);
void cairn_load_status_free(cairn_load_status *status);

/* NaN for what is not known. */
typedef struct cairn_load_server_figures {
    double bodies, awake; /* at the end */
    double stalls, dropped_seconds;
    double speed_percent;     /* of real time */
    double cpu_percent;       /* of one core */
    double relay_cpu_percent; /* the same for the relay that the clients joined, if they did */
    cairn_histogram lateness; /* milliseconds */
} cairn_load_server_figures;

void cairn_load_server_figures_between(const cairn_load_status *opening,
                                       const cairn_load_status *closing,
                                       cairn_load_server_figures *figures);
