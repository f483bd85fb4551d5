/* A radix sort that skips the bytes in which no two ids differ. */
#include "proto/stream/model/id_order.h"

#include <string.h>

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    FEW_IDS = 32, /* sorted faster in place */
};

static void sort_by_digit(const cairn_id *ids, uint32_t count, uint32_t shift, uint32_t *order,
                          uint32_t *spare)
{
    uint32_t next[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[(ids[i] >> shift) % DIGITS + 1]++;
    }
    for (uint32_t digit = 1; digit < DIGITS; digit++) {
        next[digit] += next[digit - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        spare[next[(ids[order[i]] >> shift) % DIGITS]++] = order[i];
    }
    memcpy(order, spare, count * sizeof *order);
}

uint32_t *cairn_id_order(const void *items, uint32_t count, size_t item_size)
{
    uint32_t *order = calloc(2 * (size_t)count + 1, sizeof *order);
    cairn_id *ids = calloc((size_t)count + 1, sizeof *ids);
    if (!order || !ids) {
        free(order);
        free(ids);
        return NULL;
    }
    cairn_id differing = 0;
    bool sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&ids[i], (const uint8_t *)items + i * item_size, sizeof *ids);
        differing |= ids[i] ^ ids[0];
        sorted = sorted && (i == 0 || ids[i - 1] <= ids[i]);
        order[i] = i;
    }
    for (uint32_t shift = 0; !sorted && shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS != 0) {
            sort_by_digit(ids, count, shift, order, order + count);
        }
    }
    free(ids);
    return order;
}

static void sort_by_insertion(cairn_id *ids, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        const cairn_id id = ids[i];
        uint32_t place = i;
        for (; place > 0 && ids[place - 1] > id; place--) {
            ids[place] = ids[place - 1];
        }
        ids[place] = id;
    }
}

static bool sort_by_order(cairn_id *ids, uint32_t count)
{
    uint32_t *order = cairn_id_order(ids, count, sizeof *ids);
    cairn_id *sorted = order ? malloc(count * sizeof *ids) : NULL;
    const bool has_room = sorted != NULL;
    if (has_room) {
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = ids[order[i]];
        }
        memcpy(ids, sorted, count * sizeof *ids);
    }
    free(order);
    free(sorted);
    return has_room;
}

bool cairn_ids_sort(cairn_id_array *ids)
{
    if (ids->count <= FEW_IDS) {
        sort_by_insertion(ids->items, ids->count);
    } else if (!sort_by_order(ids->items, ids->count)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ids->count; i++) {
        if (i == 0 || ids->items[i] != ids->items[kept - 1]) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
    return true;
}

bool cairn_ids_contain(const cairn_id_array *ids, cairn_id id)
{
    uint32_t low = 0;
    uint32_t high = ids->count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (ids->items[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < ids->count && ids->items[low] == id;
}
