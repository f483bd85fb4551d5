/* Pictures that the viewer has saved or put on a screen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The caller frees `pixels`, which are 0xrrggbb, row by row from the top. */
typedef struct cairn_test_image {
    int width, height;
    uint32_t *pixels;
} cairn_test_image;

cairn_test_image cairn_test_image_read_png(const char *path);

/* The X window dump that Xvfb keeps a 24-bit screen in. */
cairn_test_image cairn_test_image_read_dump(const char *path);

/* How far a pixel leans to red (positive) or to blue, from -255 to 255. */
int cairn_test_image_warmth(const cairn_test_image *picture, int x, int y);

size_t cairn_test_image_count(const cairn_test_image *picture, uint32_t color);
