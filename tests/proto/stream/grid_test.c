#include "proto/stream/model/grid.h"

#include "tests/proto/stream/churn.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>

static cairn_pose rounded(cairn_pose pose, cairn_precision precision)
{
    const cairn_grid_pose on_grid = cairn_grid_round(&pose, precision);
    return cairn_grid_expand(&on_grid, precision);
}

Test(grid, zero_and_the_identity_are_exact_at_every_precision)
{
    const cairn_pose origin = {.rotation = CAIRN_QUAT_IDENTITY};
    const cairn_pose negated = {{-0.0, -1e-9, 0}, {-0.0f, 0, 0, -1}};
    for (int n = CAIRN_MIN_ROTATION_BITS; n <= CAIRN_MAX_ROTATION_BITS; n++) {
        const uint8_t bits = (uint8_t)n;
        const cairn_pose sent[] = {rounded(origin, (cairn_precision){bits, bits}),
                                   rounded(negated, (cairn_precision){bits, bits})};
        cr_assert(viewer_poses_match(&sent[0], &origin) && viewer_poses_match(&sent[1], &origin));
    }
}

/* Half of them have two or more components that all but tie for the largest. */
static cairn_pose awkward_pose(cairn_random *random)
{
    cairn_quat q = churn_rotation(random);
    const float nearly_one = (float)cairn_random_between(random, 0.999, 1.001);
    const uint32_t ties = cairn_random_below(random, 4);
    q.x = ties >= 2 ? q.w * nearly_one : q.x;
    q.z = ties == 3 ? -q.w : q.z;
    const double x = cairn_random_between(random, -1e4, 1e4);
    const double y = cairn_random_between(random, -1, 1);
    return (cairn_pose){{x, y, x * y}, quat_normalize(q)};
}

Test(grid, errors_reach_their_bounds_but_never_pass_them_or_add_up)
{
    cairn_random random = {1};
    for (int n = CAIRN_MIN_ROTATION_BITS; n <= CAIRN_MAX_ROTATION_BITS; n++) {
        const uint8_t bits = (uint8_t)n;
        const cairn_precision precision = {bits, bits};
        double metres = 0;
        double degrees = 0;
        uint32_t moved_again = 0;
        for (int i = 0; i < 20000; i++) {
            const cairn_pose pose = awkward_pose(&random);
            const cairn_pose sent = rounded(pose, precision);
            const cairn_pose relayed = rounded(sent, precision);
            metres = fmax(metres, viewer_metres_between(pose.position, sent.position));
            degrees = fmax(degrees, viewer_degrees_between(pose.rotation, sent.rotation));
            moved_again += !viewer_poses_match(&sent, &relayed);
        }
        cr_assert_float_eq(metres / cairn_precision_metres(precision), 0.9, 0.1, "%u bits", bits);
        cr_assert_float_eq(degrees / cairn_precision_degrees(precision), 0.9, 0.1, "%u bits", bits);
        cr_assert_eq(moved_again, 0, "%u bits", bits);
    }
}

Test(grid, another_pole_keeps_the_rotation)
{
    const cairn_precision precision = CAIRN_DEFAULT_PRECISION;
    cairn_random random = {2};
    double degrees = 0;
    for (uint32_t i = 0; i < 20000; i++) {
        const cairn_pose pose = awkward_pose(&random);
        cairn_grid_pose on_grid = cairn_grid_round(&pose, precision);
        const cairn_quat before = cairn_grid_expand(&on_grid, precision).rotation;
        cairn_grid_change_pole(&on_grid, i % 4, precision);
        const cairn_quat after = cairn_grid_expand(&on_grid, precision).rotation;
        degrees = fmax(degrees, viewer_degrees_between(before, after));
    }
    cr_assert_leq(degrees, cairn_precision_degrees(precision));
}

Test(grid, a_pose_that_is_no_pose_still_rounds_to_one)
{
    const cairn_pose sent =
        rounded((cairn_pose){{NAN, INFINITY, -1e30}, {NAN, 0, 0, 0}}, CAIRN_DEFAULT_PRECISION);
    const cairn_pose expected = {{0, 0x1p20, -0x1p20}, CAIRN_QUAT_IDENTITY};
    cr_assert(viewer_poses_match(&sent, &expected));
}

Test(precision, is_the_coarsest_that_keeps_the_promise)
{
    cairn_precision precision;
    cairn_error error;
    cr_assert(cairn_precision_within(0.001, 0.1, &precision, &error));
    cr_assert_arr_eq(&precision, &CAIRN_DEFAULT_PRECISION, sizeof precision);
    cr_assert(cairn_precision_within(100, 100, &precision, &error));
    cr_assert(cairn_precision_is_valid(precision));
    cr_assert(cairn_precision_within(0.000014, 0.0031, &precision, &error), "as refusals say");
    cr_assert(cairn_precision_is_valid(precision));
    cr_assert_not(cairn_precision_within(0.00001, 0.1, &precision, &error));
    cr_assert_not(cairn_precision_within(0.001, NAN, &precision, &error));
}
