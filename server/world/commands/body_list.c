#include "server/world/commands/body_list.h"

bool cairn_body_list_read(cairn_body_list *list, cairn_fields in, const char *key,
                          uint32_t max_count, cairn_work_budget *budget)
{
    uint32_t count = 0;
    if (!cairn_read_list(in, key, &count)) {
        return false;
    }
    if (count > max_count) {
        return cairn_fail(in.error, CAIRN_ERROR_LIMIT, "%s: lists %u bodies, over the limit of %u",
                          key, count, max_count);
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_reference reference;
        if (!cairn_convert_reference(cairn_fields_item(cairn_fields_at(in, key), i), &reference)) {
            return cairn_fault_within(in.error, "%s[%u]", key, i);
        }
        cairn_array_push(list, reference);
    }
    return cairn_budget_spend(budget, count, key, in.error);
}

bool cairn_body_list_resolve(const cairn_body_list *list, cairn_transaction *txn, const char *key,
                             cairn_index_map *ids, cairn_error *error)
{
    cairn_index_map_clear(ids);
    for (uint32_t i = 0; i < list->count; i++) {
        const cairn_transaction_body *body =
            cairn_transaction_find_body(txn, "", list->items[i], error);
        if (!body) {
            return cairn_fault_within(error, "%s[%u]", key, i);
        }
        cairn_index_map_put(ids, body->record.def.properties.tag, i);
    }
    return true;
}
