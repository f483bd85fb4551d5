#include "server/world/scene/script.h"

#include <string.h>

/* Seconds: an `at` of 0.0166667 means the first tick at 60 Hz, not the second. */
#define TIME_TOLERANCE 1e-6

/* Seconds: bounds the runs of an entry in one step. */
#define MIN_EVERY 1e-3

static bool read_entry(cairn_script_entry *entry, cairn_fields in,
                       const cairn_parse_context *context)
{
    if (!cairn_command_read(&entry->command, in, CAIRN_FROM_SCRIPT, context) ||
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

bool cairn_script_read(cairn_script *script, cairn_fields scene, const cairn_parse_context *context)
{
    const cairn_fields list = cairn_fields_at(scene, "script");
    uint32_t count = 0;
    if (!cairn_read_list(scene, "script", &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(script, (cairn_script_entry){.until = INFINITY});
        if (!read_entry(&script->items[i], cairn_fields_item(list, i), context)) {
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

static bool is_before(cairn_script_timer a, cairn_script_timer b)
{
    return a.time != b.time ? a.time < b.time : a.entry < b.entry;
}

void cairn_script_schedule_add(cairn_script_schedule *schedule, const cairn_script *script,
                               uint32_t entry, uint64_t runs)
{
    const cairn_script_entry *timing = &script->items[entry];
    const cairn_script_timer timer = {timing->at + timing->every * (double)runs, runs, entry};
    if (runs > 0 && (timing->every == 0 || timer.time > timing->until + TIME_TOLERANCE)) {
        return;
    }
    uint32_t place = schedule->count;
    cairn_array_push(schedule, timer);
    for (; place > 0 && is_before(timer, schedule->items[(place - 1) / 2]);
         place = (place - 1) / 2) {
        schedule->items[place] = schedule->items[(place - 1) / 2];
    }
    schedule->items[place] = timer;
}

void cairn_script_schedule_rewind(cairn_script_schedule *schedule, const cairn_script *script)
{
    schedule->count = 0;
    for (uint32_t i = 0; i < script->count; i++) {
        cairn_script_schedule_add(schedule, script, i, 0);
    }
}

bool cairn_script_schedule_is_due(const cairn_script_schedule *schedule, double time)
{
    return schedule->count > 0 && schedule->items[0].time <= time + TIME_TOLERANCE;
}

void cairn_script_schedule_advance(cairn_script_schedule *schedule, const cairn_script *script)
{
    cairn_script_timer *timers = schedule->items;
    const cairn_script_timer first = timers[0];
    const cairn_script_timer last = cairn_array_pop(schedule);
    uint32_t place = 0;
    for (uint32_t child = 1; child < schedule->count; place = child, child = 2 * child + 1) {
        child += child + 1 < schedule->count && is_before(timers[child + 1], timers[child]);
        if (!is_before(timers[child], last)) {
            break;
        }
        timers[place] = timers[child];
    }
    timers[place] = last;
    cairn_script_schedule_add(schedule, script, first.entry, first.runs + 1);
}
