/* The bodies that have changed since a tier's last state, each with the pose that its clients still
 * hold. For every other body they hold what the quantised world does. */
#pragma once

#include "proto/stream/model/id_order.h"
#include "proto/stream/model/quantised_world.h"

/* A body to list in a state. */
typedef struct cairn_listing {
    const cairn_quantised_body *body;
    const cairn_grid_pose *held; /* the clients' pose of it; NULL if they need its definition */
    uint32_t flags;
    uint32_t period; /* as a cairn_row's */
} cairn_listing;

/* A state's bodies, in order of id. It points into the quantised world and the dirty list. */
typedef struct cairn_state_content {
    cairn_id_array removed;
    cairn_id_array left; /* those of them that are only out of sight */
    CAIRN_ARRAY(cairn_listing) listings;
} cairn_state_content;

typedef struct cairn_dirty_entry {
    cairn_id id;
    cairn_grid_pose pose;
    bool known; /* false if the body is new to the clients */
    bool asleep;
} cairn_dirty_entry;

/* A zeroed one is empty. */
typedef struct cairn_dirty_list {
    cairn_revision revision; /* the quantised world's, at the last state */
    CAIRN_ARRAY(cairn_dirty_entry) entries;
    /* Bodies whose last row had the teleport flag. Each gets another row that clears it, so that
     * old clients and later joiners hold the same flags. */
    cairn_id_array flagged;
    bool hides_layers; /* its clients see only the default layer */
    bool failed;       /* memory ran out */
} cairn_dirty_list;

static inline bool cairn_dirty_list_shows(const cairn_dirty_list *dirty,
                                          const cairn_quantised_body *body)
{
    return !dirty->hides_layers || !cairn_quantised_body_is_hidden(body);
}

/* Call before the quantised world changes or removes a body, and after it has added one. */
static inline void cairn_dirty_list_add(cairn_dirty_list *dirty, const cairn_quantised_body *body)
{
    if (body->changed_at <= dirty->revision && cairn_dirty_list_shows(dirty, body)) {
        const cairn_dirty_entry entry = {body->id, body->pose, body->changed_at > 0, body->asleep};
        dirty->failed |= !cairn_array_try_push(&dirty->entries, entry);
    }
}

/* Fills an empty content with the difference, and starts anew. The content lasts until the next
 * call on the dirty list or the quantised world. False if memory ran out, now or before. */
bool cairn_dirty_list_take(cairn_dirty_list *dirty, const cairn_quantised_world *world,
                           cairn_state_content *content);

/* Forgets every change, and releases all memory. */
void cairn_dirty_list_restart(cairn_dirty_list *dirty, cairn_revision revision);

void cairn_state_content_free(cairn_state_content *content);
