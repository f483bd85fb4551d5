#include "proto/stream/packed/id_list.h"

void cairn_code_id_list(cairn_coder *coder, cairn_id_array *ids, uint32_t most)
{
    const bool is_reading = cairn_coder_is_reading(coder);
    cairn_number_model count_model = {0};
    cairn_number_model gap_model = {0};
    const uint64_t count = cairn_code_bounded(coder, &count_model, ids->count, most);
    cairn_id id = CAIRN_NO_ID;
    for (uint32_t i = 0; i < count && !coder->failed; i++) {
        const uint64_t gap =
            cairn_code_number(coder, &gap_model, is_reading ? 0 : ids->items[i] - id - 1);
        coder->failed |= gap >= UINT64_MAX - id;
        id += gap + 1;
        if (is_reading && !coder->failed) {
            coder->failed = !cairn_array_try_push(ids, id);
        }
    }
}
