#include "proto/value/document.h"

#include "common/containers/array.h"
#include "common/math/random.h"
#include "proto/value/writer.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void assert_refused(cairn_bytes bytes, cairn_document_limits limits, cairn_error_code code,
                           const char *words)
{
    cairn_document document;
    cairn_error error;
    cr_assert_not(cairn_document_parse(bytes, limits, &document, &error), "accepted: %s", words);
    cr_assert_eq(error.code, code, "%s", error.message);
    cr_assert(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
    cr_assert_null(document.values);
}

static void assert_malformed(cairn_bytes bytes, const char *words)
{
    assert_refused(bytes, CAIRN_DOCUMENT_ANY_SIZE, CAIRN_ERROR_BAD_REQUEST, words);
}

static bool parses(cairn_bytes bytes, cairn_document_limits limits)
{
    cairn_document document;
    cairn_error error;
    const bool is_parsed = cairn_document_parse(bytes, limits, &document, &error);
    cairn_document_free(&document);
    return is_parsed;
}

Test(document, faults_are_named_with_their_place)
{
    assert_malformed((cairn_bytes){0}, "no value");
    assert_malformed(BYTES("\x92\x01\xc1"), "byte 2 has no known type");
    assert_malformed(BYTES("\x92\x01\xa3xy"), "byte 2 runs past the end");
    assert_malformed(BYTES("\x01\x02\x03"), "2 bytes follow");
}

Test(document, a_count_is_held_against_the_bytes_present)
{
    assert_malformed(BYTES("\xdd\xff\xff\xff\xff"), "byte 0 runs past the end");
    assert_malformed(BYTES("\xdf\x80\x00\x00\x00"), "byte 0 runs past the end");
    assert_malformed(BYTES("\xc9\xff\xff\xff\xff\x01"), "byte 0 runs past the end");
    /* Each of these counts fits what follows, but not all of them together. */
    assert_malformed(BYTES("\x93\x93\x93\x01\x02\x03"), "byte 6 runs past the end");
}

Test(document, strings_and_keys_must_be_utf8_but_binary_need_not)
{
    assert_malformed(BYTES("\xa2\xc0\x80"), "byte 0 is not UTF-8");
    assert_malformed(BYTES("\x81\xa3\xed\xa0\x80\x01"), "byte 1 is not UTF-8");
    cr_assert(parses(BYTES("\xa4\xf0\x9f\xaa\xa8"), CAIRN_DOCUMENT_ANY_SIZE));
    cr_assert(parses(BYTES("\xc4\x02\xc0\x80"), CAIRN_DOCUMENT_ANY_SIZE));
}

Test(document, each_limit_admits_its_own_value_and_no_more)
{
    const cairn_bytes five_values = BYTES("\x81\xa1k\x92\x01\x02");
    cr_assert(parses(five_values, (cairn_document_limits){6, 2, 5}));
    assert_refused(five_values, (cairn_document_limits){5, 2, 5}, CAIRN_ERROR_LIMIT, "6 bytes");
    assert_refused(five_values, (cairn_document_limits){6, 1, 5}, CAIRN_ERROR_LIMIT, "deeper");
    assert_refused(five_values, (cairn_document_limits){6, 2, 4}, CAIRN_ERROR_LIMIT, "5 values");
}

Test(document, depth_stops_where_the_parsers_stack_does)
{
    uint8_t nest[CAIRN_DOCUMENT_MAX_DEPTH + 2];
    memset(nest, 0x91, sizeof nest);
    nest[sizeof nest - 1] = 0xc0;
    const cairn_document_limits generous = {SIZE_MAX, 1000, SIZE_MAX};
    cr_assert(parses((cairn_bytes){nest + 1, sizeof nest - 1}, generous));
    assert_refused((cairn_bytes){nest, sizeof nest}, generous, CAIRN_ERROR_LIMIT, "limit of 32");
}

Test(document, every_first_byte_has_the_length_that_msgpack_gives_it)
{
    for (uint32_t first = 0; first <= UINT8_MAX; first++) {
        const uint8_t bytes[40] = {(uint8_t)first};
        msgpack_unpacked unpacked;
        msgpack_unpacked_init(&unpacked);
        size_t size = 0;
        const bool is_valid =
            msgpack_unpack_next(&unpacked, (const char *)bytes, sizeof bytes, &size) > 0;
        msgpack_unpacked_destroy(&unpacked);

        cairn_bytes value = {0};
        cr_assert_eq(cairn_bytes_take_value(&(cairn_bytes){bytes, sizeof bytes}, &value), is_valid);
        cr_assert(!is_valid || value.size == size, "first byte %#x", first);
    }
}

static void write_random_value(cairn_buffer *out, cairn_random *random, uint32_t depth)
{
    static const char text[300] = "a cairn marks the way";
    const uint64_t bits = cairn_random_next(random) >> cairn_random_below(random, 64);
    const uint32_t count = cairn_random_below(random, depth > 1 ? 4 : 20);
    const uint32_t kind = cairn_random_below(random, depth > 0 ? 8 : 6);
    if (kind == 0) {
        cairn_write_uint(out, bits);
    } else if (kind == 1) {
        cairn_write_int(out, -(int64_t)(bits / 2));
    } else if (kind == 2) {
        cairn_write_real(out, (double)bits / 8);
    } else if (kind == 3) {
        cairn_write_text(out, (cairn_text){text, bits % sizeof text});
    } else if (kind == 4) {
        cairn_write_binary(out, (cairn_bytes){(const uint8_t *)text, bits % sizeof text});
    } else if (kind == 5) {
        cairn_write_bool(out, bits % 2);
    } else {
        (kind == 6 ? cairn_write_array : cairn_write_map)(out, count);
        for (uint32_t i = 0; i < count * (kind - 5); i++) {
            write_random_value(out, random, depth - 1);
        }
    }
}

static bool is_written_back(cairn_bytes bytes)
{
    cairn_document document;
    cairn_error error;
    cairn_buffer again = {0};
    if (cairn_document_parse(bytes, CAIRN_DOCUMENT_ANY_SIZE, &document, &error)) {
        cairn_write_value(&again, &document.root);
    }
    const bool is_same =
        again.data && again.size == bytes.size && memcmp(again.data, bytes.data, bytes.size) == 0;
    cairn_buffer_free(&again);
    cairn_document_free(&document);
    return is_same;
}

Test(document, random_values_come_back_whole_and_are_refused_when_cut)
{
    cairn_random random = {1};
    cairn_buffer out = {0};
    uint32_t faults = 0;
    for (int round = 0; round < 3000; round++) {
        cairn_buffer_clear(&out);
        write_random_value(&out, &random, 4);
        const cairn_bytes cut = {out.data, cairn_random_below(&random, (uint32_t)out.size)};
        faults += !is_written_back(cairn_buffer_bytes(&out));
        faults += parses(cut, CAIRN_DOCUMENT_ANY_SIZE);
    }
    cr_assert_eq(faults, 0);
    cairn_buffer_free(&out);
}

/* Whether it parses, and is written again, as it is by msgpack-c. */
static bool agrees_with_msgpack_c(cairn_bytes bytes)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    msgpack_sbuffer theirs = {0};
    if (msgpack_unpack_next(&unpacked, (const char *)bytes.data, bytes.size, NULL) > 0) {
        msgpack_pack_object(&(msgpack_packer){&theirs, msgpack_sbuffer_write}, unpacked.data);
    }
    cairn_document document;
    cairn_error error;
    cairn_buffer ours = {0};
    if (cairn_document_parse(bytes, CAIRN_DOCUMENT_ANY_SIZE, &document, &error)) {
        cairn_write_value(&ours, &document.root);
    }
    const bool agrees = ours.data && theirs.data && ours.size == theirs.size &&
                        memcmp(ours.data, theirs.data, ours.size) == 0 &&
                        document.root.type == unpacked.data.type;
    cairn_buffer_free(&ours);
    cairn_document_free(&document);
    msgpack_sbuffer_destroy(&theirs);
    msgpack_unpacked_destroy(&unpacked);
    return agrees;
}

