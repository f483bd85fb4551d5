/* These plant bad numbers in the engine's state, so that they need no bug in the solver. */
#include "server/physics/state.h"
#include "tests/server/physics/fixture.h"

static const float BAD_NUMBERS[] = {NAN, INFINITY, 1e30f, 1e12f};

/* A crate that rests on the ground, and one far away that slides. */
static physics_fixture open_crates(void)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_forbid_sleep(&fixture);
    fixture_add(&fixture, fixture_box(1, 1, 2), {0, 0.5, 0});
    fixture_add(&fixture, .at = {9, 0.5, 0}, .velocity = {1, 0, 0}, .slippery = true);
    fixture_run(&fixture, 0.5);
    return fixture;
}

static void expect_one_divergence(physics_fixture *fixture)
{
    const cairn_body_handle crate = fixture->bodies.items[1];
    const cairn_pose before = fixture_state(fixture, crate).pose;
    fixture_run(fixture, fixture->dt);
    const cairn_body_state after = fixture_state(fixture, crate);
    cr_assert(vec3_is_zero(position_sub(after.pose.position, before.position)));
    cr_assert(
        vec3_is_zero(vec3_sub(quat_vector(after.pose.rotation), quat_vector(before.rotation))));
    cr_assert(vec3_is_zero(after.velocity) && vec3_is_zero(after.angular_velocity));

    fixture_run(fixture, 1);
    const cairn_physics_stats stats = cairn_physics_get_stats(fixture->physics);
    cr_assert_eq(stats.divergences, 1);
    cr_assert_eq(stats.last_diverged_body, 2);
    cr_assert_eq(fixture_count_events(fixture, CAIRN_EVENT_DIVERGED), 1);
    assert_near(fixture_position(fixture, crate).y, 0.5, 0.002);
    assert_near(fixture_state(fixture, fixture->bodies.items[2]).velocity.x, 1, 1e-4);
}

static cairn_contact *contact_of(const cairn_physics *physics, uint32_t slot)
{
    const cairn_pair *pair = &physics->pairs.all.items[physics->bodies.items[slot].first_pair];
    return &physics->pairs.contacts.items[pair->first_contact];
}

Test(divergence, a_bad_warm_start_stops_its_body_once_and_no_other)
{
    for (size_t i = 0; i < 2; i++) {
        physics_fixture fixture = open_crates();
        contact_of(fixture.physics, 1)->friction_force[0] = BAD_NUMBERS[i];
        expect_one_divergence(&fixture);
        fixture_close(&fixture);
    }
}

Test(divergence, a_runaway_velocity_or_spin_is_rejected)
{
    for (size_t i = 0; i < 4; i++) {
        physics_fixture fixture = open_crates();
        cairn_twist *velocity = &fixture.physics->bodies.items[1].velocity;
        (i < 2 ? &velocity->linear : &velocity->angular)->y = BAD_NUMBERS[2 + i % 2];
        expect_one_divergence(&fixture);
        fixture_close(&fixture);
    }
}

Test(divergence, a_joint_holds_again_afterwards)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle bob = fixture_add(&fixture, .at = {0, -2, 0}, .never_sleeps = true);
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_BALL, bob, (cairn_body_handle){0},
                                   (cairn_position){0}, (cairn_vec3){1, 0, 0}));
    fixture_run(&fixture, 0.2);
    fixture.physics->bodies.items[bob.slot].velocity.linear.x = 1e30f;
    fixture_run(&fixture, 1);
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).divergences, 1);
    assert_near(fixture_position(&fixture, bob).y, -2, 0.002);
    fixture_close(&fixture);
}

Test(divergence, the_strongest_force_and_the_hardest_hit_are_only_clamped)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_weightless();
    const cairn_vec3 most = vec3_scale((cairn_vec3){0.5f, 0.5f, 0.5f}, CAIRN_MAX_FORCE);
    const cairn_body_handle pushed = fixture_add(&fixture, .at = {0, 50, 0});
    cr_assert(cairn_body_add_force(fixture.physics, pushed, most, most, &error));
    fixture_add(&fixture, .at = {-9, 0, 0}, .velocity = {CAIRN_MAX_SPEED, 0, 0}, .mass = 1e6f);
    const cairn_body_handle hit =
        fixture_add(&fixture, fixture_sphere(0.01f), {9, 0, 0},
                    .velocity = {-CAIRN_MAX_SPEED, 0, 0}, .restitution = 1);
    fixture_run(&fixture, fixture.dt);
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).divergences, 0);
    assert_near(vec3_length(fixture_state(&fixture, pushed).velocity), CAIRN_MAX_SPEED, 1);
    assert_near(fixture_state(&fixture, hit).velocity.x, CAIRN_MAX_SPEED, 1);
    fixture_close(&fixture);
}

Test(divergence, a_snapshot_with_a_lost_rotation_loads_and_says_so)
{
    physics_fixture fixture = open_crates();
    fixture.physics->bodies.items[1].rotation = (cairn_quat){NAN, NAN, NAN, NAN};
    fixture_reload(&fixture);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_DIVERGED), 1);
    fixture_run(&fixture, 1);
    assert_near(fixture_position(&fixture, fixture.bodies.items[1]).y, 0.5, 0.002);
    assert_near(fixture_position(&fixture, fixture.bodies.items[2]).x, 10.5, 0.01);
    fixture_close(&fixture);
}

Test(divergence, a_snapshot_whose_caches_are_not_finite_loads)
{
    physics_fixture fixture = open_crates();
    contact_of(fixture.physics, 1)->loads[0] = INFINITY;
    fixture_reload(&fixture);
    fixture_run(&fixture, 1);
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).divergences, 0);
    assert_near(fixture_position(&fixture, fixture.bodies.items[1]).y, 0.5, 0.002);
    fixture_close(&fixture);
}
