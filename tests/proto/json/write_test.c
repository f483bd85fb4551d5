#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void expect_text(cairn_bytes packed, cairn_json_layout layout, const char *expected)
{
    cairn_buffer text = {0};
    cr_assert(cairn_json_write_packed(&text, packed, layout));
    cr_assert_str_eq(cairn_buffer_text(&text), expected);
    cairn_buffer_free(&text);
}

Test(json_write, bends_what_json_lacks)
{
    expect_text(BYTES("\x83\x07\xca\x7f\xc0\0\0\xc3\xc4\x02\x01\xff\x90\xc0"), CAIRN_JSON_ONE_LINE,
                "{\"7\": null, \"true\": \"01ff\", \"?\": null}");
}

Test(json_write, gives_a_float32_its_own_shortest_digits)
{
    expect_text(BYTES("\xca\x3d\xcc\xcc\xcd"), CAIRN_JSON_ONE_LINE, "0.1");
}

Test(json_write, keeps_text_as_text)
{
    expect_text(BYTES("\xa3\"\n\x1b"), CAIRN_JSON_ONE_LINE, "\"\\\"\\n\\u001b\"");
}

Test(json_write, breaks_only_what_does_not_fit_a_line)
{
#define LONG "\"123456789 123456789 123456789 123456789 123456789 \""
    cairn_buffer packed = {0};
    cairn_error error;
    cr_assert(
        cairn_json_to_msgpack(&packed, BYTES("{\"a\":[1,2],\"b\":[" LONG "," LONG "]}"), &error));
    expect_text(cairn_buffer_bytes(&packed), CAIRN_JSON_INDENTED,
                "{\n  \"a\": [1, 2],\n  \"b\": [\n    " LONG ",\n    " LONG "\n  ]\n}");
    cairn_buffer_free(&packed);
}

Test(json_write, refuses_what_is_not_msgpack)
{
    cairn_buffer text = {0};
    cr_assert_not(cairn_json_write_packed(&text, BYTES("\x92\x01"), CAIRN_JSON_ONE_LINE));
    cr_assert_eq(text.size, 0);
}
