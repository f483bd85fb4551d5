/* What the engine accepts. Values beyond these are refused by name. */
#pragma once

/* Kilograms. Inertia and its inverse must both fit a float. */
#define CAIRN_MIN_MASS 1e-6f
#define CAIRN_MAX_MASS 1e12f

/* For a moment of inertia that is given: m², over the body's mass. */
#define CAIRN_MIN_SPECIFIC_INERTIA 1e-8f
#define CAIRN_MAX_SPECIFIC_INERTIA 1e9f
/* Of the greatest to the least. Beyond it, rounding drowns the least once the axes are turned. */
#define CAIRN_MAX_INERTIA_RATIO 1e5f

#define CAIRN_MAX_CENTER_OFFSET 1000.0f /* m, of a centre of mass that is given */

/* A body that a step would take beyond these speeds is held at them. */
#define CAIRN_MAX_SPEED 2000.0f         /* m/s */
#define CAIRN_MAX_ANGULAR_SPEED 1000.0f /* rad/s */

#define CAIRN_MAX_GRAVITY 1000.0f /* m/s² */
#define CAIRN_MAX_GRAVITY_SCALE 100.0f
#define CAIRN_MAX_FORCE 1e18f /* N, N·m or N·s */
#define CAIRN_MAX_FRICTION 100.0f
#define CAIRN_MAX_ROLLING_RESISTANCE 10.0f
#define CAIRN_MAX_DAMPING 1000.0f          /* per second */
#define CAIRN_MAX_SPRING_FREQUENCY 1000.0f /* Hz */
#define CAIRN_MAX_FACING 1e6f              /* radians */
#define CAIRN_MAX_SLEEP_TIME 86400.0f      /* seconds */

enum {
    CAIRN_MAX_THREADS = 64
};
