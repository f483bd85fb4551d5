#include "tests/common/geometry/character/level.h"

/* The body of the loop gets each variant of an empty level. */
#define EACH_LEVEL(level)                                                                          \
    for (test_level level = {.variant = UINT32_MAX}; open_next(&(level)); level_close(&(level)))

static bool open_next(test_level *level)
{
    const uint32_t variant = level->variant + 1;
    if (variant < LEVEL_VARIANTS) {
        level_open(level, variant);
    }
    return variant < LEVEL_VARIANTS;
}

static const cairn_character_input JUMP = {.jump = true};

static double jump_height(test_level *level)
{
    const double start = level_position(level).y;
    double highest = start;
    level_step(level, JUMP);
    for (double time = 0; time < 1.5; time += level->dt) {
        highest = fmax(highest, level_position(level).y);
        level_step(level, time < 0.3 ? JUMP : (cairn_character_input){0});
    }
    return highest - start;
}

Test(mover, it_walks_at_its_speed_stops_dead_and_jumps_as_high_at_any_rate)
{
    EACH_LEVEL(level)
    {
        level_add_floor(&level);
        level_walk(&level, 3e30f, 4e30f, 0.5);
        const cairn_vec3 before = level_position(&level);
        level_walk(&level, 3, 4, 1);
        level_expect(&level, level_position(&level).x - before.x, 3, 1e-4);
        level_expect(&level, level_position(&level).z - before.z, 4, 1e-4);
        level_walk(&level, 0, 0, 0.2);
        const cairn_position stopped = level.state.pose.position;
        level_walk(&level, 0, 0, 1);
        cr_assert(vec3_is_zero(position_sub(level.state.pose.position, stopped)));
        level_expect(&level, jump_height(&level), 25 / 2.0 / 9.81, 0.002);
        level_expect(&level, level_position(&level).y, STANDING, 1e-4);
        cr_assert_eq(level.state.ground, 1);
    }
}

/* From x = 2 up to a landing. With a `thickness` there are treads but no risers. */
static void add_stairs(test_level *level, float rise, float run, float thickness)
{
    level_add_floor(level);
    for (int i = 1; i <= 8; i++) {
        const float top = rise * (float)i;
        const float front = 2 + run * (float)(i - 1);
        level_add_box(level, (cairn_vec3){front, thickness > 0 ? top - thickness : 0, -50},
                      (cairn_vec3){i == 8 ? 50 : front + run, top, 50});
    }
}

static void expect_full_speed_on_the_ground(test_level *level, float x, float z, double seconds)
{
    level_walk(level, x, z, 0.3);
    for (double time = 0; time < seconds; time += level->dt) {
        const cairn_vec3 before = level_position(level);
        level_walk(level, x, z, level->dt);
        level_expect(level, level_position(level).x - before.x, 5 * x * level->dt, 0.0021);
        level_expect(level, level_position(level).z - before.z, 5 * z * level->dt, 0.0021);
        cr_assert_neq(level->state.ground, 0, "variant %u: in the air at x = %g", level->variant,
                      before.x);
    }
}

Test(mover, it_takes_stairs_both_ways_without_slowing_or_leaving_them)
{
    const cairn_vec3 kinds[] = {{0.25f, 0.3f, 0},
                                {0.17f, 0.28f, 0},
                                {0.4f, 0.5f, 0},
                                {0.2f, 0.15f, 0},
                                {0.2f, 0.3f, 0.03f}};
    const cairn_vec3 paces[] = {{1, 0, 0}, {0.2f, 0, 0}, {0.4f, 0, 0.8f}};
    for (uint32_t i = 0; i < 5 * 3; i++) {
        const cairn_vec3 kind = kinds[i / 3];
        const cairn_vec3 pace = paces[i % 3];
        EACH_LEVEL(level)
        {
            add_stairs(&level, kind.x, kind.y, kind.z);
            expect_full_speed_on_the_ground(&level, pace.x, pace.z, 1.6 / pace.x);
            level_expect(&level, level_position(&level).y, STANDING + 8 * kind.x, 1e-3);
            expect_full_speed_on_the_ground(&level, -pace.x, -pace.z, 1.7 / pace.x);
            level_expect(&level, level_position(&level).y, STANDING, 1e-3);
        }
    }
}

Test(mover, it_stands_still_halfway_up_a_step)
{
    EACH_LEVEL(level)
    {
        add_stairs(&level, 0.25f, 0.3f, 0);
        while (level_position(&level).x < 2.32f) {
            level_walk(&level, 0.05f, 0, level.dt);
        }
        level_walk(&level, 0, 0, 0.2);
        const cairn_vec3 stopped = level_position(&level);
        level_walk(&level, 0, 0, 2);
        level_expect(&level, vec3_length(vec3_sub(level_position(&level), stopped)), 0, 1e-4);
        cr_assert_lt(level.state.ground_normal.y, 0.6f);
        cr_assert_neq(level.state.ground, 0);
    }
}

