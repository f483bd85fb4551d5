#include "tests/server/physics/fixture.h"

static cairn_physics_stats stats_of(const physics_fixture *fixture)
{
    return cairn_physics_get_stats(fixture->physics);
}

/* Crates that are half inside each other. */
static void add_grid(physics_fixture *fixture, int side)
{
    for (int i = 0; i < side * side * side; i++) {
        const int x = i % side;
        const int y = i / side % side;
        const int z = i / (side * side);
        fixture_add(fixture, .at = {0.5 * x, 0.5 + 0.5 * y, 0.5 * z});
    }
}

Test(crowding, battens_that_only_share_boxes_stand_at_any_heading_place_and_size)
{
    const struct {
        double degrees, x;
        float scale;
    } cases[] = {{0, 0, 1}, {45, 0, 1}, {30, 40, 3}};
    for (size_t c = 0; c < CAIRN_COUNT_OF(cases); c++) {
        physics_fixture fixture = fixture_open();
        fixture_add_ground(&fixture);
        cairn_physics_limit_crowding(fixture.physics, 10000);
        const cairn_quat heading = fixture_turn((cairn_vec3){0, 1, 0}, cases[c].degrees);
        const float width = 0.02f * cases[c].scale;
        for (int layer = 0; layer < 8; layer++) {
            for (int i = -32; i < 32; i++) {
                const cairn_vec3 at = {1.1f * width * (float)i, width * ((float)layer + 0.5f), 0};
                fixture_add(&fixture, fixture_box(width, width, 200 * width),
                            position_add((cairn_position){cases[c].x}, quat_rotate(heading, at)),
                            heading);
            }
        }
        cr_assert_lt(fixture_run_for_drift(&fixture, 0.5), 0.006 * cases[c].scale);
        cr_assert_eq(stats_of(&fixture).crowded, 0);
        fixture_close(&fixture);
    }
}

Test(crowding, bodies_that_touch_without_overlap_count_for_nothing)
{
    physics_fixture fixture = fixture_open();
    cairn_physics_limit_crowding(fixture.physics, 1);
    fixture_add_ground(&fixture);
    fixture_add_block(&fixture, 10, 6);
    fixture_add(&fixture, fixture_box(12, 1, 12), .at = {0, 6.5, 0});
    fixture_run(&fixture, 0.1);
    cr_assert_eq(stats_of(&fixture).crowded, 0);
    fixture_close(&fixture);
}

Test(crowding, thousands_in_one_spot_do_not_all_pair)
{
    physics_fixture fixture = fixture_open_weightless();
    for (int i = 0; i < 3000; i++) {
        fixture_add(&fixture, fixture_sphere(0.5f));
    }
    fixture_run(&fixture, 0.05);
    cr_assert_lt(stats_of(&fixture).pairs, 100000);
    cr_assert_gt(stats_of(&fixture).crowded, 0);
    fixture_close(&fixture);
}

Test(crowding, the_floor_and_bystanders_hold_and_the_world_recovers)
{
    physics_fixture fixture = fixture_open();
    cairn_physics_limit_crowding(fixture.physics, 5000);
    fixture_add_ground(&fixture);
    add_grid(&fixture, 6);
    fixture_add(&fixture, .at = {40, 0.5, 0});
    const cairn_body_handle dropped = fixture_add(&fixture, .at = {40, 1.8, 0});
    fixture_run(&fixture, 0.5);
    cr_assert_gt(stats_of(&fixture).crowded, 0);
    assert_near(fixture_position(&fixture, dropped).y, 1.5, 0.01);

    fixture_run(&fixture, 5);
    const uint64_t crowded = stats_of(&fixture).crowded;
    fixture_run(&fixture, 0.5);
    cr_assert_eq(stats_of(&fixture).crowded, crowded);
    for (uint32_t i = 1; i < fixture.bodies.count; i++) {
        const cairn_position at = fixture_position(&fixture, fixture.bodies.items[i]);
        cr_assert_gt(at.y, 0.4);
        for (uint32_t k = 1; k < i; k++) {
            const cairn_position other = fixture_position(&fixture, fixture.bodies.items[k]);
            cr_assert_gt(vec3_length(position_sub(at, other)), 0.9f);
        }
    }
    fixture_close(&fixture);
}

static uint64_t hash_of_crowd(uint32_t threads, bool reload)
{
    physics_fixture fixture = fixture_open_on((cairn_physics_machine){threads});
    fixture_add_ground(&fixture);
    add_grid(&fixture, 8);
    for (int round = 0; round < 4; round++) {
        cairn_physics_limit_crowding(fixture.physics, 5000);
        const uint64_t before = stats_of(&fixture).crowded;
        fixture_run(&fixture, 0.1);
        cr_assert_gt(stats_of(&fixture).crowded, before);
        if (reload) {
            fixture_reload(&fixture);
        }
    }
    const uint64_t hash = cairn_physics_hash(fixture.physics);
    fixture_close(&fixture);
    return hash;
}

Test(crowding, who_waits_depends_neither_on_threads_nor_on_a_reload)
{
    const uint64_t hash = hash_of_crowd(1, false);
    cr_assert_eq(hash_of_crowd(3, false), hash);
    cr_assert_eq(hash_of_crowd(1, true), hash);
}
