#include "tests/server/world/rig.h"

static void expect_column_loads(rig *test)
{
    const msgpack_object *found = rig_do(test, "{'op': 'contacts', 'body': 'crate.0'}");
    cr_assert_eq(cairn_value_length(rig_at(found, "contacts")), 2);
    rig_expect_json(rig_at(found, "contacts.0.name"), "'ground'");
    rig_expect_near(rig_number(found, "contacts.0.force"), 30 * 9.81, 1);
    rig_expect_near(rig_number(found, "contacts.0.normal.1"), 1, 1e-4);
    rig_expect_near(rig_number(found, "contacts.0.point.1"), 0, 0.005);
    cr_assert_eq(rig_number(found, "contacts.1.body"), 3);
    rig_expect_near(rig_number(found, "contacts.1.force"), 20 * 9.81, 1);
    rig_expect_near(rig_number(found, "contacts.1.normal.1"), -1, 1e-4);
    rig_expect_near(rig_number(found, "contacts.1.point.1"), 1, 0.005);
}

Test(contact_ops, a_viewer_reads_the_loads_awake_asleep_and_after_a_restart)
{
    rig test = rig_open("{'bodies': [" COLUMN ", {'type': 'static', 'sensor': true, " BALL "}]}");
    test.caller.can_command = false;
    rig_step(&test, 20);
    cr_assert_not(rig_get(&test, "crate.0", "asleep"));
    expect_column_loads(&test);
    rig_step(&test, 120);
    cr_assert(rig_get(&test, "crate.0", "asleep"));
    expect_column_loads(&test);
    rig restored = rig_restore(&test);
    expect_column_loads(&restored);
    rig_close(&restored);
    rig_close(&test);
}

Test(contact_ops, many_parts_give_one_contact_under_the_centre_of_mass)
{
    rig test =
        rig_open("{'bodies': [" GROUND ", {'position': [0, 0.5, 0], 'mass': 10, 'center_of_mass': "
                 "[0.4, 0, 0.1], 'shape': {'type': 'compound', 'children': [{'position': "
                 "[-1, 0, 0], " CUBE "}, {'position': [1, 0, 0], " CUBE "}]}}]}");
    rig_step(&test, 120);
    const msgpack_object *found =
        rig_at(rig_do(&test, "{'op': 'contacts', 'body': 2}"), "contacts");
    cr_assert_eq(cairn_value_length(found), 1);
    rig_expect_near(rig_number(found, "0.force"), 98.1, 0.5);
    rig_expect_near(rig_number(found, "0.point.0"), 0.4, 0.01);
    rig_expect_near(rig_number(found, "0.point.2"), 0.1, 0.01);
    rig_close(&test);
}

Test(contact_ops, the_forces_of_a_landing_add_up_to_its_momentum)
{
    rig test = rig_open("{'bodies': [" GROUND ", {'position': [0, 2, 0], 'mass': 1, " CUBE "}]}");
    double impulse = 0;
    for (int tick = 0; tick < 60; tick++) {
        rig_step(&test, 1);
        const msgpack_object *first =
            rig_at(rig_do(&test, "{'op': 'contacts', 'body': 2}"), "contacts.0");
        cr_assert(tick > 30 || !first);
        impulse += first ? rig_number(first, "force") / 60 : 0;
    }
    rig_expect_near(impulse, 9.81, 0.1);
    rig_close(&test);
}

Test(contact_ops, the_list_is_bounded_and_paid_for)
{
    cairn_world_config config = cairn_world_default_config();
    config.limits.query_results = 3;
    config.limits.command_work = 400;
    rig test = rig_open_with("{'bodies': [" GROUND ", {'position': [-20, 0.5, -20], " BALL
                             ", 'repeat': {'count': [10, 1, 10], 'step': [2, 0, 2]}}]}",
                             &config);
    rig_step(&test, 5);
    const msgpack_object *found = rig_do(&test, "{'op': 'contacts', 'body': 1}");
    cr_assert(rig_number(found, "more") != 0 && rig_number(found, "contacts.2.body") == 4);
    cr_assert_null(rig_at(found, "contacts.3"));
#define ASK "{'op': 'contacts', 'body': 1}, "
    cr_assert_null(rig_try(&test, "{'op': 'batch', 'commands': [" ASK ASK ASK ASK "]}"));
    cr_assert_eq(test.outcome.error.code, CAIRN_ERROR_LIMIT);
    rig_close(&test);
}