Test(mover, a_ledge_stops_it_just_above_its_step_height)
{
    const float limits[] = {0.15f, 0.4f, 0.9f};
    for (uint32_t i = 0; i < 6; i++) {
        const float height = limits[i / 2] + (i % 2 == 1 ? 0.02f : 0);
        EACH_LEVEL(level)
        {
            level.settings.step_height = limits[i / 2];
            level_add_floor(&level);
            level_add_box(&level, (cairn_vec3){2, 0, -50}, (cairn_vec3){50, height, 50});
            level_walk(&level, 1, 0.2f, 2);
            level_expect(&level, level_position(&level).y, STANDING + (i % 2 == 1 ? 0 : height),
                         1e-3);
        }
    }
}

Test(mover, it_steps_over_a_thin_board_and_a_log)
{
    EACH_LEVEL(level)
    {
        level_add_floor(&level);
        level_add_box(&level, (cairn_vec3){2, 0, -5}, (cairn_vec3){2.005f, 0.25f, 5});
        level_add(&level, make_cylinder(0.17f, 10), (cairn_vec3){4, 0.17f, 0},
                  quat_from_axis_angle((cairn_vec3){1, 0, 0}, (float)CAIRN_PI / 2));
        level_walk(&level, 0.6f, 0, 2.5);
        cr_assert_gt(level_position(&level).x, 6.5, "variant %u", level.variant);
    }
}

Test(mover, it_falls_from_a_cliff_and_is_not_pulled_down_it)
{
    EACH_LEVEL(level)
    {
        level_add_floor(&level);
        level_add_box(&level, (cairn_vec3){-5, 0, -5}, (cairn_vec3){2, 1, 5});
        level_place(&level, (cairn_vec3){0, 1.9f, 0});
        level_walk(&level, 0.2f, 0, 2);
        while (level.state.ground == 2) {
            cr_assert_gt(level_position(&level).y, 1.9 - 0.12);
            level_walk(&level, 0.2f, 0, level.dt);
        }
        cr_assert_eq(level.state.ground, 0);
        level_walk(&level, 0, 0, 1);
        level_expect(&level, level_position(&level).y, STANDING, 1e-3);
    }
}

Test(mover, it_slides_along_a_wall_of_uneven_panels_and_is_still_in_a_corner)
{
    const float corners[] = {25, 90, 130};
    for (uint32_t i = 0; i < 3; i++) {
        EACH_LEVEL(level)
        {
            level_add_floor(&level);
            for (int k = -1; k < 20; k++) {
                level_add_box(&level, (cairn_vec3){(float)k, 0, 0.3f + 0.001f * (float)(k & 1)},
                              (cairn_vec3){(float)k + 1, 3, 1});
            }
            const cairn_quat turn =
                quat_from_axis_angle((cairn_vec3){0, 1, 0}, -corners[i] * (float)CAIRN_PI / 180);
            level_add(
                &level, make_box(20, 6, 1),
                vec3_add((cairn_vec3){15, 0, 0.3f}, quat_rotate(turn, (cairn_vec3){0, 0, -0.5f})),
                turn);
            level_walk(&level, 0.8f, 0.6f, 1);
            const float before = level_position(&level).x;
            level_walk(&level, 0.8f, 0.6f, 2);
            level_expect(&level, level_position(&level).x - before, 8,
                         level.dt < 0.005 ? 0.01 : 0.003);
            const float bisector = corners[i] * (float)CAIRN_PI / 360;
            level_walk(&level, cosf(bisector), sinf(bisector), 4);
            const cairn_vec3 cornered = level_position(&level);
            for (int tick = 0; tick < 50; tick++) {
                level_walk(&level, cosf(bisector), sinf(bisector), level.dt);
                level_expect(&level, vec3_length(vec3_sub(level_position(&level), cornered)), 0,
                             1e-4);
            }
            level_expect(&level, cornered.x, 15 - RADIUS / tanf(bisector), 0.01);
        }
    }
}

Test(mover, a_ceiling_ends_a_jump_and_bars_a_step_and_a_ramp)
{
    for (uint32_t is_ramp = 0; is_ramp < 2; is_ramp++) {
        EACH_LEVEL(level)
        {
            level_add_floor(&level);
            level_add_box(&level, (cairn_vec3){-50, 2, -50}, (cairn_vec3){50, 2.1f, 50});
            if (is_ramp) {
                level_add_slope(&level, 2, 15);
            } else {
                level_add_box(&level, (cairn_vec3){2, 0, -50}, (cairn_vec3){50, 0.3f, 50});
            }
            level_walk(&level, 0, 0, 0.1);
            level_step(&level, JUMP);
            level_walk(&level, 0, 0, 0.3);
            cr_assert_eq(level.state.ground, 1, "it did not fall back at once");
            level_walk(&level, 1, 0, 2);
            cr_assert_lt(level_position(&level).x, is_ramp ? 2.75 : 1.78);
            level_expect(&level, level_overlap(&level), 0, 0.0021);
            level_walk(&level, -1, 0, 1);
            cr_assert_lt(level_position(&level).x, 0);
        }
    }
}

