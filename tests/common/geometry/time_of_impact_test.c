/* Fast pieces get a manifold if they would meet, and none if they would pass. */
#include "common/math/rotation_vector.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    TRIALS = 20
};

enum {
    SAMPLES = 200
};

static const float MARGIN = 0.02f;

static cairn_collider frozen_at(const cairn_collider *body, float fraction)
{
    const cairn_vec3 center = cairn_shape_measure(body->shape)->center;
    const cairn_quat rotation =
        quat_integrate(body->pose.rotation, vec3_scale(body->rotation_vector, fraction));
    const cairn_vec3 swing =
        vec3_sub(quat_rotate(body->pose.rotation, center), quat_rotate(rotation, center));
    return (cairn_collider){
        body->shape,
        {position_add(body->pose.position, vec3_add_scaled(swing, body->translation, fraction)),
         rotation}};
}

/* The manifold tests vouch for shapes that stand still. */
static float separation_at(const cairn_collider *a, const cairn_collider *b, float fraction)
{
    const cairn_collider still_a = frozen_at(a, fraction);
    const cairn_collider still_b = frozen_at(b, fraction);
    const cairn_collision collision = collide_afresh(&still_a, &still_b, MARGIN);
    return least_separation(&collision);
}

/* Gives whether they meet. */
static bool check_sweep(const cairn_collider *a, const cairn_collider *b, float nearness,
                        uint32_t trial)
{
    const cairn_collision collision = collide_afresh(a, b, MARGIN);
    float time_of_impact = 1;
    for (uint32_t i = 0; i < collision.count; i++) {
        time_of_impact = cairn_min(time_of_impact, collision.manifolds[i].time_of_impact);
    }
    for (uint32_t i = 0; i <= SAMPLES; i++) {
        const float separation = separation_at(a, b, time_of_impact * (float)i / SAMPLES);
        cr_assert(separation > -nearness, "trial %u: %g deep before the arrival at %g", trial,
                  separation, time_of_impact);
    }
    if (collision.count > 0) {
        cr_assert(separation_at(a, b, time_of_impact) < nearness, "trial %u: a contact in passing",
                  trial);
        cr_assert(least_separation(&collision) >= 0, "trial %u", trial);
    }
    return collision.count > 0;
}

static cairn_shape *random_dumbbell(cairn_random *random)
{
    cairn_shape_child ends[2];
    for (uint32_t i = 0; i < 2; i++) {
        ends[i].shape =
            random_shape(random, (cairn_shape_type)cairn_random_below(random, CONVEX_TYPES));
        ends[i].placement =
            (cairn_transform){{i == 0 ? -0.4f : 0.6f, 0, 0}, random_rotation(random)};
    }
    cairn_shape *shape =
        make_shape((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = ends, .child_count = 2});
    cairn_shape_release(ends[0].shape);
    cairn_shape_release(ends[1].shape);
    return shape;
}

static cairn_shape *any_shape(cairn_random *random, uint32_t type)
{
    if (type == CAIRN_SHAPE_MESH) {
        return make_box_mesh((cairn_vec3){1, 1.5f, 0.2f});
    }
    return type == CAIRN_SHAPE_COMPOUND ? random_dumbbell(random)
                                        : random_shape(random, (cairn_shape_type)type);
}

static void sweep_all_pairs(uint64_t seed, float spin, float nearness)
{
    enum {
        TYPES = CAIRN_SHAPE_MESH + 1,
        PAIRS = TYPES * TYPES - 1
    };
    cairn_random random = {seed};
    uint32_t hits = 0;
    for (uint32_t i = 0; i < TRIALS * PAIRS; i++) {
        cairn_shape *first = any_shape(&random, i % PAIRS % TYPES);
        cairn_shape *second = any_shape(&random, i % PAIRS / TYPES);
        cairn_collider a = {first, {{5000, 0, 0}, random_rotation(&random)}};
        const cairn_vec3 start = vec3_scale(random_direction(&random), 4);
        cairn_collider b = {second,
                            {position_add(a.pose.position, start), random_rotation(&random)}};
        a.translation = random_direction(&random);
        b.translation = vec3_add_scaled(vec3_add_scaled(a.translation, start, -2),
                                        random_direction(&random), 2.5f);
        a.rotation_vector = vec3_scale(random_direction(&random), spin);
        b.rotation_vector = vec3_scale(random_direction(&random), spin);
        hits += check_sweep(&a, &b, nearness, i);
        cairn_shape_release(first);
        cairn_shape_release(second);
    }
    cr_assert(hits > TRIALS * PAIRS / 5 && hits < TRIALS * PAIRS * 4 / 5, "%u hits", hits);
}

Test(time_of_impact, translations_stop_at_the_time_of_impact)
{
    sweep_all_pairs(21, 0, 0.001f);
}

Test(time_of_impact, rotations_stop_at_the_time_of_impact)
{
    sweep_all_pairs(22, 1.5f, MARGIN);
}

Test(time_of_impact, a_spinning_bullet_finds_a_thin_wall)
{
    cairn_shape *walls[] = {make_box(0.002f, 10, 10), make_box_mesh((cairn_vec3){0.002f, 10, 10})};
    cairn_random random = {23};
    for (uint32_t i = 0; i < 40 * CONVEX_TYPES; i++) {
        cairn_shape *shot = random_shape(&random, (cairn_shape_type)(i % CONVEX_TYPES));
        const cairn_collider a = collider_at(walls[i % 2], 20, 0, 0);
        const cairn_collider b = {shot,
                                  {{0}, random_rotation(&random)},
                                  {33, 0, 0},
                                  vec3_scale(random_direction(&random), 16)};
        const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
        cr_assert_geq(collision.count, 1);
        cr_assert_float_eq(collision.manifolds[0].time_of_impact, 19.5 / 33, 1.0 / 33);
        cairn_shape_release(shot);
    }
    cairn_shape_release(walls[0]);
    cairn_shape_release(walls[1]);
}

Test(time_of_impact, separations_are_those_of_the_start)
{
    cairn_shape *floor = make_box(100, 2, 100);
    cairn_shape *crate = make_box(1, 1, 1);
    const cairn_collider a = collider_at(floor, 0, -1, 0);
    cairn_collider b = collider_at(crate, 0, 3.5, 0);
    b.translation = (cairn_vec3){5, -12, 0};
    const cairn_collision collision = collide_afresh(&a, &b, MARGIN);
    cr_assert_eq(collision.manifolds[0].point_count, 4);
    cr_assert_float_eq(collision.manifolds[0].time_of_impact, 0.25, 1e-4);
    for (uint32_t i = 0; i < 4; i++) {
        cr_assert_float_eq(collision.manifolds[0].points[i].separation, 3, 1e-5);
        cr_assert_float_eq(collision.manifolds[0].points[i].offset.y, -0.5, 1e-5);
    }
    cairn_shape_release(floor);
    cairn_shape_release(crate);
}

Test(time_of_impact, a_large_turning_paddle_finds_a_small_ball)
{
    cairn_shape *paddle = make_box(20, 0.1f, 1);
    cairn_shape *ball = make_sphere(0.1f);
    cairn_collider a = collider_at(paddle, 0, 0, 0);
    a.rotation_vector.z = 0.3f;
    for (uint32_t i = 0; i < 40; i++) {
        const double x = 0.5 * i - 9.75;
        const cairn_collider b = collider_at(ball, x, 1, 0);
        cr_assert_eq(check_sweep(&a, &b, MARGIN, i), x * sin(0.3) > cos(0.3) - 0.15, "x = %g", x);
    }
    cairn_shape_release(paddle);
    cairn_shape_release(ball);
}
