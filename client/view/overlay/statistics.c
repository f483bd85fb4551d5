/* The panel of counts and graphs. */
#include "client/cli/figures.h"
#include "client/view/overlay/panels.h"

#include <stdio.h>
#include <string.h>

#define INNER_WIDTH (3.0f * CAIRN_GRAPH_HISTORY_LENGTH)
#define HEAD_HEIGHT 92.0f
#define GRAPH_HEIGHT 20.0f
#define GRAPH_PITCH 44.0f
#define COMPACT_PITCH 24.0f /* with each graph between its name and its reading */
#define COMPACT_INSET 76.0f
#define COMPACT_BELOW 600.0f /* the height of a window that the full panel would crowd */
#define FOOT_HEIGHT 20.0f
#define HEADROOM 1.15f

enum {
    STEADY_SAMPLES = 5 /* a second's worth, so that a figure can be read */
};

static const struct {
    const char *name;
    float least_top; /* so that noise does not fill the graph */
    cairn_rgba color;
} graphs[CAIRN_SERIES_COUNT] = {
    [CAIRN_SERIES_SPEED] = {"World speed", 1.1f, CAIRN_RGBA_GOOD},
    [CAIRN_SERIES_BANDWIDTH] = {"Bandwidth", 2000, CAIRN_RGBA_AWAKE},
    [CAIRN_SERIES_ROUND_TRIP] = {"Round trip", 0.02f, CAIRN_RGBA_ASLEEP},
    [CAIRN_SERIES_DELAY] = {"Buffer delay", 0.12f, 0xc3a6f2ffU},
};

static void draw_head(cairn_canvas *canvas, const cairn_overlay *overlay, cairn_point at)
{
    const cairn_connection_label label = cairn_connection_label_of(overlay->info, overlay->frame);
    cairn_canvas_dot(canvas, (cairn_point){at.x + 4, at.y}, 4, label.color);
    const float used =
        cairn_canvas_text(canvas, (cairn_point){at.x + 15, at.y}, CAIRN_TYPE_TITLE, label.title);
    const char *folder_end = strrchr(overlay->info->source, '/');
    cairn_canvas_text(
        canvas, (cairn_point){at.x + INNER_WIDTH, at.y},
        cairn_type_placed(CAIRN_TYPE_LABEL, CAIRN_ALIGN_RIGHT, INNER_WIDTH - used - 25),
        folder_end ? folder_end + 1 : overlay->info->source);
}

/* A long number is set smaller, never cut. */
static void draw_count(cairn_canvas *canvas, cairn_point at, float width, const char *name,
                       uint64_t count, cairn_rgba color)
{
    const cairn_figure figure = cairn_figure_count(count);
    cairn_text_style style = {.size = 17, .color = color};
    while (style.size > 7 && cairn_canvas_text_width(canvas, style, figure.text) > width - 6) {
        style.size--;
    }
    cairn_canvas_text(canvas, at, CAIRN_TYPE_LABEL, name);
    cairn_canvas_text(canvas, (cairn_point){at.x, at.y + 19}, style, figure.text);
}

static void draw_counts(cairn_canvas *canvas, const cairn_client_frame *frame, cairn_point at)
{
    const float narrow = 66;
    const float wide = INNER_WIDTH - 2 * narrow;
    draw_count(canvas, at, wide, "Tick", frame->tick, CAIRN_RGBA_TEXT);
    draw_count(canvas, (cairn_point){at.x + wide, at.y}, narrow, "Awake", frame->awake_count,
               CAIRN_RGBA_AWAKE);
    draw_count(canvas, (cairn_point){at.x + wide + narrow, at.y}, narrow, "Asleep",
               frame->asleep_count, CAIRN_RGBA_ASLEEP);
}

static void write_reading(const cairn_overlay *overlay, cairn_series series, char *text,
                          size_t size)
{
    const float steady = cairn_graph_history_recent(overlay->history, series, STEADY_SAMPLES);
    const double newest =
        series == CAIRN_SERIES_DELAY ? overlay->info->delay : overlay->info->round_trip;
    if (series == CAIRN_SERIES_BANDWIDTH) {
        snprintf(text, size, "%s/s", cairn_figure_bytes(steady).text);
    } else if (series == CAIRN_SERIES_SPEED && overlay->history->count > 0) {
        snprintf(text, size, "%.2f×", steady);
    } else if (series != CAIRN_SERIES_SPEED && newest > 0) {
        snprintf(text, size, "%.*f ms", newest < 0.01 ? 1 : 0, newest * 1000);
    } else {
        snprintf(text, size, "–");
    }
}

static bool is_compact(const cairn_canvas *canvas)
{
    return canvas->size.y < COMPACT_BELOW;
}

