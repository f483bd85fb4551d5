#include "tests/server/physics/lab.h"

/* One island that the threads share, many that they take alone, joints, bounces and a mover. */
static uint64_t hash_on(cairn_physics_machine machine, int layers)
{
    cairn_lab lab = lab_open_on(machine);
    lab_add_ground(&lab);
    lab_add_pile(&lab, 12, layers);
    lab_add(&lab, lab_box(12, 1, 0.5f), {0, 0.5, 0}, .spin = {0, 1, 0},
            .type = CAIRN_BODY_KINEMATIC);
    cairn_random random = {3};
    for (int i = 0; i < 6; i++) {
        lab_add_jumble(&lab, &random, 18, (cairn_position){30, 1.5, 10.0 * i}, (float)i / 6);
        const cairn_body_handle *last = &lab.bodies.items[lab.bodies.count - 1];
        lab_join(&lab,
                 lab_joint_def(&lab, (cairn_joint_type)(i % CAIRN_JOINT_GRAB), last[0], last[-1],
                               lab_position(&lab, last[-1]), (cairn_vec3){1, 0, 0}));
    }
    lab_run(&lab, 1.25);
    const uint64_t hash = cairn_physics_hash(lab.physics);
    lab_close(&lab);
    return hash;
}

Test(determinism, threads_and_instruction_sets_give_the_same_bits)
{
    const uint64_t hash = hash_on((cairn_physics_machine){1, CAIRN_SIMD_PORTABLE}, 5);
    cr_assert_eq(hash_on((cairn_physics_machine){2, CAIRN_SIMD_BEST}, 5), hash);
    cr_assert_eq(hash_on((cairn_physics_machine){3, CAIRN_SIMD_BEST}, 5), hash);
    cr_assert_neq(hash_on((cairn_physics_machine){1, CAIRN_SIMD_BEST}, 1), hash);
}
