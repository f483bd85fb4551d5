/* A typed, growable array. A zeroed one is empty. Growing moves the items. The macros evaluate
 * `array` more than once. Only the `try` forms report a lack of memory: see common/os/memory.h. */
#pragma once

#include "common/os/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define CAIRN_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be in parentheses */     \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

#define CAIRN_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* For the macros below. `items` points at the array's pointer. */
bool cairn_array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size);

void cairn_array_fit(void *items, uint32_t *capacity, uint32_t count, size_t item_size);

/* Gives back the memory beyond the count. */
#define cairn_array_shrink(array)                                                                  \
    cairn_array_fit(&(array)->items, &(array)->capacity, (array)->count, sizeof *(array)->items)

#define cairn_array_try_reserve(array, wanted)                                                     \
    ((size_t)(wanted) <= (array)->capacity ||                                                      \
     cairn_array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))

#define cairn_array_reserve(array, wanted)                                                         \
    (cairn_array_try_reserve(array, wanted) ? (void)0 : cairn_out_of_memory())

/* New items are not initialised. */
#define cairn_array_resize(array, new_count)                                                       \
    (cairn_array_reserve(array, new_count), (void)((array)->count = (new_count)))

/* The value must not read the array's count. */
#define cairn_array_push(array, ...)                                                               \
    (cairn_array_reserve(array, (size_t)(array)->count + 1),                                       \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define cairn_array_try_push(array, ...)                                                           \
    (cairn_array_try_reserve(array, (size_t)(array)->count + 1) &&                                 \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define cairn_array_pop(array) ((array)->items[--(array)->count])

/* Fills the gap with the last item. */
#define cairn_array_swap_remove(array, index)                                                      \
    ((void)((array)->items[index] = (array)->items[(array)->count - 1]), (void)(array)->count--)

#define cairn_array_free(array)                                                                    \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

typedef CAIRN_ARRAY(uint32_t) cairn_index_array;
