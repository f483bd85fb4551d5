/* Large shapes that a client of format 2 gets once. A template then holds a number as its `shape`.
 */
#pragma once

#include "common/containers/array.h"
#include "common/containers/index_map.h"
#include "proto/stream/model/definition.h"

typedef struct cairn_numbered_shape {
    uint32_t number;
    cairn_buffer bytes;
} cairn_numbered_shape;

/* A zeroed one is empty. */
typedef struct cairn_shape_table {
    CAIRN_ARRAY(cairn_numbered_shape) shapes;
    cairn_index_map index_of_number;
    size_t size; /* bytes */
} cairn_shape_table;

/* Copies the shape, or with no bytes forgets it. All together may take `limit` bytes. */
bool cairn_shape_table_put(cairn_shape_table *table, uint64_t number, cairn_bytes shape,
                           size_t limit, cairn_error *error);

/* As cairn_definition_join, with the shape in place of its number. False if it is unknown. */
bool cairn_shape_table_join(const cairn_shape_table *table, cairn_buffer *out, cairn_id id,
                            const cairn_definition_parts *parts);

/* Appends the template, with a number in place of `shape`, which is a part of it. */
void cairn_shape_reference_write(cairn_buffer *out, cairn_bytes template, cairn_bytes shape,
                                 uint32_t number);

/* Fills a zeroed one. False if memory ran out. Free it either way. */
bool cairn_shape_table_copy(cairn_shape_table *to, const cairn_shape_table *from);

void cairn_shape_table_free(cairn_shape_table *table);
