/* What a start makes of a checkpoint and its journal, and whether the epoch goes on. */
#include "server/world/journal/state.h"

#include "common/os/clock.h"
#include "common/os/file.h"
#include "server/world/checkpoint/restore.h"
#include "server/world/journal/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* The count of unfinished replays that brings each fallback. One may only have been killed. */
enum {
    WITHOUT_STEPS = 2,
    WITHOUT_JOURNAL = 3,
};

static const char *checkpoint_path(const cairn_journal *journal)
{
    return cairn_buffer_text(&journal->checkpoint_path);
}

/* With `keeps_checkpoint` the files stay in place too, and cairn-sim can replay the new names. */
static void set_aside(const cairn_journal *journal, bool keeps_checkpoint, const char *reason)
{
    char label[48];
    snprintf(label, sizeof label, ".aside-%.0f", cairn_unix_seconds() * 1000);
    cairn_buffer aside = {0};
    bool has_any = false;
    for (size_t i = 0; i < CAIRN_SEGMENT_NAMES; i++) {
        const char *path = cairn_buffer_text(&journal->paths[i]);
        cairn_buffer_printf(&aside, "%s%s%s", checkpoint_path(journal), label,
                            CAIRN_SEGMENT_SUFFIXES[i]);
        has_any |= (keeps_checkpoint ? link : rename)(path, cairn_buffer_text(&aside)) == 0;
        cairn_buffer_clear(&aside);
    }
    cairn_buffer_printf(&aside, "%s%s", checkpoint_path(journal), label);
    has_any |= keeps_checkpoint && link(checkpoint_path(journal), cairn_buffer_text(&aside)) == 0;
    cairn_buffer_free(&aside);
    if (has_any) {
        cairn_log_warn(journal->config.log, "%s: its journal %s, and is set aside as %s%s.journal",
                       journal->config.path, reason, journal->config.path, label);
    }
}

static void log_torn_tails(const cairn_journal *journal, const cairn_journal_tail *tail)
{
    for (cairn_segment_name i = tail->first; i <= tail->last; i++) {
        if (tail->files[i].torn_bytes > 0 || tail->files[i].is_cut) {
            cairn_log_warn(journal->config.log,
                           "%s%s: the journal has a torn tail, whose %zu bytes are dropped",
                           journal->config.path, CAIRN_SEGMENT_SUFFIXES[i],
                           tail->files[i].torn_bytes);
        }
    }
}

/* NULL if the files hold all that any client was told. */
static const char *why_incomplete(const cairn_journal_tail *tail, uint64_t boot)
{
    const cairn_segment_content *last = &tail->files[tail->last];
    const cairn_segment_header *header = &last->header;
    if (last->is_copy || tail->files[tail->first].is_copy) {
        return "the journal is a copy, and the original may have gone on";
    }
    if (last->is_cut || header->state == CAIRN_SEGMENT_CONTINUED) {
        return "the end of the journal is missing";
    }
    if (header->state == CAIRN_SEGMENT_BROKEN) {
        return "the world went on while its journal could not be written";
    }
    const bool is_on_disk = header->is_synchronous || header->state == CAIRN_SEGMENT_FINISHED;
    return is_on_disk || (boot != 0 && header->boot == boot)
               ? NULL
               : "the machine that wrote the journal has stopped, and its last moments may be lost";
}

static const char *why_unfaithful(const cairn_replay *replay)
{
    if (replay->skips_steps) {
        return "the journal's commands were applied without its steps";
    }
    if (replay->met_gap) {
        return "the journal has a gap, where the disk was full";
    }
    return replay->is_other_engine || replay->has_diverged || replay->refusals > 0
               ? "another version of the engine wrote the journal"
               : NULL;
}

static void play_all(cairn_replay *replay)
{
    while (cairn_replay_step(replay)) {
    }
    for (uint64_t i = 0; i < replay->reserved_steps && !replay->skips_steps; i++) {
        cairn_world_step(replay->world);
    }
}

/* By way of a checkpoint, which lets the clients go and brings in this process's settings. */
static cairn_world *reopen(const cairn_world *replayed, const cairn_world_config *config,
                           cairn_error *error)
{
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(replayed, CAIRN_CHECKPOINT_RUNNING);
    cairn_world *world = cairn_checkpoint_restore_payload(cairn_buffer_bytes(&checkpoint->payload),
                                                          CAIRN_CLIENTS_GONE, config, error);
    cairn_checkpoint_free(checkpoint);
    return world;
}

