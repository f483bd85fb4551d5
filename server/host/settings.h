/* How a host runs its worlds. Each is a flag of cairn-server. */
#pragma once

#include "proto/stream/precision.h"
#include "server/world/journal.h"

typedef struct cairn_host_settings {
    const char *scene; /* of the default world, like the next two */
    const char *state;
    uint32_t threads;

    const char *scene_dir, *state_dir;
    cairn_journal_mode journal; /* the host sets `is_fenced` */
    uint32_t world_threads;
    uint32_t max_worlds;
    uint32_t max_world_metrics;
    double world_ttl; /* seconds; 0 for ever */

    double tick_rate; /* Hz */
    double send_rate; /* Hz */
    double max_dt;    /* seconds */
    bool no_sleep;
    bool paused;
    cairn_precision precision;
    double history;             /* seconds */
    double checkpoint_interval; /* seconds */
    double max_replay;          /* seconds; 0 for no limit */
    double log_move;            /* metres */
    double health_timeout;      /* seconds */

    uint64_t max_commands_per_tick;
    cairn_work max_work_per_tick;
    cairn_world_limits world_limits;

    const char *why_no_control; /* added to the refusal of a viewer's command */
} cairn_host_settings;
