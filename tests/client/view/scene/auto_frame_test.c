#include "client/view/scene/auto_frame.h"
#include "client/view/scene/framing.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

static const cairn_point window = {800, 600};

typedef struct set {
    cairn_fixture fixture;
    cairn_view_scene scene;
    cairn_auto_frame auto_frame;
    cairn_camera camera;
} set;

/* Two crates on the ground. The first is the one that moves. */
static set *open_set(double height)
{
    set *s = cairn_allocate(1, sizeof *s);
    cairn_fixture_add(&s->fixture, "a", cairn_fixture_box(1, 1, 1),
                      (cairn_client_vector){2, height, 0});
    cairn_fixture_add(&s->fixture, "b", cairn_fixture_box(1, 1, 1),
                      (cairn_client_vector){0, height, 0});
    cairn_fixture_add_ground(&s->fixture);
    s->scene = cairn_fixture_scene(&s->fixture);
    cairn_view_bounds subject;
    cr_assert(cairn_view_scene_bounds_of_interest(&s->scene, &subject));
    s->auto_frame = cairn_auto_frame_make(subject);
    s->camera = cairn_camera_default();
    return s;
}

static void close_set(set *s)
{
    cairn_view_scene_free(&s->scene);
    free(s);
}

/* Whether the crate is in the window ten seconds after it has gone there. */
static bool sees_crate_at(set *s, double x)
{
    s->fixture.bodies[0].position.x = x;
    for (int i = 0; i < 600; i++) {
        cairn_view_scene_update(&s->scene, &s->fixture.frame, 1.f / 60);
        cairn_auto_frame_advance(&s->auto_frame, &s->scene, &s->camera, window, 1.f / 60);
        cairn_camera_advance(&s->camera, 1.f / 60);
    }
    const cairn_viewpoint view = cairn_camera_viewpoint(&s->camera, window);
    return cairn_viewpoint_sees(&view, position_sub((cairn_position){x, 0.5, 0}, view.eye), 0);
}

Test(auto_frame, backs_away_as_the_action_spreads_and_does_not_come_back)
{
    set *s = open_set(0.5);
    cr_assert(sees_crate_at(s, 2));
    const float near = s->camera.distance;
    cr_assert(sees_crate_at(s, 25));
    const float far = s->camera.distance;
    cr_assert_gt(far, 3 * near);
    cr_assert(sees_crate_at(s, 2));
    cr_assert_float_eq(s->camera.distance, far, 0.01);
    close_set(s);
}

Test(auto_frame, lets_a_runaway_go)
{
    set *s = open_set(0.5);
    cr_assert_not(sees_crate_at(s, 150));
    cr_assert_lt(s->camera.distance, 10);
    close_set(s);
}

Test(auto_frame, starts_with_the_place_where_things_will_land)
{
    set *s = open_set(10);
    cr_assert_float_eq(s->auto_frame.seen.low.y, 0, 1e-4);
    cr_assert_float_eq(s->auto_frame.seen.high.y, 10.5, 1e-4);
    close_set(s);
}

Test(auto_frame, does_not_look_below_the_ground)
{
    set *s = open_set(0.5);
    s->fixture.bodies[0].position.y = -20;
    cr_assert(sees_crate_at(s, 2));
    cr_assert_float_eq(s->auto_frame.seen.low.y, -2, 1e-4);
    close_set(s);
}