static cairn_world *replay_tail(const cairn_journal *journal, cairn_bytes payload,
                                const cairn_journal_tail *tail, const cairn_world_config *config,
                                const char **doubt, cairn_error *error)
{
    cairn_segment_header header = tail->files[tail->first].header;
    const char *path = cairn_buffer_text(&journal->paths[tail->first]);
    cairn_world_config silent = *config;
    silent.on_script = NULL;
    cairn_world *world = NULL;
    cairn_replay replay;
    if (cairn_replay_start(&replay, payload, tail, silent, error)) {
        replay.skips_steps = header.replays++ >= WITHOUT_STEPS;
        cairn_segment_rewrite_header(path, &header);
        play_all(&replay);
        if (replay.met_nonsense) {
            cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST,
                            "its journal is damaged: an entry makes no sense");
        } else if ((world = reopen(replay.world, config, error))) {
            *doubt = *doubt ? *doubt : why_unfaithful(&replay);
            cairn_log_write(
                journal->config.log, replay.refusals > 0 ? CAIRN_LOG_WARN : CAIRN_LOG_INFO,
                "%s: replayed its journal to tick %" PRIu64 ": commands %" PRIu64
                ", now refused %" PRIu64,
                journal->config.path, replay.world->sim->tick, replay.commands, replay.refusals);
        }
        header.replays--;
        cairn_segment_rewrite_header(path, &header);
    }
    cairn_replay_free(&replay);
    return world;
}

static cairn_world *continue_from(cairn_journal *journal, cairn_bytes payload,
                                  const cairn_journal_tail *tail, const cairn_world_config *config,
                                  cairn_error *error)
{
    const uint64_t crashes = tail->files[tail->first].header.replays;
    const char *doubt = why_incomplete(tail, journal->config.boot);
    journal->spare = tail->last == CAIRN_SEGMENT_NEXT ? CAIRN_SEGMENT_NEW : CAIRN_SEGMENT_NEXT;
    journal->main_is_kept = cairn_journal_tail_is_kept(tail);
    log_torn_tails(journal, tail);
    if (crashes >= WITHOUT_STEPS) {
        set_aside(journal, true, "has crashed its replay");
    }
    doubt = crashes >= WITHOUT_JOURNAL
                ? "the journal cannot be replayed, so all since the checkpoint is lost"
                : doubt;
    cairn_world *world =
        crashes >= WITHOUT_JOURNAL || tail->entries.size == 0
            ? cairn_checkpoint_restore_payload(payload, CAIRN_CLIENTS_GONE, config, error)
            : replay_tail(journal, payload, tail, config, &doubt, error);
    if (!world) {
        cairn_error_prefix(error, "%s: ", journal->config.path);
    } else if (doubt) {
        cairn_world_leave_epoch(world);
        cairn_log_warn(journal->config.log, "%s: a new epoch begins: %s", journal->config.path,
                       doubt);
    }
    return world;
}

static cairn_world *resume_alone(const cairn_journal *journal, const cairn_world_config *config,
                                 cairn_error *error)
{
    cairn_world *world = cairn_checkpoint_resume(checkpoint_path(journal), config, error);
    if (world || error->code == CAIRN_ERROR_NOT_FOUND) {
        set_aside(journal, false, world ? "does not continue it" : "has no checkpoint");
    }
    return world;
}

cairn_world *cairn_journal_recover(cairn_journal *journal, const cairn_world_config *config,
                                   cairn_error *error)
{
    cairn_buffer file = {0};
    cairn_bytes payload;
    cairn_journal_tail tail = {0};
    cairn_world *world = NULL;
    const bool has_checkpoint =
        cairn_file_read(checkpoint_path(journal), CAIRN_MAX_STATE_FILE_SIZE, &file, error) &&
        cairn_checkpoint_unwrap(cairn_buffer_bytes(&file), &payload, error);
    if (!has_checkpoint ||
        cairn_journal_tail_read(&tail, checkpoint_path(journal), cairn_checkpoint_mark(payload),
                                journal->config.boot, error)) {
        world = tail.is_found ? continue_from(journal, payload, &tail, config, error)
                              : resume_alone(journal, config, error);
    }
    cairn_journal_tail_free(&tail);
    cairn_buffer_free(&file);
    /* After a takeover, files seem to be missing. */
    if (!cairn_generation_is_current(&journal->generation)) {
        cairn_world_destroy(world);
        cairn_error_set(error, CAIRN_ERROR_STALE, "%s: another server has taken the world",
                        journal->config.path);
        return NULL;
    }
    return world;
}
