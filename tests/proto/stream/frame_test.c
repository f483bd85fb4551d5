#include "proto/stream/frame.h"

#include "common/containers/array.h"
#include "common/math/random.h"

#include <criterion/criterion.h>
#include <string.h>

static void write_frame(cairn_buffer *out, size_t size)
{
    const size_t start = cairn_frame_begin(out);
    for (size_t i = 0; i < size; i++) {
        cairn_buffer_append(out, &(uint8_t){(uint8_t)(size + i * 7)}, 1);
    }
    cairn_frame_end(out, start);
}

Test(frame, the_length_is_big_endian_and_leaves_itself_out)
{
    cairn_buffer out = {0};
    write_frame(&out, 0x10203);
    cr_assert_arr_eq(out.data, "\x00\x01\x02\x03", 4);
    cr_assert_eq(out.size, 4 + 0x10203);
    cairn_buffer_free(&out);
}

/* Frames again whatever comes out. The read is a copy, so that a sanitizer sees any overrun. */
static void feed(cairn_frame_reader *reader, cairn_bytes read, cairn_buffer *again)
{
    uint8_t *copy = cairn_duplicate(read.data, read.size);
    cairn_bytes input = {copy, read.size};
    cairn_bytes payload;
    cairn_error error;
    while (cairn_frame_next(reader, &input, 300, &payload, &error) == CAIRN_FRAME_READY) {
        const size_t start = cairn_frame_begin(again);
        cairn_buffer_append(again, payload.data, payload.size);
        cairn_frame_end(again, start);
    }
    free(copy);
}

Test(frame, payloads_survive_reads_of_any_size)
{
    static const uint32_t LONGEST_READS[] = {1, 3, 7, 100, 5000};
    cairn_random random = {1};
    cairn_buffer stream = {0};
    for (int i = 0; i < 200; i++) {
        write_frame(&stream, cairn_random_below(&random, i % 2 ? 301 : 3));
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(LONGEST_READS); i++) {
        cairn_frame_reader reader = {0};
        cairn_buffer again = {0};
        for (size_t at = 0; at < stream.size;) {
            size_t size = 1 + cairn_random_below(&random, LONGEST_READS[i]);
            size = size < stream.size - at ? size : stream.size - at;
            feed(&reader, (cairn_bytes){stream.data + at, size}, &again);
            at += size;
        }
        cr_assert_eq(again.size, stream.size);
        cr_assert_arr_eq(again.data, stream.data, stream.size);
        cr_assert_eq(reader.partial.capacity, 0, "an idle reader holds memory");
        cairn_buffer_free(&again);
    }
    cairn_buffer_free(&stream);
}

static cairn_frame_status read_once(cairn_frame_reader *reader, const char *bytes, size_t size,
                                    size_t max_size, cairn_error *error)
{
    cairn_bytes input = {(const uint8_t *)bytes, size};
    return cairn_frame_next(reader, &input, max_size, &(cairn_bytes){0}, error);
}

Test(frame, a_length_over_the_limit_fails_at_once)
{
    cairn_frame_reader reader = {0};
    cairn_error error;
    cr_assert_eq(read_once(&reader, "\0\0\0\2ab", 6, 2, &error), CAIRN_FRAME_READY);
    cr_assert_eq(read_once(&reader, "\0\0\0\2ab", 6, 1, &error), CAIRN_FRAME_FAILED);
    cr_assert_eq(read_once(&reader, "GE", 2, 1024, &error), CAIRN_FRAME_WAITING);
    cr_assert_eq(read_once(&reader, "T ", 2, 1024, &error), CAIRN_FRAME_FAILED);
    cr_assert_eq(error.code, CAIRN_ERROR_LIMIT);
    cr_assert(strstr(error.message, "1195725856 bytes is over the limit of 1024"));
    cairn_frame_reader_free(&reader);
}

Test(frame, a_promised_length_reserves_nothing)
{
    cairn_frame_reader reader = {0};
    cairn_error error;
    cr_assert_eq(read_once(&reader, "\x7f\0\0\0a", 5, SIZE_MAX, &error), CAIRN_FRAME_WAITING);
    cr_assert_leq(reader.partial.capacity, 1024);
    cairn_frame_reader_free(&reader);
}
