/* Reading untrusted msgpack. The bytes are checked before anything is allocated: size, depth,
 * counts against the bytes present, and UTF-8. Numbers are not checked here: a NaN reaches the
 * reader that knows which request to refuse. This and the writer use only msgpack-c's headers, so
 * that a client builds for WebAssembly and Windows, for which Debian has no build of that library.
 */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

#include <msgpack.h>

enum {
    CAIRN_DOCUMENT_MAX_DEPTH = 32 /* the size of msgpack-c's own stack */
};

typedef struct cairn_document_limits {
    size_t max_size;    /* bytes */
    uint32_t max_depth; /* arrays and maps within each other; at most CAIRN_DOCUMENT_MAX_DEPTH */
    size_t max_values;  /* keys count too; each takes sizeof(msgpack_object) once parsed */
} cairn_document_limits;

/* For bytes whose size is bounded already. */
#define CAIRN_DOCUMENT_ANY_SIZE                                                                    \
    ((cairn_document_limits){SIZE_MAX, CAIRN_DOCUMENT_MAX_DEPTH, SIZE_MAX})

/* A tree of values. A zeroed one is nil, and may be freed. */
typedef struct cairn_document {
    msgpack_object root;
    msgpack_object *values; /* owns the tree's arrays and maps; NULL if an arena does */
} cairn_document;

/* Whether the bytes are exactly one value within the limits. Allocates nothing. */
bool cairn_document_check(cairn_bytes bytes, cairn_document_limits limits, cairn_error *error);

/* Checks, then parses. The tree's strings point into `bytes`, which must outlive it. A failure
 * leaves the document zeroed. */
bool cairn_document_parse(cairn_bytes bytes, cairn_document_limits limits, cairn_document *document,
                          cairn_error *error);

void cairn_document_free(cairn_document *document);

/* Memory for one small tree after another, so that parsing them allocates nothing. A zeroed one is
 * ready. */
typedef struct cairn_document_arena {
    msgpack_object *values;
} cairn_document_arena;

/* Like cairn_document_parse, but the document is good only until the arena's next use. Free it as
 * usual. The arena may be NULL. */
bool cairn_document_parse_in(cairn_document_arena *arena, cairn_bytes bytes,
                             cairn_document_limits limits, cairn_document *document,
                             cairn_error *error);

void cairn_document_arena_free(cairn_document_arena *arena);

/* Walking without a tree. Each takes one thing off the front of `rest`, and is false if it is not
 * there whole. */

/* A value with all that it holds. */
bool cairn_bytes_take_value(cairn_bytes *rest, cairn_bytes *value);

/* A map's header. Its keys and values follow. */
bool cairn_bytes_take_map(cairn_bytes *rest, uint32_t *pair_count);

/* A string. `text` gets its content, unchecked. */
bool cairn_bytes_take_string(cairn_bytes *rest, cairn_bytes *text);
