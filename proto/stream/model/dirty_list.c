#include "proto/stream/model/dirty_list.h"

enum {
    KEPT_CAPACITY = 1024 /* entries whose memory is not worth giving back after a burst */
};

static bool list_entry(cairn_dirty_list *dirty, const cairn_quantised_world *world,
                       const cairn_dirty_entry *entry, bool was_flagged,
                       cairn_state_content *content)
{
    const cairn_quantised_body *body = cairn_quantised_world_find(world, entry->id);
    if (!body || !cairn_dirty_list_shows(dirty, body)) {
        return !entry->known || cairn_array_try_push(&content->removed, entry->id);
    }
    const bool defined = body->defined_at > dirty->revision;
    const bool teleported = body->teleported_at > dirty->revision;
    if (!defined && !teleported && !was_flagged && body->asleep == entry->asleep &&
        cairn_grid_equal(&body->pose, &entry->pose)) {
        return true;
    }
    const uint32_t flags =
        (body->asleep ? CAIRN_ROW_ASLEEP : 0U) | (teleported ? CAIRN_ROW_TELEPORTED : 0U);
    content->listings.items[content->listings.count++] =
        (cairn_listing){body, defined ? NULL : &entry->pose, flags};
    return !teleported || cairn_array_try_push(&dirty->flagged, entry->id);
}

/* An id that was removed and added again has two entries. The first is what the clients hold. */
static bool list_in_order(cairn_dirty_list *dirty, const cairn_quantised_world *world,
                          const uint32_t *order, cairn_id_array was_flagged,
                          cairn_state_content *content)
{
    cairn_id previous = CAIRN_NO_ID;
    uint32_t next_flagged = 0;
    for (uint32_t i = 0; i < dirty->entries.count; i++) {
        const cairn_dirty_entry *entry = &dirty->entries.items[order[i]];
        const bool flagged =
            next_flagged < was_flagged.count && was_flagged.items[next_flagged] == entry->id;
        next_flagged += flagged;
        if (entry->id != previous && !list_entry(dirty, world, entry, flagged, content)) {
            return false;
        }
        previous = entry->id;
    }
    return true;
}

static void note_flagged(cairn_dirty_list *dirty, const cairn_quantised_world *world)
{
    for (uint32_t i = 0; i < dirty->flagged.count; i++) {
        const cairn_quantised_body *body =
            cairn_quantised_world_find(world, dirty->flagged.items[i]);
        if (body) {
            cairn_dirty_list_add(dirty, body);
        }
    }
}

bool cairn_dirty_list_take(cairn_dirty_list *dirty, const cairn_quantised_world *world,
                           cairn_state_content *content)
{
    note_flagged(dirty, world);
    cairn_id_array was_flagged = dirty->flagged;
    dirty->flagged = (cairn_id_array){0};
    const uint32_t count = dirty->entries.count;
    uint32_t *order = cairn_id_order(dirty->entries.items, count, sizeof(cairn_dirty_entry));
    dirty->failed = dirty->failed || !order ||
                    !cairn_array_try_reserve(&content->listings, count) ||
                    !list_in_order(dirty, world, order, was_flagged, content);
    free(order);
    cairn_array_free(&was_flagged);
    if (count == 0 && dirty->entries.capacity > KEPT_CAPACITY) {
        cairn_array_free(&dirty->entries);
    }
    dirty->entries.count = 0;
    dirty->revision = world->revision;
    return !dirty->failed;
}

void cairn_dirty_list_restart(cairn_dirty_list *dirty, cairn_revision revision)
{
    cairn_array_free(&dirty->entries);
    cairn_array_free(&dirty->flagged);
    *dirty = (cairn_dirty_list){.revision = revision, .hides_layers = dirty->hides_layers};
}

void cairn_state_content_free(cairn_state_content *content)
{
    cairn_array_free(&content->removed);
    cairn_array_free(&content->left);
    cairn_array_free(&content->listings);
}
