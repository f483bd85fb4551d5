#include "server/world/characters.h"

#include "server/world/state.h"

static bool find_character(const cairn_simulation *sim, cairn_id id, cairn_body_handle *handle)
{
    const cairn_simulation_body *body = cairn_simulation_body_by_id(sim, id);
    if (body) {
        *handle = cairn_simulation_handle(sim, body);
    }
    return body && cairn_body_get_properties(sim->physics, *handle).is_character;
}

bool cairn_world_move_character(cairn_world *world, cairn_id body, cairn_character_input input)
{
    cairn_body_handle handle;
    cairn_error ignored;
    if (!find_character(world->sim, body, &handle) ||
        !cairn_character_set_input(world->sim->physics, handle, input, &ignored)) {
        return false;
    }
    cairn_simulation_sync(world->sim);
    return true;
}

bool cairn_world_get_character(const cairn_world *world, cairn_id body,
                               cairn_world_character *character)
{
    const cairn_simulation *sim = world->sim;
    cairn_body_handle handle;
    if (!find_character(sim, body, &handle)) {
        return false;
    }
    *character = (cairn_world_character){cairn_character_get_state(sim->physics, handle)};
    if (character->state.ground != CAIRN_NO_ID) {
        const cairn_body_handle ground = cairn_simulation_handle_of(sim, character->state.ground);
        character->ground_pose = cairn_body_get_state(sim->physics, ground).pose;
    }
    return true;
}
