#include "server/world/definition/label.h"

#include "common/containers/hash_seed.h"
#include "proto/value/writer.h"

#include <ctype.h>
#include <string.h>

enum {
    COLOR_SIZE = sizeof "#rrggbb" - 1,
    BARE_DEFINITION_SIZE = 64, /* bytes: the keys, the id, the type and the colour */
};

static const void *stow(char **next, const void *bytes, size_t size)
{
    char *start = *next;
    if (size > 0) {
        memcpy(start, bytes, size);
    }
    *next += size;
    return start;
}

cairn_label *cairn_label_create(const cairn_label *model)
{
    cairn_label *label =
        cairn_allocate(1, sizeof *label + model->name.size + model->color.size + model->data.size);
    char *next = (char *)(label + 1);
    *label = *model;
    label->references = 1;
    label->form = cairn_form_retain(model->form);
    label->name.data = stow(&next, model->name.data, model->name.size);
    label->color.data = stow(&next, model->color.data, model->color.size);
    label->data.data = stow(&next, model->data.data, model->data.size);
    return label;
}

cairn_label *cairn_label_retain(cairn_label *label)
{
    label->references++;
    return label;
}

void cairn_label_release(cairn_label *label)
{
    if (label && --label->references == 0) {
        cairn_form_release(label->form);
        free(label);
    }
}

uint64_t cairn_label_weight(const cairn_label *label)
{
    return BARE_DEFINITION_SIZE + label->form->shown.size + label->name.size + label->data.size;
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

static bool read_data(cairn_fields in, const cairn_reading *reading, cairn_buffer *data)
{
    const msgpack_object *value = cairn_field(in, "data");
    if (!is_given(value)) {
        return true;
    }
    cairn_write_value(data, value);
    if (data->failed) {
        cairn_out_of_memory();
    }
    return cairn_limit_check("data", data->size, "bytes", reading->limits->data_bytes,
                             "max-data-bytes", in.error) &&
           cairn_budget_spend(reading->budget, data->size / 8, "data", in.error) &&
           check_data(value, 0, in.error);
}

static bool read_shape(cairn_fields in, const cairn_reading *reading, cairn_form **form)
{
    const cairn_fields shape = cairn_fields_at(in, "shape");
    *form = shape.map ? cairn_form_read(shape, reading) : NULL;
    return !shape.map || *form || cairn_fault_within(in.error, "shape");
}

cairn_label *cairn_label_read(cairn_fields in, const cairn_reading *reading)
{
    cairn_label model = {0};
    cairn_buffer data = {0};
    const bool read = cairn_read_name(in, "name", &model.name) && read_color(in, &model.color) &&
                      cairn_read_bool(in, "transient", &model.transient) &&
                      read_data(in, reading, &data) && read_shape(in, reading, &model.form);
    model.data = cairn_buffer_bytes(&data);
    model.transient = model.transient && !reading->assets; /* a scene has no client to leave */
    cairn_label *label = read ? cairn_label_create(&model) : NULL;
    cairn_form_release(model.form);
    cairn_buffer_free(&data);
    return label;
}

cairn_text cairn_identity_name(cairn_identity identity, cairn_name *storage)
{
    const cairn_text base = identity.label->name;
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
