/* Text files as editors save them. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

/* Appends `file` to `text` as UTF-8 without a BOM, with every line ended by LF alone, and then an
 * uncounted NUL. `file` may be UTF-16 of either byte order, with or without a BOM. Anything else
 * is taken for UTF-8, unchecked. */
bool cairn_text_file_decode(cairn_buffer *text, cairn_bytes file, cairn_error *error);
