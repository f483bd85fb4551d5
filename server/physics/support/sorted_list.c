#include "server/physics/support/sorted_list.h"

#include <string.h>

enum {
    FEW_ENTRIES = 32,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

static void insertion_sort(cairn_sorted_entry *entries, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        const cairn_sorted_entry entry = entries[i];
        uint32_t place = i;
        for (; place > 0 && entries[place - 1].key > entry.key; place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = entry;
    }
}

static void sort_by_digit(const cairn_sorted_entry *from, cairn_sorted_entry *to, uint32_t count,
                          uint32_t shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[(from[i].key >> shift) % DIGITS + 1]++;
    }
    for (uint32_t digit = 0; digit < DIGITS; digit++) {
        next[digit + 1] += next[digit];
    }
    for (uint32_t i = 0; i < count; i++) {
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

static void radix_sort(cairn_sorted_entry *entries, cairn_sorted_entry *scratch, uint32_t count)
{
    uint64_t varying = 0;
    bool in_order = true;
    for (uint32_t i = 1; i < count; i++) {
        varying |= entries[i].key ^ entries[0].key;
        in_order &= entries[i - 1].key <= entries[i].key;
    }
    cairn_sorted_entry *from = entries;
    for (uint32_t shift = 0; shift < 64 && !in_order; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS != 0) {
            cairn_sorted_entry *to = from == entries ? scratch : entries;
            sort_by_digit(from, to, count, shift);
            from = to;
        }
    }
    if (from != entries) {
        memcpy(entries, from, count * sizeof *entries);
    }
}

void cairn_sorted_list_sort_from(cairn_sorted_list *list, uint32_t first)
{
    const uint32_t count = list->count - first;
    if (count > FEW_ENTRIES) {
        cairn_array_reserve(list, (size_t)list->count + count);
        radix_sort(list->items + first, list->items + list->count, count);
    } else if (count > 1) {
        insertion_sort(list->items + first, count);
    }
}

/* From the back, so that only the added entries need a copy. */
static void merge_added(cairn_sorted_list *list)
{
    uint32_t old = list->sorted;
    uint32_t added = list->count - old;
    cairn_array_reserve(list, (size_t)list->count + added);
    cairn_sorted_entry *items = list->items;
    const cairn_sorted_entry *copy =
        memcpy(items + list->count, items + old, added * sizeof *items);
    for (; added > 0; added--) {
        for (; old > 0 && items[old - 1].key > copy[added - 1].key; old--) {
            items[old + added - 1] = items[old - 1];
        }
        items[old + added - 1] = copy[added - 1];
    }
}

void cairn_sorted_list_sort(cairn_sorted_list *list)
{
    cairn_sorted_list_sort_from(list, list->sorted);
    if (list->sorted > 0 && list->sorted < list->count) {
        merge_added(list);
    }
    list->sorted = list->count;
}

void cairn_sorted_list_compact(cairn_sorted_list *list)
{
    uint32_t kept = 0;
    uint32_t kept_sorted = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const cairn_sorted_entry entry = list->items[i];
        list->items[kept] = entry;
        kept += entry.key != CAIRN_DROPPED_KEY;
        kept_sorted = i < list->sorted ? kept : kept_sorted;
    }
    list->count = kept;
    list->sorted = kept_sorted;
}
