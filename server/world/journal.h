/* Keeps one world on disk: a checkpoint, and a journal of all that was executed since. In journal/,
 * recorder.c makes entries, segment.c writes them, reader.c reads them back, replay.c executes
 * them, and recovery.c decides what a start makes of the files.
 *
 * A journal has no thread or timer. One thread at a time may use it, with its world. The order is:
 * open, recover, attach, any number of commits and checkpoints, finish or erase, and close. */
#pragma once

#include "common/log/log.h"
#include "server/world/journal/syncer.h"
#include "server/world/world.h"

typedef struct cairn_journal cairn_journal;

typedef struct cairn_journal_mode {
    /* Each commit waits for the disk, so the epoch goes on after a power cut, and on another
     * machine. */
    bool is_synchronous;
    /* The journal begins with a checkpoint of its own and is never cut, for cairn-sim --replay. */
    bool is_kept;
    /* Other servers may take the world over (journal/generation.h). Otherwise the caller must keep
     * them out, with a lock. */
    bool is_fenced;
} cairn_journal_mode;

typedef struct cairn_journal_config {
    const char *path; /* of the checkpoint; the other files' names begin with it */
    cairn_journal_mode mode;
    cairn_syncer *syncer;
    cairn_log *log;
    uint64_t boot; /* cairn_journal_boot_id() */
} cairn_journal_config;

/* Names this boot of this machine, whose page cache outlives a process. 0 if it is unknown. */
uint64_t cairn_journal_boot_id(void);

/* If it is fenced, this takes the world from whoever has it. NULL on failure. */
cairn_journal *cairn_journal_open(const cairn_journal_config *config, cairn_error *error);

/* The world as it was, without its clients, and in the same epoch if nothing can have been lost.
 * NULL on failure: `not_found` if there is no checkpoint. After any other error, such as a damaged
 * or newer file, the files are as they were, and the caller must only close the journal. */
cairn_world *cairn_journal_recover(cairn_journal *journal, const cairn_world_config *config,
                                   cairn_error *error);

/* Writes a checkpoint of the world, recovered or new, and records from then on. Call it before the
 * world is shown. If that fails, as on a full disk, the world gets a new epoch and may go on. */
bool cairn_journal_attach(cairn_journal *journal, cairn_world *world, cairn_error *error);

/* Writes what was executed since the last call. Call it before any of that is acknowledged or
 * shown. False if another server has taken the world: then show nothing, and close the journal.
 * For a world at rest it makes a system call once a second. */
bool cairn_journal_commit(cairn_journal *journal);

/* The same, for a world at rest whose tick will be shown for so many more steps, without a turn. */
bool cairn_journal_commit_ahead(cairn_journal *journal, uint64_t steps);

/* The same, but looks for a takeover even if there was nothing to write. For replies. */
bool cairn_journal_confirm(cairn_journal *journal);

/* ---- Checkpoints, one at a time ---- */

/* False while little but idle steps has happened since the last one. */
bool cairn_journal_wants_checkpoint(const cairn_journal *journal);

/* Capture the world next, and write it to the path that this gives, which lasts until the close.
 * After a takeover, no write to that path succeeds. */
const char *cairn_journal_begin_checkpoint(cairn_journal *journal);

/* Drops what that checkpoint has made needless. The thread that wrote it may call this, while the
 * world's thread commits. Do not call it if the write failed. */
void cairn_journal_end_checkpoint(cairn_journal *journal);

/* ---- Stopping ---- */

/* Writes the last checkpoint. The next start goes on in the same epoch, on any machine. */
bool cairn_journal_finish(cairn_journal *journal, cairn_error *error);

/* Removes the world's files, unless another server has taken it. */
bool cairn_journal_erase(cairn_journal *journal, cairn_error *error);

/* Writes nothing. Call it before the world is destroyed. Accepts NULL. */
void cairn_journal_close(cairn_journal *journal);

/* ---- For any thread ---- */

typedef struct cairn_journal_figures {
    bool is_whole; /* otherwise a crash now would lose something */
    uint64_t failures;
    uint64_t bytes;      /* written since the start */
    uint64_t generation; /* 0 unless it is fenced */
} cairn_journal_figures;

cairn_journal_figures cairn_journal_get_figures(const cairn_journal *journal);