Test(mover, it_stands_on_and_climbs_a_slope_at_its_limit)
{
    EACH_LEVEL(level)
    {
        level.settings.max_slope = (float)CAIRN_PI / 4;
        level_add_slope(&level, 0, 45);
        level_place(&level, (cairn_vec3){0, 2, 0});
        level_walk(&level, 0, 0, 3);
        level_expect(&level, level_position(&level).x, 0, 1e-4);
        expect_full_speed_on_the_ground(&level, 1, 0, 1);
        expect_full_speed_on_the_ground(&level, -0.8f, 0.6f, 2);
    }
}

Test(mover, it_slides_down_a_steeper_slope_however_it_struggles)
{
    EACH_LEVEL(level)
    {
        level_add_floor(&level);
        level_add_slope(&level, 2, 52);
        level_place(&level, (cairn_vec3){5, 4.95f, 0});
        level_walk(&level, 0, 0, 0.1);
        level_walk(&level, 1, 0, 1.5);
        level_expect(&level, level_position(&level).y, STANDING, 0.003);
        for (double time = 0; time < 5; time += level.dt) {
            level_step(&level, (cairn_character_input){{1, 0, 0.1f}, .jump = true});
            cr_assert_lt(level_position(&level).y, STANDING + 1.3);
        }
    }
}

Test(mover, it_can_jump_from_the_bottom_of_a_steep_gully_and_walk_along_it)
{
    EACH_LEVEL(level)
    {
        level_add_slope(&level, 0, 65);
        level_add_slope(&level, 0, -70);
        level_place(&level, (cairn_vec3){0.1f, 3, 0});
        level_walk(&level, 0, 0, 1.5);
        expect_full_speed_on_the_ground(&level, 0, 1, 1);
        level_walk(&level, 0, 0, 0.3);
        level_expect(&level, jump_height(&level), 25 / 2.0 / 9.81, 0.01);
    }
}

static float flat(float x, float z)
{
    return 0 * (x + z);
}

static float hills(float x, float z)
{
    return sinf(x * 0.6f) * sinf(z * 0.5f) + 0.05f * sinf(3 * x);
}

Test(mover, it_crosses_the_seams_of_coarse_and_fine_meshes_without_a_hitch)
{
    for (uint32_t i = 0; i < 4; i++) {
        EACH_LEVEL(level)
        {
            level_add(&level,
                      make_terrain(i < 2 ? 16 : 80, i < 2 ? 0.75f : 0.15f, i % 2 ? hills : flat),
                      (cairn_vec3){0}, CAIRN_QUAT_IDENTITY);
            level_walk(&level, 0, 0, 0.3);
            expect_full_speed_on_the_ground(&level, 0.8f, 0.6f, 0.7);
            expect_full_speed_on_the_ground(&level, -1, 0, 1);
        }
    }
}

Test(mover, it_comes_out_of_a_floor_that_it_was_put_in)
{
    for (uint32_t i = 0; i < 3; i++) {
        EACH_LEVEL(level)
        {
            if (i == 0) {
                level_add_floor(&level);
            } else if (i == 1) {
                level_add(&level, make_terrain(16, 0.4f, flat), (cairn_vec3){0},
                          CAIRN_QUAT_IDENTITY);
            } else {
                level_add_box(&level, (cairn_vec3){-5, -9, -5}, (cairn_vec3){0, 0, 5});
                level_add_box(&level, (cairn_vec3){0, -9, -5}, (cairn_vec3){5, 0, 5});
            }
            level_place(&level, (cairn_vec3){0, i == 2 ? -2 : 0, 0});
            level_walk(&level, 0, 0, 1);
            level_expect(&level, level_position(&level).y, STANDING, 1e-3);
        }
    }
}

Test(mover, no_speed_takes_it_through_a_thin_floor)
{
    EACH_LEVEL(level)
    {
        level_add(&level, make_terrain(8, 100, flat), (cairn_vec3){0}, CAIRN_QUAT_IDENTITY);
        level_place(&level, (cairn_vec3){0, 30, 0});
        level.state.velocity = (cairn_vec3){20, -1900, 0};
        level_walk(&level, 0, 0, 1);
        level_expect(&level, level_position(&level).y, STANDING, 1e-3);
    }
}

Test(mover, a_conveyor_carries_it_and_a_jump_keeps_that_speed)
{
    EACH_LEVEL(level)
    {
        level_add_floor(&level);
        level.bodies[0].surface_velocity = (cairn_vec3){2, 1, 0};
        level_walk(&level, 0, 0, 0.5);
        const float before = level_position(&level).x;
        jump_height(&level);
        level_walk(&level, 0, 0, level.dt);
        const double seconds = (level_position(&level).x - before) / 2;
        level_expect(&level, seconds, 1.5 + 2.5 * level.dt, 0.51 * level.dt);
    }
}
