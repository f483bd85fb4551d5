/* Text files as editors save them. */
#pragma once

#include "common/buffer.h"
#include "common/error.h"

/* Appends `file` to `text` as UTF-8 without a BOM, with every line ended by LF alone. It may be
 * UTF-8, or UTF-16 of either byte order, with or without a BOM. Other bytes pass unchanged. */
bool cairn_text_decode(cairn_buffer *text, cairn_bytes file, cairn_error *error);

/* The length of the UTF-8 character at the start of `bytes`, or 0 if there is no valid one. */
size_t cairn_text_character_size(cairn_bytes bytes);
