#include "client/view/overlay/canvas.h"

#include <string.h>

#define CAPITAL_HEIGHT 0.73f /* of the em */
#define REPLACEMENT 0xfffdU
#define ELLIPSIS 0x2026U

static const cairn_point no_glyph = {-1, -1};
static const cairn_point level = {1, 0};

void cairn_canvas_begin(cairn_canvas *canvas, cairn_point size, float scale)
{
    canvas->size = size;
    canvas->scale = scale;
    canvas->sprites.count = 0;
    if (canvas->font) {
        cairn_font_begin_frame(canvas->font);
    }
}

void cairn_canvas_free(cairn_canvas *canvas)
{
    cairn_array_free(&canvas->sprites);
}

void cairn_canvas_box(cairn_canvas *canvas, cairn_rect rect, float radius, cairn_rgba color)
{
    /* Edges on whole pixels stay crisp, and let boxes abut without a seam. */
    const float scale = canvas->scale;
    const cairn_point low = {roundf(rect.x * scale), roundf(rect.y * scale)};
    const cairn_point half = {(roundf((rect.x + rect.width) * scale) - low.x) / 2,
                              (roundf((rect.y + rect.height) * scale) - low.y) / 2};
    if (half.x > 0 && half.y > 0) {
        const float corner = cairn_min(radius * scale, cairn_min(half.x, half.y));
        const cairn_point centre = {low.x + half.x, low.y + half.y};
        cairn_array_push(&canvas->sprites,
                         (cairn_sprite){centre, half, level, no_glyph, corner, color});
    }
}

void cairn_canvas_line(cairn_canvas *canvas, cairn_point from, cairn_point to, float width,
                       cairn_rgba color)
{
    const float scale = canvas->scale;
    const float length = hypotf(to.x - from.x, to.y - from.y);
    const cairn_sprite sprite = {
        .centre = {(from.x + to.x) * scale / 2, (from.y + to.y) * scale / 2},
        .half_size = {(length + width) * scale / 2, width * scale / 2},
        .axis =
            length > 0 ? (cairn_point){(to.x - from.x) / length, (to.y - from.y) / length} : level,
        .atlas = no_glyph,
        .radius = width * scale / 2,
        .color = color,
    };
    cairn_array_push(&canvas->sprites, sprite);
}

void cairn_canvas_dot(cairn_canvas *canvas, cairn_point centre, float radius, cairn_rgba color)
{
    cairn_canvas_line(canvas, centre, centre, 2 * radius, color);
}

/* Reads one character and steps past it. The text must not be at its end. */
static uint32_t next_codepoint(const char **text)
{
    const uint8_t lead = (uint8_t) * (*text)++;
    if (lead < 0xc2 || lead > 0xf4) {
        return lead >= ' ' && lead <= '~' ? lead : REPLACEMENT;
    }
    const unsigned trailing = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    uint32_t codepoint = lead & (0x3fU >> trailing);
    for (unsigned i = 0; i < trailing; i++, (*text)++) {
        if (((uint8_t) * *text & 0xc0) != 0x80) {
            return REPLACEMENT;
        }
        codepoint = codepoint << 6 | ((uint8_t) * *text & 0x3fU);
    }
    return codepoint < 0xa0 ? REPLACEMENT : codepoint;
}

static cairn_glyph glyph_of(cairn_canvas *canvas, cairn_text_style style, uint32_t codepoint)
{
    if (!canvas->font) {
        return (cairn_glyph){0};
    }
    const uint16_t pixels = (uint16_t)lroundf(style.size * canvas->scale);
    cairn_glyph glyph = cairn_font_glyph(canvas->font, codepoint, style.weight, pixels);
    glyph.advance = roundf(glyph.advance); /* glyphs are copied pixel for pixel */
    return glyph;
}

/* The start of some text, and its width in pixels. */
typedef struct text_run {
    size_t size;
    float width;
} text_run;

static text_run longest_run(cairn_canvas *canvas, cairn_text_style style, const char *text,
                            float max_pixels)
{
    text_run run = {0};
    for (const char *next = text; *next;) {
        const float width = run.width + glyph_of(canvas, style, next_codepoint(&next)).advance;
        if (width > max_pixels) {
            break;
        }
        run = (text_run){(size_t)(next - text), width};
    }
    return run;
}

static float pixel_limit(const cairn_canvas *canvas, cairn_text_style style)
{
    return style.max_width > 0 ? style.max_width * canvas->scale : INFINITY;
}

static void place_glyph(cairn_canvas *canvas, cairn_point *pen, cairn_glyph glyph, cairn_rgba color)
{
    if (glyph.width > 0) {
        const cairn_point half = {(float)glyph.width / 2, (float)glyph.height / 2};
        const cairn_point centre = {pen->x + (float)glyph.left + half.x,
                                    pen->y + (float)glyph.top + half.y};
        const cairn_point atlas = {(float)glyph.atlas_x, (float)glyph.atlas_y};
        cairn_array_push(&canvas->sprites, (cairn_sprite){centre, half, level, atlas, 0, color});
    }
    pen->x += glyph.advance;
}

float cairn_canvas_text(cairn_canvas *canvas, cairn_point at, cairn_text_style style,
                        const char *text)
{
    const float limit = pixel_limit(canvas, style);
    text_run run = longest_run(canvas, style, text, limit);
    cairn_glyph ending = {0};
    if (text[run.size] != '\0') {
        ending = glyph_of(canvas, style, ELLIPSIS);
        run = longest_run(canvas, style, text, limit - ending.advance);
    }
    const float width = run.width + ending.advance;
    cairn_point pen = {roundf(at.x * canvas->scale - width * (float)style.align / 2),
                       roundf((at.y + style.size * CAPITAL_HEIGHT / 2) * canvas->scale)};
    for (const char *next = text; next < text + run.size;) {
        place_glyph(canvas, &pen, glyph_of(canvas, style, next_codepoint(&next)), style.color);
    }
    place_glyph(canvas, &pen, ending, style.color);
    return width / canvas->scale;
}

float cairn_canvas_text_width(cairn_canvas *canvas, cairn_text_style style, const char *text)
{
    return longest_run(canvas, style, text, pixel_limit(canvas, style)).width / canvas->scale;
}

size_t cairn_canvas_line_length(cairn_canvas *canvas, cairn_text_style style, const char *text)
{
    const size_t joint_part = longest_run(canvas, style, text, pixel_limit(canvas, style)).size;
    if (text[joint_part] == '\0') {
        return joint_part;
    }
    if (joint_part == 0) {
        const char *next = text;
        next_codepoint(&next);
        return (size_t)(next - text);
    }
    for (size_t end = joint_part; end > 0; end--) {
        if (text[end - 1] == ' ') {
            return end;
        }
    }
    return joint_part;
}
