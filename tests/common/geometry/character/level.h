/* A level of fixed bodies with one character in it. A test gives places in the level's own frame,
 * which is turned about y and moved far out in some of its variants. */
#pragma once

#include "common/geometry/character/mover.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

#define STANDING 0.9 /* the height of the character's centre */
#define RADIUS 0.3

enum {
    LEVEL_VARIANTS = 6,
    MAX_LEVEL_BODIES = 128
};

typedef struct test_level {
    uint32_t variant;
    double dt;
    cairn_pose frame;
    cairn_obstacle bodies[MAX_LEVEL_BODIES]; /* whose ids count from 1 */
    uint32_t count;
    cairn_shape *shapes[MAX_LEVEL_BODIES + 1]; /* the capsule is last */
    cairn_character_settings settings;
    cairn_character_state state;
} test_level;

#define level_expect(level, value, expected, tolerance)                                            \
    do {                                                                                           \
        const double actual = (value);                                                             \
        cr_assert(fabs(actual - (expected)) <= (tolerance), "variant %u: %s is %.5f, not %.5f",    \
                  (level)->variant, #value, actual, (double)(expected));                           \
    } while (0)

/* The character is over the origin, at its standing height. Variant 0 is plain, at 60 Hz. */
void level_open(test_level *level, uint32_t variant);
void level_close(test_level *level);

/* Takes over the shape. */
cairn_obstacle *level_add(test_level *level, cairn_shape *shape, cairn_vec3 at,
                          cairn_quat rotation);
cairn_obstacle *level_add_box(test_level *level, cairn_vec3 low, cairn_vec3 high);
/* Whose top is at y = 0. */
void level_add_floor(test_level *level);
/* Whose top passes through (x, 0, 0), and rises along x. */
void level_add_slope(test_level *level, float x, float degrees);

void level_place(test_level *level, cairn_vec3 at);
cairn_vec3 level_position(const test_level *level);

/* One tick, and many. The direction is in the level's frame. */
void level_step(test_level *level, cairn_character_input input);
void level_walk(test_level *level, float x, float z, double seconds);

/* The character's deepest overlap with a body, by the narrow phase. */
double level_overlap(const test_level *level);
