/* Asks for `status` on the first viewer's connection, and keeps the server's schedule from it. */
#pragma once

#include "client/load/clients/pool.h"

/* Whether the first viewer is there, and the server answers commands. */
bool cairn_load_probe_can_ask(const cairn_load_pool *pool);

/* Whether it has had answers enough for the first ages, or will get none. */
bool cairn_load_probe_is_ready(const cairn_load_pool *pool);

/* Does nothing if it cannot ask. */
void cairn_load_probe_ask(cairn_load_pool *pool, double now);

void cairn_load_probe_tick(cairn_load_pool *pool, double now);
void cairn_load_probe_see_state(cairn_load_pool *pool, cairn_load_moment moment, double now);
void cairn_load_probe_see_reply(cairn_load_pool *pool, const cairn_reply *reply, double now);
