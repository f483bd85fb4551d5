#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/containers/index_map.h"
#include "common/math/random.h"

#include <criterion/criterion.h>
#include <string.h>

Test(array, keeps_its_items_as_it_grows)
{
    cairn_index_array array = {0};
    for (uint32_t i = 0; i < 1000; i++) {
        cairn_array_push(&array, i * 3);
    }
    for (uint32_t i = 0; i < 1000; i++) {
        cairn_array_swap_remove(&array, 0);
        cairn_array_push(&array, i);
        cr_assert_eq(cairn_array_pop(&array), i);
        if (array.count > 0) {
            cr_assert_eq(array.items[0], array.count * 3);
        }
    }
    cr_assert_eq(array.count, 0);
    cairn_array_free(&array);
    cr_assert(!array.items && array.capacity == 0);
}

Test(array, is_unchanged_by_a_request_that_it_cannot_meet)
{
    cairn_index_array array = {0};
    cr_assert(cairn_array_try_push(&array, 7));
    size_t too_many = (size_t)UINT32_MAX + 1;
    cr_assert_not(cairn_array_try_reserve(&array, too_many));
    cr_assert(array.count == 1 && array.items[0] == 7);
    cairn_array_free(&array);
}

Test(buffer, appends_and_consumes)
{
    cairn_buffer buffer = {0};
    cr_assert_str_eq(cairn_buffer_text(&buffer), "");
    cairn_buffer_append(&buffer, "ab", 2);
    cairn_buffer_printf(&buffer, "%0100d", 7);
    cairn_buffer_consume(&buffer, 100);
    cairn_buffer_append_text(&buffer, "!");
    cr_assert_eq(buffer.size, 3);
    cr_assert_str_eq(cairn_buffer_text(&buffer), "07!");
    cairn_buffer_free(&buffer);
}

Test(buffer, stays_failed_until_cleared)
{
    cairn_buffer buffer = {0};
    cairn_buffer_append_text(&buffer, "a");
    cr_assert_not(cairn_buffer_reserve(&buffer, SIZE_MAX));
    cairn_buffer_append_text(&buffer, "b");
    cairn_buffer_printf(&buffer, "c");
    cr_assert(buffer.failed && buffer.size == 1);
    cairn_buffer_clear(&buffer);
    cairn_buffer_append_text(&buffer, "d");
    cr_assert_str_eq(cairn_buffer_text(&buffer), "d");
    cairn_buffer_free(&buffer);
}

Test(index_map, agrees_with_a_plain_array_under_churn)
{
    enum {
        KEYS = 300
    };
    uint32_t expected[KEYS];
    memset(expected, 0xff, sizeof expected);
    cairn_index_map map = {0};
    cairn_random random = {1};
    for (uint32_t round = 0; round < 5000; round++) {
        const uint32_t key = cairn_random_below(&random, KEYS);
        expected[key] = cairn_random_below(&random, 2) ? round : CAIRN_NO_INDEX;
        if (expected[key] == CAIRN_NO_INDEX) {
            cairn_index_map_remove(&map, key + 1);
        } else {
            cairn_index_map_put(&map, key + 1, round);
        }
        uint32_t live = 0;
        uint32_t wrong = 0;
        for (uint32_t i = 0; i < KEYS; i++) {
            live += expected[i] != CAIRN_NO_INDEX;
            wrong += cairn_index_map_get(&map, i + 1) != expected[i];
        }
        cr_assert(wrong == 0 && map.count == live, "round %u", round);
    }
    cairn_index_map_clear(&map);
    cr_assert_eq(cairn_index_map_get(&map, 1), CAIRN_NO_INDEX);
    cairn_index_map_free(&map);
}

/* Stored files hold these hashes, so the values may never change. */
Test(hash, is_splitmix64)
{
    cairn_random random = {0};
    cr_assert_eq(cairn_random_next(&random), 0xe220a8397b1dcdafU);
    cr_assert_eq(cairn_random_next(&random), 0x6e789e6aa1b965f4U);
    cr_assert_eq(cairn_hash_word(0, 0), 0xe220a8397b1dcdafU);
}

Test(hash, tells_apart_length_and_order)
{
    cr_assert_neq(cairn_hash_bytes(0, "\0a", 2), cairn_hash_bytes(0, "a", 1));
    cr_assert_neq(cairn_hash_bytes(0, "aaaaaaaabbbbbbbb", 16),
                  cairn_hash_bytes(0, "bbbbbbbbaaaaaaaa", 16));
}

Test(random, covers_its_range_evenly)
{
    cairn_random random = {2};
    int hits[4] = {0};
    double sum = 0;
    for (int i = 0; i < 4000; i++) {
        hits[cairn_random_below(&random, 4)]++;
        sum += cairn_random_between(&random, 2, 4);
    }
    for (int i = 0; i < 4; i++) {
        cr_assert(hits[i] > 900 && hits[i] < 1100);
    }
    cr_assert_float_eq(sum / 4000, 3, 0.05);
}
