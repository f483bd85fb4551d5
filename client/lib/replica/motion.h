/* Estimates velocity and acceleration from states, which carry only poses, by divided differences
 * over displacements d and durations T: v_n = d_n / T_n, a_n = 2 (v_n - v_n-1) / (T_n + T_n-1). */
#pragma once

#include "client/lib/replica/update.h"

/* What a body last did. */
typedef struct cairn_replica_motion {
    uint64_t state;    /* the last one in which it moved, jumped or appeared */
    uint32_t segment;  /* its index among that state's segments */
    bool interpolated; /* false if it jumped or appeared */
    bool has_acceleration;
    cairn_vec3 velocity;
    cairn_vec3 acceleration;
} cairn_replica_motion;

/* The interval that a state covers. */
typedef struct cairn_state_interval {
    uint64_t state;
    float seconds;
    float previous_seconds;
    bool adjoins;           /* it begins where the previous one ended */
    cairn_update *update;   /* with room for a segment a row */
    cairn_update *previous; /* NULL if its curves can no longer change */
} cairn_state_interval;

/* Whether a move continues the body's motion. A full state does not say which bodies jumped. */
bool cairn_motion_is_plausible(const cairn_replica_motion *motion,
                               const cairn_state_interval *interval, cairn_vec3 displacement);

/* Where the update's next segment is put together, since one is too large to copy for each row. */
static inline cairn_segment *cairn_motion_next_segment(const cairn_state_interval *interval)
{
    return &interval->update->segments.items[interval->update->segments.count];
}

/* Adds that segment, of which only the curve is set, to the update. Reshapes the body's previous
 * one to match. */
void cairn_motion_add_segment(cairn_replica_motion *motion, const cairn_state_interval *interval,
                              uint32_t index, bool asleep);

/* For a body that appears, jumps or goes: its earlier motion no longer predicts it. */
void cairn_motion_break(cairn_replica_motion *motion, const cairn_state_interval *interval);

/* After all of a state's rows: reshapes the previous segments of the bodies that have stopped. */
void cairn_motion_settle(const cairn_state_interval *interval);
