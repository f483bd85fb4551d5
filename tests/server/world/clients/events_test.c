#include "server/physics/state.h"
#include "server/world/state.h"
#include "tests/server/world/rig.h"

#define DROP                                                                                       \
    "{'bodies': [" GROUND ", {'name': 'ball', 'mass': 2, 'position': [3, 2.5, 0], " BALL "}]}"

/* Steps until there are events, and gives the only one. */
static const msgpack_object *await_event(rig *test, const char *type)
{
    const msgpack_object *events = rig_events(test);
    for (int i = 0; i < 600 && cairn_value_length(events) == 0; i++) {
        rig_step(test, 1);
        events = rig_events(test);
    }
    cr_assert_eq(cairn_value_length(events), 1, "%u events, not one %s", cairn_value_length(events),
                 type);
    rig_expect_json(rig_at(events, "0.type"), type);
    cr_assert_eq(rig_number(events, "0.tick"), (double)cairn_world_get_figures(test->world).tick);
    return rig_at(events, "0");
}

Test(events, tell_of_a_landing_a_sleep_and_a_waking)
{
    rig test = rig_open(DROP);
    rig_do(&test, "{'op': 'subscribe'}");
    const msgpack_object *contact = await_event(&test, "'contact_begin'");
    const bool ground_first = rig_number(contact, "a") == 1;
    rig_expect_json(rig_at(contact, ground_first ? "b_name" : "a_name"), "'ball'");
    rig_expect_near(rig_number(contact, "point.0"), 3, 0.01);
    rig_expect_near(rig_number(contact, "normal.1"), ground_first ? 1 : -1, 1e-4);
    rig_expect_near(rig_number(contact, "impulse"), 2 * sqrt(2 * 9.81 * 2), 0.7);
    rig_expect_json(rig_at(await_event(&test, "'sleep'"), "body_name"), "'ball'");
    rig_do(&test, "{'op': 'wake', 'body': 'ball'}");
    await_event(&test, "'wake'");
    rig_do(&test, "{'op': 'remove', 'body': 'ball'}");
    rig_expect_json(rig_at(await_event(&test, "'contact_end'"), ground_first ? "b_name" : "a_name"),
                    "'ball'");
    rig_close(&test);
}

Test(events, tell_of_a_passage_through_a_sensor)
{
    rig test = rig_open("{'bodies': [{'name': 'ball', 'position': [0, 2, 0], " BALL "}, "
                        "{'name': 'goal', 'type': 'static', 'sensor': true, " CUBE "}]}");
    rig_do(&test, "{'op': 'subscribe'}");
    const msgpack_object *entry = await_event(&test, "'sensor_enter'");
    cr_assert(rig_number(entry, "sensor") == 2 && rig_number(entry, "body") == 1);
    rig_expect_json(rig_at(await_event(&test, "'sensor_leave'"), "sensor_name"), "'goal'");
    rig_close(&test);
}

Test(events, tell_of_a_broken_joint_and_of_leaving_the_bounds)
{
    rig test =
        rig_open("{'world': {'bounds': {'min': [-9, -9, -9]}}, 'bodies': [{'name': 'lamp', "
                 "'mass': 2, " BALL "}], 'joints': [{'name': 'cord', 'type': 'ball', 'a': 1, "
                 "'anchor': [0, 1, 0], 'break_force': 10}]}");
    rig_do(&test, "{'op': 'subscribe'}");
    rig_expect_json(rig_at(await_event(&test, "'joint_broken'"), "joint_name"), "'cord'");
    const msgpack_object *loss = await_event(&test, "'left_world'");
    rig_expect_json(rig_at(loss, "body_name"), "'lamp'");
    rig_expect_near(rig_number(loss, "point.1"), -9.15, 0.15);
    const cairn_world_figures figures = cairn_world_get_figures(test.world);
    cr_assert(figures.bodies == 0 && figures.joints == 0);
    rig_close(&test);
}

