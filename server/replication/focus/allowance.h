/* The bytes a second that one viewer may take: what it asked for, or less while it cannot keep up.
 * Times are in seconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct cairn_allowance {
    double requested;  /* infinite for no budget */
    double rate;       /* the one in force */
    double balance;    /* a token bucket, in bytes. It is negative after a burst. */
    double sent;       /* a running mean of all bytes a second, bursts aside */
    double overhead;   /* the same for those that no level changes, such as headers */
    double raise_wait; /* for which it must keep up before each raise */
    double counted_at, stable_since;
} cairn_allowance;

/* `budget` is 0 for none. */
cairn_allowance cairn_allowance_start(double budget, double now);

/* One frame's bytes, by what they were for. */
typedef struct cairn_frame_cost {
    size_t moves;
    size_t switches; /* of cells to other levels */
    size_t overhead;
    size_t bursts; /* full states, catching up and large shapes: never held against the budget */
} cairn_frame_cost;

/* Call it for every frame in which the viewer was not skipped, even if nothing was sent. */
void cairn_allowance_count(cairn_allowance *allowance, cairn_frame_cost cost, double now);

/* The viewer fell behind, and could read only that share of its stream. The first cut stops at
 * `floor`, below which it would lose its tier. */
void cairn_allowance_cut(cairn_allowance *allowance, double share, double floor, double now);

/* Raises a cut allowance step by step, while the viewer keeps up. */
void cairn_allowance_recover(cairn_allowance *allowance, bool is_limiting, double now);
