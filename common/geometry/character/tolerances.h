/* The mover's tolerances. Private to common/geometry/character. */
#pragma once

/* Metres. A sweep ends this near to a surface, and an overlap of twice this is left alone. */
#define MOVER_CONTACT_DISTANCE 1e-5

/* Metres. What a path would only graze by this much does not deflect it: the overlap is undone
 * afterwards, and the velocity is kept. So a seam is no obstacle, even between bodies that were
 * rounded to the stream's grid of 1 mm. The path is followed this far beyond the first touch. */
#define MOVER_GRAZE_DEPTH 0.002
#define MOVER_GRAZE_REACH 0.25

/* Metres of overlap with a dynamic body that are left to the solver, which rests at 0.5 mm. */
#define MOVER_DYNAMIC_OVERLAP 0.002

/* A step or a slope that is exactly at the limit is taken, however it was rounded. The first is in
 * metres, and the second is a cosine. */
#define MOVER_STEP_TOLERANCE 0.004
#define MOVER_SLOPE_TOLERANCE 0.001f

/* Metres beyond an edge at which to look for its tread: just behind it, and behind a bevel. */
#define MOVER_TREAD_NEAR 0.015
#define MOVER_TREAD_FAR 0.115

/* Metres in front of an edge at which to look for the next tread down. */
#define MOVER_TREAD_BELOW 0.045

/* A normal whose upward part is less than this is a wall's, which bears no weight. */
#define MOVER_WALL_SINE 0.02

/* Metres that a character may sink or slide to find its ground, once it has touched something. */
#define MOVER_LANDING_DEPTH 0.02

/* m/s. A character that rises from its ground faster than this has left it. */
#define MOVER_TAKEOFF_SPEED 0.05f

/* m/s. A dynamic ground that loses this much upward speed in one step throws its rider. */
#define MOVER_THROW_SPEED 1.0

/* Metres added to bounds, which are floats: five times their rounding at 10 km. */
#define MOVER_BOUNDS_MARGIN 0.005
