#include "client/view/overlay/panels.h"

#define PILL_HEIGHT 28.0f
#define NOTICE_RISE 78.0f /* above the bottom edge, clear of the hints and the timeline */

static void draw_pill(cairn_canvas *canvas, float y, cairn_text_style style, const char *text,
                      float opacity)
{
    style = cairn_type_placed(style, CAIRN_ALIGN_CENTRE, canvas->size.x - 4 * CAIRN_MARGIN);
    style.color = cairn_rgba_faded(style.color, opacity);
    const float width = cairn_canvas_text_width(canvas, style, text) + 2 * CAIRN_PADDING;
    const cairn_rect rect = {(canvas->size.x - width) / 2, y - PILL_HEIGHT / 2, width, PILL_HEIGHT};
    cairn_canvas_box(canvas, rect, PILL_HEIGHT / 2, cairn_rgba_faded(CAIRN_RGBA_PANEL, opacity));
    cairn_canvas_text(canvas, (cairn_point){canvas->size.x / 2, y}, style, text);
}

/* What makes the picture differ from the usual, and would puzzle anyone who had forgotten it. */
static void draw_modes(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    const char *const modes[] = {overlay->frame->paused ? "World paused" : NULL,
                                 overlay->interpolating ? NULL : "Interpolation off",
                                 overlay->flying ? "Fly camera" : NULL};
    float y = CAIRN_MARGIN + PILL_HEIGHT / 2;
    for (size_t i = 0; i < CAIRN_COUNT_OF(modes); i++) {
        if (modes[i]) {
            draw_pill(canvas, y, cairn_type_colored(CAIRN_TYPE_BODY, CAIRN_RGBA_AWAKE), modes[i],
                      1);
            y += PILL_HEIGHT + 6;
        }
    }
}

static void draw_grip(cairn_canvas *canvas, cairn_point anchor, cairn_point pointer)
{
    cairn_canvas_line(canvas, anchor, pointer, 4, CAIRN_RGBA_PANEL);
    cairn_canvas_dot(canvas, anchor, 5, CAIRN_RGBA_PANEL);
    cairn_canvas_dot(canvas, pointer, 7, CAIRN_RGBA_PANEL);
    cairn_canvas_line(canvas, anchor, pointer, 1.5f, CAIRN_RGBA_TEXT);
    cairn_canvas_dot(canvas, anchor, 3.5f, CAIRN_RGBA_TEXT);
    cairn_canvas_dot(canvas, pointer, 5.5f, CAIRN_RGBA_AWAKE);
}

static void draw_panels(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    cairn_draw_statistics(canvas, overlay);
    draw_modes(canvas, overlay);
    if (overlay->selected) {
        cairn_draw_inspector(canvas, overlay);
    }
    if (overlay->info->state == CAIRN_CLIENT_PLAYING) {
        cairn_draw_timeline(canvas, overlay->info);
    } else if (overlay->hints && overlay->info->state == CAIRN_CLIENT_CONNECTED) {
        cairn_draw_hints(canvas, overlay);
    }
}

void cairn_overlay_draw(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    if (overlay->viewpoint) {
        cairn_draw_markers(canvas, overlay);
    }
    if (overlay->holding) {
        draw_grip(canvas, overlay->anchor, overlay->pointer);
    }
    if (overlay->panels && overlay->frame->ready && !overlay->help) {
        draw_panels(canvas, overlay);
    }
    cairn_draw_connection(canvas, overlay);
    if (overlay->help) {
        cairn_draw_help(canvas, overlay);
    }
    if (overlay->notice) {
        draw_pill(canvas, canvas->size.y - NOTICE_RISE, CAIRN_TYPE_BODY, overlay->notice,
                  overlay->notice_opacity);
    }
}
