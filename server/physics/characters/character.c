#include "server/physics/characters/character.h"

#include "server/physics/api/checks.h"
#include "server/physics/state.h"

bool cairn_character_check_input(cairn_character_input input, cairn_error *error)
{
    if (!vec3_is_finite(input.direction)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "direction: must be finite");
    }
    return cairn_check_range("facing", input.facing, -CAIRN_MAX_FACING, CAIRN_MAX_FACING,
                             " radians", error);
}

bool cairn_character_is_sound(const cairn_character *character, cairn_quat rotation)
{
    cairn_error ignored;
    return rotation.x == 0 && rotation.z == 0 &&
           cairn_character_check_input(character->input, &ignored) &&
           vec3_length(character->ground_velocity) <= CAIRN_LENGTH_TOLERANCE * CAIRN_MAX_SPEED &&
           vec3_length_squared(character->ground_normal) < 1 + CAIRN_UNIT_TOLERANCE;
}

cairn_character_state cairn_character_load_state(const cairn_body *body)
{
    const cairn_character *character = body->character;
    return (cairn_character_state){cairn_body_pose(body), body->velocity.linear,
                                   character->ground_velocity, character->ground_normal,
                                   cairn_obstacle_id(character->ground)};
}

void cairn_character_store_state(cairn_body *body, const cairn_character_state *state)
{
    cairn_character *character = body->character;
    body->rotation = state->pose.rotation;
    body->center = cairn_center_of(state->pose, body->measures);
    body->velocity = (cairn_twist){vec3_limit(state->velocity, CAIRN_MAX_SPEED)};
    character->ground = cairn_obstacle_handle(state->ground);
    character->ground_velocity = vec3_limit(state->ground_velocity, CAIRN_MAX_SPEED);
    character->ground_normal = state->ground_normal;
}

cairn_capsule_mover cairn_character_mover(const cairn_physics *physics, const cairn_body *body)
{
    const cairn_vec3 pull =
        vec3_limit(body->load.linear, CAIRN_MAX_SPEED / physics->dt / body->inverse_mass);
    return (cairn_capsule_mover){
        .capsule = body->properties.shape,
        .settings = body->properties.character,
        .gravity = vec3_add_scaled(cairn_body_gravity(body, physics->settings.gravity), pull,
                                   body->inverse_mass)};
}

void cairn_characters_steer(cairn_physics *physics)
{
    for (uint32_t i = 0; physics->characters.count > 0 && i < physics->awake.count; i++) {
        cairn_body *body = &physics->bodies.items[cairn_awake_slot(physics, i)];
        if (body->character) {
            const cairn_capsule_mover mover = cairn_character_mover(physics, body);
            cairn_character_state state = cairn_character_load_state(body);
            cairn_mover_steer(&mover, &state, body->character->input, physics->dt);
            cairn_character_store_state(body, &state);
        }
    }
}

bool cairn_character_walks_alone(const cairn_physics *physics, uint32_t slot, uint32_t ground)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_character *character = body->character;
    if (!character || !cairn_input_walks(character->input) || character->ground.slot != ground ||
        !cairn_body_exists(physics, character->ground) || cairn_is_dynamic(physics, ground) ||
        body->first_joint != CAIRN_NO_INDEX) {
        return false;
    }
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        const uint32_t other = cairn_pair_other(&physics->pairs.all.items[index], slot);
        if (cairn_is_dynamic(physics, other) && !physics->bodies.items[other].character) {
            return false;
        }
    }
    return true;
}

const cairn_sorted_list *cairn_character_list_neighbours(cairn_physics *physics, uint32_t slot,
                                                         bool with_characters)
{
    cairn_sorted_list *neighbours = &physics->characters.neighbours;
    cairn_sorted_list_clear(neighbours);
    for (uint32_t index = physics->bodies.items[slot].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        const cairn_pair *pair = &physics->pairs.all.items[index];
        const uint32_t other = cairn_pair_other(pair, slot);
        if ((pair->flags & (CAIRN_PAIR_LINKED | CAIRN_PAIR_BREAKABLE)) == CAIRN_PAIR_LINKED &&
            cairn_is_dynamic(physics, other) &&
            (with_characters || !physics->bodies.items[other].character)) {
            cairn_array_push(neighbours, (cairn_sorted_entry){.key = other, .index = index});
        }
    }
    cairn_sorted_list_sort(neighbours);
    return neighbours;
}

void cairn_characters_free(cairn_characters *characters)
{
    cairn_array_free(&characters->walkers);
    cairn_array_free(&characters->pushed);
    cairn_array_free(&characters->neighbours);
    cairn_array_free(&characters->near);
    cairn_array_free(&characters->obstacles);
}
