/* The worlds over which --worlds spreads the clients. */
#pragma once

#include "client/load/settings.h"

typedef struct cairn_load_world_name {
    char text[CAIRN_MAX_WORLD_NAME_SIZE + sizeof ".4294967295"]; /* empty for the default world */
} cairn_load_world_name;

static inline uint32_t cairn_load_world_count(const cairn_load_settings *settings)
{
    return settings->worlds > 0 ? settings->worlds : 1;
}

/* Of the world that the client with this index, from 0, joins. */
cairn_load_world_name cairn_load_world_of(const cairn_load_settings *settings, uint32_t client);

/* With --scene, makes every world. `made` counts them even after a failure. */
bool cairn_load_create_worlds(const cairn_load_settings *settings, uint32_t *made,
                              cairn_error *error);

/* Removes the first `count`. */
bool cairn_load_remove_worlds(const cairn_load_settings *settings, uint32_t count,
                              cairn_error *error);
