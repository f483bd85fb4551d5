#include "server/world/journal/state.h"

#include "common/containers/hash.h"
#include "common/os/clock.h"
#include "common/os/file.h"
#include "proto/value/writer.h"
#include "server/world/checkpoint/restore.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Seconds by which a world at rest records its steps ahead, so that it need not write each tick. */
static const double RESERVATION = 1;

enum {
    MAX_IDLE_BYTES = 16 * 1024 /* some ten minutes at rest, after which a checkpoint is due */
};

uint64_t cairn_journal_boot_id(void)
{
    cairn_buffer text = {0};
    cairn_error ignored;
    const uint64_t boot = cairn_file_read("/proc/sys/kernel/random/boot_id", 1024, &text, &ignored)
                              ? cairn_hash_bytes(0, text.data, text.size)
                              : 0;
    cairn_buffer_free(&text);
    return boot;
}

cairn_journal *cairn_journal_open(const cairn_journal_config *config, cairn_error *error)
{
    cairn_journal *journal = cairn_allocate(1, sizeof *journal);
    journal->config = *config;
    journal->spare = CAIRN_SEGMENT_NEXT;
    cairn_buffer_append_text(&journal->name, config->path);
    journal->config.path = cairn_buffer_text(&journal->name);
    if (!config->mode.is_fenced) {
        cairn_path_follow_links(&journal->checkpoint_path, config->path);
    } else if (!cairn_generation_raise(&journal->generation, config->path,
                                       &journal->checkpoint_path, error)) {
        cairn_journal_close(journal);
        return NULL;
    }
    for (size_t i = 0; i < CAIRN_SEGMENT_NAMES; i++) {
        cairn_buffer_printf(&journal->paths[i], "%s%s",
                            cairn_buffer_text(&journal->checkpoint_path),
                            CAIRN_SEGMENT_SUFFIXES[i]);
    }
    return journal;
}

void cairn_journal_close(cairn_journal *journal)
{
    if (!journal) {
        return;
    }
    if (journal->world) {
        journal->world->recorder = NULL;
    }
    cairn_segment_release(journal->segment);
    cairn_journal_recorder_free(&journal->recorder);
    for (size_t i = 0; i < CAIRN_SEGMENT_NAMES; i++) {
        cairn_buffer_free(&journal->paths[i]);
    }
    cairn_buffer_free(&journal->generation.folder);
    cairn_buffer_free(&journal->checkpoint_path);
    cairn_buffer_free(&journal->name);
    free(journal);
}

cairn_journal_figures cairn_journal_get_figures(const cairn_journal *journal)
{
    const uint64_t failures = journal->failures;
    return (cairn_journal_figures){failures == journal->mended_failures, failures, journal->bytes,
                                   journal->generation.number};
}

/* ---- Committing ---- */

static const char *path_of(const cairn_journal *journal, cairn_segment_name name)
{
    return cairn_buffer_text(&journal->paths[name]);
}

static bool is_owner(cairn_journal *journal)
{
    journal->is_lost = journal->is_lost || !cairn_generation_is_current(&journal->generation);
    return !journal->is_lost;
}

/* Marks the file as incomplete, so that recovery does not take it for all that happened. */
static void stop_recording(cairn_journal *journal, const char *cause)
{
    journal->is_recording = false;
    journal->failures++;
    if (!is_owner(journal)) {
        return;
    }
    cairn_log_limited(journal->config.log, &journal->failure_lines, cairn_monotonic_seconds(),
                      CAIRN_LOG_ERROR,
                      "%s: cannot write its journal, and the world goes on without until a "
                      "checkpoint succeeds: %s",
                      journal->config.path, cause);
    if (journal->segment && !cairn_segment_set_state(journal->segment, CAIRN_SEGMENT_BROKEN)) {
        cairn_segment_tear(journal->segment);
        cairn_segment_release(journal->segment);
        journal->segment = NULL;
    }
}

/* Empties the recorder, whether or not this succeeds. On failure errno has the cause. */
static bool append(cairn_journal *journal, cairn_journal_segment *segment)
{
    cairn_journal_recorder *recorder = &journal->recorder;
    if (recorder->entries.failed) {
        cairn_out_of_memory();
    }
    const uint64_t start = segment->header.written;
    const bool is_written = cairn_segment_append(segment, &recorder->entries);
    const int cause = errno;
    journal->bytes += segment->header.written - start;
    journal->idle_bytes += segment->header.written - start;
    if (is_written && recorder->has_changes && !journal->config.mode.is_synchronous) {
        cairn_syncer_request(journal->config.syncer, segment);
    }
    cairn_journal_recorder_clear(recorder);
    errno = cause;
    return is_written;
}

