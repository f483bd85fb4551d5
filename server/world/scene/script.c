#include "server/world/scene/script.h"

static bool is_before(cairn_script_timer a, cairn_script_timer b)
{
    return a.time != b.time ? a.time < b.time : a.entry < b.entry;
}

void cairn_script_schedule_add(cairn_script_schedule *schedule, const cairn_script *script,
                               uint32_t entry, uint64_t runs)
{
    const cairn_script_entry *timing = &script->items[entry];
    const cairn_script_timer timer = {timing->at + timing->every * (double)runs, runs, entry};
    if (runs > 0 && (timing->every == 0 || timer.time > timing->until + CAIRN_SCRIPT_TOLERANCE)) {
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
    return schedule->count > 0 && schedule->items[0].time <= time + CAIRN_SCRIPT_TOLERANCE;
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
