/* When a body is at rest, and when its island sleeps. */
#pragma once

#include "server/physics/dynamics/body.h"

/* Advances the timer of a body that has just moved by `travel`. Gives whether it has rested for the
 * whole sleep time. `seat_flags` tell what holds it. */
bool cairn_sleep_watch(cairn_body *body, const cairn_physics_settings *settings, cairn_twist travel,
                       uint32_t seat_flags, uint32_t island_size, float dt);

/* Puts to sleep each island whose bodies are all drowsy. */
void cairn_sleep_islands(cairn_physics *physics);
