#include "server/world/players/membership.h"

#include "server/world/players/avatars.h"
#include "server/world/players/rights.h"
#include "server/world/players/steering.h"

static void post(cairn_world *world, cairn_roster_event type, cairn_id client, cairn_bytes data,
                 cairn_audience audience)
{
    const cairn_world_player *player = cairn_roster_by_client(&world->roster, client);
    cairn_buffer *item = &world->events.item;
    cairn_buffer_clear(item);
    cairn_map_builder map = cairn_map_open(item);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_EVENT_NAMES[type]);
    cairn_write_uint(cairn_map_key(&map, "tick"), world->sim->tick);
    if (client != CAIRN_SCRIPT_CLIENT) {
        cairn_write_uint(cairn_map_key(&map, "client"), client);
    }
    if (player) {
        cairn_map_put_name(&map, "player", cairn_player_name(player));
    }
    if (data.size > 0) {
        cairn_map_put_packed(&map, "data", data);
    }
    cairn_map_close(&map);
    cairn_event_bus_post(&world->events, type, cairn_buffer_bytes(item), audience);
    if (type == CAIRN_EVENT_MESSAGE) {
        cairn_event_bus_post(&world->message_events, type, cairn_buffer_bytes(item), audience);
    }
}

void cairn_membership_post_message(cairn_world *world, cairn_id sender, cairn_bytes data,
                                   cairn_audience audience)
{
    post(world, CAIRN_EVENT_MESSAGE, sender, data, audience);
}

static void announce(cairn_world *world, cairn_roster_event type, cairn_id client)
{
    post(world, type, client, (cairn_bytes){0}, (cairn_audience){.needs_control = true});
}

/* Leaves a player on the roster, away. */
static void disconnect(cairn_world *world, cairn_id client)
{
    cairn_world_player *player = cairn_roster_by_client(&world->roster, client);
    if (player) {
        cairn_steering_stop(world, player);
    }
    announce(world, CAIRN_EVENT_CLIENT_LEAVE, client);
    cairn_roster_disconnect(&world->roster, client);
}

void cairn_membership_end(cairn_world *world, cairn_id client)
{
    cairn_world_player *player = cairn_roster_by_client(&world->roster, client);
    if (cairn_roster_has_client(&world->roster, client)) {
        disconnect(world, client);
    }
    if (player) {
        cairn_avatars_begin_linger(world, player);
    }
}

void cairn_membership_dismiss(cairn_world *world, cairn_id client, cairn_error_code cause)
{
    if (cairn_roster_has_client(&world->roster, client)) {
        cairn_array_push(&world->roster.dismissals, (cairn_dismissal){client, cause});
        cairn_membership_end(world, client);
    }
}

/* Gives the player with its avatar, and with no connection. */
static cairn_world_player *admit_player(cairn_world *world, cairn_text name, cairn_error *error)
{
    cairn_roster *roster = &world->roster;
    cairn_world_player *known = cairn_roster_by_name(roster, name);
    if (!known && !cairn_limit_check("", roster->players.count + 1, "players",
                                     world->config.limits.players, "max-players", error)) {
        cairn_fault_finish(error, "this player");
        return NULL;
    }
    cairn_world_player *player = known ? known : cairn_roster_add(roster, name);
    if (!cairn_avatars_provide(world, player, error)) {
        cairn_fault_add_step(error, "avatar");
        if (!known) {
            cairn_roster_remove(roster, player);
        }
        return NULL;
    }
    if (player->client != CAIRN_NO_ID) {
        cairn_array_push(&roster->dismissals,
                         (cairn_dismissal){player->client, CAIRN_ERROR_REPLACED});
        disconnect(world, player->client);
    }
    return player;
}

bool cairn_world_join(cairn_world *world, cairn_newcomer newcomer, cairn_id *avatar,
                      cairn_error *error)
{
    cairn_world_player *player = NULL;
    *avatar = CAIRN_NO_ID;
    if (newcomer.player) {
        const cairn_text name = cairn_text_of(newcomer.player);
        if (!cairn_player_name_check(name, error) || !(player = admit_player(world, name, error))) {
            return false;
        }
        const cairn_simulation_body *body = cairn_avatar_of(world, player);
        *avatar = body ? body->id : CAIRN_NO_ID;
        player->hidden_layers = newcomer.hidden_layers;
        player->grants = cairn_grants_parse(newcomer.ops);
    }
    cairn_journal_recorder_add_join(world->recorder, newcomer);
    cairn_roster_connect(&world->roster, newcomer.client, player);
    announce(world, CAIRN_EVENT_CLIENT_JOIN, newcomer.client);
    return true;
}
