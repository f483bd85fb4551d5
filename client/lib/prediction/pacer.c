#include "client/lib/prediction/pacer.h"

#include <math.h>

/* Seconds: in which the pace would close a small error, and over which the depth and its variance
 * are averaged. */
#define STEERING_SECONDS 1.0
#define DEPTH_SECONDS 0.25
#define VARIANCE_SECONDS 2.0

/* An input should come half a tick early even when it is this many standard deviations late. */
#define COVERED_DEVIATIONS 2.5

static double target_depth(const cairn_pacer *pacer)
{
    const double for_jitter = 0.5 + COVERED_DEVIATIONS * sqrt(pacer->variance);
    return fmin(fmax(for_jitter, pacer->buffer), pacer->buffer + pacer->hold / 2);
}

uint32_t cairn_pacer_advance(cairn_pacer *pacer, double now, double time_scale)
{
    const double elapsed = now - pacer->advanced;
    pacer->advanced = now;
    if (!pacer->is_running) {
        pacer->is_running = true;
        return 1;
    }
    const double ticks = fmin(fmax(elapsed, 0) * time_scale * pacer->tick_rate, pacer->hold + 1);
    const double error = pacer->has_depth ? target_depth(pacer) - pacer->depth : 0;
    const double slew = error / (STEERING_SECONDS * pacer->tick_rate);
    const double gain = ticks * fmax(-CAIRN_MAX_PACE_SLEW, fmin(slew, CAIRN_MAX_PACE_SLEW));
    pacer->gained += gain;
    pacer->depth += gain;
    pacer->phase += ticks + gain;
    const uint32_t due = (uint32_t)pacer->phase;
    pacer->phase -= due;
    return due;
}

void cairn_pacer_note(cairn_pacer *pacer, int32_t buffered, double gained_then, double now)
{
    const double depth = buffered + (pacer->gained - gained_then);
    if (!pacer->has_depth) {
        pacer->has_depth = true;
        pacer->depth = depth;
    }
    /* Reports that were held up and come together still count, each as one tick's. */
    const double span = fmax(now - pacer->noted, 1 / pacer->tick_rate);
    const double error = depth - pacer->depth;
    pacer->noted = now;
    pacer->depth += error * span / (span + DEPTH_SECONDS);
    pacer->variance += (error * error - pacer->variance) * span / (span + VARIANCE_SECONDS);
}

double cairn_pacer_wait(const cairn_pacer *pacer, double now)
{
    return fmax((1 - pacer->phase) / pacer->tick_rate - (now - pacer->advanced), 0);
}
