#include "tests/server/physics/contacts/frame.h"

static void set_reporting(physics_fixture *fixture, cairn_body_handle body, bool reports)
{
    cairn_body_properties properties = cairn_body_get_properties(fixture->physics, body);
    properties.kinematic_contacts = reports;
    cairn_error error;
    cr_assert(cairn_body_set_properties(fixture->physics, body, &properties, &error));
}

static void keep_contact(void *context, const cairn_body_contact *contact)
{
    *(cairn_body_contact *)context = *contact;
}

/* Its `other` is zero if there is none. */
static cairn_body_contact contact_of(const physics_fixture *fixture, cairn_body_handle body)
{
    cairn_body_contact contact = {0};
    cairn_body_visit_contacts(fixture->physics, body, keep_contact, &contact);
    return contact;
}

Test(kinematic_contacts, a_body_reports_a_wall_that_it_crosses_at_any_speed_and_is_not_stopped)
{
    const cairn_shape_def shapes[] = {fixture_box(0.4f, 0.4f, 0.4f), fixture_sphere(0.2f),
                                      fixture_cylinder(0.2f, 1)};
    const float speeds[] = {2, 17, 107.4f, 400};
    for (uint32_t i = 0; i < 12 * TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i % TEST_FRAME_COUNT);
        const float speed = speeds[i % 4] / cairn_max(frame.scale, 1);
        physics_fixture fixture = frame_open(&frame);
        frame_add(&fixture, &frame, fixture_box(0.02f, 4, 4), {2, 0, 0},
                  .type = i % 7 < 4 ? CAIRN_BODY_STATIC : CAIRN_BODY_KINEMATIC);
        const double lanes[] = {0, 2.2 + 0.004 / frame.scale}; /* the second passes it by */
        for (int k = 0; k < 2; k++) {
            set_reporting(&fixture,
                          frame_add(&fixture, &frame, shapes[i % 3], {0, 0, lanes[k]},
                                    .velocity = {speed, 0, 0}, .type = CAIRN_BODY_KINEMATIC),
                          true);
        }
        frame_add(&fixture, &frame, shapes[i % 3], {0, 1.5, 0}, .velocity = {speed, 0, 0},
                  .type = CAIRN_BODY_KINEMATIC);
        fixture_run(&fixture, 3 / speed + 0.1);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 1, "case %u", i);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 1, "case %u", i);
        assert_near(frame_velocity(&fixture, &frame, fixture.bodies.items[1]).x, speed, 0.001);
        fixture_close(&fixture);
    }
}

Test(kinematic_contacts, a_touch_begins_in_its_step_and_lasts_through_a_stop_and_a_reload)
{
    physics_fixture fixture = fixture_open_grounded();
    const cairn_body_handle lift = fixture_add(&fixture, .at = {3, 1, 0}, .velocity = {0, -1, 0},
                                               .type = CAIRN_BODY_KINEMATIC);
    set_reporting(&fixture, lift, true);
    fixture_run(&fixture, 29.0 / 60);
    cr_assert_eq(contact_of(&fixture, lift).other, 0);
    fixture_run(&fixture, 1.0 / 60);
    cr_assert_eq(contact_of(&fixture, lift).other, 1);
    fixture_set_velocity(&fixture, lift, (cairn_vec3){0});
    fixture_run(&fixture, 1);
    fixture_reload(&fixture);
    fixture_run(&fixture, 1);
    const cairn_body_contact contact = contact_of(&fixture, lift);
    assert_near(contact.normal.y, 1, 1e-6);
    assert_near(contact.point.x, 3, 1e-3);
    assert_near(contact.point.y, 0, 1e-3);
    cr_assert_eq(contact.force, 0);
    set_reporting(&fixture, lift, false);
    fixture_run(&fixture, 0.1);
    cr_assert_eq(contact_of(&fixture, lift).other, 0);
    set_reporting(&fixture, lift, true);
    fixture_run(&fixture, 0.1);
    cr_assert_eq(contact_of(&fixture, lift).other, 1);
    fixture_teleport(&fixture, lift, (cairn_position){3, 0.51, 0});
    fixture_run(&fixture, 0.1);
    cr_assert_eq(contact_of(&fixture, lift).other, 0);
    fixture_close(&fixture);
}
