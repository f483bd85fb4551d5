#include "tests/e2e/view/image.h"

#include "common/os/file.h"
#include "common/os/memory.h"
#include "tests/support/wait.h"

#include <stb_image.h>

/* The fields of a dump's header, which are big-endian words. */
enum {
    DUMP_HEADER_SIZE = 0,
    DUMP_WIDTH = 4,
    DUMP_HEIGHT = 5,
    DUMP_ROW_SIZE = 12,
    DUMP_COLOR_COUNT = 19,
    DUMP_BYTES_PER_COLOR = 12
};

static cairn_test_image make_picture(int width, int height)
{
    return (cairn_test_image){width, height,
                              cairn_allocate((size_t)width * (size_t)height, sizeof(uint32_t))};
}

static size_t area(const cairn_test_image *picture)
{
    return (size_t)picture->width * (size_t)picture->height;
}

static uint32_t pack(uint32_t red, uint32_t green, uint32_t blue)
{
    return red << 16 | green << 8 | blue;
}

cairn_test_image cairn_test_image_read_png(const char *path)
{
    int width = 0;
    int height = 0;
    uint8_t *bytes = stbi_load(path, &width, &height, NULL, 3);
    if (!bytes) {
        cairn_test_abort("cannot read %s: %s", path, stbi_failure_reason());
    }
    const cairn_test_image picture = make_picture(width, height);
    for (size_t i = 0; i < area(&picture); i++) {
        picture.pixels[i] = pack(bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2]);
    }
    stbi_image_free(bytes);
    return picture;
}

static size_t header_field(const cairn_buffer *dump, size_t index)
{
    const uint8_t *word = dump->data + 4 * index;
    return (size_t)word[0] << 24 | pack(word[1], word[2], word[3]);
}

cairn_test_image cairn_test_image_read_dump(const char *path)
{
    cairn_buffer dump = {0};
    cairn_error error;
    if (!cairn_file_read(path, 1 << 26, &dump, &error)) {
        cairn_test_abort("%s", error.message);
    }
    const size_t width = header_field(&dump, DUMP_WIDTH);
    const size_t row_size = header_field(&dump, DUMP_ROW_SIZE);
    const uint8_t *rows = dump.data + header_field(&dump, DUMP_HEADER_SIZE) +
                          header_field(&dump, DUMP_COLOR_COUNT) * DUMP_BYTES_PER_COLOR;
    const cairn_test_image picture =
        make_picture((int)width, (int)header_field(&dump, DUMP_HEIGHT));
    for (size_t i = 0; i < area(&picture); i++) {
        const uint8_t *pixel = rows + i / width * row_size + i % width * 4;
        picture.pixels[i] = pack(pixel[2], pixel[1], pixel[0]);
    }
    cairn_buffer_free(&dump);
    return picture;
}

int cairn_test_image_warmth(const cairn_test_image *picture, int x, int y)
{
    const uint32_t color = picture->pixels[y * picture->width + x];
    return (int)(color >> 16) - (int)(color & 0xff);
}

size_t cairn_test_image_count(const cairn_test_image *picture, uint32_t color)
{
    size_t count = 0;
    for (size_t i = 0; i < area(picture); i++) {
        count += picture->pixels[i] == color;
    }
    return count;
}
