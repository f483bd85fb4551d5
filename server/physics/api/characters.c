/* The API of a character. */
#include "server/physics/bodies/lifecycle.h"
#include "server/physics/state.h"

#include <assert.h>

static const cairn_body *character_body(const cairn_physics *physics, cairn_body_handle body)
{
    assert(cairn_body_exists(physics, body) && physics->bodies.items[body.slot].character);
    return &physics->bodies.items[body.slot];
}

bool cairn_character_set_input(cairn_physics *physics, cairn_body_handle body,
                               cairn_character_input input, cairn_error *error)
{
    if (!cairn_character_check_input(input, error)) {
        return false;
    }
    cairn_character_input *held = &character_body(physics, body)->character->input;
    const bool turns = input.has_facing && (!held->has_facing || held->facing != input.facing);
    if (cairn_input_walks(input) || input.jump || turns) {
        cairn_body_reset_sleep(physics, body.slot);
    }
    input.jump |= held->jump;
    *held = input;
    return true;
}

cairn_character_input cairn_character_get_input(const cairn_physics *physics,
                                                cairn_body_handle body)
{
    return character_body(physics, body)->character->input;
}

cairn_character_state cairn_character_get_state(const cairn_physics *physics,
                                                cairn_body_handle body)
{
    const cairn_body *found = character_body(physics, body);
    const cairn_body_handle ground = found->character->ground;
    cairn_character_state state = cairn_character_load_state(found);
    state.ground =
        cairn_body_exists(physics, ground) ? physics->bodies.items[ground.slot].properties.tag : 0;
    return state;
}
