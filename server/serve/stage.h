/* What the parts of cairn-server share. Once the world's thread runs, the world is that thread's.
 */
#pragma once

#include "server/serve/settings.h"
#include "server/serve/vitals.h"

typedef struct cairn_stage {
    cairn_server_settings settings;
    cairn_log *log;
    cairn_log_limiter script_lines;
    cairn_world *world;
    cairn_service *_Atomic service; /* NULL while the world loads, when the monitor runs already */
    cairn_vitals vitals;
} cairn_stage;
