/* A scene's script, and how far a run has got through it. */
#pragma once

#include "server/world/commands/command.h"

typedef struct cairn_script_entry {
    cairn_command command;
    double at;    /* seconds of world time */
    double every; /* zero for once */
    double until;
} cairn_script_entry;

/* A zeroed one is empty. Its commands point into the document that it was read from. */
typedef CAIRN_ARRAY(cairn_script_entry) cairn_script;

/* Free the script whether or not this succeeds. */
bool cairn_script_read(cairn_script *script, cairn_fields scene, const cairn_reading *reading);

void cairn_script_free(cairn_script *script);

/* The next time that an entry is due. */
typedef struct cairn_cue {
    double time;
    uint64_t runs; /* of the entry, so far */
    uint32_t entry;
} cairn_cue;

/* A heap, whose first cue is the earliest, and of equals the first in the script. */
typedef CAIRN_ARRAY(cairn_cue) cairn_schedule;

/* Does nothing if the entry has no such run. */
void cairn_schedule_add(cairn_schedule *schedule, const cairn_script *script, uint32_t entry,
                        uint64_t runs);

void cairn_schedule_rewind(cairn_schedule *schedule, const cairn_script *script);

/* Whether the first cue is due before a step that starts at `time`. */
bool cairn_schedule_is_due(const cairn_schedule *schedule, double time);

/* Replaces the first cue with its entry's next one. */
void cairn_schedule_advance(cairn_schedule *schedule, const cairn_script *script);
