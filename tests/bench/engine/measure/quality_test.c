/* Each measure is held to figures worked out by hand, since it shares geometry with Cairn. */
#include "tests/bench/engine/measure/quality.h"

#include "common/containers/array.h"

#include <criterion/criterion.h>

static const bench_part CRATE = {BENCH_BOX, .half_size = {0.5f, 0.5f, 0.5f}};
static const bench_part BALL = {BENCH_SPHERE, .radius = 0.5f};
static const bench_part CAPSULE = {BENCH_CAPSULE, .half_size.y = 0.4f, .radius = 0.3f};

/* Two bodies, which both began at the origin. */
typedef struct fixture {
    bench_part parts[2];
    bench_shape shapes[2];
    bench_body bodies[2];
    bench_joint joint;
    bench_scene scene;
    cairn_pose poses[2];
} fixture;

static void set_up(fixture *f, bench_part first, bench_part second)
{
    *f = (fixture){.parts = {first, second}};
    f->scene = (bench_scene){
        .shapes = f->shapes, .bodies = f->bodies, .body_count = 2, .joints = &f->joint};
    for (uint32_t i = 0; i < 2; i++) {
        cairn_error error;
        f->shapes[i] = (bench_shape){.parts = &f->parts[i], .part_count = 1};
        f->shapes[i].geometry = bench_shape_create(&f->shapes[i], &error);
        cr_assert_not_null(f->shapes[i].geometry, "%s", error.message);
        f->poses[i].rotation = CAIRN_QUAT_IDENTITY;
        f->bodies[i] = (bench_body){.shape = i, .pose = f->poses[i], .filter = {1, 1}};
    }
}

static void tear_down(fixture *f)
{
    cairn_shape_release(f->shapes[0].geometry);
    cairn_shape_release(f->shapes[1].geometry);
}

static cairn_quat about_z(float degrees)
{
    return quat_from_axis_angle((cairn_vec3){0, 0, 1}, degrees * (float)CAIRN_PI / 180);
}

/* The first is at the origin, and the second is turned about z. */
static double overlap_of(bench_part first, bench_part second, cairn_position at, float degrees)
{
    fixture f;
    set_up(&f, first, second);
    f.poses[1] = (cairn_pose){at, about_z(degrees)};
    const double overlap = bench_deepest_overlap(&f.scene, f.poses);
    tear_down(&f);
    return overlap;
}

Test(quality, overlap_is_the_depth_between_primitives)
{
    const double diagonal = sqrt(0.5);
    cr_assert_float_eq(overlap_of(CRATE, CRATE, (cairn_position){0.2, 0.97, 0}, 0), 0.03, 1e-5);
    cr_assert_float_eq(overlap_of(CRATE, CRATE, (cairn_position){0, 1.1, 0}, 45), diagonal - 0.6,
                       1e-5);
    cr_assert_float_eq(overlap_of(CRATE, BALL, (cairn_position){0.8, 0.8, 0}, 0),
                       0.5 - 0.6 * diagonal, 1e-5);
    cr_assert_float_eq(overlap_of(BALL, CAPSULE, (cairn_position){0.3, 0.7, 0}, 90), 0.1, 1e-5);
    cr_assert_float_eq(overlap_of(CAPSULE, CAPSULE, (cairn_position){0.1, 0, 0.55}, 90), 0.05,
                       1e-5);
    cr_assert_eq(overlap_of(CRATE, BALL, (cairn_position){0.9, 0.9, 0}, 0), 0);
}

