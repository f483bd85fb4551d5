/* Who is in a world: its clients, the players among them, and the players whose avatars linger. */
#pragma once

#include "common/math/token_bucket.h"
#include "proto/stream/message.h"
#include "server/world/simulation/simulation.h"

typedef struct cairn_world_player {
    cairn_id client;     /* CAIRN_NO_ID while it is away */
    uint64_t avatar_key; /* cairn_name_key of its avatar's name */
    cairn_id avatar;     /* as of the last step's start, to tell if that step loses it */
    cairn_id steered;    /* by its last input */
    uint64_t expires;    /* the tick at which one who is away is forgotten */
    uint32_t grants;     /* see rights.h */
    uint32_t hidden_layers;
    cairn_token_bucket message_quota;
    uint32_t name_size;
    char name[CAIRN_MAX_PLAYER_SIZE];
} cairn_world_player;

typedef struct cairn_dismissal {
    cairn_id client;
    cairn_error_code cause;
} cairn_dismissal;

/* A zeroed one is empty. A pointer to a player is good until the next is added or removed. */
typedef struct cairn_roster {
    cairn_index_map clients; /* each one's index in `players`, or CAIRN_NOT_PLAYING */
    CAIRN_ARRAY(cairn_world_player) players;
    cairn_index_map players_by_key;
    uint32_t present;                        /* players that are connected */
    uint64_t spawns;                         /* in this epoch; picks the next spawn point */
    CAIRN_ARRAY(cairn_dismissal) dismissals; /* for the host to carry out */
} cairn_roster;

#define CAIRN_NOT_PLAYING (CAIRN_NO_INDEX - 1)

static inline cairn_text cairn_player_name(const cairn_world_player *player)
{
    return (cairn_text){player->name, player->name_size};
}

bool cairn_roster_has_client(const cairn_roster *roster, cairn_id client);

/* NULL if there is none. The second also finds one who is away. */
cairn_world_player *cairn_roster_by_client(const cairn_roster *roster, cairn_id client);
cairn_world_player *cairn_roster_by_name(const cairn_roster *roster, cairn_text name);

/* The player is away until it is connected. */
cairn_world_player *cairn_roster_add(cairn_roster *roster, cairn_text name);
void cairn_roster_remove(cairn_roster *roster, cairn_world_player *away);

/* `player` may be NULL. */
void cairn_roster_connect(cairn_roster *roster, cairn_id client, cairn_world_player *player);
void cairn_roster_disconnect(cairn_roster *roster, cairn_id client);

void cairn_roster_free(cairn_roster *roster);