static void flush(cairn_journal *journal)
{
    cairn_journal_recorder_end_steps(&journal->recorder);
    journal->has_changes = journal->has_changes || journal->recorder.has_changes;
    if (!journal->is_recording) {
        cairn_journal_recorder_clear(&journal->recorder);
    } else if (!append(journal, journal->segment)) {
        stop_recording(journal, strerror(errno));
    }
}

bool cairn_journal_commit_ahead(cairn_journal *journal, uint64_t steps)
{
    cairn_journal_recorder *recorder = &journal->recorder;
    const bool is_idle = recorder->entries.size == 0 && !recorder->steps.is_eventful;
    if (journal->is_lost || (is_idle && recorder->steps.count + steps <= journal->reserved_steps)) {
        return !journal->is_lost;
    }
    const double spare = is_idle ? ceil(RESERVATION * journal->world->config.tick_rate) : 0;
    journal->reserved_steps = steps + (uint64_t)spare;
    if (journal->reserved_steps > 0) {
        cairn_write_uint(cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_RESERVATION, 1),
                         journal->reserved_steps);
    }
    flush(journal);
    return is_owner(journal);
}

bool cairn_journal_commit(cairn_journal *journal)
{
    return cairn_journal_commit_ahead(journal, 0);
}

bool cairn_journal_confirm(cairn_journal *journal)
{
    const uint64_t bytes = journal->bytes;
    return cairn_journal_commit(journal) && (journal->bytes != bytes || is_owner(journal));
}

/* ---- Checkpoints ---- */

bool cairn_journal_wants_checkpoint(const cairn_journal *journal)
{
    return !journal->is_lost && (journal->has_changes || !journal->is_saved ||
                                 !journal->is_recording || journal->idle_bytes > MAX_IDLE_BYTES);
}

static void add_mark(cairn_journal *journal)
{
    cairn_write_uint(cairn_journal_recorder_begin(&journal->recorder, CAIRN_ENTRY_MARK, 1),
                     journal->world->mark);
}

static void add_checkpoint(cairn_journal *journal)
{
    cairn_checkpoint *checkpoint =
        cairn_checkpoint_capture(journal->world, CAIRN_CHECKPOINT_RUNNING);
    cairn_write_binary(cairn_journal_recorder_begin(&journal->recorder, CAIRN_ENTRY_CHECKPOINT, 1),
                       cairn_buffer_bytes(&checkpoint->payload));
    cairn_checkpoint_free(checkpoint);
}

/* Gives a file that begins with the mark, or NULL. */
static cairn_journal_segment *create_segment(cairn_journal *journal)
{
    const cairn_journal_config *config = &journal->config;
    const char *path = path_of(journal, journal->spare);
    cairn_journal_segment *segment =
        cairn_segment_create(path, config->boot, config->mode.is_synchronous);
    if (!segment) {
        return NULL;
    }
    cairn_journal_recorder_add_settings(&journal->recorder, &journal->world->config);
    if (config->mode.is_kept) {
        add_checkpoint(journal);
    }
    add_mark(journal);
    journal->recorder.has_changes = true;
    if (append(journal, segment)) {
        return segment;
    }
    const int cause = errno;
    cairn_segment_release(segment);
    unlink(path);
    errno = cause;
    return NULL;
}

/* The old file names the new one only once that exists, so a crash between the two loses nothing.
 */
static bool rotate(cairn_journal *journal)
{
    cairn_journal_segment *segment = create_segment(journal);
    if (!segment) {
        return false;
    }
    if (journal->is_recording) {
        add_mark(journal);
        journal->recorder.has_changes = true;
        if (!append(journal, journal->segment) ||
            !cairn_segment_set_state(journal->segment, CAIRN_SEGMENT_CONTINUED)) {
            stop_recording(journal, strerror(errno));
        }
    }
    cairn_segment_release(journal->segment);
    journal->segment = segment;
    journal->active = journal->spare;
    return true;
}

static bool mark_in_place(cairn_journal *journal)
{
    if (!journal->is_recording) {
        if (!cairn_segment_set_state(journal->segment, CAIRN_SEGMENT_BROKEN)) {
            return false;
        }
        cairn_journal_recorder_begin(&journal->recorder, CAIRN_ENTRY_GAP, 0);
    }
    add_mark(journal);
    journal->recorder.has_changes = true;
    return append(journal, journal->segment) &&
           (journal->is_recording || cairn_segment_set_state(journal->segment, CAIRN_SEGMENT_OPEN));
}

/* Names this moment, in the journal and in any checkpoint that is captured now. */
static void set_mark(cairn_journal *journal, bool may_rotate)
{
    if (journal->recorder.entries.size > 0 || journal->recorder.steps.count > 0) {
        flush(journal);
    }
    journal->world->mark = ((uint64_t)arc4random() << 32 | arc4random()) % CAIRN_MAX_COUNTER + 1;
    const bool rotates = !journal->segment || (may_rotate && journal->active == CAIRN_SEGMENT_MAIN);
    if (is_owner(journal) &&
        ((rotates && rotate(journal)) || (journal->segment && mark_in_place(journal)))) {
        journal->is_recording = true;
    } else {
        stop_recording(journal, strerror(errno));
    }
    journal->failures_at_mark = journal->is_recording ? journal->failures : UINT64_MAX;
    journal->reserved_steps = journal->idle_bytes = 0;
    journal->has_changes = journal->is_saved = false;
}

