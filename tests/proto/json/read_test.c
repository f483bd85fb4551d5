#include "common/containers/array.h"
#include "common/math/random.h"
#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void expect_value(cairn_bytes text, const char *expected)
{
    cairn_json json;
    cairn_error error;
    cairn_buffer written = {0};
    cr_assert(cairn_json_parse(&json, text, &error), "%s", error.message);
    cairn_json_write(&written, &json.root, CAIRN_JSON_ONE_LINE);
    cr_assert_str_eq(cairn_buffer_text(&written), expected);
    cairn_buffer_free(&written);
    cairn_json_free(&json);
}

static void expect_fault(cairn_bytes text, const char *start, const char *cause)
{
    cairn_json json;
    cairn_error error;
    cr_assert_not(cairn_json_parse(&json, text, &error));
    cr_assert(strncmp(error.message, start, strlen(start)) == 0 && strstr(error.message, cause) &&
                  !strchr(error.message, '\n'),
              "%s", error.message);
}

Test(json_read, keeps_values_and_the_order_of_keys)
{
    expect_value(BYTES("{\"z\":[1,-2,0.5,1e-9,true,null],\"a\":\"\\u00e9\\u0000\"}"),
                 "{\"z\": [1, -2, 0.5, 1e-9, true, null], \"a\": \"\xc3\xa9\\u0000\"}");
    expect_value(BYTES("[[], {}, \"\"]"), "[[], {}, \"\"]");
}

Test(json_read, allows_comments_and_trailing_commas)
{
    expect_value(BYTES("// \"a\n[1, /* 2, \n ] */ 3, // x\n ] // end"), "[1, 3]");
    expect_value(BYTES("{\"a\": {\"b\": [1,],}, /**/ }"), "{\"a\": {\"b\": [1]}}");
    expect_value(BYTES("[\"// /* ,]\", \"\\\\\", \"\\\",]\",]"),
                 "[\"// /* ,]\", \"\\\\\", \"\\\",]\"]");
    expect_value(BYTES("[1] // Latin-1: \xe9"), "[1]");
}

Test(json_read, takes_any_line_end_and_a_byte_order_mark)
{
    expect_value(BYTES("\xef\xbb\xbf[1, // a\r\n2, // b\r3, // c\r\r\n4]"), "[1, 2, 3, 4]");
    expect_fault(BYTES("[1,\r\n2,\r3,\r\r\n?]"), "line 4, column 1: ", "?");
}

Test(json_read, takes_utf16_of_either_order_with_or_without_a_mark)
{
    static const uint16_t UNITS[] = {0xfeff, '[', '"', 0xe9, 0xd83e, 0xdea8, '"', '\r', '\n', ']'};
    for (size_t form = 0; form < 4; form++) {
        uint8_t bytes[sizeof UNITS];
        for (size_t i = 0; i < CAIRN_COUNT_OF(UNITS); i++) {
            bytes[2 * i + form % 2] = (uint8_t)UNITS[i];
            bytes[2 * i + 1 - form % 2] = (uint8_t)(UNITS[i] >> 8);
        }
        const size_t skipped = form / 2 * 2;
        expect_value((cairn_bytes){bytes + skipped, sizeof bytes - skipped},
                     "[\"\xc3\xa9\xf0\x9f\xaa\xa8\"]");
    }
}

Test(json_read, names_the_place_of_a_fault)
{
    expect_fault(BYTES("/* a\nb */ {\"\xc3\xa9\" 1}"), "line 2, column 11: ", "':' expected");
    expect_fault(BYTES("{\"a\": 1,\n\"a\": 2}"), "line 2, ", "duplicate");
    expect_fault(BYTES("{\"mass\": NaN}"), "line 1, ", "after the key \"mass\"");
    expect_fault(BYTES("{\"mass\": 1e999}"), "line 1, ", "after the key \"mass\"");
    expect_fault(BYTES("[1,\n /* open"), "line 2, column 2: ", "never closed");
    expect_fault(BYTES("[1,,]"), "line 1, column 4: ", "','");
    expect_fault(BYTES("[1, 2\0]"), "line 1, column 6: ", "NUL");
    expect_fault(BYTES("[,]"), "line 1, column 2: ", "','");
    expect_fault(BYTES("{} {}"), "line 1, column 4: ", "end of file expected");
    expect_fault(BYTES(" // nothing\n"), "line 1, ", "empty");
    expect_fault(BYTES(""), "line 1, ", "empty");
}

Test(json_read, explains_an_encoding_that_it_cannot_read)
{
    expect_fault(BYTES("[\"caf\xe9\"]"), "line 1, ", "save the file as UTF-8");
    expect_fault(BYTES("\xff\xfe\0\0[\0\0\0]\0\0\0"), "", "UTF-32");
    expect_fault(BYTES("\xff\xfe[\0]"), "", "half a character");
    expect_fault(BYTES("\xff\xfe\n\0\x3e\xd8\"\0"), "line 2: ", "surrogate");
}

Test(json_read, bounds_the_depth)
{
    char text[2 * (CAIRN_JSON_MAX_DEPTH + 1) + 1] = "";
    memset(text, '[', CAIRN_JSON_MAX_DEPTH + 1);
    memset(text + CAIRN_JSON_MAX_DEPTH + 1, ']', CAIRN_JSON_MAX_DEPTH + 1);
    expect_fault(BYTES(text), "line 1, column 33: ", "deeper");
    text[sizeof text - 2] = '\0';
    expect_value((cairn_bytes){(const uint8_t *)text + 1, sizeof text - 3}, text + 1);
}

/* Gives the value as JSON, or the fault. */
static cairn_buffer outcome_of(cairn_bytes text)
{
    cairn_buffer packed = {0};
    cairn_buffer outcome = {0};
    cairn_error error;
    if (cairn_json_to_msgpack(&packed, text, &error)) {
        cr_assert(
            cairn_json_write_packed(&outcome, cairn_buffer_bytes(&packed), CAIRN_JSON_ONE_LINE));
    } else {
        cr_assert(packed.size == 0 && !strchr(error.message, '\n'));
        cairn_buffer_append_text(&outcome, error.message);
    }
    cairn_buffer_free(&packed);
    return outcome;
}

Test(json_read, a_large_text_is_read_like_a_small_one_however_it_is_damaged)
{
    static const char SAMPLE[] =
        "{\"a\": [1, 2.5,-3e1,true, [4], \"\xc3\xa9\",], // d\r\n"
        "\"b\": {\"a\": null, \"b\": {}}, \"\\u0001\": [], /* c */ \"\":7}";
    static const char DAMAGE[] = "\"\\/*,:[]{} 0a\n\r\xff";
    cairn_random random = {1};
    for (int round = 0; round < 1500; round++) {
        char text[sizeof SAMPLE];
        memcpy(text, SAMPLE, sizeof text);
        text[cairn_random_below(&random, sizeof text)] =
            DAMAGE[cairn_random_below(&random, sizeof DAMAGE)];
        cairn_buffer outcomes[2];
        for (int large = 0; large < 2; large++) {
            cairn_buffer padded = {0};
            cairn_buffer_printf(&padded, "%*s\n", large ? 20000 : 4, "");
            cairn_buffer_append(&padded, text, sizeof text - 1);
            outcomes[large] = outcome_of(cairn_buffer_bytes(&padded));
            cairn_buffer_free(&padded);
        }
        cr_assert_str_eq(cairn_buffer_text(&outcomes[0]), cairn_buffer_text(&outcomes[1]));
        cairn_buffer_free(&outcomes[0]);
        cairn_buffer_free(&outcomes[1]);
    }
}
