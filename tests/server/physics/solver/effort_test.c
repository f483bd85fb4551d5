/* What an island does must not depend on what else is in the world, or on a threshold. */
#include "tests/server/physics/fixture.h"

static uint64_t throttled(const physics_fixture *fixture)
{
    return cairn_physics_get_stats(fixture->physics).throttled;
}

static void expect_to_stand(physics_fixture *fixture, double seconds, double drift)
{
    fixture_forbid_sleep(fixture);
    assert_near(fixture_run_for_drift(fixture, seconds), 0, drift);
    cr_assert_eq(throttled(fixture), 0);
    fixture_close(fixture);
}

Test(effort, a_column_stands_in_one_island_with_hundreds_of_loose_boxes)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_column(&fixture, 50);
    for (int i = 0; i < 210; i++) {
        fixture_add(&fixture, fixture_box(0.5f, 0.5f, 0.5f), {0.77 + 0.505 * i, 0.25, 0});
    }
    expect_to_stand(&fixture, 6, 0.05);
}

Test(effort, a_column_stands_beside_a_broad_block)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_block(&fixture, 5, 5);
    for (int y = 0; y < 40; y++) {
        fixture_add(&fixture, .at = {3.015 + 0.005 * sin(y), y + 0.5, 0.01 * cos(3 * y)});
    }
    expect_to_stand(&fixture, 6, 0.06);
}

/* Each pair of heights lies on both sides of a doubling of the sub-steps. */
Test(effort, columns_stand_across_the_thresholds_of_load)
{
    const int heights[] = {7, 8, 9, 10, 20, 21, 22, 31, 32, 33, 34};
    for (size_t i = 0; i < CAIRN_COUNT_OF(heights); i++) {
        physics_fixture fixture = fixture_open_grounded();
        fixture_add_column(&fixture, heights[i]);
        expect_to_stand(&fixture, 5, 0.0015 * heights[i]);
    }
}

/* From narrow to broad, and from one body to a group of their own. */
Test(effort, towers_stand_across_the_thresholds_of_breadth)
{
    for (int width = 1; width <= 6; width++) {
        physics_fixture fixture = fixture_open_grounded();
        fixture_add_block(&fixture, width, 15);
        expect_to_stand(&fixture, 1.5, 0.02);
    }
}

/* The contact is level, and then not, and the masses are alike, and then not. */
Test(effort, a_load_is_borne_across_the_thresholds_of_slope_and_mass)
{
    const float masses[] = {7, 9, 300};
    for (int degrees = 12; degrees <= 16; degrees += 4) {
        for (size_t i = 0; i < CAIRN_COUNT_OF(masses); i++) {
            physics_fixture fixture = fixture_open_grounded();
            fixture_slope(&fixture, degrees);
            fixture_add(&fixture, fixture_box(2, 0.5f, 2), {0, 0.25, 0}, .mass = 1);
            fixture_add(&fixture, .at = {0, 1, 0}, .mass = masses[i]);
            expect_to_stand(&fixture, 3, 0.012);
        }
    }
}

Test(effort, the_limit_on_work_is_counted_and_spares_cheap_islands)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_forbid_sleep(&fixture);
    cairn_physics_limit_solver_work(fixture.physics, 1000);
    fixture_add(&fixture, .at = {9, 0.5, 0}, .mass = 1);
    const cairn_body_handle heavy = fixture_add(&fixture, .at = {9.1, 1.5, 0}, .mass = 1000);
    fixture_run(&fixture, 1);
    cr_assert_eq(throttled(&fixture), 0);
    fixture_add_column(&fixture, 50);
    fixture_run(&fixture, 1);
    assert_near((double)throttled(&fixture), 55, 5);
    assert_near(fixture_position(&fixture, heavy).y, 1.5, 0.003);
    fixture_close(&fixture);
}

static void add_subject(physics_fixture *fixture)
{
    fixture_add_column(fixture, 12);
    fixture_add_jumble(fixture, &(cairn_random){5}, 18, (cairn_position){-30, 1.5, 0}, 0.5f);
}

Test(effort, far_bodies_change_no_bit_of_an_island_nor_when_it_sleeps)
{
    physics_fixture alone = fixture_open_grounded();
    physics_fixture crowded = fixture_open_grounded();
    add_subject(&alone);
    add_subject(&crowded);
    cairn_random random = {6};
    for (int i = 0; i < 6; i++) {
        fixture_add_jumble(&crowded, &random, 9 * (i + 1), (cairn_position){60, 1.5, 20.0 * i},
                           (float)i / 6);
    }
    for (FIXTURE_STEPS(&alone, 6)) {
        fixture_step_if(&crowded, true);
        for (uint32_t i = 0; i < alone.bodies.count; i++) {
            const cairn_body_state a = fixture_state(&alone, alone.bodies.items[i]);
            const cairn_body_state b = fixture_state(&crowded, crowded.bodies.items[i]);
            cr_assert(a.pose.position.x == b.pose.position.x &&
                          a.pose.position.y == b.pose.position.y &&
                          a.pose.position.z == b.pose.position.z && a.asleep == b.asleep,
                      "body %u, %ld steps from the end", i, steps_left);
        }
    }
    cr_assert_lt(fixture_awake(&alone), 18);
    fixture_close(&alone);
    fixture_close(&crowded);
}
