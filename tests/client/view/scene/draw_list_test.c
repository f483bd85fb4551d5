#include "client/view/scene/draw_list.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

#define AT(...) ((cairn_client_vector){__VA_ARGS__})
#define CRATE cairn_fixture_box(1, 1, 1)

Test(draw_list, like_bodies_make_one_batch_from_near_to_far_with_the_ground_last)
{
    cairn_fixture world = {0};
    cairn_fixture_add_ground(&world);
    for (int i = 0; i < 10; i++) {
        cairn_fixture_add(&world, NULL, CRATE, AT(0, 1, i));
        cairn_fixture_add(&world, NULL, cairn_fixture_octahedron(), AT(2, 1, i));
    }
    cairn_fixture_add(&world, "behind the eye", CRATE, AT(0, 1, 40));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_viewpoint view = cairn_fixture_viewpoint((cairn_position){0, 1, 0}, 20);
    cairn_draw_list list = {0};
    cairn_draw_list_opaque(&list, &scene, &view, 600);
    const cairn_batch *batches = list.batches.items;
    cr_assert_eq(list.batches.count, 3);
    cr_assert(batches[0].count == 10 && batches[1].count == 10 && batches[2].gridded);
    for (int i = 0; i < 10; i++) {
        cr_assert_eq(list.instances.items[i].position.z, (float)(-11 - i));
    }
    cairn_draw_list_free(&list);
    cairn_view_scene_free(&scene);
}

Test(draw_list, a_hundredth_of_a_millimetre_shows_five_kilometres_out)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, NULL, CRATE, AT(5000.00001, 0, 5000));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_viewpoint view = cairn_fixture_viewpoint((cairn_position){5000, 0, 5000}, 2);
    cairn_draw_list list = {0};
    cairn_draw_list_opaque(&list, &scene, &view, 600);
    cr_assert_float_eq(list.instances.items[0].position.x, 1e-5, 1e-8);
    cairn_draw_list_free(&list);
    cairn_view_scene_free(&scene);
}

Test(draw_list, an_unseen_body_casts_a_shadow_and_a_transparent_one_does_not)
{
    const cairn_viewpoint view = cairn_fixture_viewpoint((cairn_position){0}, 20);
    const cairn_cascade cascade = cairn_sun_cascade(&view, 0, 1024);
    const cairn_vec3 sunward = vec3_scale(cascade.to_sun, 300);
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "cloud", CRATE, AT(sunward.x, sunward.y, sunward.z));
    world.definitions[cairn_fixture_add(&world, "goal", CRATE, AT(0, 0, 0))].sensor = true;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cairn_draw_list list = {0};
    cairn_draw_list_opaque(&list, &scene, &view, 600);
    cr_assert_eq(list.instances.count, 0);
    cairn_draw_list_transparent(&list, &scene, &view, 600);
    cr_assert(list.instances.count == 1 && list.instances.items[0].position.y == 0);
    cairn_draw_list_casters(&list, &scene, &view, &cascade, 1024);
    cr_assert(list.instances.count == 1 && list.instances.items[0].position.y > 100);
    cairn_draw_list_free(&list);
    cairn_view_scene_free(&scene);
}

Test(sun, texels_stay_put_as_the_eye_moves)
{
    const cairn_position sprite = {5000, 0, 5000};
    double first = 0;
    for (int i = 0; i < 100; i++) {
        const cairn_viewpoint view =
            cairn_fixture_viewpoint((cairn_position){5000 + i * 0.0137, i * 0.003, 5000}, 20);
        const cairn_cascade cascade = cairn_sun_cascade(&view, 0, 2048);
        const cairn_vec3 offset = vec3_sub(position_sub(sprite, view.eye), cascade.centre);
        const double texels = vec3_dot(offset, cascade.right) * 1024 / cascade.half_width;
        first = i == 0 ? texels : first;
        cr_assert_float_eq(remainder(texels - first, 1), 0, 0.01);
    }
}
