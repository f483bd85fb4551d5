#include "tests/server/world/rig.h"

#define TWO_BALLS                                                                                  \
    "{" WEIGHTLESS ", 'bodies': [{'name': 'a', 'mass': 2, " BALL "},"                              \
    "{'name': 'b', 'mass': 8, 'position': [0, 0, 5], " BALL "}]}"

Test(force_ops, an_impulse_off_centre_also_spins)
{
    rig test = rig_open(TWO_BALLS);
    rig_do(&test, "{'op': 'impulse', 'body': 'a', 'impulse': [4, 0, 0], 'point': [0, 0.5, 0]}");
    rig_expect_near(rig_get(&test, "a", "velocity.0"), 2, 1e-6);
    rig_expect_near(rig_get(&test, "a", "angular_velocity.2"), -10, 1e-4);
    rig_close(&test);
}

Test(force_ops, a_force_gives_the_same_impulse_at_any_tick_rate)
{
    cairn_world_config config = cairn_world_default_config();
    for (int rate = 10; rate <= 130; rate += 40) {
        config.tick_rate = rate;
        rig test = rig_open_with(TWO_BALLS, &config);
        rig_do(&test, "{'op': 'force', 'body': 'a', 'force': [8, 0, 0], 'torque': [0, 1, 0], "
                      "'seconds': 0.25}");
        rig_step(&test, rate);
        rig_expect_near(rig_get(&test, "a", "velocity.0"), 1, 1e-4);
        rig_expect_near(rig_get(&test, "a", "angular_velocity.1"), 1.25, 1e-3);
        rig_close(&test);
    }
}

Test(force_ops, a_force_replaces_its_clients_last_and_adds_to_another_clients)
{
    rig test = rig_open(TWO_BALLS);
    rig_do(&test, "{'op': 'force', 'body': 'a', 'force': [100, 0, 0], 'seconds': 9}");
    rig_do(&test, "{'op': 'force', 'body': 'a', 'force': [2, 0, 0], 'seconds': 9}");
    test.caller.client = 2;
    rig_do(&test, "{'op': 'force', 'body': 'a', 'force': [4, 0, 0], 'seconds': 9}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "a", "velocity.0"), 3, 1e-3);
    rig_do(&test, "{'op': 'force', 'body': 'a', 'seconds': 0}");
    cairn_world_client_left(test.world, 1);
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "a", "velocity.0"), 4, 1e-3);
    rig_close(&test);
}

Test(force_ops, a_grab_pulls_to_its_target_until_its_client_leaves)
{
    rig test = rig_open(TWO_BALLS);
    rig_do(&test, "{'op': 'grab', 'body': 'a'}");
    rig_do(&test, "{'op': 'drag', 'target': [3, 0, 0]}");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "a", "position.0"), 3, 0.01);
    cr_assert_eq(cairn_world_get_figures(test.world).joints, 0);
    cairn_world_client_left(test.world, 1);
    test.caller.client = 2;
    rig_do(&test, "{'op': 'set_velocity', 'body': 'a', 'velocity': [1, 0, 0]}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "a", "position.0"), 4, 0.01);
    rig_close(&test);
}

Test(force_ops, a_client_drags_and_releases_only_what_it_holds)
{
    const char *drag = "{'op': 'drag', 'target': [0, 1, 0]}";
    rig test = rig_open(TWO_BALLS);
    rig_expect_refusal(&test, drag, CAIRN_ERROR_NOT_FOUND, "drag: this client holds no body");
    rig_do(&test, "{'op': 'grab', 'body': 'a'}");
    rig_do(&test, "{'op': 'grab', 'body': 'b'}");
    rig_expect_refusal(&test, drag, CAIRN_ERROR_BAD_REQUEST, "holds 2 bodies");
    test.caller.client = 2;
    rig_expect_refusal(&test, "{'op': 'release', 'body': 'a'}", CAIRN_ERROR_NOT_FOUND, "not hold");
    test.caller.client = 1;
    rig_do(&test, "{'op': 'remove', 'body': 'b'}");
    rig_do(&test, "%s", drag);
    rig_do(&test, "{'op': 'release'}");
    rig_expect_refusal(&test, drag, CAIRN_ERROR_NOT_FOUND, "holds no body");
    rig_close(&test);
}

Test(force_ops, a_force_and_a_grab_outlive_a_change_of_type_and_end_with_their_body)
{
    rig test = rig_open(TWO_BALLS);
    rig_do(&test, "{'op': 'force', 'body': 'a', 'force': [1, 0, 0], 'seconds': 9}");
    rig_do(&test, "{'op': 'grab', 'body': 'a', 'target': [5, 0, 0]}");
    rig_do(&test, "{'op': 'set', 'body': 'a', 'body_type': 'static'}");
    rig_step(&test, 5);
    cr_assert_eq(rig_get(&test, "a", "position.0"), 0);
    rig_do(&test, "{'op': 'remove', 'body': 'a'}");
    rig_do(&test, "{'op': 'spawn', 'body': {'name': 'a', " BALL "}}");
    rig_step(&test, 5);
    cr_assert_eq(rig_get(&test, "a", "position.0"), 0);
    rig_close(&test);
}

Test(force_ops, a_point_stays_on_the_body_which_swings_from_it_and_never_gains)
{
    rig test = rig_open("{'bodies': [{'name': 'b', 'mass': 1, 'position': [3, 0, 0], 'rotation': "
                        "[0, 0, 0.258819, 0.965926], " CUBE "}]}");
    rig_do(&test, "{'op': 'force', 'body': 1, 'force': [0, 9.81, 0], 'seconds': 99, "
                  "'point': [2.75, 0.433013, 0]}");
    rig_step(&test, 28 * 60);
    double low = 0;
    double high = 0;
    for (int tick = 0; tick < 2 * 60; tick++) {
        rig_step(&test, 1);
        low = fmin(low, rig_get(&test, "b", "rotation.2"));
        high = fmax(high, rig_get(&test, "b", "rotation.2"));
    }
    cr_assert(high > 0.1 && high < 0.2588, "%g", high);
    rig_expect_near(low, -high, 0.01);
    rig_expect_refusal(&test,
                       "{'op': 'force', 'body': 1, 'force': [1e17, 0, 0], 'point': [0, 99, 0], "
                       "'seconds': 1}",
                       CAIRN_ERROR_BAD_REQUEST, "point: gives this force a torque of over");
    rig_close(&test);
}
