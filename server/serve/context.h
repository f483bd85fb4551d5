/* State shared by the parts of cairn-server. Once the world's thread runs, only it uses `world`. */
#pragma once

#include "common/containers/array.h"
#include "server/serve/settings.h"
#include "server/serve/stats.h"

typedef struct cairn_player_feed {
    cairn_id client;
    cairn_mailbox *mailbox;        /* lent until its disconnect */
    cairn_input_progress progress; /* as of this tick */
} cairn_player_feed;

typedef struct cairn_server_context {
    cairn_server_settings settings;
    cairn_log *log;
    cairn_log_limiter script_lines, input_lines;
    cairn_world *world;
    cairn_service *_Atomic service; /* NULL while the world loads; the monitor's thread reads it */
    CAIRN_ARRAY(cairn_player_feed) players;
    cairn_server_stats stats;
} cairn_server_context;
