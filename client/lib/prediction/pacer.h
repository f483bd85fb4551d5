/* The clock of a player's inputs. It runs a little fast or slow, to keep the server's buffer of
 * them at a depth that covers the link's jitter:
 *     pace = 1 + clamp((target - depth) / ticks in 1 s, -CAIRN_MAX_PACE_SLEW, CAIRN_MAX_PACE_SLEW)
 * A report of the depth is a round trip old, so the ticks gained since then are added to it, as in
 * a Smith predictor. Depths are in ticks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CAIRN_MAX_PACE_SLEW 0.1

/* Set the first three fields, and zero the rest. */
typedef struct cairn_pacer {
    double tick_rate;
    double buffer; /* the depth that the server asks for */
    double hold;   /* by which inputs may be early or late before the server gives up on them */

    bool is_running;
    double advanced; /* wall time */
    double phase;    /* the fraction of a tick since the last input */
    double gained;   /* ticks, by running fast or slow, since the start */

    bool has_depth;
    double noted; /* wall time */
    double depth, variance;
} cairn_pacer;

/* Gives the inputs that have become due. A gap that the server did not wait out is not made up
 * for. `time_scale` is the world's speed: under 1 if the server is overloaded. */
uint32_t cairn_pacer_advance(cairn_pacer *pacer, double now, double time_scale);

/* `gained_then` is what `gained` was when the newest of the `buffered` inputs was sent. */
void cairn_pacer_note(cairn_pacer *pacer, int32_t buffered, double gained_then, double now);

/* Seconds until the next input is due, at most. */
double cairn_pacer_wait(const cairn_pacer *pacer, double now);