static void draw_bars(cairn_canvas *canvas, const cairn_graph_history *history, cairn_series series,
                      cairn_rect well)
{
    float top = graphs[series].least_top;
    for (uint32_t i = 0; i < history->count; i++) {
        top = cairn_max(top, HEADROOM * history->samples[i].values[series]);
    }
    const float width = well.width / CAIRN_GRAPH_HISTORY_LENGTH;
    const cairn_rgba color = graphs[series].color;
    for (uint32_t i = 0; i < history->count; i++) {
        const float x = well.x + well.width - width * (float)(history->count - i);
        const float share = history->samples[i].values[series] / top;
        const float height = cairn_clamp(share * well.height, 1, well.height);
        const float y = well.y + well.height - height;
        if (history->samples[i].stalled) {
            cairn_canvas_box(canvas, (cairn_rect){x, well.y, width, well.height}, 0,
                             cairn_rgba_faded(CAIRN_RGBA_BAD, 0.75f));
        }
        cairn_canvas_box(canvas, (cairn_rect){x, y, width, height}, 0,
                         cairn_rgba_faded(color, 0.25f));
        cairn_canvas_box(canvas, (cairn_rect){x, y, width, 1}, 0, color);
    }
}

static void draw_graph(cairn_canvas *canvas, const cairn_overlay *overlay, cairn_series series,
                       cairn_point at)
{
    char reading[64];
    write_reading(overlay, series, reading, sizeof reading);
    cairn_canvas_text(canvas, at, CAIRN_TYPE_LABEL, graphs[series].name);
    cairn_canvas_text(canvas, (cairn_point){at.x + INNER_WIDTH, at.y},
                      cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_RIGHT, 0), reading);
    const cairn_rect below = {at.x, at.y + 9, INNER_WIDTH, GRAPH_HEIGHT};
    const cairn_rect between = {at.x + COMPACT_INSET, at.y - GRAPH_HEIGHT / 2,
                                CAIRN_GRAPH_HISTORY_LENGTH, GRAPH_HEIGHT};
    const cairn_rect well = is_compact(canvas) ? between : below;
    cairn_canvas_box(canvas, well, 2, CAIRN_RGBA_WELL);
    draw_bars(canvas, overlay->history, series, well);
}

static void draw_stalls(cairn_canvas *canvas, const cairn_client_info *info, cairn_point at)
{
    char text[128];
    snprintf(text, sizeof text, "%s server stall%s, %.1f s dropped",
             cairn_figure_count(info->stalls).text, info->stalls == 1 ? "" : "s",
             info->dropped_seconds);
    const cairn_text_style style = cairn_type_colored(CAIRN_TYPE_LABEL, CAIRN_RGBA_BAD);
    cairn_canvas_text(canvas, at, cairn_type_placed(style, CAIRN_ALIGN_LEFT, INNER_WIDTH), text);
}

static void draw_corrections(cairn_canvas *canvas, const cairn_client_play *play, cairn_point at)
{
    char text[128];
    snprintf(text, sizeof text, "%s, up to %.0f mm", cairn_figure_count(play->corrections).text,
             play->largest_correction * 1000);
    cairn_canvas_text(canvas, at, CAIRN_TYPE_LABEL, "Corrections");
    cairn_canvas_text(canvas, (cairn_point){at.x + INNER_WIDTH, at.y},
                      cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_RIGHT, 0),
                      play->corrections > 0 ? text : "none");
}

void cairn_draw_statistics(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    const bool live = overlay->info->state != CAIRN_CLIENT_PLAYING;
    const bool stalls = live && overlay->info->stalls > 0;
    const float pitch = is_compact(canvas) ? COMPACT_PITCH : GRAPH_PITCH;
    const float height = HEAD_HEIGHT + (live ? CAIRN_SERIES_COUNT * pitch + 4 : -4) +
                         (stalls ? FOOT_HEIGHT : 0) + (overlay->play ? FOOT_HEIGHT : 0);
    cairn_canvas_box(
        canvas, (cairn_rect){CAIRN_MARGIN, CAIRN_MARGIN, INNER_WIDTH + 2 * CAIRN_PADDING, height},
        CAIRN_CORNER, CAIRN_RGBA_PANEL);
    const float x = CAIRN_MARGIN + CAIRN_PADDING;
    draw_head(canvas, overlay, (cairn_point){x, CAIRN_MARGIN + 21});
    draw_counts(canvas, overlay->frame, (cairn_point){x, CAIRN_MARGIN + 48});
    float y = CAIRN_MARGIN + HEAD_HEIGHT + 5;
    for (cairn_series series = 0; live && series < CAIRN_SERIES_COUNT; series++) {
        draw_graph(canvas, overlay, series, (cairn_point){x, y});
        y += pitch;
    }
    if (overlay->play) {
        draw_corrections(canvas, overlay->play, (cairn_point){x, y + 1});
        y += FOOT_HEIGHT;
    }
    if (stalls) {
        draw_stalls(canvas, overlay->info, (cairn_point){x, y + 1});
    }
}
