#include "server/world/players/avatars.h"

#include "server/world/simulation/transaction.h"

const cairn_simulation_body *cairn_avatar_of(const cairn_world *world,
                                             const cairn_world_player *player)
{
    const cairn_simulation_body *body =
        cairn_simulation_body_by_name(world->sim, player->avatar_key);
    return body && cairn_metadata_is_owned_by(body->metadata, cairn_player_name(player)) ? body
                                                                                         : NULL;
}

bool cairn_avatars_provide(cairn_world *world, const cairn_world_player *player, cairn_error *error)
{
    const cairn_player_settings *settings = &world->scene.players;
    if (!cairn_player_settings_have_avatar(settings) || cairn_avatar_of(world, player)) {
        return true;
    }
    cairn_name storage;
    cairn_metadata model = *settings->avatar.metadata;
    model.owner = cairn_player_name(player);
    model.name = cairn_avatar_name(model.owner, &storage);
    cairn_body_record body = cairn_body_spec_copy(&settings->avatar, 0);
    body.identity.metadata = cairn_metadata_create(&model);
    const cairn_transaction empty = {.sim = world->sim, .limits = &world->config.limits};
    const bool fits = cairn_transaction_admit_body(&empty, body.identity, error);
    if (fits) {
        body.def.state.pose.position =
            settings->spawn_points.items[world->roster.spawns++ % settings->spawn_points.count];
        cairn_simulation_add_body(world->sim, body);
        cairn_simulation_sync(world->sim);
    }
    cairn_metadata_release(body.identity.metadata);
    return fits;
}

/* If there is no room for one, the player goes on without. */
static void respawn(cairn_world *world, const cairn_world_player *player)
{
    cairn_error ignored;
    cairn_avatars_provide(world, player, &ignored);
}

/* A scene that gives no avatars takes none away. */
static void forget(cairn_world *world, cairn_world_player *player)
{
    const cairn_simulation_body *avatar = cairn_avatar_of(world, player);
    if (avatar && cairn_player_settings_have_avatar(&world->scene.players)) {
        cairn_simulation_remove_body(world->sim, avatar->id);
    }
    cairn_roster_remove(&world->roster, player);
}

void cairn_avatars_begin_linger(cairn_world *world, cairn_world_player *player)
{
    const uint64_t ticks = (uint64_t)round(world->scene.players.linger * world->config.tick_rate);
    player->expires = world->sim->tick + ticks;
    if (ticks == 0 || !cairn_avatar_of(world, player)) {
        forget(world, player);
    }
}

static void adopt_avatars(cairn_world *world)
{
    const cairn_simulation *sim = world->sim;
    for (uint32_t slot = 0; slot < sim->bodies.count; slot++) {
        const cairn_simulation_body *body = &sim->bodies.items[slot];
        if (body->id != CAIRN_NO_ID && body->metadata->owner.size > 0 &&
            !cairn_roster_by_name(&world->roster, body->metadata->owner)) {
            cairn_avatars_begin_linger(world,
                                       cairn_roster_add(&world->roster, body->metadata->owner));
        }
    }
}

void cairn_avatars_restart(cairn_world *world)
{
    cairn_roster *roster = &world->roster;
    for (uint32_t i = roster->players.count; i-- > 0;) {
        if (roster->players.items[i].client == CAIRN_NO_ID) {
            cairn_roster_remove(roster, &roster->players.items[i]);
        }
    }
    for (uint32_t i = 0; i < roster->players.count; i++) {
        roster->players.items[i].steered = CAIRN_NO_ID;
        respawn(world, &roster->players.items[i]);
    }
    if (cairn_player_settings_have_avatar(&world->scene.players)) {
        adopt_avatars(world);
    }
}

void cairn_avatars_before_step(cairn_world *world)
{
    for (uint32_t i = 0; i < world->roster.players.count; i++) {
        cairn_world_player *player = &world->roster.players.items[i];
        const cairn_simulation_body *avatar = cairn_avatar_of(world, player);
        player->avatar = avatar ? avatar->id : CAIRN_NO_ID;
    }
}

void cairn_avatars_after_step(cairn_world *world)
{
    for (uint32_t i = world->roster.players.count; i-- > 0;) {
        cairn_world_player *player = &world->roster.players.items[i];
        if (player->client == CAIRN_NO_ID) {
            if (world->sim->tick >= player->expires) {
                forget(world, player);
            }
        } else if (player->avatar != CAIRN_NO_ID &&
                   !cairn_simulation_body_by_id(world->sim, player->avatar)) {
            respawn(world, player);
        }
    }
}
