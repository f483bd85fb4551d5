#include "tests/server/physics/fixture.h"

static physics_fixture open_busy_world(uint64_t seed)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_jumble(&fixture, &(cairn_random){seed}, 18, (cairn_position){6, 2, 0}, 0.3f);
    fixture_add_block(&fixture, 2, 3);
    fixture_add(&fixture, fixture_box(0.5f, 1, 6), {9, 0.5, 0}, .velocity = {-2, 0, 0},
                .type = CAIRN_BODY_KINEMATIC);
    fixture_add(&fixture, fixture_box(3, 3, 3), {4, 1, 0}, .type = CAIRN_BODY_STATIC,
                .sensor = true);
    for (uint32_t i = 0; i <= CAIRN_JOINT_DISTANCE; i++) {
        const cairn_body_handle *pair = &fixture.bodies.items[1 + 3 * i];
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, i, pair[0], pair[1],
                                       fixture_position(&fixture, pair[1]), (cairn_vec3){1, 0, 0}));
    }
    return fixture;
}

/* Changes that leave loose ends for the next step. */
static void change_body(cairn_physics *physics, cairn_body_handle body, uint32_t way)
{
    cairn_error error;
    if (!cairn_body_exists(physics, body)) {
        return;
    }
    cairn_pose pose = cairn_body_get_state(physics, body).pose;
    pose.position.y += 0.3;
    if (way == 0) {
        cairn_body_destroy(physics, body);
    } else if (way == 1) {
        cr_assert(cairn_body_teleport(physics, body, pose, &error));
    } else if (way == 2) {
        cairn_body_wake(physics, body);
    }
}

Test(snapshot, a_world_that_is_loaded_again_and_again_goes_on_bit_for_bit)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        cairn_random random = {seed};
        physics_fixture fixture = open_busy_world(seed);
        physics_fixture twin = open_busy_world(seed);
        for (int round = 0; round < 40; round++) {
            const cairn_body_handle body =
                fixture.bodies.items[1 + cairn_random_below(&random, fixture.bodies.count - 1)];
            const uint32_t way = cairn_random_below(&random, 12);
            change_body(fixture.physics, body, way);
            change_body(twin.physics, body, way);
            fixture_reload(&twin);
            fixture_run(&fixture, 7.0 / 60);
            fixture_run(&twin, 7.0 / 60);
            cr_assert_eq(cairn_physics_hash(twin.physics), cairn_physics_hash(fixture.physics),
                         "seed %lu, round %d", seed, round);
        }
        fixture_close(&fixture);
        fixture_close(&twin);
    }
}

Test(snapshot, a_damaged_one_is_refused_or_else_safe_to_step)
{
    cairn_error error;
    cairn_random random = {6};
    physics_fixture fixture = open_busy_world(0);
    fixture_run(&fixture, 1.5);
    cairn_buffer snapshot = {0};
    cairn_physics_save(fixture.physics, &snapshot);
    int refused = 0;
    for (int trial = 0; trial < 400; trial++) {
        const uint32_t place = cairn_random_below(&random, (uint32_t)snapshot.size);
        const uint8_t before = snapshot.data[place];
        cr_assert_null(fixture_load(&fixture, (cairn_bytes){snapshot.data, place}, &error));
        snapshot.data[place] = (uint8_t)cairn_random_next(&random);
        cairn_physics *loaded = fixture_load(&fixture, cairn_buffer_bytes(&snapshot), &error);
        snapshot.data[place] = before;
        refused += !loaded;
        for (int step = 0; loaded && step < 2; step++) {
            cairn_physics_step(loaded, fixture.dt);
        }
        cairn_physics_destroy(loaded);
    }
    cr_assert_gt(refused, 0);
    snapshot.data[0]++;
    cr_assert_null(fixture_load(&fixture, cairn_buffer_bytes(&snapshot), &error));
    cr_assert_eq(error.code, CAIRN_ERROR_UNSUPPORTED);
    cairn_buffer_free(&snapshot);
    fixture_close(&fixture);
}
