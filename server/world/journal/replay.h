/* Executes a journal's entries again, on the world of its checkpoint and with its settings. */
#pragma once

#include "server/world/journal/reader.h"

typedef struct cairn_replay {
    cairn_world *world; /* owned */
    double tick_rate;
    bool skips_steps; /* may be set before the first step */

    bool is_other_engine; /* by its version */
    bool has_diverged;    /* bodies moved otherwise than they did, by this tick: */
    uint64_t diverged_tick;
    uint64_t refusals; /* of commands and joins that had been accepted */
    bool met_gap;      /* and ended there */
    bool met_nonsense; /* likewise */
    uint64_t commands;
    uint64_t reserved_steps; /* by the last entry */

    cairn_bytes rest;
    cairn_step_run steps; /* that are left of the present entry, with the digest to reach */
    cairn_journal_recorder recorder;
} cairn_replay;

/* `checkpoint` is a payload. The journal's settings replace those of `config`. The tail must
 * outlive the replay, which must not move. Free it whether or not this succeeds. */
bool cairn_replay_start(cairn_replay *replay, cairn_bytes checkpoint,
                        const cairn_journal_tail *tail, cairn_world_config config,
                        cairn_error *error);

/* The same from `path`: a kept journal, or a checkpoint with its journal beside it, by the name of
 * either. It changes no file. The caller frees `tail` too, which must be zeroed. */
bool cairn_replay_open(cairn_replay *replay, cairn_journal_tail *tail, const char *path,
                       cairn_world_config config, cairn_error *error);

/* Executes entries up to and including one step. False if they ended without one. */
bool cairn_replay_step(cairn_replay *replay);

void cairn_replay_free(cairn_replay *replay);
