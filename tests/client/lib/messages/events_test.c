#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

static void send_events(cairn_mock *mock, const char *items)
{
    cairn_mock_send(mock, "{'type': 'events', 'tick': 0, 'events': [%s]}", items);
}

Test(events, each_kind_is_read_into_its_fields)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    send_events(&mock,
                "{'type': 'contact_begin', 'tick': 30, 'a': 1, 'b': 2, 'b_name': 'floor',"
                " 'point': [1, 2, 3], 'normal': [0, -1, 0], 'impulse': 4.5},"
                "{'type': 'sensor_enter', 'tick': 31, 'sensor': 5, 'body': 6, 'body_name': 'ball'},"
                "{'type': 'joint_broken', 'tick': 32, 'joint': 3, 'a': 4},"
                "{'type': 'overflow', 'lost': 12}, {'type': 'splash', 'tick': 33, 'depth': 2}");
    const cairn_client_event *event = cairn_client_next_event(mock.client);
    cr_assert_eq(event->type, CAIRN_CLIENT_EVENT_CONTACT_BEGIN);
    cr_assert(event->tick == 30 && event->time == 0.5 && event->body == 1 && event->other == 2);
    cr_assert(event->point.z == 3 && event->normal.y == -1 && event->impulse == 4.5);
    cr_assert_str_eq(event->body_name, "");
    cr_assert_str_eq(event->other_name, "floor");

    event = cairn_client_next_event(mock.client);
    cr_assert(event->type == CAIRN_CLIENT_EVENT_SENSOR_ENTER && event->body == 6 &&
              event->other == 5);
    cr_assert_str_eq(event->body_name, "ball");
    event = cairn_client_next_event(mock.client);
    cr_assert(event->type == CAIRN_CLIENT_EVENT_JOINT_BROKEN && event->joint == 3);
    event = cairn_client_next_event(mock.client);
    cr_assert(event->type == CAIRN_CLIENT_EVENT_LOST && event->lost_count == 12);
    event = cairn_client_next_event(mock.client);
    cr_assert_eq(event->type, CAIRN_CLIENT_EVENT_UNKNOWN);
    cr_assert_eq(cairn_client_value_number(cairn_client_value_get(event->encoded, "depth"), 0), 2);
    cr_assert_null(cairn_client_next_event(mock.client));
    cairn_mock_close(&mock);
}

Test(events, a_shown_event_comes_with_the_first_frame_at_its_tick)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_model_world world = {.tick = 600};
    cairn_model_world_start(&world);
    cairn_model_world_join(&world, &mock.out);
    uint64_t shown_at = 0;
    while (shown_at == 0 && world.tick < 700) {
        mock.now += 1 / 60.0;
        cairn_model_world_step(&world, 1, mock.now, &mock.out);
        cairn_mock_deliver(&mock);
        if (world.tick == 631) {
            send_events(&mock, "{'type': 'wake', 'tick': 631, 'body': 1}");
        }
        const uint64_t tick = cairn_client_sample(mock.client)->tick;
        shown_at = cairn_client_next_shown_event(mock.client) ? tick : 0;
    }
    cr_assert_eq(shown_at, 631);
    cr_assert_geq(world.tick, 634);
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);
}

Test(events, unread_ones_are_bounded_and_the_rest_are_counted)
{
    enum {
        SENT = 500
    };
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){.memory_limit = 1 << 20});
    for (int i = 0; i < SENT; i++) {
        send_events(&mock, "{'type': 'wake', 'tick': 1, 'body': 1}");
    }
    uint64_t kept = 0;
    const cairn_client_event *event = NULL;
    while ((event = cairn_client_next_event(mock.client)) &&
           event->type == CAIRN_CLIENT_EVENT_WAKE) {
        kept++;
    }
    cr_assert(event && event->type == CAIRN_CLIENT_EVENT_LOST);
    cr_assert(kept > 0 && kept + event->lost_count == SENT);
    cairn_mock_close(&mock);
}

Test(events, split_queues_give_each_event_and_each_gap_to_both_calls)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_client_split_event_queues(mock.client);
    cairn_mock_send_ball(&mock, 60, 0);
    send_events(&mock, "{'type': 'wake', 'tick': 59}, {'type': 'overflow', 'lost': 3}, {'type': "
                       "'sleep', 'tick': 60}");
    cr_assert_eq(cairn_client_next_event(mock.client)->tick, 59);
    cr_assert_null(cairn_client_next_shown_event(mock.client));
    cairn_client_sample(mock.client);
    cr_assert_eq(cairn_client_next_shown_event(mock.client)->tick, 59);
    cr_assert_eq(cairn_client_next_shown_event(mock.client)->lost_count, 3);
    cr_assert_eq(cairn_client_next_shown_event(mock.client)->tick, 60);
    cr_assert_eq(cairn_client_next_event(mock.client)->lost_count, 3);
    cr_assert_eq(cairn_client_next_event(mock.client)->tick, 60);
    cr_assert(!cairn_client_next_event(mock.client) && !cairn_client_next_shown_event(mock.client));
    cairn_mock_close(&mock);
}
