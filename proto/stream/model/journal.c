#include "proto/stream/model/journal.h"

#include "proto/stream/model/id_order.h"

enum {
    KEPT_CAPACITY = 1024 /* entries whose memory is not worth giving back after a burst */
};

static bool list_entry(cairn_journal *journal, const cairn_mirror *mirror,
                       const cairn_journal_entry *entry, bool was_flagged,
                       cairn_state_content *content)
{
    const cairn_mirror_body *body = cairn_mirror_find(mirror, entry->id);
    if (!body) {
        return !entry->known || cairn_array_try_push(&content->removed, entry->id);
    }
    const bool defined = body->defined_at > journal->revision;
    const bool teleported = body->teleported_at > journal->revision;
    if (!defined && !teleported && !was_flagged && body->asleep == entry->asleep &&
        cairn_grid_equal(&body->pose, &entry->pose)) {
        return true;
    }
    const uint32_t flags =
        (body->asleep ? CAIRN_ROW_ASLEEP : 0U) | (teleported ? CAIRN_ROW_TELEPORTED : 0U);
    content->listings.items[content->listings.count++] =
        (cairn_listing){body, defined ? NULL : &entry->pose, flags};
    return !teleported || cairn_array_try_push(&journal->flagged, entry->id);
}

/* An id that was removed and added again has two entries. The first is what the clients hold. */
static bool list_in_order(cairn_journal *journal, const cairn_mirror *mirror, const uint32_t *order,
                          cairn_id_array was_flagged, cairn_state_content *content)
{
    cairn_id previous = CAIRN_NO_ID;
    uint32_t next_flagged = 0;
    for (uint32_t i = 0; i < journal->entries.count; i++) {
        const cairn_journal_entry *entry = &journal->entries.items[order[i]];
        const bool flagged =
            next_flagged < was_flagged.count && was_flagged.items[next_flagged] == entry->id;
        next_flagged += flagged;
        if (entry->id != previous && !list_entry(journal, mirror, entry, flagged, content)) {
            return false;
        }
        previous = entry->id;
    }
    return true;
}

static void note_flagged(cairn_journal *journal, const cairn_mirror *mirror)
{
    for (uint32_t i = 0; i < journal->flagged.count; i++) {
        const cairn_mirror_body *body = cairn_mirror_find(mirror, journal->flagged.items[i]);
        if (body) {
            cairn_journal_note(journal, body);
        }
    }
}

bool cairn_journal_take(cairn_journal *journal, const cairn_mirror *mirror,
                        cairn_state_content *content)
{
    note_flagged(journal, mirror);
    cairn_id_array was_flagged = journal->flagged;
    journal->flagged = (cairn_id_array){0};
    const uint32_t count = journal->entries.count;
    uint32_t *order = cairn_id_order(journal->entries.items, count, sizeof(cairn_journal_entry));
    journal->failed = journal->failed || !order ||
                      !cairn_array_try_reserve(&content->listings, count) ||
                      !list_in_order(journal, mirror, order, was_flagged, content);
    free(order);
    cairn_array_free(&was_flagged);
    if (count == 0 && journal->entries.capacity > KEPT_CAPACITY) {
        cairn_array_free(&journal->entries);
    }
    journal->entries.count = 0;
    journal->revision = mirror->revision;
    return !journal->failed;
}

void cairn_journal_restart(cairn_journal *journal, cairn_revision revision)
{
    cairn_array_free(&journal->entries);
    cairn_array_free(&journal->flagged);
    *journal = (cairn_journal){.revision = revision};
}

void cairn_state_content_free(cairn_state_content *content)
{
    cairn_array_free(&content->removed);
    cairn_array_free(&content->listings);
}
