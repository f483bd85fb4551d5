#include "server/world/definition/metadata.h"

#include "common/containers/hash_seed.h"
#include "proto/value/writer.h"

#include <ctype.h>
#include <string.h>

enum {
    COLOR_SIZE = sizeof "#rrggbb" - 1,
    BARE_DEFINITION_SIZE = 64, /* bytes: the keys, the id, the type and the colour */
};

static const void *append_bytes(char **next, const void *bytes, size_t size)
{
    char *start = *next;
    if (size > 0) {
        memcpy(start, bytes, size);
    }
    *next += size;
    return start;
}

cairn_metadata *cairn_metadata_create(const cairn_metadata *model)
{
    cairn_metadata *metadata = cairn_allocate(1, sizeof *metadata + model->name.size +
                                                     model->color.size + model->data.size);
    char *next = (char *)(metadata + 1);
    *metadata = *model;
    metadata->references = 1;
    metadata->shape = cairn_shared_shape_retain(model->shape);
    metadata->name.data = append_bytes(&next, model->name.data, model->name.size);
    metadata->color.data = append_bytes(&next, model->color.data, model->color.size);
    metadata->data.data = append_bytes(&next, model->data.data, model->data.size);
    return metadata;
}

cairn_metadata *cairn_metadata_retain(cairn_metadata *metadata)
{
    metadata->references++;
    return metadata;
}

void cairn_metadata_release(cairn_metadata *metadata)
{
    if (metadata && --metadata->references == 0) {
        cairn_shared_shape_release(metadata->shape);
        free(metadata);
    }
}

uint64_t cairn_metadata_size(const cairn_metadata *metadata)
{
    return BARE_DEFINITION_SIZE + metadata->shape->streamed.size + metadata->name.size +
           metadata->data.size;
}

static bool is_given(const msgpack_object *value)
{
    return value && value->type != MSGPACK_OBJECT_NIL;
}

static bool read_color(cairn_fields in, cairn_text *color)
{
    const msgpack_object *value = cairn_field(in, "color");
    if (!is_given(value)) {
        return true;
    }
    bool valid =
        cairn_value_to_text(value, color) && color->size == COLOR_SIZE && color->data[0] == '#';
    for (size_t i = 1; valid && i < COLOR_SIZE; i++) {
        valid = isxdigit((unsigned char)color->data[i]);
    }
    return valid || cairn_refuse(in.error, "color: must be like \"#rrggbb\", not %s",
                                 color->data ? cairn_quote(*color).text : cairn_value_kind(value));
}

static bool check_data_key(const msgpack_object_kv *pairs, uint32_t index, cairn_error *error)
{
    cairn_text key;
    if (!cairn_value_to_text(&pairs[index].key, &key) ||
        (key.size > 0 && memchr(key.data, '\0', key.size))) {
        return cairn_refuse(error, "data: its keys must be strings with no NUL");
    }
    for (uint32_t i = 0; i < index; i++) {
        if (msgpack_object_equal(pairs[i].key, pairs[index].key)) {
            return cairn_refuse(error, "data: has the key %s twice", cairn_quote(key).text);
        }
    }
    return true;
}

/* Every client's msgpack library must be able to read it, and an export must load again. */
static bool check_data(const msgpack_object *value, uint32_t depth, cairn_error *error)
{
    if (depth > CAIRN_MAX_DATA_DEPTH) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "data: is nested deeper than the limit of %d",
                          CAIRN_MAX_DATA_DEPTH);
    }
    double number = 0;
    if ((cairn_value_to_number(value, &number) && !isfinite(number)) ||
        (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 > INT64_MAX) ||
        value->type == MSGPACK_OBJECT_EXT) {
        return cairn_refuse(error, "data: may hold no NaN, infinity, integer of 2^63 or more, or "
                                   "extension type");
    }
    for (uint32_t i = 0; i < cairn_value_length(value); i++) {
        if (!check_data(cairn_value_at(value, i), depth + 1, error)) {
            return false;
        }
    }
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        if (!check_data_key(value->via.map.ptr, i, error) ||
            !check_data(&value->via.map.ptr[i].val, depth + 1, error)) {
            return false;
        }
    }
    return true;
}

static bool read_data(cairn_fields in, const cairn_parse_context *context, cairn_buffer *data)
{
    const msgpack_object *value = cairn_field(in, "data");
    if (!is_given(value)) {
        return true;
    }
    cairn_write_value(data, value);
    if (data->failed) {
        cairn_out_of_memory();
    }
    return cairn_limit_check("data", data->size, "bytes", context->limits->data_bytes,
                             "max-data-bytes", in.error) &&
           cairn_budget_spend(context->budget, data->size / 8, "data", in.error) &&
           check_data(value, 0, in.error);
}

static bool read_shape(cairn_fields in, const cairn_parse_context *context,
                       cairn_shared_shape **shape)
{
    const cairn_fields given = cairn_fields_at(in, "shape");
    *shape = given.map ? cairn_shared_shape_read(given, context) : NULL;
    return !given.map || *shape || cairn_fault_within(in.error, "shape");
}

cairn_metadata *cairn_metadata_read(cairn_fields in, const cairn_parse_context *context)
{
    cairn_metadata model = {0};
    cairn_buffer data = {0};
    const bool read = cairn_read_name(in, "name", &model.name) && read_color(in, &model.color) &&
                      cairn_read_bool(in, "transient", &model.transient) &&
                      read_data(in, context, &data) && read_shape(in, context, &model.shape);
    model.data = cairn_buffer_bytes(&data);
    model.transient = model.transient && !context->assets; /* a scene has no client to leave */
    cairn_metadata *metadata = read ? cairn_metadata_create(&model) : NULL;
    cairn_shared_shape_release(model.shape);
    cairn_buffer_free(&data);
    return metadata;
}

cairn_text cairn_identity_name(cairn_identity identity, cairn_name *storage)
{
    const cairn_text base = identity.metadata->name;
    char *end = storage->text + base.size;
    memcpy(storage->text, base.data, base.size);
    if (base.size > 0 && identity.number != CAIRN_UNNUMBERED) {
        *end++ = '.';
        uint32_t power = 1;
        while (identity.number / power >= 10) {
            power *= 10;
        }
        for (; power > 0; power /= 10) {
            *end++ = (char)('0' + identity.number / power % 10);
        }
    }
    *end = '\0';
    return (cairn_text){storage->text, (size_t)(end - storage->text)};
}

uint64_t cairn_name_key(cairn_text name)
{
    return name.size > 0 ? cairn_hash_bytes(cairn_hash_seed(), name.data, name.size) | 1 : 0;
}

uint64_t cairn_identity_key(cairn_identity identity)
{
    cairn_name storage;
    return cairn_name_key(cairn_identity_name(identity, &storage));
}
