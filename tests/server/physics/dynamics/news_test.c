#include "tests/server/physics/lab.h"

static cairn_event first_event(const cairn_lab *lab, cairn_event_type type)
{
    const cairn_physics_news news = cairn_physics_get_news(lab->physics);
    for (uint32_t i = 0; i < news.event_count; i++) {
        if (news.events[i].type == type) {
            return news.events[i];
        }
    }
    cr_assert_fail("no event of type %d", type);
    return (cairn_event){0};
}

Test(news, a_contact_begins_once_with_its_point_and_impulse)
{
    cairn_lab lab = lab_open_weightless();
    cairn_physics_select_events(lab.physics, UINT32_MAX);
    lab_add_ground(&lab);
    lab_add(&lab, lab_sphere(0.5f), {3, 2, 4}, .velocity = {0, -4, 0}, .mass = 2,
            .restitution = 0.5f);
    lab_run(&lab, 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_BEGIN), 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_END), 1);
    const cairn_event event = first_event(&lab, CAIRN_EVENT_CONTACT_BEGIN);
    cr_assert(event.a == 1 && event.b == 2);
    assert_near(event.impulse, 12, 0.01);
    assert_near(event.normal.y, 1, 1e-6);
    assert_near(vec3_length(position_sub(event.point, (cairn_position){3, 0, 4})), 0, 0.001);
    lab_close(&lab);
}

Test(news, a_contact_lasts_through_sleep_and_ends_with_its_body)
{
    cairn_lab lab = lab_open_grounded();
    cairn_physics_select_events(lab.physics, UINT32_MAX);
    const cairn_body_handle crate = lab_add(&lab, .at = {0, 0.5, 0});
    lab_run(&lab, 1);
    cairn_body_wake(lab.physics, crate);
    lab_run(&lab, 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_BEGIN), 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_END), 0);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_SLEEP), 2);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_WAKE), 1);
    cairn_body_destroy(lab.physics, crate);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_CONTACT_END), 1);
    lab_close(&lab);
}

Test(news, a_sensor_sees_a_body_pass_at_any_speed_and_does_not_slow_it)
{
    for (int speed = 5; speed <= 500; speed *= 10) {
        cairn_lab lab = lab_open_weightless();
        cairn_physics_select_events(lab.physics, UINT32_MAX);
        lab_add(&lab, lab_box(0.1f, 2, 2), .type = CAIRN_BODY_STATIC, .sensor = true);
        const cairn_body_handle shot =
            lab_add(&lab, lab_sphere(0.1f), {-2, 0, 0}, .velocity = {(float)speed, 0, 0});
        lab_run(&lab, 1);
        cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_SENSOR_ENTER), 1, "at %d m/s", speed);
        cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_SENSOR_LEAVE), 1, "at %d m/s", speed);
        cr_assert_eq(first_event(&lab, CAIRN_EVENT_SENSOR_ENTER).a, 1);
        assert_near(lab_state(&lab, shot).velocity.x, speed, 0);
        lab_close(&lab);
    }
}

Test(news, a_body_that_leaves_the_world_goes_with_its_joints)
{
    cairn_lab lab = lab_open_weightless();
    const cairn_body_handle ahead = lab_add(&lab, .at = {9990, 0, 0}, .velocity = {20, 0, 0});
    const cairn_body_handle behind = lab_add(&lab, .at = {9900, 0, 0}, .velocity = {20, 0, 0});
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_DISTANCE, ahead, behind,
                                 (cairn_position){9900, 0, 0}, (cairn_vec3){1, 0, 0}));
    lab_run(&lab, 1);
    cr_assert_not(cairn_body_exists(lab.physics, ahead));
    cr_assert(cairn_body_exists(lab.physics, behind));
    cr_assert_eq(first_event(&lab, CAIRN_EVENT_LEFT_WORLD).a, 1);
    cr_assert_eq(lab_count_events(&lab, CAIRN_EVENT_JOINT_REMOVED), 1);
    lab_close(&lab);
}

Test(news, only_awake_bodies_are_listed_as_changed_and_each_once)
{
    cairn_lab lab = lab_open_grounded();
    lab_add_block(&lab, 2, 2);
    const cairn_body_handle falling = lab_add(&lab, .at = {9, 90, 0});
    lab_run(&lab, 1);
    cr_assert_eq(cairn_physics_get_news(lab.physics).changed_count, 9);
    cairn_physics_clear_news(lab.physics);
    lab_run(&lab, 1);
    const cairn_physics_news news = cairn_physics_get_news(lab.physics);
    cr_assert(news.changed_count == 1 && news.changed[0].slot == falling.slot);
    cr_assert_eq(news.event_count, 0);
    assert_near(cairn_physics_get_stats(lab.physics).farthest_move, 2 * G / 60, 0.003);
    lab_close(&lab);
}
