#include "server/world/formats/heightmap.h"

#include "common/os/memory.h"
#include "proto/schema/fields.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8
};

typedef struct decoder {
    png_structp png;
    png_infop info;
    cairn_bytes rest;
    uint16_t *pixels;
    cairn_error *error;
} decoder;

static void on_error(png_structp png, png_const_charp message)
{
    const decoder *in = png_get_error_ptr(png);
    cairn_error_set(in->error, CAIRN_ERROR_BAD_REQUEST, "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that do not bear on the pixels. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    decoder *in = png_get_io_ptr(png);
    if (size > in->rest.size) {
        png_error(png, "it is cut off");
    }
    memcpy(bytes, in->rest.data, size);
    in->rest = (cairn_bytes){in->rest.data + size, in->rest.size - size};
}

static bool read_size(decoder *in, cairn_heightfield *field)
{
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(in->png, in->info);
    field->columns = png_get_image_width(in->png, in->info);
    field->rows = png_get_image_height(in->png, in->info);
    const bool too_large =
        field->columns > CAIRN_MAX_HEIGHTFIELD_SIDE || field->rows > CAIRN_MAX_HEIGHTFIELD_SIDE;
    return (!too_large && field->columns >= 2 && field->rows >= 2) ||
           cairn_fail(in->error, too_large ? CAIRN_ERROR_LIMIT : CAIRN_ERROR_BAD_REQUEST,
                      "must be from 2 to %d pixels each way, not %u by %u",
                      CAIRN_MAX_HEIGHTFIELD_SIDE, field->columns, field->rows);
}

/* Packs three channels into one, in place. */
static bool keep_grey(decoder *in, const cairn_heightfield *field)
{
    for (size_t i = 0; i < cairn_heightfield_count(field); i++) {
        const uint16_t *pixel = &in->pixels[3 * i];
        if (pixel[0] != pixel[1] || pixel[0] != pixel[2]) {
            return cairn_refuse(in->error, "must be grey, but the pixel at %zu, %zu has a colour",
                                i % field->columns, i / field->columns);
        }
        in->pixels[i] = pixel[0];
    }
    return true;
}

static bool read_pixels(decoder *in, const cairn_heightfield *field)
{
    png_set_expand_16(in->png);
    png_set_strip_alpha(in->png);
    png_set_swap(in->png);
    const int passes = png_set_interlace_handling(in->png);
    png_read_update_info(in->png, in->info);
    const size_t channels = png_get_channels(in->png, in->info);
    in->pixels = cairn_allocate(channels * cairn_heightfield_count(field), sizeof *in->pixels);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < field->rows; row++) {
            png_read_row(in->png, (png_bytep)&in->pixels[row * channels * field->columns], NULL);
        }
    }
    return channels == 1 || keep_grey(in, field);
}

/* libpng reports a fault by jumping back here. */
static bool decode(decoder *in, cairn_heightfield *field)
{
    if (setjmp(png_jmpbuf(in->png))) {
        return false;
    }
    png_set_read_fn(in->png, in, on_read);
    return read_size(in, field) && read_pixels(in, field);
}

uint16_t *cairn_heightmap_decode(cairn_bytes file, cairn_heightfield *field, cairn_error *error)
{
    if (file.size < SIGNATURE_SIZE || png_sig_cmp(file.data, 0, SIGNATURE_SIZE) != 0) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "is not a PNG image");
        return NULL;
    }
    decoder in = {.rest = file, .error = error};
    in.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &in, on_error, on_warning);
    in.info = png_create_info_struct(in.png);
    if (!in.info) {
        cairn_out_of_memory();
    }
    const bool decoded = decode(&in, field);
    png_destroy_read_struct(&in.png, &in.info, NULL);
    if (!decoded) {
        free(in.pixels);
        return NULL;
    }
    field->samples = in.pixels;
    return in.pixels;
}
