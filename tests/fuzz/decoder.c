/* A stream of packed or plain states. What the decoder accepts must be what it promises. */
#include "proto/stream/decoder.h"
#include "proto/stream/frame.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"
#include "tests/server/replication/focus/country.h"

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    for (int i = 0; i < 4; i++) {
        cairn_buffer out = {0};
        cairn_fuzz_sample_stream(&out, i == 0 ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED,
                                 2 + 6 * i * i);
        cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
        cairn_buffer_free(&out);
    }
    for (int steps = 4; steps <= 64; steps *= 4) {
        cairn_buffer out = {0};
        cairn_fuzz_sample_chunked_stream(&out, steps);
        cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
        cairn_buffer_free(&out);
    }
    for (uint32_t i = 0; i < 3; i++) {
        cairn_buffer out = {0};
        country_sweep(&out, i == 0 ? CAIRN_VIEW_PLAIN : CAIRN_VIEW_CHUNKED, i == 1 ? 6 : 30);
        cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
        cairn_buffer_free(&out);
    }
}

static void check_changes(const cairn_decoder *decoder, const cairn_changes *changes)
{
    for (uint32_t i = 0; i < changes->added.count; i++) {
        cairn_error error;
        CAIRN_FUZZ_REQUIRE(cairn_decoder_find(decoder, changes->added.items[i].id));
        CAIRN_FUZZ_REQUIRE(cairn_document_check(cairn_changes_definition(changes, i),
                                                CAIRN_DOCUMENT_ANY_SIZE, &error));
    }
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        const cairn_row *row = &changes->rows.items[i];
        CAIRN_FUZZ_REQUIRE(cairn_decoder_find(decoder, row->id));
        CAIRN_FUZZ_REQUIRE(vec3_is_finite(position_to_vec3(row->pose.position)));
        CAIRN_FUZZ_REQUIRE(isfinite(quat_dot(row->pose.rotation, row->pose.rotation)));
        CAIRN_FUZZ_REQUIRE(vec3_is_finite(row->spin));
    }
}

static void decode(cairn_decoder *decoder, const cairn_message *message)
{
    cairn_decoded_state state;
    cairn_error error = {0};
    if (!cairn_decoder_read(decoder, message, &state, &error)) {
        cairn_fuzz_check_error(&error);
    } else if (state.changes) {
        check_changes(decoder, state.changes);
    }
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_decoder *decoder = cairn_decoder_create((cairn_decoder_limits){4096, 1 << 20});
    CAIRN_FUZZ_REQUIRE(decoder);
    cairn_buffer stream = cairn_fuzz_sealed_stream(input, 0);
    cairn_bytes rest = cairn_buffer_bytes(&stream);
    cairn_frame_reader reader = {0};
    cairn_bytes payload;
    cairn_error error;
    while (cairn_frame_next(&reader, &rest, CAIRN_MAX_SERVER_MESSAGE, &payload, &error) ==
           CAIRN_FRAME_READY) {
        cairn_message message;
        if (cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error)) {
            if (message.type == CAIRN_MESSAGE_STATE) {
                decode(decoder, &message);
            }
            cairn_message_free(&message);
        }
    }
    cairn_frame_reader_free(&reader);
    cairn_buffer_free(&stream);
    cairn_decoder_destroy(decoder);
}
