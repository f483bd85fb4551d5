#include "client/lib/replica/update.h"

#include "client/lib/replica/definition.h"

size_t cairn_update_size(const cairn_update *update)
{
    return sizeof *update + update->definition_bytes +
           update->glides.capacity * sizeof(cairn_glide) +
           update->edits.capacity * sizeof(cairn_edit);
}

void cairn_update_destroy(cairn_update *update)
{
    for (uint32_t i = 0; i < update->edits.count; i++) {
        cairn_definition_release(update->edits.items[i].definition);
    }
    cairn_array_free(&update->glides);
    cairn_array_free(&update->edits);
    free(update);
}
