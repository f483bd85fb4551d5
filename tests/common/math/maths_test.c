#include "common/math/mat3.h"
#include "common/math/random.h"

#include <criterion/criterion.h>

#define assert_near(a, b) cr_assert_lt(vec3_length(vec3_sub(a, b)), 1e-4f)

static cairn_vec3 any_vector(cairn_random *random)
{
    const float x = (float)cairn_random_between(random, -3, 3);
    const float y = (float)cairn_random_between(random, -3, 3);
    return (cairn_vec3){x, y, (float)cairn_random_between(random, -3, 3)};
}

static cairn_transform any_transform(cairn_random *random)
{
    const cairn_vec3 v = any_vector(random);
    const cairn_quat q = {v.x, v.y, v.z, (float)cairn_random_between(random, -3, 3)};
    return (cairn_transform){any_vector(random), quat_normalize(q)};
}

Test(maths, is_right_handed)
{
    const cairn_vec3 x = {1, 0, 0};
    const cairn_vec3 y = {0, 1, 0};
    const cairn_vec3 z = {0, 0, 1};
    assert_near(vec3_cross(x, y), z);
    assert_near(quat_rotate(quat_from_axis_angle(z, (float)CAIRN_PI / 2), x), y);
}

Test(maths, quaternions_matrices_and_transforms_agree)
{
    cairn_random random = {3};
    for (int i = 0; i < 200; i++) {
        const cairn_transform a = any_transform(&random);
        const cairn_transform b = any_transform(&random);
        const cairn_vec3 v = any_vector(&random);
        const cairn_mat3 m = mat3_from_quat(a.rotation);
        assert_near(mat3_apply(m, v), quat_rotate(a.rotation, v));
        assert_near(mat3_apply_transposed(m, v), quat_unrotate(a.rotation, v));
        assert_near(transform_point(transform_mul(a, b), v),
                    transform_point(a, transform_point(b, v)));
        assert_near(transform_point(transform_inverse(a), v), transform_point_back(a, v));
    }
}

Test(maths, inverts_a_turned_tensor)
{
    cairn_random random = {4};
    for (int i = 0; i < 200; i++) {
        const cairn_mat3 turn = mat3_from_quat(any_transform(&random).rotation);
        const cairn_mat3 tensor = mat3_turn_tensor(mat3_diagonal((cairn_vec3){1, 2, 5}), turn);
        const cairn_vec3 v = any_vector(&random);
        assert_near(mat3_apply(tensor, turn.y), vec3_scale(turn.y, 2));
        assert_near(mat3_apply(mat3_inverse(tensor), mat3_apply(tensor, v)), v);
    }
    cr_assert(vec3_is_zero(mat3_inverse(mat3_diagonal((cairn_vec3){1, 1, 0})).z));
}

Test(maths, finds_directions)
{
    cairn_random random = {5};
    const cairn_vec3 up = {0, 1, 0};
    assert_near(vec3_normalize_or((cairn_vec3){0}, up), up);
    for (int i = 0; i < 200; i++) {
        const cairn_vec3 unit = vec3_normalize_or(any_vector(&random), up);
        cr_assert_float_eq(vec3_length(vec3_perpendicular(unit)), 1, 1e-6);
        cr_assert_float_eq(vec3_dot(vec3_perpendicular(unit), unit), 0, 1e-6);
    }
}

Test(maths, keeps_small_offsets_far_from_the_origin)
{
    const cairn_pose far = {{9000, 0, -9000}, CAIRN_QUAT_IDENTITY};
    const cairn_pose near = {position_add(far.position, (cairn_vec3){1e-5f, 0, 0}), far.rotation};
    cr_assert_float_eq(pose_relative_to(near, far).position.x, 1e-5, 1e-10);
}

Test(maths, clamps_nan_to_the_low_bound)
{
    cr_assert_eq(cairn_clamp(NAN, 1, 2), 1);
    cr_assert_eq(cairn_clamp(3, 1, 2), 2);
    cr_assert_not(vec3_is_finite((cairn_vec3){0, 0, INFINITY}));
}