Test(document, whatever_passes_the_check_is_parsed_as_msgpack_c_does)
{
    cairn_random random = {2};
    cairn_buffer out = {0};
    uint32_t passed = 0;
    uint32_t disagreements = 0;
    for (int round = 0; round < 20000; round++) {
        cairn_buffer_clear(&out);
        write_random_value(&out, &random, 3);
        const uint32_t place = cairn_random_below(&random, (uint32_t)out.size);
        out.data[place] = (uint8_t)cairn_random_next(&random);
        cairn_error error;
        const cairn_bytes bytes = cairn_buffer_bytes(&out);
        const bool passes = cairn_document_check(bytes, CAIRN_DOCUMENT_ANY_SIZE, &error);
        passed += passes;
        disagreements +=
            passes ? !agrees_with_msgpack_c(bytes) : parses(bytes, CAIRN_DOCUMENT_ANY_SIZE);
    }
    cr_assert_eq(disagreements, 0);
    cr_assert(passed > 2000 && passed < 18000, "%u passed", passed);
    cairn_buffer_free(&out);
}

Test(document, a_map_can_be_walked_without_a_tree)
{
    cairn_bytes rest = BYTES("\x81\xa2id\x92\x01\x90\xc0");
    uint32_t pairs = 0;
    cairn_bytes key;
    cairn_bytes value;
    cr_assert(cairn_bytes_take_map(&rest, &pairs) && pairs == 1);
    cr_assert(cairn_bytes_take_string(&rest, &key) && key.size == 2 && key.data[0] == 'i');
    cr_assert(cairn_bytes_take_value(&rest, &value) && value.size == 3 && rest.size == 1);
    cr_assert_not(cairn_bytes_take_map(&rest, &pairs));
}
