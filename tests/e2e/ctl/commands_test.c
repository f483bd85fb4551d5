#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define CTL(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", __VA_ARGS__))
#define GET(body, path)                                                                            \
    cairn_test_ask(CAIRN_ARGV_AT(&world, "cairn-ctl", "get", body, "--json"), path)

Test(commands, flags_go_anywhere_and_the_environment_names_the_server)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *address = world.server.address.text;
    cairn_test_expect_output(CTL("status"), "\nbodies ");
    cr_assert_eq(
        cairn_test_ask(CAIRN_ARGV("cairn-ctl", "--json", "--server", address, "status"), "bodies"),
        2);

    char variable[300];
    snprintf(variable, sizeof variable, "CAIRN_SERVER=%s", address);
    cairn_test_expect_output(
        cairn_test_start_with((cairn_test_launch){.argv = CAIRN_ARGV("cairn-ctl", "send", "-"),
                                                  .environment = CAIRN_ARGV(variable),
                                                  .input = "{\"op\": \"get\", \"body\": 2,}"}),
        "\"name\": \"crate\"");
    cairn_test_expect_output(CTL("send", "{\"op\": \"wake\", \"body\": \"crate\"}"), "{}\n");
    cairn_test_world_free(&world);
}

Test(commands, each_moves_a_body_as_it_says)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_output(CTL("pause"), "paused at tick ");
    cairn_test_expect_output(CTL("teleport", "crate", "-1", "20", "3"), "teleported");
    cr_assert_eq(GET("crate", "position.0"), -1);
    cairn_test_expect_output(CTL("velocity", "2", "0", "1", "0"), "velocity set");
    cairn_test_expect_output(CTL("impulse", "crate", "0", "4", "0"), "struck");
    cr_assert_float_eq(GET("crate", "velocity.1"), 3, 1e-5);

    cairn_test_expect_output(CTL("force", "crate", "6", "0", "0", "--seconds", "0.5"), "force");
    cairn_test_expect_output(CTL("gravity", "0", "0", "-2"), "gravity set");
    const double tick = cairn_test_status(&world, "tick");
    cairn_test_expect_output(CTL("step", "60"), "now at tick");
    cr_assert_eq(cairn_test_status(&world, "tick"), tick + 60);
    cr_assert_float_eq(GET("crate", "velocity.0"), 1.5, 1e-3);
    cr_assert_float_eq(GET("crate", "velocity.2"), -2, 1e-3);

    cairn_test_expect_output(CTL("reset"), "started again");
    cairn_test_expect_output(CTL("explode", "0", "9", "0", "--radius", "2"), "pushing 1 body");
    cr_assert_float_eq(GET("crate", "velocity.1"), 5, 1e-4);
    cairn_test_expect_output(CTL("resume"), "resumed");
    CAIRN_AWAIT(cairn_test_status(&world, "tick") > 0);
    cairn_test_world_free(&world);
}

Test(commands, a_machine_is_driven_and_read)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_output(CTL("pause"), "paused");
    cairn_test_expect_output(
        CTL("spawn", "box", "--name", "lift", "--type", "kinematic", "--position", "0,50,0"),
        "with id");
    cairn_test_expect_output(CTL("spawn", "box", "--name", "load", "--position", "0,51,0", "--mass",
                                 "2", "--inertia", "1,1,1", "--center-of-mass", "0,-0.25,0",
                                 "--gravity-scale", "0"),
                             "with id");
    cairn_test_expect_output(CTL("describe", "load"), "[0, -0.25, 0]");
    cairn_test_expect_output(CTL("move-to", "lift", "0", "50.5", "0", "--seconds", "2"), "set off");
    cairn_test_expect_output(
        CTL("force", "load", "0", "-20", "0", "--point", "0,51,0", "--seconds", "9"), "force");
    cairn_test_expect_output(CTL("step", "60"), "now at tick");
    cr_assert_float_eq(GET("load", "position.1"), 51.25, 0.01);
    cairn_test_expect_output(CTL("contacts", "load"), "lift");

    const char *const rail =
        "{\"op\": \"add_joint\", \"joint\": {\"name\": \"rail\", \"type\": \"slider\", "
        "\"a\": \"load\", \"b\": \"lift\", \"axis\": [1, 0, 0]}}";
    cairn_test_expect_output(CTL("send", rail), "id");
    cairn_test_expect_output(
        CTL("set-joint", "rail", "motor={\"target\": 0.5, \"max_force\": 900}"), "changed");
    cairn_test_expect_output(CTL("step", "60"), "now at tick");
    cr_assert_float_eq(GET("load", "position.0"), 0.5, 0.01);
    cairn_test_expect_output(CTL("joint", "rail"), "speed");
    cairn_test_world_free(&world);
}

