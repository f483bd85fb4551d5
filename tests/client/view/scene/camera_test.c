#include "common/math/random.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

static const cairn_point window = {800, 600};

static float between(cairn_random *random, double low, double high)
{
    return (float)cairn_random_between(random, low, high);
}

static cairn_position eye_of(const cairn_camera *camera)
{
    return cairn_camera_viewpoint(camera, window).eye;
}

static cairn_point shown_at(const cairn_camera *camera, cairn_point size, cairn_position place)
{
    const cairn_viewpoint view = cairn_camera_viewpoint(camera, size);
    cairn_point point;
    cr_assert(cairn_viewpoint_project(&view, position_sub(place, view.eye), &point));
    return point;
}

Test(camera, a_ray_leads_back_to_its_point)
{
    cairn_random random = {1};
    for (int i = 0; i < 200; i++) {
        cairn_camera camera = cairn_camera_default();
        camera.angles = (cairn_camera_angles){between(&random, -3, 3), between(&random, -1.5, 1.5)};
        const cairn_viewpoint view = cairn_camera_viewpoint(&camera, window);
        const cairn_point point = {between(&random, 0, 800), between(&random, 0, 600)};
        const cairn_vec3 offset = vec3_scale(cairn_viewpoint_ray(&view, point), 30);
        cairn_point back;
        cr_assert(cairn_viewpoint_project(&view, offset, &back));
        cr_assert_float_eq(back.x, point.x, 0.01);
        cr_assert_float_eq(back.y, point.y, 0.01);
        cr_assert(cairn_viewpoint_sees(&view, offset, 0.001f));
        cr_assert_not(cairn_viewpoint_project(&view, vec3_negate(offset), &back));
        cr_assert_not(cairn_viewpoint_sees(&view, vec3_negate(offset), 1));
    }
}

Test(camera, orbiting_keeps_the_target_and_flying_keeps_the_eye)
{
    cairn_camera camera = cairn_camera_default();
    const cairn_position target = camera.target;
    const cairn_position first_eye = eye_of(&camera);
    cairn_camera_rotate(&camera, (cairn_point){120, 40});
    cr_assert(vec3_is_zero(position_sub(camera.target, target)));
    cr_assert_gt(vec3_length(position_sub(eye_of(&camera), first_eye)), 5);

    const cairn_position eye = eye_of(&camera);
    camera.mode = CAIRN_CAMERA_FLY;
    cairn_camera_rotate(&camera, (cairn_point){-200, 30});
    cr_assert_lt(vec3_length(position_sub(eye_of(&camera), eye)), 1e-4);
    cr_assert_gt(vec3_length(position_sub(camera.target, target)), 5);
}

Test(camera, pitch_and_distance_stop_at_their_limits)
{
    cairn_camera camera = cairn_camera_default();
    cairn_camera_rotate(&camera, (cairn_point){0, 1e5f});
    cr_assert_eq(camera.angles.pitch, CAIRN_CAMERA_MAX_PITCH);
    cairn_camera_zoom(&camera, 1e4f);
    cr_assert_eq(camera.goal_distance, CAIRN_CAMERA_MIN_DISTANCE);
    cairn_camera_zoom(&camera, -1e4f);
    cr_assert_eq(camera.goal_distance, CAIRN_CAMERA_MAX_DISTANCE);
}

Test(camera, a_pan_keeps_the_target_under_the_pointer)
{
    cairn_camera camera = cairn_camera_default();
    const cairn_position target = camera.target;
    cairn_camera_pan(&camera, (cairn_point){70, -30}, window);
    const cairn_point point = shown_at(&camera, window, target);
    cr_assert_float_eq(point.x, 470, 0.01);
    cr_assert_float_eq(point.y, 270, 0.01);
}

Test(camera, only_flying_forward_changes_height)
{
    cairn_camera camera = cairn_camera_default();
    const double height = camera.target.y;
    cairn_camera_move(&camera, (cairn_vec3){0, 0, 1}, 1);
    cr_assert_eq(camera.target.y, height);
    cr_assert_lt(camera.target.z, -5);
    camera.mode = CAIRN_CAMERA_FLY;
    cairn_camera_move(&camera, (cairn_vec3){0, 0, 1}, 1);
    cr_assert_lt(camera.target.y, height - 1);
}

Test(camera, framing_fits_any_box_in_any_window)
{
    cairn_random random = {2};
    for (int i = 0; i < 200; i++) {
        const cairn_position low = {between(&random, -5000, 5000), 0, between(&random, -50, 50)};
        const cairn_vec3 size = {powf(10, between(&random, -1, 3)),
                                 powf(10, between(&random, -1, 3)), 1};
        const cairn_point shape = {between(&random, 200, 2000), between(&random, 200, 2000)};
        cairn_camera camera = cairn_camera_default();
        cairn_camera_frame(&camera, (cairn_view_bounds){low, position_add(low, size)}, shape);
        cairn_camera_settle(&camera);
        cr_assert_lt(camera.distance, 4 * vec3_length(size));
        for (unsigned k = 0; k < 8; k++) {
            const cairn_vec3 corner = {k & 1 ? size.x : 0, k & 2 ? size.y : 0, k & 4 ? size.z : 0};
            const cairn_point point = shown_at(&camera, shape, position_add(low, corner));
            cr_assert(point.x > 0 && point.x < shape.x && point.y > 0 && point.y < shape.y);
        }
    }
}

Test(camera, a_glide_starts_without_a_jump_and_ignores_the_frame_rate)
{
    cairn_camera slow = cairn_camera_default();
    const cairn_position eye = eye_of(&slow);
    cairn_camera_glide_to(&slow, (cairn_position){10, 0, 0});
    cairn_camera_zoom(&slow, 5);
    cr_assert_lt(vec3_length(position_sub(eye_of(&slow), eye)), 1e-4);

    cairn_camera fast = slow;
    cairn_camera_advance(&slow, 0.1f);
    for (int i = 0; i < 10; i++) {
        cairn_camera_advance(&fast, 0.01f);
    }
    cr_assert_gt(vec3_length(position_sub(eye_of(&slow), eye)), 1);
    cr_assert_lt(vec3_length(position_sub(eye_of(&slow), eye_of(&fast))), 1e-3);
}
