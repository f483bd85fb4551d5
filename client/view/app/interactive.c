#include "client/view/app/interactive.h"

#include "client/cli/stop.h"
#include "client/view/app/screenshot.h"
#include "common/os/clock.h"

#include <SDL.h>
#include <unistd.h>

#define SOFTWARE_PERIOD (1.0 / 30) /* seconds: leaves some of the processor to a local server */
#define SYNCED_SHARE 0.75          /* of a frame is waited out here, and the rest in the swap */
#define OVERLAY_PERIOD 0.1         /* seconds between showings of an unchanged scene */
#define ECHO_SECONDS 0.002         /* enough for a nearby server to answer a ping */
#define UNSEEN_MOVE 1e-5f          /* viewing distances: far less than a pixel */

typedef struct loop {
    cairn_view_window *window;
    cairn_view_session *session;
    cairn_controls controls;
    cairn_governor governor;
    cairn_window_metrics metrics;

    /* What the picture on show was drawn from. */
    uint64_t drawn_revision;
    cairn_viewpoint drawn_viewpoint;
    cairn_pixels drawn_size;

    double shown_at;
    bool had_input;
    bool wants_screenshot;
    bool done;
} loop;

static void toggle_full_screen(SDL_Window *window)
{
    const bool full = SDL_GetWindowFlags(window) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(window, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

static void read_input(loop *state)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_KEYMAPCHANGED) {
            state->window->keymap = cairn_keymap_make(SDL_GetKeyFromScancode);
        }
        const cairn_action action =
            cairn_controls_read(&state->controls, &event, state->metrics.points_per_unit);
        state->had_input |= action.kind != CAIRN_ACTION_NONE || event.type == SDL_WINDOWEVENT;
        state->done |= action.kind == CAIRN_ACTION_QUIT;
        state->wants_screenshot |= action.kind == CAIRN_ACTION_SCREENSHOT;
        if (action.kind == CAIRN_ACTION_FULL_SCREEN) {
            toggle_full_screen(state->window->handle);
        }
        cairn_session_act(state->session, action);
    }
}

/* One who was kicked has nothing to steer, and needs the pointer to close the window. */
static void lock_pointer(loop *state)
{
    cairn_view_session *session = state->session;
    cairn_controls_set_playing(&state->controls, cairn_session_is_playing(session));
    state->controls.locked &=
        session->info.state != CAIRN_CLIENT_REFUSED && session->info.state != CAIRN_CLIENT_FAILED;
    if (state->controls.locked != session->pointer_locked) {
        session->pointer_locked = state->controls.locked;
        SDL_SetRelativeMouseMode(session->pointer_locked ? SDL_TRUE : SDL_FALSE);
    }
}

/* Into the working directory, under the first number that is free. */
static void save_screenshot(loop *state)
{
    char path[32];
    unsigned number = 0;
    do {
        snprintf(path, sizeof path, "cairn-%03u.png", ++number);
    } while (access(path, F_OK) == 0);
    cairn_view_session *session = state->session;
    cairn_error error;
    session->notice_until = 0;
    if (cairn_screenshot_save(state->window, session, state->governor.still, path, &error)) {
        cairn_session_notify(session, "Saved %s", path);
    } else {
        cairn_session_notify(session, "%s", error.message);
    }
    state->wants_screenshot = false;
}

static bool scene_has_changed(const loop *state)
{
    const cairn_viewpoint *now = &state->session->viewpoint;
    const cairn_viewpoint *drawn = &state->drawn_viewpoint;
    return state->session->scene.revision != state->drawn_revision ||
           state->metrics.pixels.width != state->drawn_size.width ||
           state->metrics.pixels.height != state->drawn_size.height ||
           vec3_length(position_sub(now->eye, drawn->eye)) > UNSEEN_MOVE * now->focus ||
           vec3_length(vec3_sub(now->forward, drawn->forward)) > UNSEEN_MOVE;
}

static void draw_scene(loop *state, cairn_quality quality)
{
    const cairn_view_session *session = state->session;
    cairn_renderer_draw(state->window->renderer, &session->scene, &session->viewpoint,
                        state->metrics.pixels, quality);
    state->drawn_revision = session->scene.revision;
    state->drawn_viewpoint = session->viewpoint;
    state->drawn_size = state->metrics.pixels;
}

static void show(loop *state)
{
    cairn_view_window *window = state->window;
    const cairn_overlay overlay = cairn_session_overlay(state->session);
    cairn_canvas_begin(&window->canvas, state->metrics.points, state->metrics.scale);
    cairn_overlay_draw(&window->canvas, &overlay);
    cairn_renderer_show(window->renderer, &window->canvas, state->metrics.pixels);
    SDL_GL_SwapWindow(window->handle);
}

/* A world at rest under a still camera is not drawn again, so watching it costs little. */
static bool present(loop *state, double now, cairn_error *error)
{
    const bool changed = scene_has_changed(state);
    cairn_quality quality = CAIRN_QUALITY_AUTO;
    const bool drawing = cairn_governor_wants_drawing(&state->governor, changed, now, &quality);
    if (drawing && state->window->software) {
        /* Or the round trip would include the drawing, which is slow. */
        cairn_session_wait_until(state->session, cairn_monotonic_seconds() + ECHO_SECONDS);
    }
    if (drawing) {
        draw_scene(state, quality);
    }
    if (drawing || state->had_input || now - state->shown_at >= OVERLAY_PERIOD) {
        show(state);
        state->shown_at = now;
        state->had_input = false;
    }
    if (changed) {
        const double seconds = cairn_monotonic_seconds() - now;
        cairn_governor_note_frame(&state->governor, seconds);
    }
    return !drawing || cairn_renderer_check(state->window->renderer, error);
}

static void wait_for_next_frame(const loop *state, double began)
{
    double period =
        state->window->software ? SOFTWARE_PERIOD : cairn_window_refresh_period(state->window);
    if (SDL_GL_GetSwapInterval() != 0 && !state->window->software) {
        period *= SYNCED_SHARE;
    }
    cairn_session_wait_until(state->session, began + period);
}

bool cairn_interactive_run(cairn_view_window *window, cairn_view_session *session,
                           const cairn_view_settings *settings, cairn_error *error)
{
    loop state = {window, session, .controls.keymap = &window->keymap,
                  .governor = cairn_governor_make(settings->quality, window->software),
                  .metrics = cairn_window_measure(window)};
    const double end =
        settings->seconds < 0 ? INFINITY : cairn_monotonic_seconds() + settings->seconds;
    while (!state.done) {
        const double began = cairn_monotonic_seconds();
        read_input(&state);
        state.metrics = cairn_window_measure(window);
        cairn_session_advance(session, state.metrics.points, cairn_controls_push(&state.controls));
        lock_pointer(&state);
        if (state.wants_screenshot) {
            save_screenshot(&state);
        }
        const bool hidden =
            SDL_GetWindowFlags(window->handle) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN);
        if (!hidden && !present(&state, began, error)) {
            return false;
        }
        wait_for_next_frame(&state, began);
        state.done |= began >= end || cairn_stop_requested();
    }
    return true;
}
