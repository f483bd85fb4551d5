#include "tests/server/physics/fixture.h"

#include <string.h>

Test(bodies, a_bad_definition_is_refused_by_its_key)
{
    physics_fixture fixture = fixture_open();
    cairn_body_def good = cairn_body_default_def();
    good.properties = cairn_body_get_properties(fixture.physics, fixture_add(&fixture, .mass = 0));
    cairn_body_def def;
    const struct {
        float *field;
        float value;
        const char *key;
    } faults[] = {{&def.properties.mass, -1, "mass:"},
                  {&def.properties.mass, 1e13f, "mass:"},
                  {&def.properties.density, 0, "density:"},
                  {&def.properties.density, 1e30f, "density:"},
                  {&def.properties.friction, NAN, "friction:"},
                  {&def.properties.restitution, 1.5f, "restitution:"},
                  {&def.properties.linear_damping, -1, "linear_damping:"},
                  {&def.state.velocity.x, 3e38f, "velocity:"},
                  {&def.state.angular_velocity.y, INFINITY, "angular_velocity:"},
                  {&def.state.pose.rotation.w, 0, "rotation:"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(faults); i++) {
        cairn_error error;
        cairn_body_handle body;
        def = good;
        *faults[i].field = faults[i].value;
        cr_assert_not(cairn_body_create(fixture.physics, &def, &body, &error));
        cr_assert_eq(strstr(error.message, faults[i].key), error.message, "%s", error.message);
    }
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).bodies, 1);
    fixture_close(&fixture);
}

Test(bodies, a_refused_call_changes_nothing)
{
    cairn_error error;
    physics_fixture fixture = fixture_open();
    const cairn_body_handle crate = fixture_add(&fixture, .mass = 1, .asleep = true);
    const uint64_t hash = cairn_physics_hash(fixture.physics);
    cr_assert_not(cairn_body_teleport(fixture.physics, crate,
                                      (cairn_pose){{1e5, 0, 0}, CAIRN_QUAT_IDENTITY}, &error));
    cr_assert_not(cairn_body_set_velocity(fixture.physics, crate, (cairn_vec3){NAN, 0, 0},
                                          (cairn_vec3){0}, &error));
    cr_assert_not(
        cairn_body_apply_impulse(fixture.physics, crate, (cairn_vec3){1e6f, 0, 0}, NULL, &error));
    cr_assert_not(cairn_body_add_force(fixture.physics, crate, (cairn_vec3){INFINITY, 0, 0},
                                       (cairn_vec3){0}, &error));
    cr_assert_eq(cairn_physics_hash(fixture.physics), hash);
    fixture_close(&fixture);
}

Test(bodies, an_impulse_off_centre_also_spins)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle crate = fixture_add(&fixture, .mass = 6);
    cr_assert(cairn_body_apply_impulse(fixture.physics, crate, (cairn_vec3){12, 0, 0},
                                       &(cairn_position){0, 0.5, 0}, &error));
    assert_near(fixture_state(&fixture, crate).velocity.x, 2, 1e-5);
    assert_near(fixture_state(&fixture, crate).angular_velocity.z, -6, 1e-5);
    fixture_close(&fixture);
}

Test(bodies, a_force_lasts_for_one_step_however_long)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_weightless();
    fixture.dt = 0.25;
    const cairn_body_handle crate = fixture_add(&fixture, .mass = 6, .asleep = true);
    cr_assert(cairn_body_add_force(fixture.physics, crate, (cairn_vec3){24, 0, 0},
                                   (cairn_vec3){0, 8, 0}, &error));
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, crate).velocity.x, 1, 1e-4);
    assert_near(fixture_state(&fixture, crate).angular_velocity.y, 2, 1e-4);
    fixture_close(&fixture);
}

