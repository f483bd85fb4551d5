/* Sorting by id, in linear time and without moving the items. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each item starts with a cairn_id. Gives their indices in order of id, and of index among equals.
 * The caller frees them. NULL if memory ran out. */
uint32_t *cairn_id_order(const void *items, uint32_t count, size_t item_size);
