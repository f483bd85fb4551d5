/* The inside of a journal, for journal.c and recovery.c. */
#pragma once

#include "server/world/journal.h"
#include "server/world/journal/generation.h"
#include "server/world/journal/reader.h"

struct cairn_journal {
    cairn_journal_config config; /* its `path` points into `name` */
    cairn_buffer name;           /* for messages */
    cairn_generation generation;
    cairn_buffer checkpoint_path; /* these lead through the generation's folder, if there is one */
    cairn_buffer paths[CAIRN_SEGMENT_NAMES];
    bool is_lost; /* to another server */

    cairn_world *world;
    cairn_journal_recorder recorder;
    cairn_journal_segment *segment; /* NULL if none could be made */
    bool is_recording;              /* false from a failure until the next checkpoint begins */
    uint64_t reserved_steps;
    uint64_t idle_bytes; /* written since the last mark */
    cairn_log_limiter failure_lines;

    /* While a checkpoint is being written, its thread may use these. */
    cairn_segment_name active; /* where `segment` is */
    cairn_segment_name spare;  /* where the next may be made without harm to what a start needs */
    bool main_is_kept;         /* so that file is renamed, and not replaced */
    uint64_t failures_at_mark; /* or UINT64_MAX if the mark was not written */
    _Atomic bool has_changes;  /* since the last mark */
    _Atomic bool is_saved;     /* the checkpoint of that mark is on disk */
    _Atomic uint64_t failures, mended_failures, bytes;
};
