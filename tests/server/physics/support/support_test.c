#include "server/physics/support/sorted_list.h"
#include "server/physics/support/workers.h"
#include "tests/server/physics/fixture.h"

Test(sorted_list, it_stays_in_order_as_entries_come_and_go)
{
    cairn_random random = {8};
    cairn_sorted_list list = {0};
    uint64_t sum = 0;
    for (int round = 0; round < 200; round++) {
        for (uint32_t left = cairn_random_below(&random, 100); left > 0; left--) {
            const uint64_t key = cairn_random_next(&random) >> (1 + round % 60);
            cairn_array_push(&list, (cairn_sorted_entry){key, (uint32_t)key});
            sum += key;
        }
        for (uint32_t i = cairn_random_below(&random, 9); i < list.count; i += 9) {
            sum -= list.items[i].key;
            list.items[i].key = CAIRN_DROPPED_KEY;
        }
        cairn_sorted_list_compact(&list);
        cairn_sorted_list_sort(&list);
        uint64_t left = sum;
        bool sound = true;
        for (uint32_t i = 0; i < list.count; i++) {
            sound &= list.items[i].index == (uint32_t)list.items[i].key &&
                     (i == 0 || list.items[i - 1].key <= list.items[i].key);
            left -= list.items[i].key;
        }
        cr_assert(sound && left == 0, "round %d", round);
    }
    cairn_array_free(&list);
}

static void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        ((uint32_t *)context)[i]++;
    }
}

Test(workers, every_item_of_every_loop_is_done_once)
{
    enum {
        ITEMS = 500
    };
    cairn_error error;
    cairn_workers *workers = cairn_workers_create(3, &error);
    cr_assert(workers);
    uint32_t visits[ITEMS] = {0};
    for (uint32_t count = 0; count <= ITEMS; count++) {
        cairn_workers_run(workers, count_visits, visits, count, 1 + count % 7);
        if (count % 50 == 0) {
            cairn_workers_rest(workers);
        }
    }
    for (uint32_t i = 0; i < ITEMS; i++) {
        cr_assert_eq(visits[i], ITEMS - i);
    }
    cairn_workers_destroy(workers);
}
