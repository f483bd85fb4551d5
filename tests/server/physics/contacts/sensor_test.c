#include "tests/server/physics/contacts/frame.h"

/* Shots at many speeds and phases, with a thin sensor before a wall and a thick one behind it. */
static uint32_t count_entries(const test_frame *frame, double sensor_x, float thickness)
{
    physics_fixture fixture = frame_open(frame);
    fixture_set_gravity(&fixture, (cairn_vec3){0});
    frame_add(&fixture, frame, fixture_box(0.1f, 2, 40), {6.05, 0, 0}, .type = CAIRN_BODY_STATIC);
    frame_add(&fixture, frame, fixture_box(thickness, 2, 40), {sensor_x, 0, 0},
              .type = CAIRN_BODY_STATIC, .sensor = true);
    for (int i = 0; i < 30; i++) {
        frame_add(&fixture, frame, fixture_sphere(0.05f), {-0.07 * i, 0, i - 15},
                  .velocity = {30 + 7 * (float)i, 0, 0});
    }
    fixture_run(&fixture, 0.5);
    const uint32_t entries = fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_ENTER);
    cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_LEAVE), entries);
    fixture_close(&fixture);
    return entries;
}

Test(sensors, a_shot_that_a_wall_stops_trips_none_behind_it)
{
    for (uint32_t i = 0; i < TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i);
        cr_assert_eq(count_entries(&frame, 6.4, 0.5f), 0);
    }
}

Test(sensors, a_shot_trips_a_thin_one_that_it_crosses_within_a_step)
{
    for (uint32_t i = 0; i < TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i);
        assert_near(count_entries(&frame, 5.5, 0.01f), 30, 0);
    }
}
