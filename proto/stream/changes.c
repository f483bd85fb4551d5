#include "proto/stream/changes.h"

#include <string.h>

bool cairn_changes_add(cairn_changes *changes, cairn_id id, cairn_bytes definition)
{
    const size_t offset = changes->definitions.size;
    cairn_buffer_append(&changes->definitions, definition.data, definition.size);
    return cairn_changes_add_written(changes, id, offset);
}

bool cairn_changes_add_written(cairn_changes *changes, cairn_id id, size_t offset)
{
    const cairn_added added = {id, offset, changes->definitions.size - offset};
    return !changes->definitions.failed && cairn_array_try_push(&changes->added, added);
}

static uint32_t copy_items(void *to, const void *from, uint32_t count, size_t item_size)
{
    if (count > 0) {
        memcpy(to, from, count * item_size);
    }
    return count;
}

bool cairn_changes_copy(cairn_changes *to, const cairn_changes *from)
{
    cairn_changes_clear(to);
    cairn_buffer_append(&to->definitions, from->definitions.data, from->definitions.size);
    if (to->definitions.failed || !cairn_array_try_reserve(&to->removed, from->removed.count) ||
        !cairn_array_try_reserve(&to->left, from->left.count) ||
        !cairn_array_try_reserve(&to->added, from->added.count) ||
        !cairn_array_try_reserve(&to->rows, from->rows.count)) {
        return false;
    }
    to->removed.count =
        copy_items(to->removed.items, from->removed.items, from->removed.count, sizeof(cairn_id));
    to->left.count =
        copy_items(to->left.items, from->left.items, from->left.count, sizeof(cairn_id));
    to->added.count =
        copy_items(to->added.items, from->added.items, from->added.count, sizeof(cairn_added));
    to->rows.count =
        copy_items(to->rows.items, from->rows.items, from->rows.count, sizeof(cairn_row));
    to->epoch = from->epoch;
    to->tick = from->tick;
    to->since = from->since;
    to->dropped_seconds = from->dropped_seconds;
    to->paused = from->paused;
    to->has_exact_spins = from->has_exact_spins;
    to->full = from->full;
    return true;
}

void cairn_changes_clear(cairn_changes *changes)
{
    changes->full = false;
    changes->removed.count = 0;
    changes->left.count = 0;
    changes->added.count = 0;
    changes->rows.count = 0;
    cairn_buffer_clear(&changes->definitions);
}

void cairn_changes_free(cairn_changes *changes)
{
    cairn_array_free(&changes->removed);
    cairn_array_free(&changes->left);
    cairn_array_free(&changes->added);
    cairn_array_free(&changes->rows);
    cairn_buffer_free(&changes->definitions);
    *changes = (cairn_changes){0};
}
