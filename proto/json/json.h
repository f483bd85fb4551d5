/* JSON text to msgpack and back, so that one reader can serve files and the wire. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

#include <msgpack.h>

enum {
    CAIRN_JSON_MAX_DEPTH = 32 /* as deep as msgpack-c unpacks */
};

/* A parsed text. `root` points into `zone`. A zeroed one may be freed. */
typedef struct cairn_json {
    msgpack_object root;
    msgpack_zone *zone;
} cairn_json;

/* Reads JSON as editors save it: UTF-8, or UTF-16 of either byte order, with or without a BOM, with
 * any line ends, comments of both C kinds, and trailing commas. A key may not occur twice in an
 * object. The message of a fault begins "line 7, column 10: ". Nothing refers to `text` after. */
bool cairn_json_parse(cairn_json *json, cairn_bytes text, cairn_error *error);

void cairn_json_free(cairn_json *json);

/* The same, appending the value to `packed` as msgpack. */
bool cairn_json_to_msgpack(cairn_buffer *packed, cairn_bytes text, cairn_error *error);

typedef enum cairn_json_layout {
    CAIRN_JSON_ONE_LINE,
    CAIRN_JSON_INDENTED, /* what fits on a line stays on one */
} cairn_json_layout;

/* The writers below append to `text`, and report a lack of memory through its `failed`. They add
 * no line end, and leave an uncounted NUL. */

/* What JSON lacks is converted: NaN and infinity become null, binary data a string of hex digits,
 * and a key that is a number or the like a string. */
void cairn_json_write(cairn_buffer *text, const msgpack_object *value, cairn_json_layout layout);

/* The same for one encoded value. It must be trusted, since msgpack-c allocates what it claims.
 * False if it is not msgpack. */
bool cairn_json_write_packed(cairn_buffer *text, cairn_bytes packed, cairn_json_layout layout);