Test(commands, a_body_is_spawned_found_changed_and_removed)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_output(
        CTL("spawn", "box", "2", "--name", "a\x1b[2J", "--position", "0,-5,0", "--mass", "3"),
        "with id 3");
    cairn_test_expect_output(CTL("list"), "2  crate       dynamic");
    cairn_test_expect_output(CTL("raycast", "0", "-9", "0", "0", "1", "0"), "a\\u001b[2J");
    cairn_test_expect_output(CTL("set", "3", "name=door", "type=static"), "changed");
    cairn_test_expect_output(CTL("describe", "door"), "static");
    cairn_test_expect_output(CTL("list"), "2  crate   dynamic    box           0.000    10.000");
    cairn_test_expect_output(CTL("list", "--json"), "\"type\": \"dynamic\", \"shape\": \"box\"}\n");
    cairn_test_expect_output(CTL("remove", "door"), "removed");
    cr_assert_eq(cairn_test_status(&world, "bodies"), 2);
    cairn_test_world_free(&world);
}

Test(commands, a_list_shows_what_was_spawned_a_moment_before)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--send-rate", "5"));
    cairn_test_expect_output(CTL("list"), "walker");
    cairn_test_expect_output(CTL("spawn", "box", "--name=first", "--position=9,9,9"), "spawned");
    cairn_test_expect_output(CTL("list"), "first");
    cairn_test_expect_output(CTL("pause"), "paused");
    cairn_test_expect_output(CTL("spawn", "box", "--name=second", "--position=5,5,5"), "spawned");
    cairn_test_expect_output(CTL("list"), "second");
    cairn_test_world_free(&world);
}

Test(commands, joints_are_listed_past_the_limit_of_one_query)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--max-query-results", "2"));
    static const char ADD[] = "{\"op\": \"add_joint\", \"joint\": {\"type\": \"ball\", "
                              "\"a\": \"crate\", \"anchor\": [0, 10, 0]}}";
    for (int i = 0; i < 5; i++) {
        cairn_test_expect_output(CTL("send", ADD), "\"id\"");
    }
    cairn_test_expect_output(CTL("joints"), "      5  ball            2    world\n");
    cairn_test_process lister = CTL("joints", "--json");
    cairn_test_wait(&lister);
    cr_assert_eq(cairn_test_count_lines(lister.out), 5);
    cairn_test_expect_output(lister, "\n{\"id\": 5, ");
    cairn_test_world_free(&world);
}

Test(commands, the_printed_scene_loads_again)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_output(CTL("spawn", "capsule", "--position", "9,9,9"), "spawned");
    cairn_test_process saver = CTL("scene");
    cr_assert_eq(cairn_test_wait(&saver), 0);
    const char *saved = cairn_scratch_text(&world.scratch, "saved.json", saver.out);
    cairn_test_process_free(&world.server);
    world.server = cairn_test_start_server(CAIRN_ARGV("cairn-server", saved));
    cr_assert_eq(GET("3", "position.2"), 9);
    cairn_test_process_free(&saver);
    cairn_test_world_free(&world);
}
