#include "common/containers/array.h"
#include "common/text/text.h"

#include <criterion/criterion.h>
#include <string.h>

typedef void appender(cairn_buffer *out, const char *text, size_t size);

static void expect_sized(appender *append, const char *text, size_t size, const char *expected)
{
    cairn_buffer out = {0};
    append(&out, text, size);
    cr_expect_str_eq(cairn_buffer_text(&out), expected);
    cairn_buffer_free(&out);
}

#define expect(append, literal, expected)                                                          \
    expect_sized(append, literal, sizeof(literal) - 1, expected)

Test(text, accepts_utf8_of_every_length)
{
    const char text[] = "a\0\xc2\x80\xe0\xa0\x80\xed\x9f\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf";
    cr_assert(cairn_utf8_is_valid(text, sizeof text - 1));
    cr_assert_not(cairn_utf8_is_valid(text, sizeof text - 2));
}

Test(text, refuses_what_is_not_utf8)
{
    const char *const bad[] = {"\x80",         "\xc1\xbf",         "\xe0\x9f\xbf",
                               "\xed\xa0\x80", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80",
                               "\xc3(",        "\xf8\x90\x80\x80", "\xff"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(bad); i++) {
        cr_expect_not(cairn_utf8_is_valid(bad[i], strlen(bad[i])), "case %zu", i);
    }
}

Test(text, cuts_between_characters)
{
    const size_t expected[] = {0, 1, 1, 1, 1, 5, 6, 6};
    for (size_t limit = 0; limit < CAIRN_COUNT_OF(expected); limit++) {
        cr_expect_eq(cairn_utf8_fit("a🪨b", 6, limit), expected[limit]);
    }
}

Test(text, escapes_json)
{
    expect(cairn_text_append_json, "", "\"\"");
    expect(cairn_text_append_json, "é\"\\\n\0\x1b\xff",
           "\"é\\\"\\\\\\n\\u0000\\u001b\xef\xbf\xbd\"");
}

Test(text, escapes_csv)
{
    expect(cairn_text_append_csv, "crate.1", "crate.1");
    expect(cairn_text_append_csv, "a,\"b\"\n", "\"a,\"\"b\"\"\n\"");
    expect(cairn_text_append_csv, "=1+1", "'=1+1");
    expect(cairn_text_append_csv, "@a,b", "\"'@a,b\"");
}

Test(text, spells_out_what_could_steer_a_terminal)
{
    expect(cairn_text_append_printable, "é \"q\"\r\n\x1b[2J\xc2\x9b\xe2\x80\xa8\xff",
           "é \"q\"\\r\\n\\u001b[2J\\u009b\\u2028\\xff");
}

Test(error, is_prefixed_and_cut_between_characters)
{
    char long_text[2 * CAIRN_ERROR_MESSAGE_SIZE + 1] = "";
    for (size_t i = 0; i + 1 < sizeof long_text; i++) {
        long_text[i] = "é"[i % 2];
    }
    cairn_error error;
    cr_assert_not(cairn_fail(&error, CAIRN_ERROR_NAME_TAKEN, "%s", long_text));
    cairn_error_prefix(&error, "line %d: ", 3);
    cr_assert_eq(strncmp(error.message, "line 3: éé", strlen("line 3: éé")), 0);
    cr_assert(cairn_utf8_is_valid(error.message, strlen(error.message)));
    cr_assert_str_eq(cairn_error_code_name(error.code), "name_taken");
}
