#include "client/ctl/readable.h"

#include "client/ctl/results.h"
#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <string.h>

static void assert_reads(void (*write)(cairn_buffer *, const msgpack_object *), const char *text,
                         const char *expected)
{
    cairn_json json;
    cairn_error error;
    cr_assert(cairn_json_parse(&json, (cairn_bytes){(const uint8_t *)text, strlen(text)}, &error));
    cairn_buffer out = {0};
    write(&out, &json.root);
    cr_assert_str_eq((const char *)out.data, expected);
    cairn_buffer_free(&out);
    cairn_json_free(&json);
}

Test(readable, a_map_is_two_columns)
{
    assert_reads(cairn_ctl_write_table,
                 "{\"id\": 2, \"position\": [0.123456, -1e-9, 3], \"asleep\": false,"
                 " \"step\": {\"p50\": 1.5, \"max\": 2}, \"joints\": [{\"a\": 1}, {\"a\": 2}]}",
                 "id        2\n"
                 "position  [0.1235, 0, 3]\n"
                 "asleep    no\n"
                 "step      p50 1.5, max 2\n"
                 "joints    a 1\n"
                 "          a 2\n");
}

Test(readable, a_long_list_is_cut_and_says_so)
{
    assert_reads(cairn_ctl_write_inline, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]",
                 "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, and 2 more]");
}

Test(readable, text_cannot_steer_the_terminal)
{
    assert_reads(cairn_ctl_write_table, "{\"name\": \"a\\u001b[2J\\nb\"}",
                 "name  a\\u001b[2J\\nb\n");
}

Test(readable, an_event_shows_names_beside_ids)
{
    assert_reads(cairn_ctl_write_event,
                 "{\"type\": \"contact_end\", \"tick\": 7, \"a\": 1, \"a_name\": \"floor\", "
                 "\"b\": 2}",
                 "tick 7  contact_end  a floor (1)  b 2\n");
}

Test(readable, status_gives_percentiles_of_lateness)
{
    assert_reads(cairn_ctl_write_status,
                 "{\"tick_lateness_us\": [[500, 98], [2000, 1], [90000, 1]], \"new\": 1}",
                 "new               1\n"
                 "tick_lateness_ms  p50 0.5, p99 2, max 90\n");
    assert_reads(cairn_ctl_write_status, "{\"tick\": 0, \"tick_lateness_us\": []}", "tick  0\n");
}

Test(readable, a_description_is_flat_and_gives_the_type)
{
    assert_reads(cairn_ctl_write_description,
                 "{\"id\": 2, \"mass\": 3, \"body\": {\"name\": \"a\", \"mass\": 3}}",
                 "id    2\nmass  3\ntype  dynamic\nname  a\n");
}
