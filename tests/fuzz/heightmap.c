/* A PNG image. One that is accepted makes a height field. */
#include "server/world/formats/heightmap.h"
#include "common/geometry/shape.h"
#include "tests/fuzz/driver.h"

#include <zlib.h>

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12, /* its length, type and checksum */
};

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    cairn_fuzz_add_file(corpus, "heights.png");
}

static void repair_checksums(cairn_buffer *file)
{
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= file->size;) {
        uint8_t *chunk = file->data + at;
        const uint32_t length = (uint32_t)chunk[2] << 8 | chunk[3];
        at += CHUNK_OVERHEAD + length;
        const uLong checksum = at <= file->size ? crc32(0, chunk + 4, length + 4) : 0;
        for (uint32_t i = 0; at <= file->size && i < 4; i++) {
            file->data[at - 1 - i] = (uint8_t)(checksum >> 8 * i);
        }
    }
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_buffer file = {0};
    cairn_buffer_append(&file, input.data, input.size);
    repair_checksums(&file);
    cairn_shape_def def = {CAIRN_SHAPE_HEIGHTFIELD, .heightfield = {.cell = 1, .height = 10}};
    cairn_error error = {0};
    uint16_t *samples = cairn_heightmap_decode(cairn_buffer_bytes(&file), &def.heightfield, &error);
    if (samples) {
        cairn_shape *shape = cairn_shape_create(&def, &error);
        CAIRN_FUZZ_REQUIRE(shape != NULL);
        cairn_shape_release(shape);
    } else {
        cairn_fuzz_check_error(&error);
    }
    free(samples);
    cairn_buffer_free(&file);
}
