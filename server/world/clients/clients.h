/* A world's state for each client that has any. One that only watches has no entry. */
#pragma once

#include "server/world/simulation/simulation.h"

/* The client in whose name the script acts. */
#define CAIRN_SCRIPT_CLIENT UINT64_MAX

typedef struct cairn_world_client {
    cairn_id client;
    CAIRN_ARRAY(cairn_id) transients; /* some may be gone */
    uint64_t steps_left;              /* of an unfinished `step` */
    struct cairn_export *export;      /* owned, while an `export` is unfinished */
} cairn_world_client;

/* A zeroed one is empty. A pointer to an entry is good until the next is opened or closed. */
typedef struct cairn_world_clients {
    CAIRN_ARRAY(cairn_world_client) list;
    cairn_index_map by_client;
    uint32_t exports; /* under way */
} cairn_world_clients;

/* NULL if the client has none. */
cairn_world_client *cairn_world_clients_find(const cairn_world_clients *clients, cairn_id client);

/* Finds or makes it. */
cairn_world_client *cairn_world_clients_open(cairn_world_clients *clients, cairn_id client);

void cairn_world_clients_close(cairn_world_clients *clients, cairn_world_client *entry);

/* Ends the client's unfinished `step` or `export`, if it has one. */
void cairn_world_clients_end_command(cairn_world_clients *clients, cairn_id client);

void cairn_world_clients_free(cairn_world_clients *clients);

void cairn_world_client_add_transient(cairn_world_client *entry, const cairn_simulation *sim,
                                      cairn_id body);
