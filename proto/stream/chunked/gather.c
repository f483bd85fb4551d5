#include "proto/stream/chunked/gather.h"

static void go_to(cairn_gather *gather, uint32_t slot)
{
    if (slot > gather->slot) {
        cairn_record_write(gather->content, CAIRN_RECORD_SKIP, slot - gather->slot);
        gather->slot = slot;
    }
}

void cairn_gather_reset(cairn_gather *gather, uint32_t slot, uint32_t period)
{
    go_to(gather, slot);
    cairn_record_write(gather->content, CAIRN_RECORD_RESET, period);
}

void cairn_gather_chunk(cairn_gather *gather, uint32_t slot, cairn_bytes record)
{
    go_to(gather, slot);
    cairn_buffer_append(gather->content, record.data, record.size);
    gather->slot++;
}

void cairn_gather_gone(cairn_gather *gather, const cairn_id_array *ids)
{
    if (ids->count > 0) {
        cairn_record_write(gather->content, CAIRN_RECORD_GONE, ids->count);
    }
    for (uint32_t i = 0; i < ids->count; i++) {
        cairn_varint_write(gather->content, ids->items[i] - (i > 0 ? ids->items[i - 1] : 0));
    }
}

void cairn_gather_shape(cairn_gather *gather, uint32_t number, cairn_bytes shape)
{
    cairn_record_write(gather->content, CAIRN_RECORD_SHAPE, number);
    cairn_varint_write(gather->content, shape.size);
    cairn_buffer_append(gather->content, shape.data, shape.size);
}
