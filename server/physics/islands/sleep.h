/* When a body is at rest, and when its island sleeps. */
#pragma once

#include "server/physics/bodies/body.h"

/* Advances the timer of a body that has just moved by `travel`. Returns whether it has rested for
 * the whole sleep time. It may run on many threads at once. */
bool cairn_sleep_update_timer(cairn_physics *physics, uint32_t slot, cairn_twist travel);

/* Puts to sleep each island whose bodies are all flagged CAIRN_BODY_IS_SLEEPY. */
void cairn_sleep_islands(cairn_physics *physics);
