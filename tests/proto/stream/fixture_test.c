/* format-1.stream is what `stream_sampler` printed when format 1 was released. Recordings hold such
 * streams, so it must be read the same for good: never make it again. */
#include "common/os/file.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>

static void check_stored_stream(const char *path)
{
    cairn_buffer stream = {0};
    cairn_error error;
    cr_assert(cairn_file_read(path, 1 << 20, &stream, &error), "%s", error.message);
    viewer client = viewer_start();
    viewer_read(&client, &stream);

    uint64_t definitions = 0; /* which the stream's own hashes leave out */
    for (uint32_t i = 0; i < client.bodies.count; i++) {
        definitions += client.bodies.items[i].definition_hash;
    }
    cr_assert_eq(client.states, 312);
    cr_assert_eq(client.verified, 15);
    cr_assert_eq(client.bodies.count, 21);
    cr_assert_eq(definitions, UINT64_C(0x50bb76a4e6213138));
    viewer_free(&client);
    cairn_buffer_free(&stream);
}

Test(fixture, format_1_is_still_read)
{
    check_stored_stream(CAIRN_SOURCE_DIR "/tests/proto/stream/format-1.stream");
}

/* The same world, from `stream_sampler --format-2`. Recordings hold these too. */
Test(fixture, format_2_is_still_read)
{
    check_stored_stream(CAIRN_SOURCE_DIR "/tests/proto/stream/format-2.stream");
}