Test(quality, overlap_is_the_depth_in_hulls_and_meshes)
{
    cairn_vec3 points[] = {{-2, 0, -2}, {-2, 0, 2}, {2, 0, -2}, {2, 0, 2}, {0, -1, 0}};
    cairn_triangle triangles[] = {{0, 1, 2}, {2, 1, 3}};
    const bench_part spike = {BENCH_HULL, .points = points, .point_count = 5};
    const bench_part floor = {BENCH_MESH, .points = points, .point_count = 4,
                              .triangles = triangles, .triangle_count = 2};
    cr_assert_float_eq(overlap_of(CRATE, spike, (cairn_position){0, 1.4, 0}, 0), 0.1, 1e-4);
    cr_assert_float_eq(overlap_of(floor, spike, (cairn_position){0.5, 0.8, 0}, 0), 0.2, 1e-4);
    cr_assert_float_eq(overlap_of(floor, BALL, (cairn_position){0, 0.45, 0}, 0), 0.05, 1e-4);
    cr_assert_float_eq(overlap_of(CRATE, floor, (cairn_position){0, -0.47, 0}, 0), 0.03, 1e-4);
    cr_assert_eq(overlap_of(floor, CAPSULE, (cairn_position){0, 0.31, 0}, 90), 0);
}

Test(quality, bodies_that_should_not_collide_do_not_overlap)
{
    fixture f;
    set_up(&f, BALL, BALL);
    f.poses[1].position.x = 0.75;
    cr_assert_float_eq(bench_deepest_overlap(&f.scene, f.poses), 0.25, 1e-5);

    f.bodies[1].filter.group = 2;
    cr_assert_eq(bench_deepest_overlap(&f.scene, f.poses), 0);

    f.bodies[1].filter.group = 1;
    f.joint.a = 1;
    f.scene.joint_count = 1;
    cr_assert_eq(bench_deepest_overlap(&f.scene, f.poses), 0);
    tear_down(&f);
}

/* The joint ties the second body to the first at (1, 0, 0), with its axis along x and its normal
 * along y. The second is then moved, and both are turned a quarter about the origin. */
static double stretch_of(bench_joint_type type, bench_limits limits, cairn_vec3 move, float degrees)
{
    fixture f;
    set_up(&f, BALL, BALL);
    f.joint = (bench_joint){type, 1, 0, {1, 0, 0}, {1, 0, 0}, {0, 1, 0}, .limits = limits};
    f.scene.joint_count = 1;
    f.poses[0].rotation = about_z(90);
    f.poses[1] = (cairn_pose){position_add((cairn_position){0}, quat_rotate(about_z(90), move)),
                              about_z(90 + degrees)};
    const double stretch = bench_stretch(&f.scene, f.poses);
    tear_down(&f);
    return stretch;
}

Test(quality, stretch_is_the_gap_beyond_what_a_joint_allows)
{
    const bench_limits none = {0};
    const bench_limits tenth = {true, -0.1f, 0.1f};
    const cairn_vec3 move = {0.3f, 0.4f, 0};
    cr_assert_float_eq(stretch_of(BENCH_BALL, none, move, 0), 0.5, 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_HINGE, tenth, move, 0), 0.5, 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_BALL, none, (cairn_vec3){0}, 180), 2, 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_BALL, none, (cairn_vec3){2, 0, 0}, 180), 0, 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_SLIDER, none, move, 0), 0.4, 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_SLIDER, tenth, move, 0), hypot(0.2, 0.4), 1e-5);
    cr_assert_float_eq(stretch_of(BENCH_WHEEL, none, move, 0), 0.3, 1e-5);
}

Test(quality, bodies_that_sink_vanish_or_escape_are_lost)
{
    fixture f;
    set_up(&f, CRATE, BALL);
    f.bodies[0].motion = BENCH_STATIC;
    f.poses[1].position = (cairn_position){3, 4, 0};
    cr_assert_eq(bench_lost_bodies(&f.scene, f.poses), 0);
    cr_assert_float_eq(bench_drift(&f.scene, f.poses), 5, 1e-6);

    f.scene.traits.is_enclosed = true;
    cr_assert_eq(bench_lost_bodies(&f.scene, f.poses), 1);

    f.scene.traits.is_enclosed = false;
    f.poses[1].position.y = -1;
    cr_assert_eq(bench_lost_bodies(&f.scene, f.poses), 1);

    f.bodies[1].filter.mask = 0; /* nothing could have held it */
    cr_assert_eq(bench_lost_bodies(&f.scene, f.poses), 0);

    f.poses[1].position.x = NAN;
    cr_assert_eq(bench_lost_bodies(&f.scene, f.poses), 1);
    tear_down(&f);
}
