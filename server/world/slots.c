#include "server/world/slots.h"

#include <string.h>

cairn_saved_slot *cairn_saved_slots_find(const cairn_saved_slots *slots, cairn_text name)
{
    for (uint32_t i = 0; i < slots->list.count; i++) {
        cairn_saved_slot *slot = &slots->list.items[i];
        if (slot->name.size == name.size && memcmp(slot->name.data, name.data, name.size) == 0) {
            return slot;
        }
    }
    return NULL;
}

/* With no room to spare, so that the limit on bytes bounds the memory. */
static cairn_buffer copy_of(const void *bytes, size_t size)
{
    return (cairn_buffer){memcpy(cairn_allocate(size + 1, 1), bytes, size), size, size + 1, false};
}

cairn_saved_slot *cairn_saved_slots_put(cairn_saved_slots *slots, cairn_text name,
                                        cairn_bytes payload)
{
    cairn_saved_slot *old = cairn_saved_slots_find(slots, name);
    if (old) {
        cairn_saved_slots_remove(slots, old);
    }
    cairn_array_push(&slots->list, (cairn_saved_slot){copy_of(name.data, name.size),
                                                      copy_of(payload.data, payload.size)});
    slots->bytes += payload.size;
    return &slots->list.items[slots->list.count - 1];
}

void cairn_saved_slots_remove(cairn_saved_slots *slots, cairn_saved_slot *slot)
{
    slots->bytes -= slot->payload.size;
    cairn_buffer_free(&slot->name);
    cairn_buffer_free(&slot->payload);
    cairn_array_swap_remove(&slots->list, slot - slots->list.items);
}

void cairn_saved_slots_free(cairn_saved_slots *slots)
{
    while (slots->list.count > 0) {
        cairn_saved_slots_remove(slots, &slots->list.items[0]);
    }
    cairn_array_free(&slots->list);
}
