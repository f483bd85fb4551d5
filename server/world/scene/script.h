/* A scene's script, and how far a run has got through it. */
#pragma once

#include "server/world/commands/command.h"

/* Seconds: an `at` of 0.0166667 means the first tick at 60 Hz, not the second. */
#define CAIRN_SCRIPT_TOLERANCE 1e-6

typedef struct cairn_script_entry {
    cairn_command command;
    double at;    /* seconds of world time */
    double every; /* zero for once */
    double until;
    cairn_work work; /* that reading it was charged */
} cairn_script_entry;

/* A zeroed one is empty. Its commands point into the document that it was read from. */
typedef CAIRN_ARRAY(cairn_script_entry) cairn_script;

/* The next time that an entry is due. */
typedef struct cairn_script_timer {
    double time;
    uint64_t runs; /* of the entry, so far */
    uint32_t entry;
} cairn_script_timer;

/* A binary min-heap, by time and then by place in the script. */
typedef CAIRN_ARRAY(cairn_script_timer) cairn_script_schedule;

/* Does nothing if the entry has no such run. */
void cairn_script_schedule_add(cairn_script_schedule *schedule, const cairn_script *script,
                               uint32_t entry, uint64_t runs);

void cairn_script_schedule_rewind(cairn_script_schedule *schedule, const cairn_script *script);

/* Whether the first timer is due before a step that starts at `time`. */
bool cairn_script_schedule_is_due(const cairn_script_schedule *schedule, double time);

/* Replaces the first timer with its entry's next one. */
void cairn_script_schedule_advance(cairn_script_schedule *schedule, const cairn_script *script);
