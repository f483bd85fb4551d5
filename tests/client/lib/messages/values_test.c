#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

static const char document[] =
    "{'list': [0, 127, 200, 70000, 5000000000, -1, -100, -200, -70000, -5000000000, 0.5, 0.1,"
    " 1, 2, 3, 4, 5], 'yes': true, 'no': false, 'inner': {'word': 'stone'}}";

static const double listed[] = {0, 127, 200, 7e4, 5e9, -1, -100, -200, -7e4, -5e9, 0.5, 0.1};

Test(values, every_kind_is_read_in_place)
{
    cairn_buffer packed = {0};
    cairn_mock_pack(document, &packed);
    const cairn_client_value map = {packed.data, packed.size};
    const cairn_client_value list = cairn_client_value_get(map, "list");
    cr_assert_eq(cairn_client_value_count(list), 17);
    for (size_t i = 0; i < CAIRN_COUNT_OF(listed); i++) {
        const cairn_client_value item = cairn_client_value_at(list, i);
        cr_assert_eq(cairn_client_value_number(item, NAN), listed[i]);
        cr_assert_eq(cairn_client_value_unsigned(item, 42), i < 5 ? (uint64_t)listed[i] : 42);
    }
    cr_assert_eq(cairn_client_value_at(list, 17).size, 0);
    cr_assert(cairn_client_value_bool(cairn_client_value_get(map, "yes"), false));
    cr_assert_not(cairn_client_value_bool(cairn_client_value_get(map, "no"), true));
    cr_assert(cairn_client_value_bool(cairn_client_value_get(map, "absent"), true));

    size_t size = 0;
    const char *word = cairn_client_value_text(
        cairn_client_value_get(cairn_client_value_get(map, "inner"), "word"), &size);
    cr_assert(size == 5 && memcmp(word, "stone", size) == 0);
    cr_assert_null(cairn_client_value_text(list, &size));
    cr_assert_eq(cairn_client_value_get(list, "word").size, 0);
    cairn_buffer_free(&packed);
}

Test(values, one_that_is_cut_short_gives_the_fallback)
{
    cairn_buffer packed = {0};
    cairn_mock_pack(document, &packed);
    for (size_t size = 0; size < packed.size; size++) {
        const cairn_client_value map = {packed.data, size};
        cr_assert_eq(cairn_client_value_get(map, "inner").size, 0);
    }
    const cairn_client_value list =
        cairn_client_value_get((cairn_client_value){packed.data, packed.size}, "list");
    for (size_t i = 0; i < CAIRN_COUNT_OF(listed); i++) {
        cairn_client_value item = cairn_client_value_at(list, i);
        item.size--;
        cr_assert_eq(cairn_client_value_number(item, 42), 42);
    }
    cairn_buffer_free(&packed);
}
