/* UTF-8, and the escaping that keeps users' text as text. Input may hold NULs and bad UTF-8. Like
 * cairn_buffer_printf, the appenders leave an uncounted NUL after what they write. */
#pragma once

#include "common/containers/buffer.h"

/* Refuses overlong forms, surrogates and anything past U+10FFFF. */
bool cairn_utf8_is_valid(const char *text, size_t size);

/* The size of the longest start of the text that fits `limit` and splits no character. */
size_t cairn_utf8_fit(const char *text, size_t size, size_t limit);

/* A JSON string, with its quotes. Bad bytes become U+FFFD. */
void cairn_text_append_json(cairn_buffer *out, const char *text, size_t size);

/* A CSV field, quoted if need be. Text that a spreadsheet would run as a formula gets a leading
 * apostrophe, so write numbers by other means. Bad bytes become U+FFFD. */
void cairn_text_append_csv(cairn_buffer *out, const char *text, size_t size);

/* For a terminal or a log: controls and bad bytes are spelled out, as \n, \u001b or \xff. */
void cairn_text_append_printable(cairn_buffer *out, const char *text, size_t size);
