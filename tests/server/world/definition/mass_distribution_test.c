/* A body's centre of mass, inertia and gravity scale. */
#include "tests/server/world/rig.h"

#include "common/containers/array.h"

#include <stdio.h>

Test(mass_distribution, a_body_spins_about_its_centre_of_mass)
{
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [{'name': 'b', 'center_of_mass': [2, 0, 0], "
                        "'angular_velocity': [0, 0, 3.14159265], " BALL "}]}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "b", "position.0"), 4, 0.01);
    rig_do(&test, "{'op': 'set', 'body': 'b', 'center_of_mass': null}");
    rig_step(&test, 30);
    rig_expect_near(rig_get(&test, "b", "position.0"), 4, 0.01);
    rig_expect_near(rig_get(&test, "b", "position.1"), 0, 0.01);
    rig_close(&test);
}

Test(mass_distribution, a_weighted_ball_rocks_without_gaining_and_rights_itself)
{
    rig test = rig_open("{'bodies': [" GROUND ", {'name': 'b', 'position': [0, 0.5, 0], 'rotation':"
                        " [0, 0, 0.5, 0.866], 'center_of_mass': [0, -0.3, 0], " BALL "}]}");
    double widest = 0;
    for (int tick = 0; tick < 20 * 60; tick++) {
        rig_step(&test, 1);
        rig_expect_near(rig_get(&test, "b", "position.1"), 0.5, 0.005);
        widest = fmax(widest, tick > 17 * 60 ? rig_get(&test, "b", "rotation.2") : 0);
    }
    cr_assert(widest > 0.3 && widest < 0.505, "%g", widest);
    rig_do(&test, "{'op': 'set', 'body': 'b', 'angular_damping': 5}");
    rig_step(&test, 15 * 60);
    rig_expect_near(rig_get(&test, "b", "rotation.2"), 0, 0.01);
    cr_assert(rig_get(&test, "b", "asleep"));
    rig_close(&test);
}

Test(mass_distribution, a_shape_that_swings_fast_about_a_far_centre_meets_a_thin_wall)
{
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [{'type': 'static', 'position': [0, 3, 0], "
                        "'shape': {'type': 'box', 'size': [0.02, 2, 2]}}, {'name': 'b', "
                        "'position': [3, 0, 0], 'center_of_mass': [-3, 0, 0], 'mass': 1, "
                        "'inertia': [9, 9, 9], 'locks': ['x', 'y', 'z'], 'angular_velocity': "
                        "[0, 0, 20], 'shape': {'type': 'sphere', 'radius': 0.1}}]}");
    for (int tick = 0; tick < 20; tick++) {
        rig_step(&test, 1);
        cr_assert_gt(rig_get(&test, "b", "position.0"), 0.05, "at tick %d", tick);
    }
    rig_close(&test);
}

Test(mass_distribution, moments_of_inertia_lie_along_their_own_axes)
{
    /* The least moment is about the world's y. */
    rig test = rig_open("{" WEIGHTLESS ", 'bodies': [{'name': 'b', 'mass': 5, 'inertia': [1, 4, 4],"
                        " 'inertia_rotation': [0, 0, 1, 1], " CUBE "}]}");
    rig_do(&test, "{'op': 'impulse', 'body': 1, 'impulse': [0, 0, -2], 'point': [1, 0, 0]}");
    rig_expect_near(rig_get(&test, "b", "angular_velocity.1"), 2, 1e-4);
    rig_do(&test, "{'op': 'set', 'body': 1, 'mass': 50}");
    rig_do(&test, "{'op': 'force', 'body': 1, 'torque': [0, 3, 0], 'seconds': 1}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "b", "angular_velocity.1"), 5, 1e-3);
    rig_do(&test, "{'op': 'set', 'body': 1, 'inertia': null}");
    const msgpack_object *body = rig_at(rig_do(&test, "{'op': 'describe', 'body': 1}"), "body");
    cr_assert(!rig_at(body, "inertia") && !rig_at(body, "inertia_rotation"));
    rig_close(&test);
}

Test(mass_distribution, what_no_body_could_have_is_refused_by_name)
{
    static const char *const CASES[][2] = {
        {"'inertia': [1, 1, 0]", "inertia: each moment must be above 0"},
        {"'inertia': [1, 1, 3]", "inertia: no body has a moment, 3, above the sum"},
        {"'inertia': [1e-6, 1, 1]", "inertia: the greatest moment must be at most"},
        {"'inertia': [1e20, 1e20, 1e20]", "inertia: for a mass of 2 kg"},
        {"'inertia_rotation': [0, 1, 0, 1]", "inertia_rotation: means nothing without inertia"},
        {"'center_of_mass': [0, 2000, 0]", "center_of_mass: must be"},
        {"'gravity_scale': 101", "gravity_scale: must be from -100 to 100"},
    };
    rig test = rig_open("{'bodies': [{'mass': 2, " BALL "}]}");
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        char command[256];
        snprintf(command, sizeof command, "{'op': 'set', 'body': 1, %s}", CASES[i][0]);
        rig_expect_refusal(&test, command, CAIRN_ERROR_BAD_REQUEST, CASES[i][1]);
        snprintf(command, sizeof command, "{'op': 'spawn', 'body': {'mass': 2, " BALL ", %s}}",
                 CASES[i][0]);
        rig_expect_refusal(&test, command, CAIRN_ERROR_BAD_REQUEST, CASES[i][1]);
    }
    rig_close(&test);
}

Test(mass_distribution, survives_an_export_and_a_checkpoint_with_a_force_at_a_point)
{
    rig test = rig_open("{'bodies': [{'name': 'b', 'center_of_mass': [0.1, 0.2, 0], 'mass': 3, "
                        "'inertia': [2, 3, 4], 'inertia_rotation': [1, 2, 3, 4], " CUBE
                        ", 'gravity_scale': 0.5, 'angular_velocity': [1, 2, 3]}]}");
    rig copy = rig_reload(&test);
    rig_step(&test, 30);
    rig_step(&copy, 30);
    rig_expect_near(rig_get(&copy, "b", "position.1"), rig_get(&test, "b", "position.1"), 1e-5);
    rig_do(&test, "{'op': 'force', 'body': 1, 'force': [9, 0, 0], 'point': [0, 1, 0], "
                  "'seconds': 9}");
    rig restored = rig_restore(&test);
    rig_step(&test, 30);
    rig_step(&restored, 30);
    cr_assert_eq(rig_digest(&restored), rig_digest(&test));
    rig_close(&restored);
    rig_close(&copy);
    rig_close(&test);
}

Test(gravity_scale, a_body_sleeps_where_its_own_gravity_leaves_it)
{
    rig test =
        rig_open("{'bodies': [" GROUND ", "
                 "{'name': 'hovers', 'position': [0, 3, 0], 'gravity_scale': 0, " CUBE "}, "
                 "{'name': 'rises', 'position': [0, -4, 0], 'gravity_scale': -1, " CUBE "}, "
                 "{'name': 'sinks', 'position': [5, 9, 0], 'gravity_scale': 0.001, " CUBE "}]}");
    rig_step(&test, 4 * 60);
    cr_assert(rig_get(&test, "hovers", "asleep") != 0 &&
              rig_get(&test, "hovers", "position.1") == 3);
    cr_assert(rig_get(&test, "rises", "asleep"));
    rig_expect_near(rig_get(&test, "rises", "position.1"), -2.5, 0.005);
    rig_expect_near(rig_get(&test, "sinks", "velocity.1"), -0.00981 * 4, 1e-4);
    rig_do(&test, "{'op': 'set', 'body': 'hovers', 'gravity_scale': 2}");
    rig_step(&test, 6);
    rig_expect_near(rig_get(&test, "hovers", "velocity.1"), -1.962, 1e-3);
    rig_close(&test);
}

Test(gravity_scale, an_elastic_ball_keeps_its_height_at_any_scale)
{
    static const double SCALES[] = {0.25, 4};
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCALES); i++) {
        rig test = rig_open("{'bodies': [" GROUND ", {'name': 'b', 'position': [0, 2.5, 0], "
                            "'restitution': 1, " BALL "}]}");
        rig_do(&test, "{'op': 'set', 'body': 'b', 'gravity_scale': %g}", SCALES[i]);
        rig_step(&test, 17 * 60);
        double highest = 0;
        for (int tick = 0; tick < 3 * 60; tick++) {
            rig_step(&test, 1);
            highest = fmax(highest, rig_get(&test, "b", "position.1"));
        }
        rig_expect_near(highest, 2.5, 0.04);
        rig_close(&test);
    }
}
