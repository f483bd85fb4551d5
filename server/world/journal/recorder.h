/* Turns what a world executes into a journal's entries, in memory. Each entry is a msgpack array
 * that begins with its kind. The functions that add one accept NULL, for a world with no journal.
 */
#pragma once

#include "server/physics/physics.h"
#include "server/world/world.h"

/* These numbers are stored. */
typedef enum cairn_entry_kind {
    CAIRN_ENTRY_SETTINGS,     /* a map of what the run depends on; the first of each file */
    CAIRN_ENTRY_CHECKPOINT,   /* its payload, in a kept journal */
    CAIRN_ENTRY_MARK,         /* a number, which the checkpoint that was captured here holds too */
    CAIRN_ENTRY_GAP,          /* entries were lost here */
    CAIRN_ENTRY_STEPS,        /* count, digest: calls of cairn_world_step */
    CAIRN_ENTRY_FORCED_STEPS, /* count, digest: of cairn_world_force_step */
    CAIRN_ENTRY_RESERVATION,  /* count: steps that clients may have seen, if no entry follows */
    CAIRN_ENTRY_COMMAND,      /* client, whether it has control, the command as binary, [sight] */
    CAIRN_ENTRY_INPUT,        /* client, body, body's name, direction, jump, and facing if given */
    CAIRN_ENTRY_JOIN,         /* client, and for a player its name and ops */
    CAIRN_ENTRY_DEPARTURE,    /* client */
    CAIRN_ENTRY_SLOT,         /* name, payload */
    CAIRN_ENTRY_KINDS,
} cairn_entry_kind;

/* Steps that have no entry yet. */
typedef struct cairn_step_run {
    cairn_entry_kind kind;
    uint64_t count;
    uint32_t digest;  /* of how far bodies moved: shows at once if a replay goes another way */
    bool is_eventful; /* something moved, or the script ran */
} cairn_step_run;

/* A zeroed one is empty. */
typedef struct cairn_journal_recorder {
    cairn_buffer entries;
    cairn_step_run steps;
    bool has_changes; /* among the entries: more than idle steps, and clients that do not play */
    cairn_buffer scratch;
} cairn_journal_recorder;

void cairn_journal_recorder_add_step(cairn_journal_recorder *recorder, cairn_entry_kind kind,
                                     const cairn_physics_stats *stats);

/* For a call that took no step, but ran the script or removed bodies. */
void cairn_journal_recorder_add_paused_step(cairn_journal_recorder *recorder);

/* The script needs no entry, but the step in which it runs is not idle. */
void cairn_journal_recorder_note_script(cairn_journal_recorder *recorder);

void cairn_journal_recorder_add_command(cairn_journal_recorder *recorder, cairn_caller caller,
                                        const msgpack_object *command);
void cairn_journal_recorder_add_batch(cairn_journal_recorder *recorder, cairn_caller caller,
                                      const msgpack_object *commands);
void cairn_journal_recorder_add_input(cairn_journal_recorder *recorder, cairn_id client,
                                      const struct cairn_input *input, cairn_text body_name);
void cairn_journal_recorder_add_join(cairn_journal_recorder *recorder, cairn_newcomer newcomer);
void cairn_journal_recorder_add_departure(cairn_journal_recorder *recorder, cairn_id client);
void cairn_journal_recorder_add_slot(cairn_journal_recorder *recorder, cairn_text name,
                                     cairn_bytes payload);

/* ---- For the journal ---- */

/* Gives the steps their entry. */
void cairn_journal_recorder_end_steps(cairn_journal_recorder *recorder);

/* Begins an entry after that. The caller appends its `values`. */
cairn_buffer *cairn_journal_recorder_begin(cairn_journal_recorder *recorder, cairn_entry_kind kind,
                                           uint32_t values);

void cairn_journal_recorder_add_settings(cairn_journal_recorder *recorder,
                                         const cairn_world_config *config);

/* Drops the entries, once they are written. */
void cairn_journal_recorder_clear(cairn_journal_recorder *recorder);

void cairn_journal_recorder_free(cairn_journal_recorder *recorder);
