/* Seeded walks through cluttered rooms. */
#include "tests/common/geometry/character/level.h"

#include <stdlib.h>

enum {
    SEEDS = 24
};

static const float HALF_ROOM = 6;

static float between(cairn_random *random, double low, double high)
{
    return (float)cairn_random_between(random, low, high);
}

static float bumps(float x, float z)
{
    return 0.25f + 0.25f * sinf(1.3f * x) * sinf(1.7f * z);
}

static void add_clutter(test_level *level, cairn_random *random)
{
    const float x = between(random, -HALF_ROOM, HALF_ROOM);
    const float z = between(random, -HALF_ROOM, HALF_ROOM);
    const float y = between(random, -0.3, cairn_random_below(random, 5) == 0 ? 3 : 0.7);
    const uint32_t kind = cairn_random_below(random, CONVEX_TYPES + 3);
    if (kind < CONVEX_TYPES) {
        cairn_shape *shape = random_shape(random, (cairn_shape_type)kind);
        level_add(level, shape, (cairn_vec3){x, y, z}, random_rotation(random));
        return;
    }
    const float width = between(random, 0.05, 3);
    const cairn_vec3 size = {width, between(random, 0.05, 1), 2};
    const cairn_quat yaw = quat_from_axis_angle((cairn_vec3){0, 1, 0}, between(random, 0, 6));
    level_add(level, kind == CONVEX_TYPES ? make_box_mesh(size) : make_box(size.x, size.y, size.z),
              (cairn_vec3){x, y, z},
              cairn_random_below(random, 3) == 0 ? random_rotation(random) : yaw);
}

/* Its floor and walls are meshes, which have no inside to push a character back from. */
static void open_room(test_level *level, cairn_random *random, uint32_t seed)
{
    level_open(level, seed % LEVEL_VARIANTS);
    level_add(level, make_box_mesh((cairn_vec3){2 * HALF_ROOM, 20, 2 * HALF_ROOM}),
              (cairn_vec3){0, 10, 0}, CAIRN_QUAT_IDENTITY);
    if (seed % 4 == 0) {
        level_add(level, make_terrain(24, 0.5f, bumps), (cairn_vec3){0}, CAIRN_QUAT_IDENTITY);
    }
    for (int i = 0; i < 45; i++) {
        add_clutter(level, random);
    }
    level_place(level, (cairn_vec3){0, 7, 0});
}

static cairn_character_input random_input(cairn_random *random)
{
    const float angle = between(random, 0, 2 * CAIRN_PI);
    const float pace = cairn_min(between(random, 0, 2), 1);
    return (cairn_character_input){{pace * cosf(angle), 0, pace * sinf(angle)},
                                   .jump = cairn_random_below(random, 4) == 0};
}

/* Whether some direction, with or without a jump, takes it 20 cm away. */
static bool can_leave(test_level *level)
{
    const cairn_character_state start = level->state;
    bool left = false;
    for (int i = 0; i < 32 && !left; i++) {
        const float angle = (float)i * (float)CAIRN_PI / 8;
        cairn_character_input input = {{cosf(angle), 0, sinf(angle)}, .jump = i >= 16};
        for (double time = 0; time < 0.5 && !left; time += level->dt) {
            level_step(level, input);
            left =
                vec3_length(position_sub(level->state.pose.position, start.pose.position)) > 0.2f;
        }
        level->state = start;
    }
    return left;
}

static void walk_and_check(test_level *level, cairn_character_input input, uint32_t seed)
{
    for (double time = 0; time < 0.4; time += level->dt) {
        const cairn_vec3 before = level_position(level);
        level_step(level, input);
        input.jump = false;
        const cairn_vec3 at = level_position(level);
        const cairn_vec3 moved = vec3_sub(at, before);
        const bool is_sound = at.y > STANDING - 0.003 && fabsf(at.x) < HALF_ROOM &&
                              fabsf(at.z) < HALF_ROOM && level_overlap(level) < 0.003 &&
                              hypotf(moved.x, moved.z) < 12 * level->dt + 0.025;
        if (!is_sound) {
            cr_assert_fail("seed %u: moved by %g %g %g to %g %g %g, and overlaps by %g", seed,
                           moved.x, moved.y, moved.z, at.x, at.y, at.z, level_overlap(level));
        }
    }
}

Test(random_walk, it_is_never_in_a_wall_nor_stuck_and_comes_to_rest_on_a_ground)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        cairn_random random = {seed};
        test_level level;
        open_room(&level, &random, seed);
        for (int leg = 1; leg <= 40; leg++) {
            walk_and_check(&level, random_input(&random), seed);
            cr_assert(can_leave(&level), "seed %u: stuck after leg %d", seed, leg);
            if (leg % 10 == 0) {
                level_walk(&level, 0, 0, 3);
                const cairn_vec3 rest = level_position(&level);
                level_walk(&level, 0, 0, 0.5);
                cr_assert(level.state.ground != 0 &&
                              vec3_length(vec3_sub(level_position(&level), rest)) < 1e-4f,
                          "seed %u: restless after leg %d", seed, leg);
            }
        }
        level_close(&level);
    }
}

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* As a client does: from the true state, through 200 ms of inputs, among rounded bodies. */
Test(random_walk, bodies_rounded_to_a_millimetre_give_nearly_the_same_path)
{
    enum {
        ROOMS = 12,
        LEGS = 100
    };
    double errors[ROOMS * LEGS];
    for (uint32_t room = 0; room < ROOMS; room++) {
        cairn_random random = {room};
        test_level level;
        open_room(&level, &random, room * LEVEL_VARIANTS);
        test_level copy = level;
        for (uint32_t i = 0; i < copy.count; i++) {
            cairn_position *at = &copy.bodies[i].pose.position;
            *at = (cairn_position){round(at->x * 1e3) / 1e3, round(at->y * 1e3) / 1e3,
                                   round(at->z * 1e3) / 1e3};
        }
        for (uint32_t leg = 0; leg < LEGS; leg++) {
            cairn_character_input input = random_input(&random);
            copy.state = level.state;
            for (int tick = 0; tick < 12; tick++, input.jump = false) {
                level_step(&level, input);
                level_step(&copy, input);
            }
            errors[room * LEGS + leg] =
                vec3_length(vec3_sub(level_position(&level), level_position(&copy)));
        }
        level_close(&level);
    }
    qsort(errors, (size_t)ROOMS * LEGS, sizeof *errors, compare_doubles);
    cr_assert_lt(errors[ROOMS * LEGS * 99 / 100], 0.002);
}
