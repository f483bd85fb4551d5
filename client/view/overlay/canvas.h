/* 2D drawing over the scene: rounded boxes, lines and text, collected as sprites for the renderer.
 * Callers work in points, which the canvas scales to pixels. */
#pragma once

#include "client/view/overlay/font.h"
#include "client/view/scene/camera.h"
#include "common/containers/array.h"

/* sRGB and opacity, as 0xRRGGBBAA. */
typedef uint32_t cairn_rgba;

typedef struct cairn_rect {
    float x, y, width, height;
} cairn_rect;

/* One rotated rectangle, in pixels. The overlay shader reads this layout. */
typedef struct cairn_sprite {
    cairn_point centre;
    cairn_point half_size;
    cairn_point axis;  /* the unit direction of its width */
    cairn_point atlas; /* a glyph's corner in the atlas; negative for a plain shape */
    float radius;      /* of the corners */
    cairn_rgba color;
} cairn_sprite;

typedef struct cairn_canvas {
    cairn_font *font; /* borrowed; with NULL, text is left out */
    cairn_point size; /* points */
    float scale;      /* pixels a point */
    CAIRN_ARRAY(cairn_sprite) sprites;
} cairn_canvas;

typedef enum cairn_align {
    CAIRN_ALIGN_LEFT,
    CAIRN_ALIGN_CENTRE,
    CAIRN_ALIGN_RIGHT,
} cairn_align;

typedef struct cairn_text_style {
    float size; /* the em, in points */
    cairn_rgba color;
    cairn_font_weight weight;
    cairn_align align;
    float max_width; /* longer text ends in an ellipsis; zero for no limit */
} cairn_text_style;

void cairn_canvas_begin(cairn_canvas *canvas, cairn_point size, float scale);
void cairn_canvas_free(cairn_canvas *canvas);

void cairn_canvas_box(cairn_canvas *canvas, cairn_rect rect, float radius, cairn_rgba color);
void cairn_canvas_dot(cairn_canvas *canvas, cairn_point centre, float radius, cairn_rgba color);
void cairn_canvas_line(cairn_canvas *canvas, cairn_point from, cairn_point to, float width,
                       cairn_rgba color);

/* One line of UTF-8, whose capitals are centred on `at.y`. Control characters and bad bytes show as
 * U+FFFD. Returns the width drawn. */
float cairn_canvas_text(cairn_canvas *canvas, cairn_point at, cairn_text_style style,
                        const char *text);

float cairn_canvas_text_width(cairn_canvas *canvas, cairn_text_style style, const char *text);

/* How many bytes of `text` make a line of at most `style.max_width`, broken after a space if there
 * is one. At least one character, unless the text is empty. */
size_t cairn_canvas_line_length(cairn_canvas *canvas, cairn_text_style style, const char *text);

static inline bool cairn_rect_contains(cairn_rect rect, cairn_point point)
{
    return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y &&
           point.y < rect.y + rect.height;
}
