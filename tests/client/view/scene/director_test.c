#include "client/view/scene/director.h"
#include "client/view/scene/framing.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

static const cairn_point window = {800, 600};

typedef struct set {
    cairn_fixture fixture;
    cairn_stage stage;
    cairn_director director;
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
    s->stage = cairn_fixture_stage(&s->fixture);
    cairn_bounds subject;
    cr_assert(cairn_stage_subject(&s->stage, &subject));
    s->director = cairn_director_make(subject);
    s->camera = cairn_camera_default();
    return s;
}

static void close_set(set *s)
{
    cairn_stage_free(&s->stage);
    free(s);
}

/* Whether the crate is in the window ten seconds after it has gone there. */
static bool sees_crate_at(set *s, double x)
{
    s->fixture.bodies[0].position.x = x;
    for (int i = 0; i < 600; i++) {
        cairn_stage_update(&s->stage, &s->fixture.frame, 1.f / 60);
        cairn_director_advance(&s->director, &s->stage, &s->camera, window, 1.f / 60);
        cairn_camera_advance(&s->camera, 1.f / 60);
    }
    const cairn_viewpoint view = cairn_camera_viewpoint(&s->camera, window);
    return cairn_viewpoint_sees(&view, position_sub((cairn_position){x, 0.5, 0}, view.eye), 0);
}

Test(director, backs_away_as_the_action_spreads_and_does_not_come_back)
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

Test(director, lets_a_runaway_go)
{
    set *s = open_set(0.5);
    cr_assert_not(sees_crate_at(s, 150));
    cr_assert_lt(s->camera.distance, 10);
    close_set(s);
}

Test(director, starts_with_the_place_where_things_will_land)
{
    set *s = open_set(10);
    cr_assert_float_eq(s->director.seen.low.y, 0, 1e-4);
    cr_assert_float_eq(s->director.seen.high.y, 10.5, 1e-4);
    close_set(s);
}

Test(director, does_not_look_below_the_ground)
{
    set *s = open_set(0.5);
    s->fixture.bodies[0].position.y = -20;
    cr_assert(sees_crate_at(s, 2));
    cr_assert_float_eq(s->director.seen.low.y, -2, 1e-4);
    close_set(s);
}