const char *cairn_journal_begin_checkpoint(cairn_journal *journal)
{
    set_mark(journal,
             !journal->config.mode.is_kept || (journal->segment && journal->segment->sync_error));
    return cairn_buffer_text(&journal->checkpoint_path);
}

static void archive_kept(const cairn_journal *journal)
{
    cairn_buffer archive = {0};
    const char *path = path_of(journal, CAIRN_SEGMENT_MAIN);
    cairn_buffer_printf(&archive, "%s-%.0f", path, cairn_unix_seconds() * 1000);
    rename(path, cairn_buffer_text(&archive));
    cairn_buffer_free(&archive);
}

void cairn_journal_end_checkpoint(cairn_journal *journal)
{
    if (journal->active != CAIRN_SEGMENT_MAIN) {
        if (journal->main_is_kept) {
            archive_kept(journal);
        }
        if (rename(path_of(journal, journal->active), path_of(journal, CAIRN_SEGMENT_MAIN)) == 0) {
            unlink(path_of(journal, journal->active == CAIRN_SEGMENT_NEW ? CAIRN_SEGMENT_NEXT
                                                                         : CAIRN_SEGMENT_NEW));
            journal->active = CAIRN_SEGMENT_MAIN;
            journal->spare = CAIRN_SEGMENT_NEXT;
            journal->main_is_kept = journal->config.mode.is_kept;
        }
    }
    if (journal->failures_at_mark != UINT64_MAX) {
        journal->mended_failures = journal->failures_at_mark;
    }
    journal->is_saved = true;
}

static bool write_checkpoint(cairn_journal *journal, cairn_checkpoint_kind kind, cairn_error *error)
{
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(journal->world, kind);
    const bool is_written =
        cairn_checkpoint_write(checkpoint, cairn_buffer_text(&journal->checkpoint_path), error);
    cairn_checkpoint_free(checkpoint);
    if (is_written) {
        cairn_journal_end_checkpoint(journal);
    }
    return is_written;
}

/* ---- Starting and stopping ---- */

bool cairn_journal_attach(cairn_journal *journal, cairn_world *world, cairn_error *error)
{
    journal->world = world;
    world->recorder = &journal->recorder;
    set_mark(journal, true);
    if (write_checkpoint(journal, CAIRN_CHECKPOINT_RUNNING, error)) {
        return true;
    }
    /* The old files stay, and the next start may go on from them in the old epoch. */
    cairn_world_leave_epoch(world);
    if (journal->segment) {
        unlink(path_of(journal, journal->active));
        cairn_segment_release(journal->segment);
        journal->segment = NULL;
        journal->active = CAIRN_SEGMENT_MAIN;
        stop_recording(journal, error->message);
    }
    return false;
}

static void remove_segments(const cairn_journal *journal)
{
    for (cairn_segment_name i = 0; i < CAIRN_SEGMENT_NAMES; i++) {
        unlink(path_of(journal, i));
    }
}

static bool check_owner(cairn_journal *journal, cairn_error *error)
{
    return is_owner(journal) ||
           cairn_fail(error, CAIRN_ERROR_STALE, "%s: another server has taken the world",
                      journal->config.path);
}

bool cairn_journal_finish(cairn_journal *journal, cairn_error *error)
{
    const cairn_journal_mode mode = journal->config.mode;
    set_mark(journal, false);
    const bool is_saved =
        check_owner(journal, error) && write_checkpoint(journal, CAIRN_CHECKPOINT_FINAL, error);
    /* A shared volume may not know when a file was made, by which a checkpoint alone keeps its
     * epoch. */
    if (is_saved && !mode.is_kept && !(mode.is_fenced && journal->is_recording)) {
        remove_segments(journal);
    } else if (journal->is_recording && cairn_segment_sync(journal->segment) &&
               cairn_segment_set_state(journal->segment, CAIRN_SEGMENT_FINISHED)) {
        cairn_segment_sync(journal->segment);
    }
    return is_saved;
}

bool cairn_journal_erase(cairn_journal *journal, cairn_error *error)
{
    if (unlink(cairn_buffer_text(&journal->checkpoint_path)) != 0 && errno != ENOENT) {
        return cairn_fail(error, CAIRN_ERROR_IO, "cannot remove %s: %s", journal->config.path,
                          strerror(errno));
    }
    remove_segments(journal);
    const bool was_owner = check_owner(journal, error);
    cairn_generation_erase(&journal->generation);
    journal->is_lost = true;
    return was_owner;
}
