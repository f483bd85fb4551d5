#include "proto/value/writer.h"

#include <float.h>
#include <string.h>

/* With room at hand, this becomes a few stores of known size. */
static inline int append(void *buffer, const char *bytes, size_t size)
{
    cairn_buffer *out = buffer;
    if (size > 0 && size <= out->capacity - out->size && !out->failed) {
        memcpy(out->data + out->size, bytes, size);
        out->size += size;
    } else {
        cairn_buffer_append(out, bytes, size);
    }
    return 0;
}

#define PACKER(out) (&(msgpack_packer){(out), append})

void cairn_write_array(cairn_buffer *out, uint32_t count)
{
    msgpack_pack_array(PACKER(out), count);
}

void cairn_write_map(cairn_buffer *out, uint32_t pair_count)
{
    msgpack_pack_map(PACKER(out), pair_count);
}

void cairn_write_bool(cairn_buffer *out, bool value)
{
    (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(out));
}

void cairn_write_uint(cairn_buffer *out, uint64_t value)
{
    msgpack_pack_uint64(PACKER(out), value);
}

void cairn_write_int(cairn_buffer *out, int64_t value)
{
    msgpack_pack_int64(PACKER(out), value);
}

void cairn_write_float(cairn_buffer *out, float value)
{
    msgpack_pack_float(PACKER(out), value);
}

void cairn_write_real(cairn_buffer *out, double value)
{
    if (fabs(value) <= FLT_MAX && (double)(float)value == value) {
        cairn_write_float(out, (float)value);
    } else {
        msgpack_pack_double(PACKER(out), value);
    }
}

void cairn_write_string(cairn_buffer *out, const char *string)
{
    cairn_write_text(out, cairn_text_of(string));
}

void cairn_write_text(cairn_buffer *out, cairn_text text)
{
    msgpack_pack_str(PACKER(out), text.size);
    cairn_buffer_append(out, text.data, text.size);
}

void cairn_write_binary(cairn_buffer *out, cairn_bytes bytes)
{
    msgpack_pack_bin(PACKER(out), bytes.size);
    cairn_buffer_append(out, bytes.data, bytes.size);
}

void cairn_write_position(cairn_buffer *out, cairn_position position)
{
    cairn_write_array(out, 3);
    cairn_write_real(out, position.x);
    cairn_write_real(out, position.y);
    cairn_write_real(out, position.z);
}

void cairn_write_vec3(cairn_buffer *out, cairn_vec3 vector)
{
    cairn_write_array(out, 3);
    cairn_write_float(out, vector.x);
    cairn_write_float(out, vector.y);
    cairn_write_float(out, vector.z);
}

void cairn_write_quat(cairn_buffer *out, cairn_quat rotation)
{
    cairn_write_array(out, 4);
    cairn_write_float(out, rotation.x);
    cairn_write_float(out, rotation.y);
    cairn_write_float(out, rotation.z);
    cairn_write_float(out, rotation.w);
}

void cairn_write_value(cairn_buffer *out, const msgpack_object *value)
{
    msgpack_packer *packer = PACKER(out);
    const msgpack_object_union *via = &value->via;
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
        msgpack_pack_nil(packer);
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        cairn_write_bool(out, via->boolean);
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        cairn_write_uint(out, via->u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        cairn_write_int(out, via->i64);
        break;
    case MSGPACK_OBJECT_FLOAT32:
        cairn_write_float(out, (float)via->f64);
        break;
    case MSGPACK_OBJECT_FLOAT64:
        msgpack_pack_double(packer, via->f64);
        break;
    case MSGPACK_OBJECT_STR:
        cairn_write_text(out, (cairn_text){via->str.ptr, via->str.size});
        break;
    case MSGPACK_OBJECT_BIN:
        cairn_write_binary(out, (cairn_bytes){(const uint8_t *)via->bin.ptr, via->bin.size});
        break;
    case MSGPACK_OBJECT_EXT:
        msgpack_pack_ext(packer, via->ext.size, via->ext.type);
        cairn_buffer_append(out, via->ext.ptr, via->ext.size);
        break;
    case MSGPACK_OBJECT_ARRAY:
        cairn_write_array(out, via->array.size);
        for (uint32_t i = 0; i < via->array.size; i++) {
            cairn_write_value(out, &via->array.ptr[i]);
        }
        break;
    case MSGPACK_OBJECT_MAP:
        cairn_write_map(out, via->map.size);
        for (uint32_t i = 0; i < via->map.size; i++) {
            cairn_write_value(out, &via->map.ptr[i].key);
            cairn_write_value(out, &via->map.ptr[i].val);
        }
        break;
    }
}
