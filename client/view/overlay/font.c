#include "client/view/overlay/font.h"

#include "common/containers/array.h"
#include "common/containers/index_map.h"

#include <stb_truetype.h>
#include <stdio.h>
#include <string.h>

typedef struct typeface {
    uint8_t *file;
    stbtt_fontinfo info;
} typeface;

struct cairn_font {
    typeface faces[CAIRN_FONT_WEIGHT_COUNT];
    CAIRN_ARRAY(cairn_glyph) glyphs;
    cairn_index_map glyph_of_key;
    int shelf_x, shelf_y, shelf_height; /* glyphs fill the atlas in rows */
    bool full;
    uint64_t revision;
    uint8_t coverage[CAIRN_ATLAS_SIZE * CAIRN_ATLAS_SIZE];
};

/* stb_truetype trusts its input, so only the system's own fonts are opened. */
static const struct {
    const char *folder;
    const char *files[CAIRN_FONT_WEIGHT_COUNT];
} families[] = {
    {"/usr/share/fonts/truetype/dejavu", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/usr/share/fonts/dejavu-sans-fonts", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/usr/share/fonts/dejavu", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/usr/share/fonts/truetype", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/usr/share/fonts/TTF", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/usr/local/share/fonts/dejavu", {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"}},
    {"/System/Library/Fonts/Supplemental", {"Verdana.ttf", "Verdana Bold.ttf"}},
};

/* NULL if the file cannot be read. The caller frees the bytes. */
static uint8_t *read_font_file(const char *folder, const char *name)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    uint8_t *bytes = size > 0 ? cairn_allocate((size_t)size, 1) : NULL;
    if (bytes && (fseek(file, 0, SEEK_SET) != 0 || fread(bytes, (size_t)size, 1, file) != 1)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}

static bool load_face(typeface *face, cairn_font_weight weight)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(families); i++) {
        face->file = read_font_file(families[i].folder, families[i].files[weight]);
        if (face->file && stbtt_InitFont(&face->info, face->file, 0)) {
            return true;
        }
        free(face->file);
        face->file = NULL;
    }
    return false;
}

cairn_font *cairn_font_open(void)
{
    cairn_font *font = cairn_allocate(1, sizeof *font);
    if (!load_face(&font->faces[CAIRN_FONT_REGULAR], CAIRN_FONT_REGULAR) ||
        !load_face(&font->faces[CAIRN_FONT_BOLD], CAIRN_FONT_BOLD)) {
        cairn_font_close(font);
        return NULL;
    }
    return font;
}

void cairn_font_close(cairn_font *font)
{
    if (!font) {
        return;
    }
    for (size_t i = 0; i < CAIRN_FONT_WEIGHT_COUNT; i++) {
        free(font->faces[i].file);
    }
    cairn_array_free(&font->glyphs);
    cairn_index_map_free(&font->glyph_of_key);
    free(font);
}

void cairn_font_begin_frame(cairn_font *font)
{
    if (font->full) {
        font->full = false;
        font->glyphs.count = 0;
        cairn_index_map_clear(&font->glyph_of_key);
        font->shelf_x = font->shelf_y = font->shelf_height = 0;
    }
}

static bool find_room(cairn_font *font, cairn_glyph *glyph)
{
    if (font->shelf_x + glyph->width > CAIRN_ATLAS_SIZE) {
        font->shelf_y += font->shelf_height;
        font->shelf_x = font->shelf_height = 0;
    }
    if (glyph->width > CAIRN_ATLAS_SIZE || font->shelf_y + glyph->height > CAIRN_ATLAS_SIZE) {
        font->full = true;
        return false;
    }
    glyph->atlas_x = font->shelf_x;
    glyph->atlas_y = font->shelf_y;
    font->shelf_x += glyph->width;
    if (glyph->height > font->shelf_height) {
        font->shelf_height = glyph->height;
    }
    return true;
}

static cairn_glyph draw_glyph(cairn_font *font, const stbtt_fontinfo *face, int codepoint,
                              float size)
{
    const float scale = stbtt_ScaleForMappingEmToPixels(face, size);
    cairn_glyph glyph = {0};
    int advance = 0;
    int right = 0;
    int bottom = 0;
    stbtt_GetCodepointHMetrics(face, codepoint, &advance, NULL);
    stbtt_GetCodepointBitmapBox(face, codepoint, scale, scale, &glyph.left, &glyph.top, &right,
                                &bottom);
    glyph.advance = (float)advance * scale;
    glyph.width = right - glyph.left;
    glyph.height = bottom - glyph.top;
    if (!find_room(font, &glyph)) {
        return (cairn_glyph){.advance = glyph.advance};
    }
    stbtt_MakeCodepointBitmap(face,
                              &font->coverage[glyph.atlas_y * CAIRN_ATLAS_SIZE + glyph.atlas_x],
                              glyph.width, glyph.height, CAIRN_ATLAS_SIZE, scale, scale, codepoint);
    font->revision++;
    return glyph;
}

cairn_glyph cairn_font_glyph(cairn_font *font, uint32_t codepoint, cairn_font_weight weight,
                             uint16_t size)
{
    const uint64_t key = (uint64_t)(weight + 1) << 48 | (uint64_t)size << 32 | codepoint;
    uint32_t index = cairn_index_map_get(&font->glyph_of_key, key);
    if (index == CAIRN_NO_INDEX) {
        const cairn_glyph glyph = draw_glyph(font, &font->faces[weight].info, (int)codepoint, size);
        index = font->glyphs.count;
        cairn_array_push(&font->glyphs, glyph);
        cairn_index_map_put(&font->glyph_of_key, key, index);
    }
    return font->glyphs.items[index];
}

cairn_atlas cairn_font_atlas(const cairn_font *font)
{
    return (cairn_atlas){font->coverage, font->revision};
}
