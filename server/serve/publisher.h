/* Hands what happened in the world to the service. For the world's thread. */
#pragma once

#include "server/serve/stage.h"

/* Describes the stream, and publishes every body. */
void cairn_publish_start(cairn_stage *stage);

void cairn_publish_events(cairn_stage *stage);

/* Events first, so that none comes after the state that shows it. */
void cairn_publish_all(cairn_stage *stage);
