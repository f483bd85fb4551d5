/* An array whose items keep their indices, with a list of the ones that are free. */
#pragma once

#include "common/containers/array.h"

/* The index of an item that is not in use, and not initialised. */
#define cairn_pool_take(array, spare)                                                              \
    ((spare)->count > 0                                                                            \
         ? cairn_array_pop(spare)                                                                  \
         : (cairn_array_reserve(array, (size_t)(array)->count + 1), (array)->count++))
