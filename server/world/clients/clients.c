#include "server/world/clients/clients.h"

#include "server/world/clients/export.h"

cairn_world_client *cairn_world_clients_find(const cairn_world_clients *clients, cairn_id client)
{
    const uint32_t index = cairn_index_map_get(&clients->by_client, client);
    return index != CAIRN_NO_INDEX ? &clients->list.items[index] : NULL;
}

cairn_world_client *cairn_world_clients_open(cairn_world_clients *clients, cairn_id client)
{
    cairn_world_client *entry = cairn_world_clients_find(clients, client);
    if (entry) {
        return entry;
    }
    cairn_index_map_put(&clients->by_client, client, clients->list.count);
    cairn_array_push(&clients->list, (cairn_world_client){.client = client});
    return &clients->list.items[clients->list.count - 1];
}

void cairn_world_clients_end_command(cairn_world_clients *clients, cairn_id client)
{
    cairn_world_client *entry = cairn_world_clients_find(clients, client);
    if (entry) {
        entry->steps_left = 0;
    }
    if (entry && entry->export) {
        cairn_export_free(entry->export);
        entry->export = NULL;
        clients->exports--;
    }
}

void cairn_world_clients_close(cairn_world_clients *clients, cairn_world_client *entry)
{
    const uint32_t index = (uint32_t)(entry - clients->list.items);
    cairn_world_clients_end_command(clients, entry->client);
    cairn_array_free(&entry->transients);
    cairn_index_map_remove(&clients->by_client, entry->client);
    cairn_array_swap_remove(&clients->list, index);
    if (index < clients->list.count) {
        cairn_index_map_put(&clients->by_client, clients->list.items[index].client, index);
    }
}

void cairn_world_clients_free(cairn_world_clients *clients)
{
    while (clients->list.count > 0) {
        cairn_world_clients_close(clients, &clients->list.items[clients->list.count - 1]);
    }
    cairn_array_free(&clients->list);
    cairn_index_map_free(&clients->by_client);
}

void cairn_world_client_add_transient(cairn_world_client *entry, const cairn_simulation *sim,
                                      cairn_id body)
{
    /* Drops dead ids only when the list is full, and leaves it half empty: amortised constant time.
     */
    if (entry->transients.count == entry->transients.capacity) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < entry->transients.count; i++) {
            if (cairn_simulation_body_by_id(sim, entry->transients.items[i])) {
                entry->transients.items[kept++] = entry->transients.items[i];
            }
        }
        entry->transients.count = kept;
        cairn_array_reserve(&entry->transients, 2 * (size_t)kept);
    }
    cairn_array_push(&entry->transients, body);
}
