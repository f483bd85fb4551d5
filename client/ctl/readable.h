/* A server's values as text for people. Whatever they hold, the text is safe for a terminal. */
#pragma once

#include "common/containers/buffer.h"
#include "proto/value/value.h"

/* The characters that the text takes once its controls are spelled out. */
size_t cairn_ctl_printed_width(cairn_text text);

/* The text, and spaces up to `width` characters. */
void cairn_ctl_write_padded(cairn_buffer *out, cairn_text text, size_t width);

/* On one line, with no line end. Reals are rounded to four decimals. */
void cairn_ctl_write_inline(cairn_buffer *out, const msgpack_object *value);

/* A map as two columns, a line for each key. A list of maps gets a line for each item. */
void cairn_ctl_write_table(cairn_buffer *out, const msgpack_object *map);

/* One line: the tick, the type, and the other keys, with each body's name beside its id. */
void cairn_ctl_write_event(cairn_buffer *out, const msgpack_object *event);
