/* A checkpoint, whole and as a payload behind a sound frame. One that is restored must also run. */
#include "common/containers/hash.h"
#include "server/world/checkpoint/format.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    cairn_world *world = cairn_fuzz_sample_world();
    for (int i = 0; i < 3; i++) {
        cairn_checkpoint *checkpoint = cairn_checkpoint_capture(world, CAIRN_CHECKPOINT_RUNNING);
        cairn_fuzz_add(corpus, cairn_buffer_bytes(&checkpoint->payload));
        cairn_checkpoint_free(checkpoint);
        cairn_fuzz_exercise(world, 5);
    }
    cairn_world_destroy(world);
}

static void append_integer(cairn_buffer *file, uint64_t value, int size)
{
    for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) {
        cairn_buffer_append(file, &(uint8_t){(uint8_t)(value >> shift)}, 1);
    }
}

static cairn_buffer framed(cairn_bytes payload)
{
    cairn_buffer file = {0};
    cairn_buffer_append_text(&file, "CAIRNCKP");
    append_integer(&file, CAIRN_CHECKPOINT_VERSION, 4);
    append_integer(&file, payload.size % 2, 4);
    append_integer(&file, payload.size, 8);
    const uint64_t header_hash = cairn_hash_bytes(0, file.data, file.size);
    cairn_buffer_append(&file, payload.data, payload.size);
    append_integer(&file, cairn_hash_bytes(header_hash, payload.data, payload.size), 8);
    return file;
}

static void restore(cairn_bytes file)
{
    const cairn_world_config config = cairn_fuzz_config();
    cairn_error error = {0};
    cairn_world *world = cairn_checkpoint_restore(file, &config, &error);
    if (world) {
        cairn_fuzz_exercise(world, 3);
        cairn_world_destroy(world);
    } else {
        cairn_fuzz_check_error(&error);
    }
}

void cairn_fuzz_one(cairn_bytes input)
{
    restore(input);
    cairn_buffer file = framed(input);
    cairn_bytes payload;
    cairn_error error;
    CAIRN_FUZZ_REQUIRE(cairn_checkpoint_unwrap(cairn_buffer_bytes(&file), &payload, &error));
    restore(cairn_buffer_bytes(&file));
    cairn_buffer_free(&file);
}
