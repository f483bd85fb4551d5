#include "client/lib/playout/arrivals.h"

#include <math.h>
#include <string.h>

/* Short, so that a jittery link is recognised within half a second. */
#define PERIOD_SECONDS 0.25

/* Seconds without a state that count as time passed, so an outage does not empty the windows. */
#define LONGEST_SILENCE 0.75

/* Lateness that no buffer would hide, so it is left out of the jitter. */
#define OUTAGE_SECONDS 0.6

/* A world counts as slow, rather than as having stalled, when it drops time this often within this
 * much of its own time. */
enum {
    SLOW_WORLD_DROPS = 3
};
#define SLOW_WORLD_SECONDS 1.0

static void forget_offset(cairn_arrivals *arrivals)
{
    for (int i = 0; i < CAIRN_OFFSET_PERIODS; i++) {
        arrivals->least_offsets[i] = INFINITY;
    }
}

static void begin_period(cairn_arrivals *arrivals, double wall)
{
    const double silence = fmin(wall - arrivals->period_end, LONGEST_SILENCE);
    for (int left = 1 + (int)(silence / PERIOD_SECONDS); left > 0; left--) {
        arrivals->period++;
        arrivals->least_offsets[arrivals->period % CAIRN_OFFSET_PERIODS] = INFINITY;
        arrivals->worst_lateness[arrivals->period % CAIRN_LATENESS_PERIODS] = 0;
    }
    arrivals->period_end = wall + PERIOD_SECONDS;
}

static void find_offset(cairn_arrivals *arrivals)
{
    arrivals->offset = INFINITY;
    for (int i = 0; i < CAIRN_OFFSET_PERIODS; i++) {
        arrivals->offset = fmin(arrivals->offset, arrivals->least_offsets[i]);
    }
}

/* The second worst period. The states held up by one delay spike all arrive in one period, and
 * a single spike does not predict another. */
static void find_jitter(cairn_arrivals *arrivals)
{
    double worst = 0;
    double second = 0;
    for (int i = 0; i < CAIRN_LATENESS_PERIODS; i++) {
        const double lateness = arrivals->worst_lateness[i];
        if (lateness < OUTAGE_SECONDS) {
            second = fmax(second, fmin(worst, lateness));
            worst = fmax(worst, lateness);
        }
    }
    arrivals->jitter = fmin(second, CAIRN_MAX_JITTER);
}

static void note_offset(cairn_arrivals *arrivals, const cairn_state_timing *timing,
                        cairn_arrival arrival)
{
    if (arrival.wall >= arrivals->period_end) {
        begin_period(arrivals, arrival.wall);
    }
    const double offset = arrival.wall - timing->at;
    double *least = &arrivals->least_offsets[arrivals->period % CAIRN_OFFSET_PERIODS];
    *least = fmin(*least, offset);
    find_offset(arrivals);

    /* A full state is late by its size, which the states after it will not be. */
    if (arrival.prompt && !timing->full) {
        double *worst = &arrivals->worst_lateness[arrivals->period % CAIRN_LATENESS_PERIODS];
        *worst = fmax(*worst, offset - arrivals->offset);
    }
    find_jitter(arrivals);
}

/* The median of three, which rejects the one long span of a stall. */
static void note_span(cairn_arrivals *arrivals, double span)
{
    double *spans = arrivals->spans;
    spans[2] = spans[1];
    spans[1] = spans[0];
    spans[0] = span;
    arrivals->interval = fmax(fmin(spans[0], spans[1]), fmin(fmax(spans[0], spans[1]), spans[2]));
}

/* time_scale = simulated / (simulated + dropped). The longest drop is clipped to the second
 * longest, so that one stall does not skew it. */
static double find_time_scale(const struct cairn_span_sample samples[CAIRN_TIME_SCALE_SAMPLES])
{
    double span = 0;
    double dropped = 0;
    double longest = 0;
    double second = 0;
    int drops = 0;
    for (int i = 0; i < CAIRN_TIME_SCALE_SAMPLES && span + samples[i].span <= SLOW_WORLD_SECONDS;
         i++) {
        span += samples[i].span;
        dropped += samples[i].dropped;
        drops += samples[i].dropped > 0;
        second = fmax(second, fmin(longest, samples[i].dropped));
        longest = fmax(longest, samples[i].dropped);
    }
    return drops >= SLOW_WORLD_DROPS ? span / (span + (dropped - longest) + second) : 1;
}

static void note_progress(cairn_arrivals *arrivals, const cairn_state_timing *timing)
{
    const cairn_state_timing *before = &arrivals->newest;
    const double span = timing->at - before->at;
    if (before->moving && timing->moving && !timing->full && timing->since <= before->at) {
        note_span(arrivals, span);
    }
    memmove(&arrivals->samples[1], &arrivals->samples[0],
            sizeof arrivals->samples - sizeof arrivals->samples[0]);
    arrivals->samples[0] = (struct cairn_span_sample){span, timing->dropped};
    arrivals->time_scale = find_time_scale(arrivals->samples);
}

/* A stall that strikes between a step and its sending makes that state late, and is reported only
 * in the next. Such lateness is not the link's. */
static void note_drop(cairn_arrivals *arrivals, double dropped)
{
    for (int i = 0; i < CAIRN_OFFSET_PERIODS; i++) {
        arrivals->least_offsets[i] += dropped;
    }
    find_offset(arrivals);
    if (arrivals->time_scale == 1) {
        double *worst = &arrivals->worst_lateness[arrivals->period % CAIRN_LATENESS_PERIODS];
        *worst = fmax(*worst - dropped, 0);
    }
}

void cairn_arrivals_expect(cairn_arrivals *arrivals, double interval)
{
    for (int i = 0; i < CAIRN_INTERVAL_SPANS; i++) {
        note_span(arrivals, interval);
    }
    memset(arrivals->samples, 0, sizeof arrivals->samples);
    arrivals->time_scale = 1;
}

void cairn_arrivals_note(cairn_arrivals *arrivals, const cairn_state_timing *timing,
                         cairn_arrival arrival)
{
    if (timing->restart || timing->paused || arrivals->newest.paused) {
        forget_offset(arrivals);
        note_offset(arrivals, timing, arrival);
    } else {
        note_drop(arrivals, timing->dropped);
        if (timing->at > arrivals->newest.at) {
            note_progress(arrivals, timing);
            note_offset(arrivals, timing, arrival);
        }
    }
    arrivals->newest = *timing;
}

/* delay = max(2 T + min(jitter, T / 2), 1.25 T + jitter), for a send interval T. Interpolation
 * needs the next state, and its tangents the one after, but jitter may use up most of that second
 * T. */
double cairn_arrivals_delay(const cairn_arrivals *arrivals)
{
    const double interval = arrivals->interval / arrivals->time_scale;
    const double comfortable = 2 * interval + fmin(arrivals->jitter, interval / 2);
    const double safe = 1.25 * interval + arrivals->jitter;
    return fmin(fmax(comfortable, safe), arrivals->max_delay > 0 ? arrivals->max_delay : INFINITY);
}

double cairn_arrivals_target(const cairn_arrivals *arrivals, double wall)
{
    const cairn_state_timing *newest = &arrivals->newest;
    if (newest->paused) {
        return newest->at;
    }
    const double due = newest->at + arrivals->offset + cairn_arrivals_delay(arrivals);
    return newest->at + (wall - due) * arrivals->time_scale;
}
