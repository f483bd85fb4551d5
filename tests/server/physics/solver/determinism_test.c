#include "tests/server/physics/fixture.h"

/* One island that the threads share, many that they take alone, joints, bounces and a paddle. */
static uint64_t hash_on(cairn_physics_machine machine, int layers)
{
    physics_fixture fixture = fixture_open_on(machine);
    fixture_add_ground(&fixture);
    fixture_add_pile(&fixture, 12, layers);
    fixture_add(&fixture, fixture_box(12, 1, 0.5f), {0, 0.5, 0}, .spin = {0, 1, 0},
                .type = CAIRN_BODY_KINEMATIC);
    cairn_random random = {3};
    for (int i = 0; i < 6; i++) {
        fixture_add_jumble(&fixture, &random, 18, (cairn_position){30, 1.5, 10.0 * i},
                           (float)i / 6);
        const cairn_body_handle *last = &fixture.bodies.items[fixture.bodies.count - 1];
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, (cairn_joint_type)(i % CAIRN_JOINT_GRAB), last[0],
                                       last[-1], fixture_position(&fixture, last[-1]),
                                       (cairn_vec3){1, 0, 0}));
    }
    fixture_run(&fixture, 1.25);
    const uint64_t hash = cairn_physics_hash(fixture.physics);
    fixture_close(&fixture);
    return hash;
}

Test(determinism, threads_and_instruction_sets_give_the_same_bits)
{
    const uint64_t hash = hash_on((cairn_physics_machine){1, CAIRN_SIMD_PORTABLE}, 5);
    cr_assert_eq(hash_on((cairn_physics_machine){2, CAIRN_SIMD_BEST}, 5), hash);
    cr_assert_eq(hash_on((cairn_physics_machine){3, CAIRN_SIMD_BEST}, 5), hash);
    cr_assert_neq(hash_on((cairn_physics_machine){1, CAIRN_SIMD_BEST}, 1), hash);
}
