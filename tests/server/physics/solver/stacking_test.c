#include "tests/server/physics/fixture.h"

InvariantTest(stacking, a_block_of_crates_stands_at_any_step_size)
{
    const double rates[] = {60, 30, 20, 10};
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        fixture.dt = 1 / rates[i];
        fixture_forbid_sleep(&fixture);
        fixture_add_block(&fixture, 3, 7);
        assert_near(fixture_run_for_drift(&fixture, 5), 0, i == 0 ? 0.007 : 0.01);
        fixture_close(&fixture);
    }
}

InvariantTest(stacking, tall_columns_stand_for_a_minute)
{
    const struct {
        int height;
        double drift;
    } columns[] = {{20, 0.03}, {30, 0.04}, {50, 0.06}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(columns); i++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        fixture_forbid_sleep(&fixture);
        fixture_add_column(&fixture, columns[i].height);
        assert_near(fixture_run_for_drift(&fixture, i == 0 ? 60 : 10), 0, columns[i].drift);
        fixture_close(&fixture);
    }
}

/* Twenty, each a little turned and off centre. */
static void expect_column_to_sleep(fixture_variation variation, cairn_shape_def shape, double width,
                                   double height)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    cairn_random random = {2};
    for (int i = 0; i < 20; i++) {
        const double x = cairn_random_between(&random, -0.02, 0.02) * width;
        const double z = cairn_random_between(&random, -0.02, 0.02) * width;
        fixture_add(&fixture, shape, {x, (i + 0.5) * height, z},
                    fixture_turn((cairn_vec3){0, 1, 0}, cairn_random_between(&random, -10, 10)));
    }
    assert_near(fixture_run_for_drift(&fixture, 5), 0, 0.15 * width);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

InvariantTest(stacking, columns_of_small_bodies_stand)
{
    expect_column_to_sleep(variation, fixture_box(0.05f, 0.05f, 0.05f), 0.05, 0.05);
    expect_column_to_sleep(variation, fixture_cylinder(0.02f, 0.0033f), 0.04, 0.0033);
}

InvariantTest(stacking, a_column_of_compounds_stands)
{
    cairn_error error;
    const cairn_shape_def half_def = fixture_box(0.15f, 0.3f, 0.3f);
    cairn_shape *half = cairn_shape_create(&half_def, &error);
    const cairn_shape_child halves[] = {{half, {{-0.075f, 0, 0}, CAIRN_QUAT_IDENTITY}},
                                        {half, {{0.075f, 0, 0}, CAIRN_QUAT_IDENTITY}}};
    expect_column_to_sleep(
        variation, (cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = halves, .child_count = 2},
        0.3, 0.3);
    cairn_shape_release(half);
}

InvariantTest(stacking, a_pyramid_stands)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_forbid_sleep(&fixture);
    for (int n = 7; n > 0; n--) {
        for (int i = 0; i < n * n; i++) {
            const int row = i / n;
            fixture_add(&fixture, .at = {i % n - n / 2.0, 7.5 - n, row - n / 2.0});
        }
    }
    assert_near(fixture_run_for_drift(&fixture, 2), 0, 0.005);
    fixture_close(&fixture);
}

InvariantTest(stacking, a_light_crate_bears_a_heavy_one)
{
    for (int ratio = 10; ratio <= 10000; ratio *= 10) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        fixture_forbid_sleep(&fixture);
        fixture_add(&fixture, .at = {0, 0.5, 0}, .mass = 1);
        fixture_add(&fixture, .at = {0.1, 1.5, 0}, .mass = (float)ratio);
        assert_near(fixture_run_for_drift(&fixture, ratio < 10000 ? 10 : 3), 0,
                    ratio < 10000 ? 0.012 : 0.02);
        fixture_close(&fixture);
    }
}

InvariantTest(stacking, a_heavy_crate_dropped_on_a_light_one_neither_bounces_nor_stays_sunk)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture_add(&fixture, .at = {0, 0.5, 0}, .mass = 1);
    const cairn_body_handle heavy = fixture_add(&fixture, .at = {0, 3.5, 0}, .mass = 100);
    fixture_run(&fixture, 0.7);
    for (FIXTURE_STEPS(&fixture, 2)) {
        assert_near(fixture_position(&fixture, heavy).y, 1.45, 0.1);
    }
    assert_near(fixture_position(&fixture, heavy).y, 1.5, 0.003);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

Test(stacking, size_and_place_make_no_difference)
{
    const float sizes[] = {0.01f, 1, 50};
    for (size_t i = 0; i < CAIRN_COUNT_OF(sizes); i++) {
        const float size = sizes[i];
        physics_fixture fixture = fixture_open();
        fixture_add(&fixture, fixture_box(400, 2, 400), {9000, -1, -9000},
                    .type = CAIRN_BODY_STATIC);
        for (int y = 0; y < 5; y++) {
            fixture_add(&fixture, fixture_box(size, size, size), {9000, (y + 0.5) * size, -9000});
        }
        assert_near(fixture_run_for_drift(&fixture, 3), 0, fmax(0.003, size / 1000));
        cr_assert_eq(fixture_awake(&fixture), 0);
        fixture_close(&fixture);
    }
}

InvariantTest(stacking, cylinders_stack_still)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    fixture.dt = 1.0 / 30;
    for (int i = 0; i < 3; i++) {
        fixture_add(&fixture, fixture_cylinder(0.5f, 1), {i / 50.0, i + 0.5, 0});
    }
    assert_near(fixture_run_for_drift(&fixture, 2), 0, 0.005);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

InvariantTest(stacking, a_plate_bears_more_crates_than_there_are_colours)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add(&fixture, fixture_box(20, 2, 20), {0, -2, 0}, .type = CAIRN_BODY_STATIC);
    fixture_add(&fixture, fixture_box(12, 1, 12), {0, -0.5, 0});
    fixture_add_block(&fixture, 8, 1);
    assert_near(fixture_run_for_drift(&fixture, 1.5), 0, 0.002);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

Test(stacking, overlapping_bodies_part_without_gaining_speed)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle a = fixture_add(&fixture, fixture_sphere(1), {-0.25, 0, 0});
    const cairn_body_handle b = fixture_add(&fixture, fixture_sphere(1), {0.25, 0, 0});
    fixture_run(&fixture, 3);
    assert_near(fixture_position(&fixture, b).x - fixture_position(&fixture, a).x, 2, 0.002);
    assert_near(fixture_total(&fixture).energy, 0, 1e-9);
    fixture_close(&fixture);
}
