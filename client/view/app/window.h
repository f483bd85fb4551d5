/* The window with its OpenGL context, and the renderer and canvas that draw in it. */
#pragma once

#include "client/view/input/keymap.h"
#include "client/view/render/renderer.h"
#include "common/log/log.h"

#include <SDL_video.h>

typedef struct cairn_window_request {
    const char *title;
    cairn_point size; /* points */
    float scale;      /* pixels a point; zero to ask the display */
    bool visible;     /* if not, it needs no display, and serves only for captures */
} cairn_window_request;

typedef struct cairn_view_window {
    cairn_window_request request;
    SDL_Window *handle;
    SDL_GLContext context;
    cairn_renderer *renderer;
    cairn_canvas canvas;
    cairn_keymap keymap;
    bool software; /* the processor does the drawing */
} cairn_view_window;

typedef struct cairn_window_metrics {
    cairn_pixels pixels;
    cairn_point points;
    float scale;           /* pixels a point */
    float points_per_unit; /* of the coordinates in events */
} cairn_window_metrics;

/* Release with cairn_window_close, even after a failure. */
bool cairn_window_open(cairn_view_window *window, cairn_window_request request, cairn_log *log,
                       cairn_error *error);
void cairn_window_close(cairn_view_window *window);

/* Ask every frame: the window may have been resized, or moved to another display. */
cairn_window_metrics cairn_window_measure(const cairn_view_window *window);

/* Seconds between the display's frames. */
double cairn_window_refresh_period(const cairn_view_window *window);
