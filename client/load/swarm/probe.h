/* Asks for `status` on the first viewer's connection, and keeps the server's schedule from it. */
#pragma once

#include "client/load/swarm/swarm.h"

/* Whether the first viewer is there, and the server answers commands. */
bool cairn_load_probe_can_ask(const cairn_load_swarm *swarm);

/* Whether it has had answers enough for the first ages, or will get none. */
bool cairn_load_probe_is_ready(const cairn_load_swarm *swarm);

/* Does nothing if it cannot ask. */
void cairn_load_probe_ask(cairn_load_swarm *swarm, double now);

void cairn_load_probe_tend(cairn_load_swarm *swarm, double now);
void cairn_load_probe_see_state(cairn_load_swarm *swarm, cairn_load_moment moment, double now);
void cairn_load_probe_see_reply(cairn_load_swarm *swarm, const cairn_reply *reply, double now);
