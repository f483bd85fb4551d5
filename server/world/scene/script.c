#include "server/world/scene/script.h"

#include <string.h>

/* Seconds: an `at` of 0.0166667 means the first tick at 60 Hz, not the second. */
#define TIME_TOLERANCE 1e-6

/* Seconds: bounds the runs of an entry in one step. */
#define MIN_EVERY 1e-3

static bool read_entry(cairn_script_entry *entry, cairn_fields in, const cairn_reading *reading)
{
    if (!cairn_command_read(&entry->command, in, CAIRN_FROM_SCRIPT, reading) ||
        !cairn_read_real(in, "at", 0, CAIRN_MAX_NUMBER, &entry->at) ||
        !cairn_read_real(in, "every", MIN_EVERY, CAIRN_MAX_NUMBER, &entry->every) ||
        !cairn_read_real(in, "until", entry->at, CAIRN_MAX_NUMBER, &entry->until)) {
        return false;
    }
    if (!cairn_field(in, "at")) {
        return cairn_refuse(in.error, "at: missing");
    }
    if (cairn_field(in, "until") && !cairn_field(in, "every")) {
        return cairn_refuse(in.error, "until: means nothing without every");
    }
    return entry->at > TIME_TOLERANCE || strcmp(entry->command.op->name, "reset") != 0 ||
           cairn_refuse(in.error, "at: a reset at 0 would never let the world start");
}

bool cairn_script_read(cairn_script *script, cairn_fields scene, const cairn_reading *reading)
{
    const cairn_fields list = cairn_fields_at(scene, "script");
    uint32_t count = 0;
    if (!cairn_read_list(scene, "script", &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(script, (cairn_script_entry){.until = INFINITY});
        if (!read_entry(&script->items[i], cairn_fields_item(list, i), reading)) {
            return cairn_fault_within(scene.error, "script[%u]", i);
        }
    }
    return true;
}

void cairn_script_free(cairn_script *script)
{
    for (uint32_t i = 0; i < script->count; i++) {
        cairn_command_free(&script->items[i].command);
    }
    cairn_array_free(script);
}

static bool is_before(cairn_cue a, cairn_cue b)
{
    return a.time != b.time ? a.time < b.time : a.entry < b.entry;
}

void cairn_schedule_add(cairn_schedule *schedule, const cairn_script *script, uint32_t entry,
                        uint64_t runs)
{
    const cairn_script_entry *timing = &script->items[entry];
    const cairn_cue cue = {timing->at + timing->every * (double)runs, runs, entry};
    if (runs > 0 && (timing->every == 0 || cue.time > timing->until + TIME_TOLERANCE)) {
        return;
    }
    uint32_t place = schedule->count;
    cairn_array_push(schedule, cue);
    for (; place > 0 && is_before(cue, schedule->items[(place - 1) / 2]); place = (place - 1) / 2) {
        schedule->items[place] = schedule->items[(place - 1) / 2];
    }
    schedule->items[place] = cue;
}

void cairn_schedule_rewind(cairn_schedule *schedule, const cairn_script *script)
{
    schedule->count = 0;
    for (uint32_t i = 0; i < script->count; i++) {
        cairn_schedule_add(schedule, script, i, 0);
    }
}

bool cairn_schedule_is_due(const cairn_schedule *schedule, double time)
{
    return schedule->count > 0 && schedule->items[0].time <= time + TIME_TOLERANCE;
}

void cairn_schedule_advance(cairn_schedule *schedule, const cairn_script *script)
{
    cairn_cue *cues = schedule->items;
    const cairn_cue first = cues[0];
    const cairn_cue last = cairn_array_pop(schedule);
    uint32_t place = 0;
    for (uint32_t child = 1; child < schedule->count; place = child, child = 2 * child + 1) {
        child += child + 1 < schedule->count && is_before(cues[child + 1], cues[child]);
        if (!is_before(cues[child], last)) {
            break;
        }
        cues[place] = cues[child];
    }
    cues[place] = last;
    cairn_schedule_add(schedule, script, first.entry, first.runs + 1);
}
