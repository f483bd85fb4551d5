/* An array whose items keep their indices, with a list of the ones that are free. */
#pragma once

#include "common/containers/array.h"

/* The index of an item that is not in use, and not initialised. */
#define cairn_pool_take(array, free_list)                                                          \
    ((free_list)->count > 0                                                                        \
         ? cairn_array_pop(free_list)                                                              \
         : (cairn_array_reserve(array, (size_t)(array)->count + 1), (array)->count++))
