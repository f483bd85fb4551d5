#include "tests/server/world/rig.h"

#define SPAWN(keys) "{'op': 'spawn', 'body': {" keys "}}"
#define ROW(...) "'position': [0, 9, 0], 'repeat': {'count': [" #__VA_ARGS__ "], 'step': [2, 2, 2]}"

#define OPEN_WITH_LIMIT(member, value)                                                             \
    cairn_world_config config = cairn_world_default_config();                                      \
    config.limits.member = (value);                                                                \
    rig test = rig_open_with("{'bodies': [" COLUMN "]}", &config)

/* The host counts refusals by `outcome.limit`. */
static void expect_limit(rig *test, const char *command, const char *flag)
{
    rig_expect_refusal(test, command, CAIRN_ERROR_LIMIT, flag);
    cr_assert_str_eq(test->outcome.limit, flag);
}

Test(limits, bodies)
{
    OPEN_WITH_LIMIT(bodies, 6);
    expect_limit(&test, SPAWN(BALL ", " ROW(3, 1, 1)), "max-bodies");
    rig_do(&test, SPAWN(BALL ", " ROW(2, 1, 1)));
    expect_limit(&test, SPAWN(BALL), "max-bodies");
    rig_do(&test, "{'op': 'batch', 'commands': [{'op': 'remove', 'body': 5}, " SPAWN(BALL) "]}");
    rig_close(&test);

    cairn_error error;
    cr_assert_null(
        rig_try_load("{'bodies': [" COLUMN ", {" BALL ", " ROW(3, 1, 1) "}]}", &config, &error));
    rig_expect_message(&error, "bodies[2].repeat: makes 7 bodies, over the limit of 6");
}

Test(limits, joints)
{
    OPEN_WITH_LIMIT(joints, 1);
    rig_do(&test, "{'op': 'add_joint', 'joint': {'type': 'fixed', 'a': 2}}");
    expect_limit(&test, "{'op': 'add_joint', 'joint': {'type': 'fixed', 'a': 3}}", "max-joints");
    rig_close(&test);
}

Test(limits, sizes_of_shapes)
{
#define POINTS "[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]"
#define COMPOUND(children) "'shape': {'type': 'compound', 'children': [" children "]}"
    cairn_world_config config = cairn_world_default_config();
    config.limits.hull_points = 4;
    config.limits.mesh_triangles = 2;
    config.limits.compound_children = 2;
    rig test = rig_open_with("{'bodies': []}", &config);
    rig_do(&test, SPAWN("'shape': {'type': 'hull', 'points': [" POINTS "]}"));
    expect_limit(&test, SPAWN("'shape': {'type': 'hull', 'points': [" POINTS ", [1, 1, 1]]}"),
                 "max-hull-points");
    expect_limit(&test,
                 SPAWN("'type': 'static', 'shape': {'type': 'mesh', 'vertices': [" POINTS
                       "], 'triangles': [[0, 1, 2], [0, 2, 3], [0, 3, 1]]}"),
                 "max-mesh-triangles");
    expect_limit(&test, SPAWN(COMPOUND("{" COMPOUND("{" BALL "}, {" CUBE "}") "}")),
                 "max-compound-children");
    rig_close(&test);
}

Test(limits, data_of_one_body)
{
    OPEN_WITH_LIMIT(data_bytes, 8);
    rig_do(&test, SPAWN(BALL ", 'data': '1234567'"));
    expect_limit(&test, "{'op': 'set', 'body': 2, 'data': '12345678'}", "max-data-bytes");
    rig_close(&test);
}

Test(limits, definitions_of_all_bodies_which_removal_gives_back)
{
    OPEN_WITH_LIMIT(definition_bytes, 1000);
    expect_limit(&test, SPAWN(BALL ", " ROW(9, 1, 1)), "max-definition-bytes");
    for (int id = 5; id < 50; id++) {
        rig_do(&test, SPAWN(BALL ", 'data': 'some words'"));
        rig_do(&test, "{'op': 'set', 'body': %d, 'data': null}", id);
        rig_do(&test, "{'op': 'remove', 'body': %d}", id);
    }
    rig_close(&test);
}

