/* A file of its own, so that a library can use the map and hold no code that ends the process. */
#include "common/containers/index_map.h"
#include "common/os/memory.h"

void cairn_index_map_put(cairn_index_map *map, uint64_t key, uint32_t index)
{
    if (!cairn_index_map_try_put(map, key, index)) {
        cairn_out_of_memory();
    }
}
