#include "proto/stream/model/shape_table.h"

#include "proto/value/document.h"
#include "proto/value/writer.h"

static void forget(cairn_shape_table *table, uint32_t number)
{
    const uint32_t index = cairn_index_map_get(&table->index_of_number, number);
    if (index == CAIRN_NO_INDEX) {
        return;
    }
    table->size -= table->shapes.items[index].bytes.capacity;
    cairn_buffer_free(&table->shapes.items[index].bytes);
    cairn_index_map_remove(&table->index_of_number, number);
    cairn_array_swap_remove(&table->shapes, index);
    if (index < table->shapes.count) {
        /* Cannot fail: the map has just lost a key. */
        cairn_index_map_try_put(&table->index_of_number, table->shapes.items[index].number, index);
    }
}

/* False if memory ran out. */
static bool add(cairn_shape_table *table, uint32_t number, cairn_bytes bytes)
{
    cairn_numbered_shape shape = {number};
    cairn_buffer_append(&shape.bytes, bytes.data, bytes.size);
    if (shape.bytes.failed || !cairn_array_try_reserve(&table->shapes, table->shapes.count + 1) ||
        !cairn_index_map_try_put(&table->index_of_number, number, table->shapes.count)) {
        cairn_buffer_free(&shape.bytes);
        return false;
    }
    table->shapes.items[table->shapes.count++] = shape;
    table->size += shape.bytes.capacity;
    return true;
}

bool cairn_shape_table_put(cairn_shape_table *table, uint64_t number, cairn_bytes shape,
                           size_t limit, cairn_error *error)
{
    /* It lies one level down in a definition. */
    const cairn_document_limits limits = {SIZE_MAX, CAIRN_DOCUMENT_MAX_DEPTH - 1, SIZE_MAX};
    if (number == 0 || number > UINT32_MAX ||
        (shape.size > 0 && !cairn_document_check(shape, limits, error))) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "damaged state: a shape cannot be read");
    }
    forget(table, (uint32_t)number);
    if (table->size + shape.size > limit) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "the large shapes take over %zu bytes", limit);
    }
    return shape.size == 0 || add(table, (uint32_t)number, shape) ||
           cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "no memory for a shape");
}

static void append_after(cairn_buffer *out, cairn_bytes whole, cairn_bytes part)
{
    const uint8_t *end = part.data + part.size;
    cairn_buffer_append(out, end, (size_t)(whole.data + whole.size - end));
}

bool cairn_shape_table_join(const cairn_shape_table *table, cairn_buffer *out, cairn_id id,
                            const cairn_definition_parts *parts)
{
    cairn_bytes value;
    uint32_t number = 0;
    if (!cairn_definition_find(parts->template, "shape", &value) ||
        !cairn_definition_read_uint(value, &number)) {
        cairn_definition_join(out, id, parts);
        return true;
    }
    const uint32_t index =
        number > 0 ? cairn_index_map_get(&table->index_of_number, number) : CAIRN_NO_INDEX;
    if (index == CAIRN_NO_INDEX) {
        return false;
    }
    const cairn_buffer *shape = &table->shapes.items[index].bytes;
    cairn_definition_join(out, id, parts);
    if (!out->failed) { /* the definition ends as its template does */
        out->size -= (size_t)(parts->template.data + parts->template.size - value.data);
    }
    cairn_buffer_append(out, shape->data, shape->size);
    append_after(out, parts->template, value);
    return true;
}

void cairn_shape_reference_write(cairn_buffer *out, cairn_bytes template, cairn_bytes shape,
                                 uint32_t number)
{
    cairn_buffer_append(out, template.data, (size_t)(shape.data - template.data));
    cairn_write_uint(out, number);
    append_after(out, template, shape);
}

bool cairn_shape_table_copy(cairn_shape_table *to, const cairn_shape_table *from)
{
    bool has_room = true;
    for (uint32_t i = 0; has_room && i < from->shapes.count; i++) {
        const cairn_numbered_shape *shape = &from->shapes.items[i];
        has_room = add(to, shape->number, cairn_buffer_bytes(&shape->bytes));
    }
    return has_room;
}

void cairn_shape_table_free(cairn_shape_table *table)
{
    for (uint32_t i = 0; i < table->shapes.count; i++) {
        cairn_buffer_free(&table->shapes.items[i].bytes);
    }
    cairn_array_free(&table->shapes);
    cairn_index_map_free(&table->index_of_number);
    table->size = 0;
}
