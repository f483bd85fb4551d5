/* TrueType glyphs, drawn on first use into one coverage image. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CAIRN_ATLAS_SIZE = 1024 /* pixels a side: all of the overlay's text at four times its size */
};

typedef enum cairn_font_weight {
    CAIRN_FONT_REGULAR,
    CAIRN_FONT_BOLD,
    CAIRN_FONT_WEIGHT_COUNT
} cairn_font_weight;

/* All in pixels. */
typedef struct cairn_glyph {
    int atlas_x, atlas_y;
    int width, height;
    int left, top; /* from the pen on the baseline, with y down */
    float advance;
} cairn_glyph;

typedef struct cairn_atlas {
    const uint8_t *coverage; /* CAIRN_ATLAS_SIZE squared; belongs to the font */
    uint64_t revision;       /* changes whenever the coverage does */
} cairn_atlas;

typedef struct cairn_font cairn_font;

/* Loads the system's sans-serif font. NULL if it has none that is known here. */
cairn_font *cairn_font_open(void);
void cairn_font_close(cairn_font *font);

/* Call between frames. Empties an atlas that has filled up, which voids every glyph given out. */
void cairn_font_begin_frame(cairn_font *font);

/* `size` is the em in pixels. While the atlas is full, a new glyph has an advance but no image. */
cairn_glyph cairn_font_glyph(cairn_font *font, uint32_t codepoint, cairn_font_weight weight,
                             uint16_t size);

cairn_atlas cairn_font_atlas(const cairn_font *font);
