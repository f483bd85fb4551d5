/* The bar of a recording. */
#include "client/view/overlay/panels.h"

#include <stdio.h>

#define HEIGHT 36.0f
#define MAX_WIDTH 820.0f
#define TRACK_START 108.0f /* after the symbol and the position */
#define TRACK_END 128.0f   /* before the duration and the speed */
#define TRACK_HEIGHT 4.0f

cairn_rect cairn_timeline_rect(cairn_point window)
{
    const float width = cairn_min(window.x - 2 * CAIRN_MARGIN, MAX_WIDTH);
    return (cairn_rect){(window.x - width) / 2, window.y - CAIRN_MARGIN - HEIGHT, width, HEIGHT};
}

static cairn_rect track_of(cairn_rect bar)
{
    return (cairn_rect){bar.x + TRACK_START, bar.y + (HEIGHT - TRACK_HEIGHT) / 2,
                        cairn_max(bar.width - TRACK_START - TRACK_END, 1), TRACK_HEIGHT};
}

float cairn_timeline_share_at(cairn_point window, cairn_point point)
{
    const cairn_rect track = track_of(cairn_timeline_rect(window));
    return cairn_clamp((point.x - track.x) / track.width, 0, 1);
}

static void draw_time(cairn_canvas *canvas, cairn_point at, cairn_text_style style, double seconds)
{
    const double tenths = round(seconds * 10);
    char text[64];
    snprintf(text, sizeof text, "%.0f:%04.1f", floor(tenths / 600), fmod(tenths, 600) / 10);
    cairn_canvas_text(canvas, at, style, text);
}

static void draw_symbol(cairn_canvas *canvas, cairn_point at, bool paused)
{
    if (paused) {
        cairn_canvas_box(canvas, (cairn_rect){at.x - 5, at.y - 6, 4, 12}, 1, CAIRN_RGBA_AWAKE);
        cairn_canvas_box(canvas, (cairn_rect){at.x + 2, at.y - 6, 4, 12}, 1, CAIRN_RGBA_AWAKE);
    } else {
        const cairn_text_style style = {15, CAIRN_RGBA_TEXT, .align = CAIRN_ALIGN_CENTRE};
        cairn_canvas_text(canvas, at, style, "▶");
    }
}

void cairn_draw_timeline(cairn_canvas *canvas, const cairn_client_info *info)
{
    const cairn_rect bar = cairn_timeline_rect(canvas->size);
    const cairn_rect track = track_of(bar);
    const float y = bar.y + HEIGHT / 2;
    cairn_rect played = track;
    played.width *= info->duration > 0 ? (float)(info->position / info->duration) : 1;
    cairn_canvas_box(canvas, bar, HEIGHT / 2, CAIRN_RGBA_PANEL);
    cairn_canvas_box(canvas, track, 2, cairn_rgba_faded(CAIRN_RGBA_MUTED, 0.35f));
    cairn_canvas_box(canvas, played, 2, CAIRN_RGBA_AWAKE);
    if (info->truncated) {
        cairn_canvas_box(canvas, (cairn_rect){track.x + track.width, y - 7, 2, 14}, 0,
                         CAIRN_RGBA_BAD);
    }
    cairn_canvas_dot(canvas, (cairn_point){played.x + played.width, y}, 6, CAIRN_RGBA_TEXT);

    const cairn_text_style right = cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_RIGHT, 0);
    char speed[32];
    snprintf(speed, sizeof speed, info->speed < 1 ? "1/%.0f×" : "%.0f×",
             info->speed < 1 ? 1 / info->speed : info->speed);
    draw_symbol(canvas, (cairn_point){bar.x + 24, y}, info->playback_paused);
    draw_time(canvas, (cairn_point){track.x - 14, y}, right, info->position);
    draw_time(canvas, (cairn_point){track.x + track.width + 14, y},
              cairn_type_colored(CAIRN_TYPE_BODY, CAIRN_RGBA_MUTED), info->duration);
    cairn_canvas_text(canvas, (cairn_point){bar.x + bar.width - 18, y}, right, speed);
}
