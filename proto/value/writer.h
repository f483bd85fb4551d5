/* Appends msgpack to a buffer, each value in its shortest form. Check `failed` once, at the end. */
#pragma once

#include "common/containers/buffer.h"
#include "proto/value/value.h"

/* Headers: the items, or each key and then its value, follow. */
void cairn_write_array(cairn_buffer *out, uint32_t count);
void cairn_write_map(cairn_buffer *out, uint32_t pair_count);

void cairn_write_bool(cairn_buffer *out, bool value);
void cairn_write_uint(cairn_buffer *out, uint64_t value);
void cairn_write_int(cairn_buffer *out, int64_t value);
void cairn_write_float(cairn_buffer *out, float value);

/* A float32 if that loses nothing, or else a float64. */
void cairn_write_real(cairn_buffer *out, double value);

/* Both must be UTF-8. */
void cairn_write_string(cairn_buffer *out, const char *string);
void cairn_write_text(cairn_buffer *out, cairn_text text);

void cairn_write_binary(cairn_buffer *out, cairn_bytes bytes);

void cairn_write_position(cairn_buffer *out, cairn_position position);
void cairn_write_vec3(cairn_buffer *out, cairn_vec3 vector);
void cairn_write_quat(cairn_buffer *out, cairn_quat rotation);

/* A whole tree. Its reals keep their width. */
void cairn_write_value(cairn_buffer *out, const msgpack_object *value);
