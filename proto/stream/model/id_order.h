/* Sorting by id, in linear time and without moving the items. */
#pragma once

#include "common/containers/array.h"
#include "common/id.h"

typedef CAIRN_ARRAY(cairn_id) cairn_id_array;

/* Each item starts with a cairn_id. Gives their indices in order of id, and of index among equals.
 * The caller frees them. NULL if memory ran out. */
uint32_t *cairn_id_order(const void *items, uint32_t count, size_t item_size);

/* Sorts the ids, and drops repeats. False if memory ran out. */
bool cairn_ids_sort(cairn_id_array *ids);

/* The ids are in rising order. */
bool cairn_ids_contain(const cairn_id_array *ids, cairn_id id);
