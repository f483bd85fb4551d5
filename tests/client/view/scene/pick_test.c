#include "client/view/scene/pick.h"
#include "client/view/session/tools.h"
#include "common/math/random.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

#define AT(...) ((cairn_client_vector){__VA_ARGS__})

/* Straight down from 10 m above a shape that is 5 km from the origin. */
static float drop_onto(cairn_client_shape shape, double x)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, NULL, shape, AT(5000, 0, -5000));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_ray ray = {{5000 + x, 10, -5000}, {0, -1, 0}, INFINITY};
    const float distance = cairn_view_scene_pick(&scene, ray, false).distance;
    cairn_view_scene_free(&scene);
    return distance;
}

Test(pick, meets_every_shape_at_its_surface_and_misses_beside_it)
{
    const struct {
        cairn_client_shape shape;
        float height;
    } cases[] = {
        {cairn_fixture_box(2, 3, 2), 1.5f},
        {cairn_fixture_round(CAIRN_CLIENT_SHAPE_SPHERE, 1, 0), 0.8f},
        {cairn_fixture_round(CAIRN_CLIENT_SHAPE_CAPSULE, 1, 4), 2.8f},
        {cairn_fixture_round(CAIRN_CLIENT_SHAPE_CYLINDER, 1, 4), 2},
        {cairn_fixture_octahedron(), 0.4f},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        const float distance = drop_onto(cases[i].shape, 0.6);
        cr_assert_float_eq(distance, 10 - cases[i].height, 0.005, "shape %zu", i);
        cr_assert(isinf(drop_onto(cases[i].shape, 1.01)), "shape %zu", i);
    }
}

Test(pick, takes_the_nearest_and_sees_through_a_sensor)
{
    cairn_fixture world = {0};
    cairn_fixture_add_ground(&world);
    cairn_fixture_add(&world, "low", cairn_fixture_box(1, 1, 1), AT(0, 1, 0));
    cairn_fixture_add(&world, "high", cairn_fixture_box(1, 1, 1), AT(0, 3, 0));
    cairn_fixture_add_static(&world, cairn_fixture_box(9, 9, 9), AT(0, 0, 0));
    world.definitions[3].sensor = true;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_ray middle = {{0, 20, 0}, {0, -1, 0}, INFINITY};
    const cairn_ray aside = {{2, 20, 0}, {0, -1, 0}, INFINITY};
    cr_assert_eq(cairn_view_scene_pick(&scene, middle, true).object->id, 3);
    cr_assert_eq(cairn_view_scene_pick(&scene, aside, true).object->id, 4);
    cr_assert_eq(cairn_view_scene_pick(&scene, aside, false).object->id, 1);
    cr_assert_null(
        cairn_view_scene_pick(&scene, (cairn_ray){{0, 20, 0}, {0, 1, 0}, INFINITY}, true).object);
    cairn_view_scene_free(&scene);
}

Test(aim, a_shot_comes_down_on_the_point_clicked_at_any_scale)
{
    cairn_random random = {3};
    const cairn_vec3 gravity = {0, -9.81f, 0};
    cairn_fixture world = {0};
    cairn_fixture_add_static(&world, cairn_fixture_box(2000, 2000, 2), AT(0, 0, -1));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    for (int i = 0; i < 50; i++) {
        const float distance = (float)pow(10, cairn_random_between(&random, 0, 3));
        const cairn_viewpoint view = cairn_fixture_viewpoint((cairn_position){0}, distance);
        const cairn_point click = {(float)cairn_random_between(&random, 0, 800), 200};
        const cairn_shot shot = cairn_aim_shot(&scene, &view, click, gravity);
        const float seconds = (float)-shot.position.z / shot.velocity.z;
        const cairn_vec3 mean_velocity = vec3_add_scaled(shot.velocity, gravity, seconds / 2);
        const cairn_position landing =
            position_add(shot.position, vec3_scale(mean_velocity, seconds));
        cairn_point point;
        cr_assert(cairn_viewpoint_project(&view, position_sub(landing, view.eye), &point));
        cr_assert_lt(hypotf(point.x - click.x, point.y - click.y), 0.5);
    }
    cairn_view_scene_free(&scene);
}