Test(events, tell_of_leaving_the_engines_own_range)
{
    rig test = rig_open("{'bodies': [{'name': 'shot', 'position': [9990, 0, 0], "
                        "'velocity': [100, 0, 0], " BALL "}]}");
    rig_do(&test, "{'op': 'subscribe'}");
    rig_expect_json(rig_at(await_event(&test, "'left_world'"), "body_name"), "'shot'");
    rig_expect_refusal(&test, "{'op': 'get', 'body': 'shot'}", CAIRN_ERROR_NOT_FOUND, "'shot'");
    rig_close(&test);
}

static void diverge(rig *test)
{
    test->world->sim->physics->bodies.items[0].velocity.linear.x = 1e30f;
    rig_step(test, 1);
}

Test(events, tell_of_a_divergence_only_on_request_and_status_counts_it)
{
    rig test = rig_open("{'bodies': [{'name': 'ball', " BALL "}]}");
    rig_do(&test, "{'op': 'subscribe'}");
    diverge(&test);
    cr_assert_eq(rig_events(&test)->via.array.size, 0);
    rig_do(&test, "{'op': 'reset'}");
    rig_do(&test, "{'op': 'subscribe', 'events': ['diverged']}");
    diverge(&test);
    rig_expect_json(
        rig_events(&test),
        "[{'type': 'diverged', 'tick': 1, 'body': 1, 'body_name': 'ball', 'point': [0, 0, 0]}]");
    cr_assert_eq(rig_number(rig_do(&test, "{'op': 'status'}"), "divergences"), 2);
    rig_close(&test);
}

static uint32_t count_events(const char *command, cairn_id listener)
{
    rig test = rig_open(DROP);
    rig_do(&test, "{'op': 'subscribe'}");
    rig_do(&test, "%s", command);
    rig_step(&test, 120);
    test.caller.client = listener;
    const uint32_t count = cairn_value_length(rig_events(&test));
    rig_close(&test);
    return count;
}

Test(events, a_subscription_selects_by_type_body_and_impulse)
{
    cr_assert_eq(count_events("{'op': 'subscribe'}", 1), 2);
    cr_assert_eq(count_events("{'op': 'subscribe'}", 2), 0);
    cr_assert_eq(count_events("{'op': 'reset'}", 1), 2);
    cr_assert_eq(count_events("{'op': 'subscribe', 'events': ['sleep']}", 1), 1);
    cr_assert_eq(count_events("{'op': 'subscribe', 'bodies': ['ground']}", 1), 1);
    cr_assert_eq(count_events("{'op': 'subscribe', 'min_impulse': 5}", 1), 2);
    cr_assert_eq(count_events("{'op': 'subscribe', 'min_impulse': 50}", 1), 1);
    cr_assert_eq(count_events("{'op': 'unsubscribe'}", 1), 0);
}

Test(events, those_that_do_not_fit_are_counted_in_their_place)
{
    cairn_world_config config = cairn_world_default_config();
    config.limits.event_bytes = 200;
    rig test = rig_open_with("{" WEIGHTLESS ", 'bodies': [{" BALL
                             ", 'repeat': {'count': [50, 1, 1], 'step': [2, 0, 0]}}]}",
                             &config);
    rig_do(&test, "{'op': 'subscribe'}");
    rig_step(&test, 60);
    const msgpack_object *events = rig_events(&test);
    const uint32_t kept = cairn_value_length(events) - 1;
    const msgpack_object *last = cairn_value_at(events, kept);
    rig_expect_json(rig_at(last, "type"), "'overflow'");
    cr_assert(kept > 0 && kept + rig_number(last, "lost") == 50);
    cr_assert_eq(cairn_world_get_figures(test.world).events_lost, 50 - kept);
    rig_do(&test, "{'op': 'wake', 'body': 1}");
    await_event(&test, "'wake'");
    rig_close(&test);
}

Test(events, listening_does_not_change_the_world)
{
    rig heard = rig_open(DROP);
    rig unheard = rig_open(DROP);
    rig_do(&heard, "{'op': 'subscribe'}");
    rig_step(&heard, 90);
    rig_step(&unheard, 90);
    cr_assert_eq(cairn_world_hash(heard.world), cairn_world_hash(unheard.world));
    rig_close(&heard);
    rig_close(&unheard);
}
