/* Loads that iterations cannot carry, and when the direct solver is taken for them. */
#include "tests/server/physics/fixture.h"

static const cairn_body_handle world = {0};
static const cairn_vec3 z_axis = {0, 0, 1};

static uint32_t direct_joints(const physics_fixture *fixture)
{
    return cairn_physics_get_stats(fixture->physics).direct_joints;
}

static double widest_gap(const physics_fixture *fixture)
{
    double widest = 0;
    for (cairn_joint_handle joint = {0}; cairn_physics_next_joint(fixture->physics, &joint);) {
        const float *at = cairn_joint_get_state(fixture->physics, joint).axis_positions;
        widest = fmax(widest, vec3_length((cairn_vec3){at[0], at[1], at[2]}));
    }
    return widest;
}

static void tie(physics_fixture *fixture, cairn_body_handle a, cairn_body_handle b,
                cairn_position at)
{
    fixture_join(fixture, fixture_joint_def(fixture, CAIRN_JOINT_BALL, a, b, at, z_axis));
}

/* Level, of links of 1 kg and a quarter of a metre. Gives the last. */
static cairn_body_handle add_chain(physics_fixture *fixture, cairn_body_handle from,
                                   cairn_position start, int links)
{
    for (int i = 0; i < links; i++) {
        const cairn_position joint = {start.x + i / 4.0, start.y, start.z};
        const cairn_body_handle link =
            fixture_add(fixture, fixture_capsule(0.04f, 0.15f), {joint.x + 0.125, joint.y, joint.z},
                        fixture_turn(z_axis, 90), .mass = 1, .sensor = true);
        tie(fixture, link, from, joint);
        from = link;
    }
    return from;
}

static cairn_body_handle add_weight(physics_fixture *fixture, cairn_body_handle link,
                                    cairn_position at, float mass)
{
    const cairn_body_handle weight = fixture_add(
        fixture, fixture_sphere(0.3f), {at.x + 0.3, at.y, at.z}, .mass = mass, .sensor = true);
    tie(fixture, weight, link, at);
    return weight;
}

Test(articulations, chains_of_any_length_swing_any_weight_without_stretching)
{
    const struct {
        int links;
        float weight;
    } chains[] = {{20, 20000}, {5, 1e6f}, {260, 1000}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(chains); i++) {
        physics_fixture fixture = fixture_open();
        const double length = chains[i].links / 4.0;
        const cairn_body_handle last =
            add_chain(&fixture, world, (cairn_position){0}, chains[i].links);
        const cairn_body_handle weight =
            add_weight(&fixture, last, (cairn_position){length, 0, 0}, chains[i].weight);
        double farthest_across = 0;
        for (FIXTURE_STEPS(&fixture, 1.2 * sqrt(length) + 0.2)) {
            const cairn_vec3 at = position_to_vec3(fixture_position(&fixture, weight));
            cr_assert_lt(vec3_length(at) / (length + 0.3), 1.001, "chain %zu", i);
            farthest_across = fmin(farthest_across, at.x);
        }
        cr_assert_lt(farthest_across, -0.95 * length, "chain %zu reached %g", i, farthest_across);
        fixture_close(&fixture);
    }
}

Test(articulations, a_light_mechanism_is_left_to_the_iterations)
{
    physics_fixture fixture = fixture_open();
    fixture_forbid_sleep(&fixture);
    add_chain(&fixture, world, (cairn_position){0}, 2);
    fixture_run(&fixture, 0.1);
    cr_assert_eq(direct_joints(&fixture), 0);
    const cairn_position end = fixture_position(&fixture, fixture.bodies.items[1]);
    add_weight(&fixture, fixture.bodies.items[1], end, 1000);
    fixture_run(&fixture, 1);
    cr_assert_eq(direct_joints(&fixture), 3);
    fixture_close(&fixture);
}

