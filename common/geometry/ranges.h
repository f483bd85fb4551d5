/* What the engine accepts. Values beyond these are refused by name. */
#pragma once

/* Each coordinate of a position, in metres. A body that moves beyond it leaves the world. */
#define CAIRN_MAX_COORDINATE 10000.0

/* A shape's radius, length or size, in metres. Contacts are resolved to about a millimetre. */
#define CAIRN_MIN_SHAPE_SIZE 0.001f
#define CAIRN_MAX_SHAPE_SIZE 20000.0f

/* Kilograms. Inertia and its inverse must both fit a float. */
#define CAIRN_MIN_MASS 1e-6f
#define CAIRN_MAX_MASS 1e12f

/* A body that a step would take beyond these speeds is held at them. */
#define CAIRN_MAX_SPEED 2000.0f         /* m/s */
#define CAIRN_MAX_ANGULAR_SPEED 1000.0f /* rad/s */

#define CAIRN_MAX_GRAVITY 1000.0f /* m/s² */
#define CAIRN_MAX_FORCE 1e18f     /* N, N·m or N·s */
#define CAIRN_MAX_FRICTION 100.0f
#define CAIRN_MAX_ROLLING_RESISTANCE 10.0f
#define CAIRN_MAX_DAMPING 1000.0f          /* per second */
#define CAIRN_MAX_SPRING_FREQUENCY 1000.0f /* Hz */
#define CAIRN_MAX_SLEEP_TIME 86400.0f      /* seconds */

enum {
    CAIRN_MAX_THREADS = 64
};
