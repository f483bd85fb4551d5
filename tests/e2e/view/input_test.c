/* Real mouse and key input, judged by what it does to the server's world. */
#include "tests/e2e/view/desktop.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#include <criterion/criterion.h>

typedef struct game {
    cairn_desktop desktop;
    cairn_test_process server;
    cairn_wire *wire;
} game;

static void open_game(game *g)
{
    const char *scene = cairn_scratch_text(&g->desktop.scratch, "crate.json", CAIRN_CRATE_SCENE);
    g->server = cairn_test_start_server(CAIRN_ARGV("cairn-server", scene));
    g->wire = cairn_wire_join(g->server.port, NULL);
    cairn_desktop_open(&g->desktop, CAIRN_ARGV("--server", g->server.address.text, "--distance=8"));
    cairn_desktop_await_log(&g->desktop, "framed 1 bodies");
}

static void close_game(game *g)
{
    cr_assert_eq(cairn_desktop_close(&g->desktop), 0);
    cairn_wire_close(g->wire);
    cairn_test_process_free(&g->server);
}

static double status(game *g, const char *key)
{
    return cairn_wire_number(cairn_wire_do(g->wire, "{\"op\": \"status\"}"), key);
}

static double body(game *g, int id, const char *path)
{
    return cairn_wire_number(cairn_wire_do(g->wire, "{\"op\": \"get\", \"body\": %d}", id), path);
}

/* Clicks once earlier input has moved the camera, and returns the new ball's id. */
static int shoot(game *g)
{
    const double count = status(g, "bodies");
    free(cairn_desktop_screenshot(&g->desktop).pixels);
    cairn_desktop_do(&g->desktop, "click 1");
    CAIRN_AWAIT(status(g, "bodies") == count + 1);
    return (int)count + 1;
}

static void pause_and_step(game *g)
{
    cairn_desktop_do(&g->desktop, "key space");
    CAIRN_AWAIT(status(g, "paused") == 1);
    const double tick = status(g, "tick");
    cairn_desktop_do(&g->desktop, "key n");
    CAIRN_AWAIT(status(g, "tick") > tick);
    cr_assert_eq(status(g, "paused"), 1);
}

/* The world is paused, so each ball stays where the camera was. */
static void shoot_from_three_places(game *g)
{
    int ball = shoot(g);
    cr_assert_gt(body(g, ball, "position.2"), 6);
    cr_assert_lt(body(g, ball, "velocity.2"), -10);
    cr_assert_lt(fabs(body(g, ball, "velocity.0")), 0.5);

    /* A quarter turn of the orbit. */
    cairn_desktop_do(&g->desktop, "mousemove 347 105 mousedown 3 mousemove 190 105 mouseup 3");
    ball = shoot(g);
    cr_assert_gt(body(g, ball, "position.0"), 6);
    cr_assert_lt(body(g, ball, "velocity.0"), -10);

    /* Half a turn of the fly camera, which stays where it is. */
    cairn_desktop_do(&g->desktop, "key c mousemove 347 105 mousedown 3 mousemove 33 105 mouseup 3");
    cairn_desktop_do(&g->desktop, "mousemove 190 105");
    ball = shoot(g);
    cr_assert_gt(body(g, ball, "position.0"), 8);
    cr_assert_gt(body(g, ball, "velocity.0"), 10);
}

Test(input, pauses_steps_shoots_from_either_camera_and_resets)
{
    game g = {0};
    open_game(&g);
    pause_and_step(&g);
    shoot_from_three_places(&g);
    const double epoch = status(&g, "epoch");
    cairn_desktop_do(&g.desktop, "key r");
    CAIRN_AWAIT(status(&g, "epoch") != epoch);
    cr_assert_eq(status(&g, "bodies"), 1);
    close_game(&g);
}

