/* Restores what belongs to clients: players, transient bodies and grabs. */
#include "server/world/checkpoint/restore.h"

#include "server/world/characters.h"

static bool read_id(cairn_fields list, uint32_t index, cairn_id *id)
{
    return (cairn_value_to_uint(cairn_value_at(list.map, index), id) && *id != CAIRN_NO_ID) ||
           cairn_refuse(list.error, "clients: do not fit the rest");
}

static bool read_player(cairn_fields in, cairn_text *name, cairn_world_player *player)
{
    uint64_t grants = 0;
    *player = (cairn_world_player){0};
    const bool read = cairn_fields_require(in, "name") &&
                      cairn_read_player_name(in, "name", name) &&
                      cairn_read_whole(in, "client", 0, UINT64_MAX, &player->client) &&
                      cairn_read_whole(in, "steered", 0, CAIRN_MAX_COUNTER, &player->steered) &&
                      cairn_read_whole(in, "expires", 0, UINT64_MAX, &player->expires) &&
                      cairn_read_whole(in, "grants", 0, UINT32_MAX, &grants);
    player->grants = (uint32_t)grants;
    return read;
}

static bool add_saved_player(cairn_roster *roster, cairn_text name, const cairn_world_player *saved,
                             cairn_error *error)
{
    if (cairn_roster_by_name(roster, name) || cairn_roster_has_client(roster, saved->client)) {
        return cairn_refuse(error, "name: is there twice");
    }
    cairn_world_player *player = cairn_roster_add(roster, name);
    player->steered = saved->steered;
    player->expires = saved->expires;
    player->grants = saved->grants;
    if (saved->client != CAIRN_NO_ID) {
        cairn_roster_connect(roster, saved->client, player);
    }
    return true;
}

/* What a player steered goes on if the player is still there, and otherwise stops. */
static void match_player(cairn_world *world, cairn_text name, const cairn_world_player *saved,
                         cairn_restored_clients clients)
{
    cairn_world_player *player = cairn_roster_by_name(&world->roster, name);
    if (player && player->client != CAIRN_NO_ID) {
        player->steered = saved->steered;
    } else if (saved->client != CAIRN_NO_ID) {
        cairn_name storage;
        const cairn_simulation_body *avatar = cairn_simulation_body_by_name(
            world->sim, cairn_name_key(cairn_avatar_name(name, &storage)));
        cairn_world_move_character(world, avatar ? avatar->id : CAIRN_NO_ID,
                                   (cairn_character_input){0});
        cairn_world_move_character(world, saved->steered, (cairn_character_input){0});
    } else if (player && clients == CAIRN_CLIENTS_PRESENT) {
        player->expires = saved->expires;
    }
}

static bool restore_players(cairn_world *world, cairn_fields list, cairn_restored_clients clients)
{
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        cairn_text name = {0};
        cairn_world_player saved;
        if (!read_player(cairn_fields_item(list, i), &name, &saved) ||
            (clients == CAIRN_CLIENTS_SAVED &&
             !add_saved_player(&world->roster, name, &saved, list.error))) {
            return cairn_fault_within(list.error, "players[%u]", i);
        }
        if (clients != CAIRN_CLIENTS_SAVED) {
            match_player(world, name, &saved, clients);
        }
    }
    return true;
}

static bool restore_joined(cairn_roster *roster, cairn_fields list)
{
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        cairn_id client = CAIRN_NO_ID;
        if (!read_id(list, i, &client)) {
            return false;
        }
        if (!cairn_roster_has_client(roster, client)) {
            cairn_roster_connect(roster, client, NULL);
        }
    }
    return true;
}

/* With no `owner`, they are abandoned. */
static bool restore_transients(cairn_world *world, cairn_world_client *owner, cairn_fields list)
{
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        cairn_id body = CAIRN_NO_ID;
        if (!read_id(list, i, &body)) {
            return false;
        }
        if (owner) {
            cairn_array_push(&owner->transients, body);
        } else {
            cairn_array_push(&world->abandoned, body);
        }
    }
    return true;
}

static bool restore_holdings(cairn_world *world, cairn_fields list, cairn_restored_clients clients)
{
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        const cairn_fields in = cairn_fields_item(list, i);
        cairn_id client = CAIRN_NO_ID;
        if (!cairn_fields_require(in, "client") ||
            !cairn_read_whole(in, "client", 1, UINT64_MAX, &client)) {
            return cairn_fault_within(in.error, "clients[%u]", i);
        }
        cairn_world_client *owner = clients == CAIRN_CLIENTS_SAVED || client == CAIRN_SCRIPT_CLIENT
                                        ? cairn_world_clients_open(&world->clients, client)
                                        : cairn_world_clients_find(&world->clients, client);
        if (!owner) {
            cairn_simulation_release(world->sim, client, CAIRN_NO_ID);
        }
        if (!restore_transients(world, owner, cairn_fields_at(in, "transients"))) {
            return false;
        }
    }
    return true;
}

static void drop_holdings(cairn_simulation *sim)
{
    cairn_simulation_release(sim, CAIRN_NO_ID, CAIRN_NO_ID);
    for (uint32_t slot = 0; slot < sim->bodies.count; slot++) {
        const cairn_simulation_body *body = &sim->bodies.items[slot];
        if (body->id != CAIRN_NO_ID && body->metadata->transient) {
            cairn_simulation_remove_body(sim, body->id);
        }
    }
}

bool cairn_restore_clients(cairn_world *world, cairn_fields in, cairn_restored_clients clients)
{
    if (clients == CAIRN_CLIENTS_GONE) {
        drop_holdings(world->sim);
    } else if (!restore_transients(world, NULL, cairn_fields_at(in, "abandoned")) ||
               !restore_holdings(world, cairn_fields_at(in, "clients"), clients)) {
        return false;
    }
    cairn_simulation_sync(world->sim);
    if (clients == CAIRN_CLIENTS_SAVED) {
        cairn_world_start_history(world);
        return restore_players(world, cairn_fields_at(in, "players"), clients) &&
               restore_joined(&world->roster, cairn_fields_at(in, "joined"));
    }
    cairn_world_open_simulation(world);
    return restore_players(world, cairn_fields_at(in, "players"), clients);
}
