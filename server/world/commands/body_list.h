/* A command's list of bodies, by name or id. */
#pragma once

#include "server/world/simulation/transaction.h"

/* A zeroed one is empty. */
typedef CAIRN_ARRAY(cairn_reference) cairn_body_list;

bool cairn_body_list_read(cairn_body_list *list, cairn_fields in, const char *key,
                          uint32_t max_count, cairn_work_budget *budget);

/* Replaces the content of the set `ids`. Fails if a body is not there. */
bool cairn_body_list_resolve(const cairn_body_list *list, cairn_transaction *txn, const char *key,
                             cairn_index_map *ids, cairn_error *error);
