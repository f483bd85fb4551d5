#include "server/physics/support/roster.h"

#include <string.h>

enum {
    FEW_ENTRIES = 32,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

static void insertion_sort(cairn_roster_entry *entries, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        const cairn_roster_entry entry = entries[i];
        uint32_t place = i;
        for (; place > 0 && entries[place - 1].key > entry.key; place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = entry;
    }
}

static void sort_by_digit(const cairn_roster_entry *from, cairn_roster_entry *to, uint32_t count,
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

static void radix_sort(cairn_roster_entry *entries, cairn_roster_entry *scratch, uint32_t count)
{
    uint64_t varying = 0;
    bool in_order = true;
    for (uint32_t i = 1; i < count; i++) {
        varying |= entries[i].key ^ entries[0].key;
        in_order &= entries[i - 1].key <= entries[i].key;
    }
    cairn_roster_entry *from = entries;
    for (uint32_t shift = 0; shift < 64 && !in_order; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS != 0) {
            cairn_roster_entry *to = from == entries ? scratch : entries;
            sort_by_digit(from, to, count, shift);
            from = to;
        }
    }
    if (from != entries) {
        memcpy(entries, from, count * sizeof *entries);
    }
}

void cairn_roster_sort_from(cairn_roster *roster, uint32_t first)
{
    const uint32_t count = roster->count - first;
    if (count > FEW_ENTRIES) {
        cairn_array_reserve(roster, (size_t)roster->count + count);
        radix_sort(roster->items + first, roster->items + roster->count, count);
    } else if (count > 1) {
        insertion_sort(roster->items + first, count);
    }
}

/* From the back, so that only the added entries need a copy. */
static void merge_added(cairn_roster *roster)
{
    uint32_t old = roster->sorted;
    uint32_t added = roster->count - old;
    cairn_array_reserve(roster, (size_t)roster->count + added);
    cairn_roster_entry *items = roster->items;
    const cairn_roster_entry *copy =
        memcpy(items + roster->count, items + old, added * sizeof *items);
    for (; added > 0; added--) {
        for (; old > 0 && items[old - 1].key > copy[added - 1].key; old--) {
            items[old + added - 1] = items[old - 1];
        }
        items[old + added - 1] = copy[added - 1];
    }
}

void cairn_roster_settle(cairn_roster *roster)
{
    cairn_roster_sort_from(roster, roster->sorted);
    if (roster->sorted > 0 && roster->sorted < roster->count) {
        merge_added(roster);
    }
    roster->sorted = roster->count;
}

void cairn_roster_compact(cairn_roster *roster)
{
    uint32_t kept = 0;
    uint32_t kept_sorted = 0;
    for (uint32_t i = 0; i < roster->count; i++) {
        const cairn_roster_entry entry = roster->items[i];
        roster->items[kept] = entry;
        kept += entry.key != CAIRN_ROSTER_DROPPED;
        kept_sorted = i < roster->sorted ? kept : kept_sorted;
    }
    roster->count = kept;
    roster->sorted = kept_sorted;
}
