/* Infers how a body moved between states, which carry only poses, from its neighbours in time. */
#pragma once

#include "client/lib/replica/update.h"

/* What a body last did. */
typedef struct cairn_motion {
    uint64_t state; /* the last one in which it moved, jumped or appeared */
    uint32_t glide; /* its index among that state's glides */
    bool glided;    /* false if it jumped or appeared */
    bool has_acceleration;
    cairn_vec3 velocity;
    cairn_vec3 acceleration;
} cairn_motion;

/* The stretch of time that a state covers. */
typedef struct cairn_stretch {
    uint64_t state;
    float seconds;
    float previous_seconds;
    bool adjoins;           /* it begins where the previous one ended */
    cairn_update *update;   /* with room for a glide a row */
    cairn_update *previous; /* NULL if its curves can no longer change */
} cairn_stretch;

/* Whether a move continues the body's motion. A full state does not say which bodies jumped. */
bool cairn_motion_is_plausible(const cairn_motion *motion, const cairn_stretch *stretch,
                               cairn_vec3 stride);

/* Adds the glide to the update, and reshapes the body's previous one in its light. */
void cairn_motion_glide(cairn_motion *motion, const cairn_stretch *stretch, cairn_glide glide);

/* For a body that appears, jumps or goes: its path tells nothing beyond this point. */
void cairn_motion_break(cairn_motion *motion, const cairn_stretch *stretch);

/* After all of a state's rows: reshapes the previous glides of the bodies that have stopped. */
void cairn_motion_settle(const cairn_stretch *stretch);
