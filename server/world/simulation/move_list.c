/* The list of timed moves, with at most one for each body. */
#include "server/world/simulation/simulation.h"

void cairn_simulation_start_move(cairn_simulation *sim, cairn_timed_move move)
{
    cairn_simulation_drop_move(sim, move.body);
    cairn_index_map_put(&sim->moves_by_body, move.body, sim->moves.count);
    cairn_array_push(&sim->moves, move);
}

bool cairn_simulation_drop_move(cairn_simulation *sim, cairn_id body)
{
    const uint32_t index = cairn_index_map_get(&sim->moves_by_body, body);
    if (index == CAIRN_NO_INDEX) {
        return false;
    }
    cairn_index_map_put(&sim->moves_by_body, sim->moves.items[sim->moves.count - 1].body, index);
    cairn_index_map_remove(&sim->moves_by_body, body);
    cairn_array_swap_remove(&sim->moves, index);
    return true;
}
