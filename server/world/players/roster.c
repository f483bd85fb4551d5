#include "server/world/players/roster.h"

#include "server/world/definition/player_settings.h"

#include <string.h>

static uint64_t avatar_key(cairn_text player)
{
    cairn_name storage;
    return cairn_name_key(cairn_avatar_name(player, &storage));
}

static cairn_world_player *player_at(const cairn_roster *roster, uint32_t index)
{
    return index < roster->players.count ? &roster->players.items[index] : NULL;
}

bool cairn_roster_has_client(const cairn_roster *roster, cairn_id client)
{
    return cairn_index_map_get(&roster->clients, client) != CAIRN_NO_INDEX;
}

cairn_world_player *cairn_roster_by_client(const cairn_roster *roster, cairn_id client)
{
    return player_at(roster, cairn_index_map_get(&roster->clients, client));
}

cairn_world_player *cairn_roster_by_name(const cairn_roster *roster, cairn_text name)
{
    return player_at(roster, cairn_index_map_get(&roster->players_by_key, avatar_key(name)));
}

cairn_world_player *cairn_roster_add(cairn_roster *roster, cairn_text name)
{
    cairn_world_player player = {.avatar_key = avatar_key(name), .name_size = (uint32_t)name.size};
    memcpy(player.name, name.data, name.size);
    cairn_index_map_put(&roster->players_by_key, player.avatar_key, roster->players.count);
    cairn_array_push(&roster->players, player);
    return &roster->players.items[roster->players.count - 1];
}

void cairn_roster_remove(cairn_roster *roster, cairn_world_player *away)
{
    const uint32_t index = (uint32_t)(away - roster->players.items);
    cairn_index_map_remove(&roster->players_by_key, away->avatar_key);
    cairn_array_swap_remove(&roster->players, index);
    const cairn_world_player *moved = player_at(roster, index);
    if (moved) {
        cairn_index_map_put(&roster->players_by_key, moved->avatar_key, index);
    }
    if (moved && moved->client != CAIRN_NO_ID) {
        cairn_index_map_put(&roster->clients, moved->client, index);
    }
}

void cairn_roster_connect(cairn_roster *roster, cairn_id client, cairn_world_player *player)
{
    cairn_index_map_put(&roster->clients, client,
                        player ? (uint32_t)(player - roster->players.items) : CAIRN_NOT_PLAYING);
    if (player) {
        player->client = client;
        roster->present++;
    }
}

void cairn_roster_disconnect(cairn_roster *roster, cairn_id client)
{
    cairn_world_player *player = cairn_roster_by_client(roster, client);
    cairn_index_map_remove(&roster->clients, client);
    if (player) {
        player->client = CAIRN_NO_ID;
        roster->present--;
    }
}

void cairn_roster_free(cairn_roster *roster)
{
    cairn_index_map_free(&roster->clients);
    cairn_array_free(&roster->players);
    cairn_index_map_free(&roster->players_by_key);
    cairn_array_free(&roster->dismissals);
}