Test(limits, work_of_a_spawn_a_batch_and_a_query)
{
    OPEN_WITH_LIMIT(command_work, 100);
    expect_limit(&test, SPAWN(BALL ", " ROW(10, 10, 1)), "max-command-work");
    expect_limit(&test, "{'op': 'batch', 'commands': [{'op': 'status'}, {'op': 'status'}]}",
                 "max-command-work");
    for (int i = 0; i < 30; i++) {
        rig_do(&test, SPAWN(BALL ", " ROW(5, 1, 1)));
    }
    expect_limit(
        &test,
        "{'op': 'overlap', 'position': [0, 0, 0], 'shape': {'type': 'sphere', 'radius': 99}}",
        "max-command-work");
    cr_assert_geq(test.outcome.work, 50, "a refused query still costs what it did");
    rig_close(&test);
}

Test(limits, results_of_a_query)
{
    OPEN_WITH_LIMIT(query_results, 2);
    rig_expect_json(rig_do(&test, "{'op': 'overlap', 'position': [0, 0, 0], "
                                  "'shape': {'type': 'sphere', 'radius': 9}}"),
                    "{'bodies': [1, 2], 'more': true}");
    rig_close(&test);
}

Test(limits, ticks_of_a_step)
{
    OPEN_WITH_LIMIT(step_ticks, 5);
    rig_do(&test, "{'op': 'pause'}");
    expect_limit(&test, "{'op': 'step', 'ticks': 6}", "max-step-ticks");
    rig_close(&test);
}

Test(limits, forces_and_grabs)
{
    OPEN_WITH_LIMIT(forces, 2);
    for (int again = 0; again < 2; again++) {
        rig_do(&test, "{'op': 'force', 'body': 2, 'force': [1, 0, 0], 'seconds': 0.1}");
        rig_do(&test, "{'op': 'grab', 'body': 3}");
    }
    expect_limit(&test, "{'op': 'grab', 'body': 4}", "max-forces");
    rig_step(&test, 6);
    rig_do(&test, "{'op': 'grab', 'body': 4}");
    rig_close(&test);
}

Test(limits, subscribers)
{
    OPEN_WITH_LIMIT(subscribers, 1);
    rig_do(&test, "{'op': 'subscribe'}");
    test.caller.client = 2;
    expect_limit(&test, "{'op': 'subscribe'}", "max-subscribers");
    cairn_world_client_left(test.world, 1);
    rig_do(&test, "{'op': 'subscribe'}");
    rig_close(&test);
}

Test(limits, size_of_an_export)
{
    OPEN_WITH_LIMIT(export_bytes, 100);
    cr_assert_null(rig_try(&test, "{'op': 'export'}"));
    cr_assert_str_eq(test.outcome.limit, "max-export-bytes");
    rig_close(&test);
}

Test(limits, length_of_a_name)
{
    rig test = rig_open("{'bodies': []}");
    rig_do(&test, SPAWN(BALL ", 'name': '%0255d'"), 0);
    cr_assert_null(rig_try(&test, SPAWN(BALL ", 'name': '%0256d'"), 0));
    cr_assert_str_eq(test.outcome.limit, "fixed");
    cr_assert_null(rig_try(&test, SPAWN(BALL ", 'name': '%0254d', " ROW(2, 1, 1)), 0));
    cr_assert_str_eq(test.outcome.limit, "fixed");
    rig_close(&test);
}

Test(limits, work_that_follows_the_size_of_the_world_bars_only_a_batch_of_it)
{
    static const char *const COMMANDS[] = {
        "{'op': 'set_gravity', 'gravity': [0, -5, 0]}",
        "{'op': 'teleport', 'body': 'ground', 'position': [0, -1, 0]}",
    };
    cairn_world_config config = cairn_world_default_config();
    config.limits.command_work = 100;
    rig test = rig_open_with("{'bodies': [" GROUND ", {'position': [-30, 0.5, -30], " BALL
                             ", 'repeat': {'count': [30, 1, 30], 'step': [2, 0, 2]}}]}",
                             &config);
    rig_step(&test, 1);
    for (size_t i = 0; i < 2; i++) {
        const char *one = COMMANDS[i];
        rig_do(&test, "%s", one);
        cr_assert_gt(test.outcome.work, 100);
        cr_assert_null(
            rig_try(&test, "{'op': 'batch', 'commands': [%s, %s, %s, %s]}", one, one, one, one));
        cr_assert_str_eq(test.outcome.limit, "max-command-work");
    }
    rig_close(&test);
}
