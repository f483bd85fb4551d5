/* What the parts that run one world share. Only the thread that has its turn uses it, but any may
 * read its name and the atomic members of its stats. */
#pragma once

#include "common/containers/array.h"
#include "server/host/admin.h"
#include "server/host/settings.h"
#include "server/host/stats.h"

typedef struct cairn_player_feed {
    cairn_id client;
    cairn_mailbox *mailbox;        /* lent until its disconnect */
    cairn_input_progress progress; /* as of this tick */
} cairn_player_feed;

typedef struct cairn_hosted_world {
    cairn_world_name name;
    bool is_default;
    const cairn_host_settings *settings;
    const cairn_directory *directory;
    char *state_path; /* of its checkpoint; owned, and NULL if it is not kept */
    cairn_journal_config journal_config;
    cairn_journal *journal; /* NULL if it is not kept */
    bool is_lost;           /* another server has taken it, so nothing more of it may be shown */
    cairn_log *log;         /* names the world, unless it is the default one */
    cairn_log_limiter script_lines, input_lines;
    cairn_world *world;     /* NULL while it loads */
    cairn_service *service; /* these two are NULL until it runs */
    cairn_route *route;
    CAIRN_ARRAY(cairn_player_feed) players;
    cairn_world_stats stats;
} cairn_hosted_world;
