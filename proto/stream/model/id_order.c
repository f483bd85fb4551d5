/* A radix sort that skips the bytes in which no two ids differ. */
#include "proto/stream/model/id_order.h"

#include "common/id.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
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
