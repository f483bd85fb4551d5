#include "server/replication/state_history.h"

#include <string.h>

static uint32_t kept_count(const cairn_state_history *history)
{
    return history->entries.count - history->dropped;
}

void cairn_state_history_push(cairn_state_history *history, cairn_shared_state *state, double now)
{
    cairn_array_push(&history->entries, (cairn_state_history_entry){state, now, history->bytes});
    history->bytes += state->frames.size;
    history->end++;
}

bool cairn_state_history_reaches(const cairn_state_history *history, uint64_t number)
{
    return number <= history->end && history->end - number <= kept_count(history);
}

const cairn_state_history_entry *cairn_state_history_find(const cairn_state_history *history,
                                                          uint64_t number)
{
    if (number == history->end || !cairn_state_history_reaches(history, number)) {
        return NULL;
    }
    return &history->entries.items[history->entries.count - (history->end - number)];
}

void cairn_state_history_trim(cairn_state_history *history, cairn_history_retention retention,
                              double now)
{
    while (kept_count(history) > 0) {
        const cairn_state_history_entry *oldest = &history->entries.items[history->dropped];
        const double age = now - oldest->arrived_at;
        const bool fits = cairn_state_history_backlog(history, oldest) <= retention.max_bytes;
        if (age <= retention.min_age || (fits && age <= retention.max_age)) {
            break;
        }
        cairn_shared_state_release(oldest->state);
        history->dropped++;
    }
    const uint32_t kept = kept_count(history);
    if (history->dropped > kept) {
        memmove(history->entries.items, history->entries.items + history->dropped,
                kept * sizeof(cairn_state_history_entry));
        history->entries.count = kept;
        history->dropped = 0;
    }
}

void cairn_state_history_clear(cairn_state_history *history)
{
    for (uint32_t i = history->dropped; i < history->entries.count; i++) {
        cairn_shared_state_release(history->entries.items[i].state);
    }
    cairn_array_free(&history->entries);
    history->dropped = 0;
}
