#include "tests/server/physics/fixture.h"

static cairn_event first_event(const physics_fixture *fixture, cairn_event_type type)
{
    const cairn_physics_changes changes = cairn_physics_get_changes(fixture->physics);
    for (uint32_t i = 0; i < changes.event_count; i++) {
        if (changes.events[i].type == type) {
            return changes.events[i];
        }
    }
    cr_assert_fail("no event of type %d", type);
    return (cairn_event){0};
}

Test(changes, a_contact_begins_once_with_its_point_and_impulse)
{
    physics_fixture fixture = fixture_open_weightless();
    cairn_physics_select_events(fixture.physics, UINT32_MAX);
    fixture_add_ground(&fixture);
    fixture_add(&fixture, fixture_sphere(0.5f), {3, 2, 4}, .velocity = {0, -4, 0}, .mass = 2,
                .restitution = 0.5f);
    fixture_run(&fixture, 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 1);
    const cairn_event event = first_event(&fixture, CAIRN_EVENT_CONTACT_BEGIN);
    cr_assert(event.a == 1 && event.b == 2);
    assert_near(event.impulse, 12, 0.01);
    assert_near(event.normal.y, 1, 1e-6);
    assert_near(vec3_length(position_sub(event.point, (cairn_position){3, 0, 4})), 0, 0.001);
    fixture_close(&fixture);
}

Test(changes, a_contact_lasts_through_sleep_and_ends_with_its_body)
{
    physics_fixture fixture = fixture_open_grounded();
    cairn_physics_select_events(fixture.physics, UINT32_MAX);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 0});
    fixture_run(&fixture, 1);
    cairn_body_wake(fixture.physics, crate);
    fixture_run(&fixture, 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 0);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SLEEP), 2);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_WAKE), 1);
    cairn_body_destroy(fixture.physics, crate);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 1);
    fixture_close(&fixture);
}

Test(changes, a_sensor_sees_a_body_pass_at_any_speed_and_does_not_slow_it)
{
    for (int speed = 5; speed <= 500; speed *= 10) {
        physics_fixture fixture = fixture_open_weightless();
        cairn_physics_select_events(fixture.physics, UINT32_MAX);
        fixture_add(&fixture, fixture_box(0.1f, 2, 2), .type = CAIRN_BODY_STATIC, .sensor = true);
        const cairn_body_handle shot = fixture_add(&fixture, fixture_sphere(0.1f), {-2, 0, 0},
                                                   .velocity = {(float)speed, 0, 0});
        fixture_run(&fixture, 1);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_ENTER), 1, "at %d m/s",
                     speed);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_LEAVE), 1, "at %d m/s",
                     speed);
        cr_assert_eq(first_event(&fixture, CAIRN_EVENT_SENSOR_ENTER).a, 1);
        assert_near(fixture_state(&fixture, shot).velocity.x, speed, 0);
        fixture_close(&fixture);
    }
}

Test(changes, a_body_that_leaves_the_world_goes_with_its_joints)
{
    physics_fixture fixture = fixture_open_weightless();
    const cairn_body_handle ahead =
        fixture_add(&fixture, .at = {9990, 0, 0}, .velocity = {20, 0, 0});
    const cairn_body_handle behind =
        fixture_add(&fixture, .at = {9900, 0, 0}, .velocity = {20, 0, 0});
    fixture_join(&fixture, fixture_joint_def(&fixture, CAIRN_JOINT_DISTANCE, ahead, behind,
                                             (cairn_position){9900, 0, 0}, (cairn_vec3){1, 0, 0}));
    fixture_run(&fixture, 1);
    cr_assert_not(cairn_body_exists(fixture.physics, ahead));
    cr_assert(cairn_body_exists(fixture.physics, behind));
    cr_assert_eq(first_event(&fixture, CAIRN_EVENT_LEFT_WORLD).a, 1);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_JOINT_REMOVED), 1);
    fixture_close(&fixture);
}

Test(changes, only_awake_bodies_are_listed_as_changed_and_each_once)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_block(&fixture, 2, 2);
    const cairn_body_handle falling = fixture_add(&fixture, .at = {9, 90, 0});
    fixture_run(&fixture, 1);
    cr_assert_eq(cairn_physics_get_changes(fixture.physics).changed_count, 9);
    cairn_physics_clear_changes(fixture.physics);
    fixture_run(&fixture, 1);
    const cairn_physics_changes changes = cairn_physics_get_changes(fixture.physics);
    cr_assert(changes.changed_count == 1 && changes.changed[0].slot == falling.slot);
    cr_assert_eq(changes.event_count, 0);
    assert_near(cairn_physics_get_stats(fixture.physics).farthest_move, 2 * G / 60, 0.003);
    fixture_close(&fixture);
}
