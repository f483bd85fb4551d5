#include "common/transport/websocket_reader.h"

#include "tests/support/route.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Reads in runs of `step` bytes, and writes a word for each event. */
static void transcribe(cairn_bytes stream, size_t step, size_t max_size, cairn_buffer *words)
{
    cairn_websocket_reader reader = {0};
    cairn_buffer message = {0};
    cairn_websocket_event event = {CAIRN_WEBSOCKET_WAITING};
    cairn_buffer_clear(words);
    for (size_t at = 0; at < stream.size && event.kind < CAIRN_WEBSOCKET_CLOSE; at += step) {
        cairn_bytes input = {stream.data + at, stream.size - at < step ? stream.size - at : step};
        do {
            cairn_error error;
            event = cairn_websocket_next(&reader, &message, &input, max_size, &error);
            if (event.kind >= CAIRN_WEBSOCKET_CLOSE) {
                cairn_buffer_printf(words, "%s:%u",
                                    event.kind == CAIRN_WEBSOCKET_CLOSE ? "close" : "fail",
                                    event.close_code);
            } else if (event.kind != CAIRN_WEBSOCKET_WAITING) {
                cairn_buffer_printf(words, "%s:%.*s ",
                                    event.kind == CAIRN_WEBSOCKET_PING ? "ping" : "message",
                                    (int)event.payload.size,
                                    event.payload.size > 0 ? (const char *)event.payload.data : "");
            }
        } while (event.kind == CAIRN_WEBSOCKET_MESSAGE || event.kind == CAIRN_WEBSOCKET_PING);
    }
    cairn_buffer_free(&message);
}

Test(websocket_reader, joins_fragments_around_control_frames_however_the_bytes_are_cut)
{
    cairn_buffer stream = {0};
    cairn_buffer words = {0};
    cairn_test_append_frame(&stream, 0x02, BYTES("one "));
    cairn_test_append_frame(&stream, 0x89, BYTES("there?"));
    cairn_test_append_frame(&stream, 0x00, BYTES(""));
    cairn_test_append_frame(&stream, 0x8a, BYTES("unasked"));
    cairn_test_append_frame(&stream, 0x80, BYTES("whole"));
    cairn_test_append_frame(&stream, 0x82, BYTES(""));
    cairn_test_append_frame(&stream, 0x89, BYTES(""));
    cairn_test_append_frame(&stream, 0x88,
                            BYTES("\x0f\xa0"
                                  "d\xc3\xa9j\xc3\xa0"));
    for (size_t step = 1; step <= stream.size; step++) {
        transcribe(cairn_buffer_bytes(&stream), step, 9, &words);
        cr_assert_str_eq(cairn_buffer_text(&words),
                         "ping:there? message:one whole message: ping: close:4000");
        transcribe(cairn_buffer_bytes(&stream), step, 8, &words);
        cr_assert_str_eq(cairn_buffer_text(&words), "ping:there? fail:1009");
    }
    cairn_buffer_free(&stream);
    cairn_buffer_free(&words);
}

Test(websocket_reader, reads_each_form_of_length)
{
    static const size_t SIZES[] = {125, 126, 65535, 65536};
    uint8_t *payload = memset(malloc(65536), 'x', 65536);
    cairn_buffer stream = {0};
    cairn_buffer words = {0};
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        cairn_buffer_clear(&stream);
        cairn_test_append_frame(&stream, 0x82, (cairn_bytes){payload, SIZES[i]});
        transcribe(cairn_buffer_bytes(&stream), 1001, SIZES[i], &words);
        cr_assert_eq(words.size, strlen("message: ") + SIZES[i]);
        cr_assert_eq(memcmp(words.data + strlen("message:"), payload, SIZES[i]), 0);
    }
    free(payload);
    cairn_buffer_free(&stream);
    cairn_buffer_free(&words);
}

Test(websocket_reader, answers_each_breach_with_its_status)
{
    const struct {
        cairn_bytes stream; /* with masks of zero */
        const char *words;
    } cases[] = {
        {BYTES("\x82\x01x"), "fail:1002"},
        {BYTES("\xc2\x80"), "fail:1002"},
        {BYTES("\x83\x80"), "fail:1002"},
        {BYTES("\x8b\x80"), "fail:1002"},
        {BYTES("\x80\x80"), "fail:1002"},
        {BYTES("\x02\x80\0\0\0\0\x82\x80"), "fail:1002"},
        {BYTES("\x09\x80"), "fail:1002"},
        {BYTES("\x89\xfe"), "fail:1002"},
        {BYTES("\x81\x80"), "fail:1003"},
        {BYTES("\x82\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0"), "fail:1009"},
        {BYTES("\x88\x80\0\0\0\0"), "close:1000"},
        {BYTES("\x88\x81\0\0\0\0\x03"), "fail:1002"},
        {BYTES("\x88\x82\0\0\0\0\x03\xed"), "fail:1002"},
        {BYTES("\x88\x83\0\0\0\0\x03\xe8\xff"), "fail:1007"},
    };
    cairn_buffer words = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        transcribe(cases[i].stream, 1, 100, &words);
        cr_assert_str_eq(cairn_buffer_text(&words), cases[i].words, "case %zu", i);
    }
    cairn_buffer_free(&words);
}
