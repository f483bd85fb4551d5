/* Bodies that turn while they touch. */
#include "tests/server/physics/fixture.h"

static const cairn_vec3 up = {0, 1, 0};
static const cairn_vec3 z_axis = {0, 0, 1};

static double tilt_of(cairn_body_state state)
{
    return acos(fmin(fabsf(quat_rotate(state.pose.rotation, up).y), 1));
}

/* How far a tilted cylinder reaches below its centre. */
static double reach_of(cairn_shape_def cylinder, double tilt)
{
    return cylinder.radius * sin(tilt) + cylinder.length / 2 * cos(tilt);
}

static cairn_body_handle add_on_rim(physics_fixture *fixture, cairn_shape_def cylinder,
                                    double degrees, cairn_vec3 spin)
{
    return fixture_add(fixture, cylinder, {0, reach_of(cylinder, degrees * DEGREE), 0},
                       fixture_turn(z_axis, degrees), .spin = spin);
}

Test(precession, poles_coins_and_barrels_neither_sink_nor_gain_energy)
{
    const struct {
        float radius, length, degrees;
        cairn_vec3 spin;
    } cases[] = {{0.02f, 3, 20, {0.3f, 0, 0}},     {0.005f, 1, 10, {0.3f, 10, 0}},
                 {0.012f, 0.002f, 80, {0, 30, 0}}, {0.5f, 0.05f, 60, {0, 6, 0}},
                 {0.3f, 0.9f, 20, {0, 5, 0}},      {0.3f, 0.2f, 80, {-10, 2, 0}}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        physics_fixture fixture = fixture_open_grounded();
        const cairn_shape_def shape = fixture_cylinder(cases[i].radius, cases[i].length);
        const cairn_body_handle body = add_on_rim(&fixture, shape, cases[i].degrees, cases[i].spin);
        double least = fixture_total(&fixture).energy;
        const double leeway = least / 200;
        for (FIXTURE_STEPS(&fixture, 6)) {
            const cairn_body_state state = fixture_state(&fixture, body);
            cr_assert_lt(reach_of(shape, tilt_of(state)) - state.pose.position.y, 0.002, "%zu", i);
            const double energy = fixture_total(&fixture).energy;
            cr_assert_lt(energy, least + leeway, "%zu", i);
            least = fmin(least, energy);
        }
        fixture_close(&fixture);
    }
}

/* Euler's disk: with its centre at rest, a thin one precesses at √(4 g / r sin θ). */
InvariantTest(precession, a_coin_goes_on_rolling_round_its_rim)
{
    physics_fixture fixture = fixture_open_grounded_varied(variation);
    const double tilt = 30 * DEGREE;
    const double rate = sqrt(4 * G / (0.1 * sin(tilt))) * sin(tilt);
    const cairn_body_handle coin =
        add_on_rim(&fixture, fixture_cylinder(0.1f, 0.005f), 30,
                   (cairn_vec3){(float)(rate * cos(tilt)), (float)(rate * sin(tilt)), 0});
    for (FIXTURE_STEPS(&fixture, 1.5)) {
        assert_near(tilt_of(fixture_state(&fixture, coin)) / DEGREE, 26, 6);
    }
    fixture_close(&fixture);
}

InvariantTest(precession, a_wheel_that_is_bowled_with_a_lean_rolls_on)
{
    const struct {
        float radius, length, degrees, speed;
    } cases[] = {{0.012f, 0.002f, 85, 1}, {0.3f, 0.02f, 88, 8}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        const cairn_shape_def shape = fixture_cylinder(cases[i].radius, cases[i].length);
        const cairn_quat lean = fixture_turn(z_axis, cases[i].degrees);
        const cairn_body_handle wheel =
            fixture_add(&fixture, shape, {0, reach_of(shape, cases[i].degrees * DEGREE), 0}, lean,
                        {0, 0, -cases[i].speed},
                        vec3_scale(quat_rotate(lean, up), cases[i].speed / cases[i].radius));
        fixture_run(&fixture, 4);
        const cairn_body_state state = fixture_state(&fixture, wheel);
        assert_near(vec3_length(state.velocity), cases[i].speed, 0.01 * cases[i].speed);
        assert_near(tilt_of(state) / DEGREE, 90, 1);
        fixture_close(&fixture);
    }
}

InvariantTest(precession, a_top_on_ice_keeps_its_spin_and_its_lean)
{
    cairn_error error;
    const cairn_shape_def disc = fixture_cylinder(0.04f, 0.008f);
    const cairn_shape_def spindle = fixture_capsule(0.002f, 0.05f);
    const cairn_shape_child parts[] = {
        {cairn_shape_create(&disc, &error), {{0, 0.03f, 0}, CAIRN_QUAT_IDENTITY}},
        {cairn_shape_create(&spindle, &error), {{0, 0.027f, 0}, CAIRN_QUAT_IDENTITY}}};
    const cairn_quat lean = fixture_turn(z_axis, 10);
    for (int spin = 100; spin <= 200; spin += 100) {
        physics_fixture fixture = fixture_open_grounded_varied(variation);
        const cairn_body_handle top = fixture_add(
            &fixture, {CAIRN_SHAPE_COMPOUND, .children = parts, .child_count = 2}, {0, 0.0001, 0},
            lean, .spin = vec3_scale(quat_rotate(lean, up), (float)spin), .slippery = true);
        for (FIXTURE_STEPS(&fixture, 5)) {
            const cairn_body_state state = fixture_state(&fixture, top);
            assert_near(tilt_of(state) / DEGREE, 10, 2);
            assert_near(quat_unrotate(state.pose.rotation, state.angular_velocity).y, spin, 0.5);
        }
        fixture_close(&fixture);
    }
    cairn_shape_release(parts[0].shape);
    cairn_shape_release(parts[1].shape);
}
