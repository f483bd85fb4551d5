/* When a body is at rest, and when its island sleeps. */
#pragma once

#include "server/physics/bodies/body.h"

/* Advances the timer of a body that has just moved by `travel`. Gives whether it has rested for the
 * whole sleep time. Bodies may be watched on many threads at once. */
bool cairn_sleep_update_timer(cairn_physics *physics, uint32_t slot, cairn_twist travel);

/* Puts to sleep each island whose bodies are all drowsy. */
void cairn_sleep_islands(cairn_physics *physics);
