#include "server/world/players/steering.h"

#include "proto/stream/play.h"
#include "server/world/characters.h"
#include "server/world/players/avatars.h"
#include "server/world/simulation/visibility.h"

static const cairn_simulation_body *owned(const cairn_simulation_body *body,
                                          const cairn_world_player *player)
{
    return body && cairn_metadata_is_owned_by(body->metadata, cairn_player_name(player)) ? body
                                                                                         : NULL;
}

/* The body of its last input while it owns that, or else its avatar. NULL if it has neither. */
static const cairn_simulation_body *steered_body(const cairn_world *world,
                                                 const cairn_world_player *player)
{
    const cairn_simulation_body *body =
        owned(cairn_simulation_body_by_id(world->sim, player->steered), player);
    return body ? body : cairn_avatar_of(world, player);
}

/* Does nothing unless it is a character. `body` may be NULL. */
static bool steer(cairn_world *world, const cairn_simulation_body *body, const cairn_input *input)
{
    const cairn_character_input move = {input->direction, input->facing, input->has_facing,
                                        input->jump};
    return body && cairn_world_move_character(world, body->id, move);
}

void cairn_steering_stop(cairn_world *world, cairn_world_player *player)
{
    cairn_world_move_character(world, player->steered, (cairn_character_input){0});
    steer(world, cairn_avatar_of(world, player), &(cairn_input){0});
    player->steered = CAIRN_NO_ID;
}

bool cairn_world_apply_input(cairn_world *world, cairn_id client, const cairn_input *input,
                             cairn_text body_name)
{
    cairn_world_player *player = cairn_roster_by_client(&world->roster, client);
    if (!player) {
        return false;
    }
    cairn_journal_recorder_add_input(world->recorder, client, input, body_name);
    const cairn_simulation *sim = world->sim;
    const bool names_body = body_name.size > 0 || input->body != CAIRN_NO_ID;
    const cairn_simulation_body *body =
        owned(input->body != CAIRN_NO_ID
                  ? cairn_simulation_body_by_id(sim, input->body)
                  : cairn_simulation_body_by_name(sim, names_body ? cairn_name_key(body_name)
                                                                  : player->avatar_key),
              player);
    const cairn_id steered = body ? body->id : CAIRN_NO_ID;
    if (player->steered != steered) {
        cairn_world_move_character(world, player->steered, (cairn_character_input){0});
    }
    player->steered = steered;
    return steer(world, body, input);
}

/* Gravity, and the forces that last into the next step. */
static cairn_vec3 acceleration_of(const cairn_simulation *sim, const cairn_simulation_body *body)
{
    const float mass = cairn_body_get_mass(sim->physics, cairn_simulation_handle(sim, body));
    cairn_vec3 force = {0};
    for (uint32_t i = 0; i < sim->forces.count; i++) {
        if (sim->forces.items[i].body == body->id) {
            force = vec3_add(force, sim->forces.items[i].force);
        }
    }
    const float scale = cairn_simulation_record(sim, body).def.properties.gravity_scale;
    return vec3_add_scaled(vec3_scale(cairn_physics_get_settings(sim->physics).gravity, scale),
                           force, mass > 0 ? 1 / mass : 0);
}

bool cairn_world_get_own(const cairn_world *world, cairn_id client, cairn_own *own)
{
    const cairn_simulation *sim = world->sim;
    const cairn_world_player *player = cairn_roster_by_client(&world->roster, client);
    const cairn_simulation_body *body = player ? steered_body(world, player) : NULL;
    const cairn_sight sight = {player ? ~player->hidden_layers : 0};
    if (!body || !cairn_sight_shows(&sight, sim, body->id)) {
        return false;
    }
    const cairn_body_handle handle = cairn_simulation_handle(sim, body);
    const cairn_body_state state = cairn_body_get_state(sim->physics, handle);
    *own = (cairn_own){.body = body->id,
                       .epoch = world->epoch,
                       .tick = sim->tick,
                       .pose = state.pose,
                       .velocity = state.velocity,
                       .teleports = body->teleports,
                       .gravity = acceleration_of(sim, body)};
    cairn_world_character character;
    if (cairn_world_get_character(world, body->id, &character)) {
        own->pose = character.state.pose;
        own->velocity = character.state.velocity;
        own->ground_velocity = character.state.ground_velocity;
        own->ground_normal = character.state.ground_normal;
        if (cairn_sight_shows(&sight, sim, character.state.ground)) {
            own->ground = character.state.ground;
            own->ground_pose = character.ground_pose;
        }
    }
    return true;
}