Test(bodies, a_locked_avatar_stays_upright_and_in_its_plane)
{
    physics_fixture fixture = fixture_open_grounded();
    const cairn_body_handle avatar =
        fixture_add(&fixture, fixture_capsule(0.3f, 1.2f), {0, 0.9, 0}, .mass = 80,
                    .locks = CAIRN_LOCK_Z | CAIRN_LOCK_TURN_X | CAIRN_LOCK_TURN_Z);
    fixture_add(&fixture, fixture_sphere(0.3f), {-2, 1.6, -1}, .velocity = {10, 0, 5}, .mass = 80);
    fixture_run(&fixture, 3);
    const cairn_pose pose = fixture_state(&fixture, avatar).pose;
    cr_assert_gt(pose.position.x, 0.5);
    assert_near(pose.position.z, 0, 0);
    assert_near(quat_rotate(pose.rotation, (cairn_vec3){0, 1, 0}).y, 1, 1e-6);
    fixture_close(&fixture);
}

Test(bodies, the_type_can_change_either_way)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_grounded();
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 9, 0});
    cairn_body_properties properties = cairn_body_get_properties(fixture.physics, crate);
    fixture_run(&fixture, 0.5);
    properties.type = CAIRN_BODY_STATIC;
    cr_assert(cairn_body_set_properties(fixture.physics, crate, &properties, &error));
    cr_assert_eq(fixture_run_for_drift(&fixture, 1), 0);
    cr_assert_eq(cairn_physics_get_stats(fixture.physics).dynamic_bodies, 0);
    properties.type = CAIRN_BODY_DYNAMIC;
    cr_assert(cairn_body_set_properties(fixture.physics, crate, &properties, &error));
    cr_assert_lt(fixture_run_to_sleep(&fixture, 3), 3);
    assert_near(fixture_position(&fixture, crate).y, 0.5, 0.001);
    fixture_close(&fixture);
}

Test(bodies, a_kinematic_one_keeps_its_velocity_however_small_and_far)
{
    physics_fixture fixture = fixture_open();
    const cairn_body_handle creeper = fixture_add(
        &fixture, .at = {9000, 0, 0}, .velocity = {1e-6f, 0, 0}, .type = CAIRN_BODY_KINEMATIC);
    fixture_run(&fixture, 10);
    assert_near(fixture_position(&fixture, creeper).x, 9000 + 1e-5, 1e-8);
    fixture_close(&fixture);
}

Test(bodies, extreme_ones_make_no_nan)
{
    cairn_error error;
    physics_fixture fixture = fixture_open_grounded();
    fixture_set_gravity(&fixture, (cairn_vec3){0, -CAIRN_MAX_GRAVITY, 0});
    const cairn_body_handle mote = fixture_add(&fixture, fixture_box(0.001f, 0.002f, 0.001f),
                                               {0, 0.001, 0}, .mass = CAIRN_MIN_MASS);
    const cairn_body_handle slab = fixture_add(&fixture, fixture_box(5000, 1, 5000), {0, 0.6, 0},
                                               .spin = {0, 999, 0}, .mass = CAIRN_MAX_MASS);
    fixture_add(&fixture, fixture_capsule(0.001f, 300), {0, 1, 0}, .velocity = {0, -1999, 0},
                .spin = {500, 0, 500}, .restitution = 1);
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, fixture.bodies.items[3], slab,
                                   (cairn_position){900, 0, 0}, (cairn_vec3){1, 1, 0}));
    cr_assert(cairn_body_add_force(fixture.physics, mote, (cairn_vec3){0, -CAIRN_MAX_FORCE, 0},
                                   (cairn_vec3){CAIRN_MAX_FORCE, 0, 0}, &error));
    for (FIXTURE_STEPS(&fixture, 2)) {
        for (cairn_body_handle body = {0}; cairn_physics_next_body(fixture.physics, &body);) {
            const cairn_body_def def = {cairn_body_get_properties(fixture.physics, body),
                                        fixture_state(&fixture, body)};
            cr_assert(cairn_body_check(&def, &error), "%s", error.message);
        }
    }
    fixture_close(&fixture);
}
