#include "tests/server/physics/fixture.h"

static const cairn_query_filter everything = {.mask = UINT32_MAX};

static void note_tag(void *context, uint64_t tag)
{
    *(uint64_t *)context |= UINT64_C(1) << tag;
}

static cairn_placed_shape placed(const physics_fixture *fixture, uint32_t place)
{
    return (cairn_placed_shape){fixture->shapes.items[place],
                                fixture_state(fixture, fixture->bodies.items[place]).pose};
}

Test(queries, they_agree_with_testing_every_body)
{
    cairn_random random = {5};
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_jumble(&fixture, &random, 54, (cairn_position){0, 2, 0}, 0.5f);
    for (FIXTURE_STEPS(&fixture, 3)) {
        const cairn_vec3 way = {(float)cairn_random_between(&random, -0.3, 0.3), -1,
                                (float)cairn_random_between(&random, -0.3, 0.3)};
        const cairn_ray ray = {{0, 14, 0}, vec3_scale(way, 1 / vec3_length(way)), 30};
        const cairn_placed_shape probe = {
            fixture.shapes.items[1],
            {position_add(ray.origin, vec3_scale(way, 13)), CAIRN_QUAT_IDENTITY}};
        float nearest = INFINITY;
        float nearest_to_shape = INFINITY;
        uint64_t overlapping = 0;
        for (uint32_t i = 0; i < fixture.bodies.count; i++) {
            const cairn_placed_shape target = placed(&fixture, i);
            cairn_cast_hit hit;
            nearest = cairn_cast_ray(&target, &ray, 0, &hit, NULL)
                          ? cairn_min(nearest, hit.distance)
                          : nearest;
            if (cairn_cast_shape(&target, probe.shape, probe.pose.rotation, &ray, &hit, NULL)) {
                nearest_to_shape = cairn_min(nearest_to_shape, hit.distance);
            }
            overlapping |= (uint64_t)cairn_shapes_overlap(&target, &probe, NULL) << (i + 1);
        }
        uint64_t found = 0;
        cairn_physics_overlap(fixture.physics, &probe, &everything, note_tag, &found);
        cr_assert_eq(found, overlapping);
        assert_near(cairn_physics_cast_ray(fixture.physics, &ray, &everything).at.distance, nearest,
                    0);
        assert_near(cairn_physics_cast_shape(fixture.physics, probe.shape, probe.pose.rotation,
                                             &ray, &everything)
                        .at.distance,
                    nearest_to_shape, 0);
    }
    fixture_close(&fixture);
}

static bool is_not_second(void *context, uint64_t tag)
{
    (void)context;
    return tag != 2;
}

Test(queries, a_filter_chooses_what_is_found)
{
    physics_fixture fixture = fixture_open();
    fixture_add(&fixture, .at = {2, 0, 0}, .sensor = true);
    fixture_add(&fixture, .at = {4, 0, 0});
    fixture_add(&fixture, .at = {6, 0, 0});
    const cairn_ray ray = {.direction = {1, 0, 0}, .distance = 10};
    cr_assert_eq(cairn_physics_cast_ray(fixture.physics, &ray, &everything).tag, 2);
    cr_assert_eq(
        cairn_physics_cast_ray(fixture.physics, &ray, &(cairn_query_filter){1, .sensors = true})
            .tag,
        1);
    cr_assert_eq(cairn_physics_cast_ray(fixture.physics, &ray,
                                        &(cairn_query_filter){1, .accepts = is_not_second})
                     .tag,
                 3);
    cr_assert_not(cairn_physics_cast_ray(fixture.physics, &ray, &(cairn_query_filter){2}).hit);
    cairn_query_budget budget = {.limit = 1};
    cr_assert_not(
        cairn_physics_cast_ray(fixture.physics, &ray, &(cairn_query_filter){1, .budget = &budget})
            .hit);
    cr_assert_gt(budget.spent, budget.limit);
    fixture_close(&fixture);
}

Test(queries, a_cast_from_rest_slides_over_separate_tiles_to_the_wall)
{
    physics_fixture fixture = fixture_open();
    for (int i = 0; i < 8; i++) {
        fixture_add(&fixture, .at = {i, -0.5, 0}, .type = CAIRN_BODY_STATIC);
    }
    fixture_add(&fixture, .at = {6, 0.5, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_query_filter all = {.mask = UINT32_MAX};
    const cairn_ray ray = {{0, 0.4995, 0}, {1, 0, 0}, 10};
    const cairn_query_result result = cairn_physics_cast_shape(
        fixture.physics, fixture.shapes.items[0], CAIRN_QUAT_IDENTITY, &ray, &all);
    cr_assert_eq(result.tag, 9);
    assert_near(result.at.distance, 5, 1e-5);
    fixture_close(&fixture);
}
