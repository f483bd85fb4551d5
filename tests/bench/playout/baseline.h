/* The usual way to show a stream: stay a fixed time behind the mean arrival of the states, and draw
 * straight lines between them. Like the library, it never lets shown time run backwards. */
#pragma once

#include "tests/client/lib/model/trial.h"

/* Seconds: three intervals at 30 Hz. */
#define CAIRN_BASELINE_BUFFER 0.1

enum {
    CAIRN_BASELINE_BODIES = 20,
    CAIRN_BASELINE_STATES = 256
};

/* A zeroed one has seen nothing. */
typedef struct bench_baseline {
    struct cairn_baseline_state {
        double time;
        cairn_position positions[CAIRN_BASELINE_BODIES];
    } ring[CAIRN_BASELINE_STATES];
    uint64_t received;
    uint64_t shown_state;
    double offset; /* wall time less world time, smoothed */

    /* The last frame. */
    double time;
    bool held;
    cairn_position positions[CAIRN_BASELINE_BODIES];
} bench_baseline;

/* A trial's `on_state`: it gets the same states as the library, at the same moments. */
void cairn_baseline_note(void *context, const cairn_trial *trial);

/* Needs one state. */
void cairn_baseline_sample(bench_baseline *baseline, double wall);
