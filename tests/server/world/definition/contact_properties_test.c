/* A body's surface velocity, and the world's bounce threshold. */
#include "tests/server/world/rig.h"

Test(contact_properties, survive_an_export_and_a_checkpoint)
{
    rig test = rig_open("{'world': {'bounce_threshold': 50}, 'bodies': [" GROUND ", "
                        "{'name': 'b', 'position': [0, 1.5, 0], 'restitution': 1, "
                        "'surface_velocity': [-1, 0, 0], " CUBE "}]}");
    rig copies[] = {rig_reload(&test), rig_restore(&test)};
    for (int i = 0; i < 2; i++) {
        rig_step(&copies[i], 48);
        rig_expect_near(rig_get(&copies[i], "b", "position.1"), 0.5, 0.002);
        rig_expect_near(rig_get(&copies[i], "b", "velocity.0"), 1, 0.001);
        rig_close(&copies[i]);
    }
    rig_close(&test);
}

Test(contact_properties, a_belt_that_starts_wakes_its_load)
{
    rig test =
        rig_open("{'bodies': [" GROUND ", {'name': 'b', 'position': [0, 0.5, 0], " CUBE "}]}");
    rig_step(&test, 60);
    cr_assert(rig_get(&test, "b", "asleep"));
    rig_do(&test, "{'op': 'set', 'body': 1, 'surface_velocity': [0, 0, 0.5]}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "b", "velocity.2"), 0.5, 0.001);
    rig_expect_refusal(&test, "{'op': 'set', 'body': 1, 'surface_velocity': [0, 0, 1e9]}",
                       CAIRN_ERROR_BAD_REQUEST, "surface_velocity");
    rig_close(&test);
}
