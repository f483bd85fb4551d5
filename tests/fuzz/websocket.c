/* A client's frames. They give the same events however they are cut, within the limit on memory. */
#include "common/transport/websocket_reader.h"
#include "tests/fuzz/driver.h"
#include "tests/support/route.h"

#include <string.h>

enum {
    MAX_MESSAGE = 300
};

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    static const uint8_t PAYLOAD[130] = {0x03, 0xe8};
    static const uint8_t FRAMES[][2] = {{0x82, 130}, {0x02, 3}, {0x89, 2}, {0x00, 0},
                                        {0x8a, 1},   {0x80, 5}, {0x88, 4}};
    cairn_buffer stream = {0};
    for (size_t i = 0; i < sizeof FRAMES / sizeof *FRAMES; i++) {
        cairn_test_append_frame(&stream, FRAMES[i][0], (cairn_bytes){PAYLOAD, FRAMES[i][1]});
    }
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&stream));
    cairn_buffer_free(&stream);
}

static cairn_buffer transcribe(cairn_bytes stream, size_t step)
{
    cairn_websocket_reader reader = {0};
    cairn_buffer message = {0};
    cairn_buffer events = {0};
    cairn_websocket_event event = {CAIRN_WEBSOCKET_WAITING};
    cairn_error error;
    for (size_t at = 0; at < stream.size && event.kind < CAIRN_WEBSOCKET_CLOSE;) {
        cairn_bytes input = {stream.data + at, stream.size - at < step ? stream.size - at : step};
        event = cairn_websocket_next(&reader, &message, &input, MAX_MESSAGE, &error);
        at = (size_t)(input.data - stream.data);
        CAIRN_FUZZ_REQUIRE(message.size <= MAX_MESSAGE && event.payload.size <= MAX_MESSAGE);
        if (event.kind != CAIRN_WEBSOCKET_WAITING) {
            cairn_buffer_printf(&events, "%d %u:", event.kind, event.close_code);
            cairn_buffer_append(&events, event.payload.data, event.payload.size);
        }
    }
    if (event.kind == CAIRN_WEBSOCKET_FAILED) {
        cairn_fuzz_check_error(&error);
    }
    cairn_buffer_free(&message);
    return events;
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_buffer whole = transcribe(input, input.size);
    cairn_buffer cut = transcribe(input, 1 + input.size % 7);
    CAIRN_FUZZ_REQUIRE(whole.size == cut.size &&
                       (whole.size == 0 || memcmp(whole.data, cut.data, whole.size) == 0));
    cairn_buffer_free(&whole);
    cairn_buffer_free(&cut);
}
