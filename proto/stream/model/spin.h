/* Two rotations do not say how many whole turns lay between them, so a fast wheel would be drawn
 * turning backwards. A stream therefore tells the spin of such a body, roughly. Spins and turns are
 * in the body's own frame, where a wheel's stays the same however its car steers. */
#pragma once

#include "common/math/quat.h"

/* Radians in one move, from which on a stream tells the spin: short of π, where it is needed. */
#define CAIRN_FAST_TURN 2.5f

/* Radians a second on each axis: the most that a stream tells. */
#define CAIRN_MAX_SPIN 131072.0f

static inline bool cairn_spin_is_fast(cairn_vec3 spin, float seconds)
{
    return vec3_length_squared(spin) * seconds * seconds > CAIRN_FAST_TURN * CAIRN_FAST_TURN;
}

/* The rotation vector that best leads from one rotation to the other, of those that are within half
 * a turn of `rough`. With a `rough` of zero, that is the short way. */
cairn_vec3 cairn_unwrap_turn(cairn_quat from, cairn_quat to, cairn_vec3 rough);
