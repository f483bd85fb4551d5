/* Pictures that the viewer has saved or put on a screen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The caller frees `pixels`, which are 0xrrggbb, row by row from the top. */
typedef struct cairn_picture {
    int width, height;
    uint32_t *pixels;
} cairn_picture;

cairn_picture cairn_picture_read_png(const char *path);

/* The X window dump that Xvfb keeps a 24-bit screen in. */
cairn_picture cairn_picture_read_dump(const char *path);

/* How far a pixel leans to red (positive) or to blue, from -255 to 255. */
int cairn_picture_warmth(const cairn_picture *picture, int x, int y);

size_t cairn_picture_count(const cairn_picture *picture, uint32_t color);