Test(articulations, a_chain_between_two_posts_bears_a_tonne)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle middle = add_chain(&fixture, world, (cairn_position){0}, 10);
    const cairn_body_handle last = add_chain(&fixture, middle, (cairn_position){2.5, 0, 0}, 10);
    tie(&fixture, last, world, (cairn_position){5, 0, 0});
    add_weight(&fixture, middle, (cairn_position){2.5, 0, 0}, 1000);
    for (FIXTURE_STEPS(&fixture, 3)) {
        cr_assert_gt(fixture_position(&fixture, middle).y, -0.15);
        cr_assert_lt(widest_gap(&fixture), 0.001);
    }
    fixture_close(&fixture);
}

/* It hangs from its top row. Gives its last body. */
static cairn_body_handle add_net(physics_fixture *fixture, int side)
{
    for (int i = 0; i < side * side; i++) {
        const double x = floor((double)i / side);
        const double y = -(i % side);
        const cairn_body_handle knot =
            fixture_add(fixture, fixture_sphere(0.4f), {x, y, 0}, .mass = 1, .sensor = true);
        tie(fixture, knot, y == 0 ? world : fixture->bodies.items[i - 1],
            (cairn_position){x, y + 0.5, 0});
        if (x > 0) {
            tie(fixture, knot, fixture->bodies.items[i - side], (cairn_position){x - 0.5, y, 0});
        }
    }
    return fixture->bodies.items[side * side - 1];
}

Test(articulations, a_net_is_iterated_and_only_what_hangs_from_it_is_solved_directly)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle corner = add_net(&fixture, 14);
    const cairn_position start = {13, -13.4, 0};
    add_weight(&fixture, add_chain(&fixture, corner, start, 4), (cairn_position){14, -13.4, 0},
               200);
    for (FIXTURE_STEPS(&fixture, 3)) {
        cr_assert_leq(direct_joints(&fixture), 5);
        cr_assert_lt(widest_gap(&fixture), 0.11);
    }
    cr_assert_eq(direct_joints(&fixture), 5);
    fixture_close(&fixture);
}

Test(articulations, a_net_comes_to_rest)
{
    physics_fixture fixture = fixture_open();
    add_net(&fixture, 14);
    cr_assert_lt(fixture_run_to_sleep(&fixture, 10), 10);
    cr_assert_lt(widest_gap(&fixture), 0.002);
    fixture_close(&fixture);
}

Test(articulations, a_welded_beam_stays_straight_under_a_load_that_comes_later)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    cairn_body_handle last = world;
    for (int i = 0; i < 5; i++) {
        const cairn_body_handle link =
            fixture_add(&fixture, fixture_box(0.5f, 0.1f, 0.1f), {0.25 + 0.5 * i, 0, 0}, .mass = 1);
        fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, link, last,
                                                 (cairn_position){0.5 * i, 0, 0}, z_axis));
        last = link;
    }
    fixture_run(&fixture, 0.1);
    cr_assert(
        cairn_body_apply_impulse(fixture.physics, last, (cairn_vec3){0, -1, 0.5f}, NULL, &error));
    assert_near(fixture_run_for_drift(&fixture, 2), 0, 0.002);
    cr_assert_eq(fixture_awake(&fixture), 0);
    fixture_close(&fixture);
}

Test(articulations, a_hub_with_hundreds_of_spokes_spins_as_one)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle hub =
        fixture_add(&fixture, fixture_sphere(0.1f), .mass = 1, .spin = {0, 0, 2});
    for (int i = 0; i < 200; i++) {
        const cairn_vec3 out = {cosf((float)i), sinf((float)i), 0};
        const cairn_body_handle spoke = fixture_add(
            &fixture, fixture_sphere(0.1f), position_add((cairn_position){0}, out),
            .velocity = {-2 * out.y, 2 * out.x, 0}, .spin = {0, 0, 2}, .mass = 1, .sensor = true);
        fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, spoke, hub,
                                                 (cairn_position){0}, z_axis));
    }
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, hub).angular_velocity.z, 2, 0.01);
    cr_assert_lt(widest_gap(&fixture), 0.001);
    fixture_close(&fixture);
}