static bool stays_at_the_origin(game *g)
{
    cairn_wire_do(
        g->wire,
        "{\"op\": \"batch\", \"commands\": ["
        "{\"op\": \"teleport\", \"body\": 1, \"position\": [0, 0, 0], \"rotation\": [0, 0, 0, 1]},"
        "{\"op\": \"set_velocity\", \"body\": 1, \"velocity\": [0, 0, 0], \"angular_velocity\": "
        "[0, 0, 0]}]}");
    const double tick = status(g, "tick");
    CAIRN_AWAIT(status(g, "tick") > tick);
    return body(g, 1, "position.0") == 0;
}

static void grab_and_bring_back(game *g)
{
    cairn_desktop_do(&g->desktop, "mousedown 1 mousemove 230 105 mousemove 290 105");
    CAIRN_AWAIT(body(g, 1, "position.0") > 1.5);
    CAIRN_AWAIT(abs(cairn_desktop_warmth(&g->desktop, 284, 99)) > 60); /* awake or asleep */
    cairn_desktop_do(&g->desktop, "mouseup 1");
    free(cairn_desktop_screenshot(&g->desktop).pixels);
    cr_assert_eq(status(g, "bodies"), 1, "a drag is no click");

    /* Only a crate that has been let go stays where it is put. */
    CAIRN_AWAIT(stays_at_the_origin(g));
    CAIRN_AWAIT(cairn_desktop_warmth(&g->desktop, 190, 105) < -50);
}

Test(input, zooms_walks_and_explodes)
{
    game g = {0};
    open_game(&g);
    CAIRN_AWAIT(cairn_desktop_warmth(&g.desktop, 190, 105) < -50);
    cr_assert_gt(cairn_desktop_warmth(&g.desktop, 220, 105), -40);
    cairn_desktop_do(&g.desktop, "click --repeat 5 --delay 1 4");
    CAIRN_AWAIT(cairn_desktop_warmth(&g.desktop, 220, 105) < -50);

    cairn_desktop_do(&g.desktop, "key x");
    CAIRN_AWAIT(body(&g, 1, "velocity.2") < -0.1);

    cairn_desktop_do(&g.desktop, "key space");
    CAIRN_AWAIT(status(&g, "paused") == 1);
    cairn_desktop_do(&g.desktop, "keydown d");
    CAIRN_AWAIT(body(&g, shoot(&g), "position.0") > 0.1);
    close_game(&g);
}

Test(input, grabs_resizes_selects_and_removes)
{
    game g = {0};
    open_game(&g);
    grab_and_bring_back(&g);

    cairn_desktop_do(&g.desktop, "key t");
    CAIRN_AWAIT(cairn_desktop_warmth(&g.desktop, 190, 105) > 60);
    cairn_desktop_do(&g.desktop, "windowsize --sync %1 480 270 mousemove 240 135");
    CAIRN_AWAIT(cairn_desktop_warmth(&g.desktop, 240, 135) > 60);
    const cairn_test_image picture = cairn_desktop_screenshot(&g.desktop);
    cr_assert(picture.width == 480 && picture.height == 270);
    free(picture.pixels);

    cairn_desktop_do(&g.desktop, "key i click 3");
    cairn_desktop_await_log(&g.desktop, "interpolation off");
    cairn_desktop_await_log(&g.desktop, "selected body 1 crate");
    cairn_desktop_do(&g.desktop, "key Delete");
    CAIRN_AWAIT(status(&g, "bodies") == 0);
    close_game(&g);
}

Test(input, reset_has_a_key_on_russian_and_colemak_layouts)
{
    static const char *const LAYOUTS[][2] = {{"ru", ""}, {"us", "colemak"}};
    game g = {0};
    open_game(&g);
    cairn_desktop_do(&g.desktop, "key shift"); /* xdotool's keyboard becomes the one in use */
    for (size_t i = 0; i < 2; i++) {
        const double epoch = status(&g, "epoch");
        cairn_desktop_set_layout(&g.desktop, LAYOUTS[i][0], LAYOUTS[i][1]);
        cairn_desktop_do(&g.desktop, "key 27"); /* the keycode of R on a US keyboard */
        CAIRN_AWAIT(status(&g, "epoch") != epoch);
    }
    close_game(&g);
}
