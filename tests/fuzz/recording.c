/* A recording, played and searched through libcairn-client. This also tries the library's reading
 * of what a server sends, since a recording holds just that. */
#include "client/lib/recording/format.h"
#include "common/os/file.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

#include <cairn/client.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        cairn_buffer out = {0};
        cairn_buffer_append_text(&out, CAIRN_RECORDING_MAGIC);
        cairn_buffer_append(&out, (const uint8_t[]){0, 0, 0, CAIRN_RECORDING_VERSION}, 4);
        cairn_fuzz_sample_stream(&out, encoding, 10);
        cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
        cairn_buffer_free(&out);
    }
}

static void check_frame(const cairn_client_frame *frame)
{
    CAIRN_FUZZ_REQUIRE(isfinite(frame->time));
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        const cairn_client_shape *shape = body->definition->shape;
        CAIRN_FUZZ_REQUIRE(isfinite(body->position.x + body->position.y + body->position.z));
        CAIRN_FUZZ_REQUIRE(isfinite(body->rotation.w) && isfinite(shape->reach));
        for (size_t corner = 0; corner < 3 * shape->triangle_count; corner++) {
            CAIRN_FUZZ_REQUIRE(shape->triangles[corner] < shape->vertex_count);
        }
    }
}

static double run_fast(void *seconds)
{
    return *(double *)seconds += 0.02;
}

static void play(cairn_client *client)
{
    for (int i = 0; i < 8; i++) {
        check_frame(cairn_client_sample(client));
        while (cairn_client_next_shown_event(client)) {
        }
    }
    cairn_client_seek(client, cairn_client_get_info(client)->duration);
    check_frame(cairn_client_sample(client));
    cairn_client_seek(client, 0);
    for (const cairn_client_frame *frame; (frame = cairn_client_next_state(client));) {
        check_frame(frame);
    }
}

void cairn_fuzz_one(cairn_bytes input)
{
    const int file = memfd_create("recording", 0);
    cairn_buffer content = cairn_fuzz_sealed_stream(input, CAIRN_RECORDING_HEADER_SIZE);
    CAIRN_FUZZ_REQUIRE(file >= 0 && cairn_write_all(file, content.data, content.size));
    cairn_buffer_free(&content);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    double seconds = 0;
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.memory_limit = 16 << 20;
    options.clock = run_fast;
    options.user = &seconds;
    cairn_client *client = cairn_client_open(path, &options);
    CAIRN_FUZZ_REQUIRE(client);
    play(client);
    cairn_client_destroy(client);
    close(file);
}
