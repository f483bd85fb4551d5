/* With --radius, each client's focus wanders from one body's place to another's. The first client
 * learns those places from the whole world, before it takes a focus of its own. */
#pragma once

#include "client/load/clients/pool.h"

void cairn_load_places_learn(cairn_load_pool *pool, const cairn_changes *world);

/* The focus for a viewer's hello. It has no radius while no place is known. */
cairn_focus cairn_load_wanderer_begin(cairn_load_viewer *viewer, double now);

/* Moves the focus on, if that is due. */
void cairn_load_wanderer_poll(cairn_load_viewer *viewer, double now);
