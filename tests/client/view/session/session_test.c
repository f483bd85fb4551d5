/* A session that plays a recording, on an injected clock. */
#include "client/view/session/session.h"

#include <criterion/criterion.h>

#define RECORDING CAIRN_SOURCE_DIR "/tests/client/lib/recording/format-1.cairn"

static const cairn_point window = {1280, 720};

typedef struct player {
    double now;
    cairn_view_session session;
} player;

static double read_clock(void *user)
{
    return ((player *)user)->now;
}

static void pass(player *p, double seconds, cairn_vec3 push)
{
    p->now += seconds;
    cairn_session_advance(&p->session, window, push);
}

static void open_player(player *p)
{
    p->now = 100;
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.clock = read_clock;
    options.user = p;
    cairn_client *client = cairn_client_open(RECORDING, &options);
    p->session = cairn_session_make(client, NULL, (cairn_camera_request){0}, window);
    pass(p, 0, (cairn_vec3){0});
    cr_assert_eq(p->session.info.state, CAIRN_CLIENT_PLAYING);
}

static void close_player(player *p)
{
    cairn_client *client = p->session.client;
    cairn_session_free(&p->session);
    cairn_client_destroy(client);
}

/* Gives the position that many seconds after the action. */
static double position_after(player *p, cairn_action action, double seconds)
{
    cairn_session_act(&p->session, action);
    pass(p, 0, (cairn_vec3){0});
    pass(p, 0, (cairn_vec3){0}); /* the frame after a seek does not play either */
    pass(p, seconds, (cairn_vec3){0});
    return p->session.info.position;
}

static void assert_near(double actual, double expected)
{
    cr_assert_float_eq(actual, expected, 1e-3, "%g, not %g", actual, expected);
}

static double flight_in_one_frame(double seconds)
{
    player p;
    open_player(&p);
    const cairn_position before = p.session.camera.target;
    pass(&p, seconds, (cairn_vec3){1, 0, 0});
    const double distance = vec3_length(position_sub(p.session.camera.target, before));
    close_player(&p);
    return distance;
}

Test(session, a_freeze_moves_the_camera_no_farther_than_the_clamp_allows)
{
    assert_near(flight_in_one_frame(4.7) / flight_in_one_frame(0.05), 2);
}

Test(session, a_recording_pauses_steps_changes_speed_and_starts_again)
{
    player p;
    open_player(&p);
    const double tick = 1 / p.session.info.tick_rate;
    const cairn_action pause = {.kind = CAIRN_ACTION_PAUSE};
    assert_near(position_after(&p, (cairn_action){0}, 0.05), 0.05);
    assert_near(position_after(&p, (cairn_action){CAIRN_ACTION_SPEED, .amount = 2}, 0.05), 0.15);
    assert_near(position_after(&p, pause, 0.05), 0.15);
    assert_near(position_after(&p, (cairn_action){.kind = CAIRN_ACTION_STEP}, 0.05), 0.15 + tick);
    assert_near(position_after(&p, (cairn_action){.kind = CAIRN_ACTION_RESET}, 0.05), 0);
    assert_near(position_after(&p, pause, 0.05), 0.1);

    const cairn_action far_on = {CAIRN_ACTION_SEEK, .amount = 1e6f};
    assert_near(position_after(&p, far_on, 0.05), p.session.info.duration);
    assert_near(position_after(&p, pause, 0.05), 0.1);
    close_player(&p);
}

Test(session, dragging_the_timeline_seeks_and_leaves_the_camera)
{
    player p;
    open_player(&p);
    const cairn_rect bar = cairn_timeline_rect(window);
    const cairn_point middle = {bar.x + bar.width / 2, bar.y + bar.height / 2};
    const double expected = cairn_timeline_share_at(window, middle) * p.session.info.duration;
    cr_assert_gt(expected, 0.1);
    assert_near(position_after(&p, (cairn_action){CAIRN_ACTION_PRESS, .pointer = middle}, 0),
                expected);
    const cairn_action drag = {CAIRN_ACTION_DRAG, {0, 0}, {-middle.x, -middle.y}, 0};
    assert_near(position_after(&p, drag, 0), 0);
    cr_assert_eq(p.session.camera.angles.yaw, 0);
    close_player(&p);
}

Test(session, the_camera_frames_by_itself_until_the_user_moves_it_and_again_on_request)
{
    player p;
    open_player(&p);
    cr_assert(p.session.auto_frame.active);
    cairn_session_act(&p.session, (cairn_action){CAIRN_ACTION_ZOOM, .amount = 1});
    cr_assert_not(p.session.auto_frame.active);
    cairn_session_act(&p.session, (cairn_action){.kind = CAIRN_ACTION_FRAME});
    cr_assert(p.session.auto_frame.active);
    close_player(&p);
}
