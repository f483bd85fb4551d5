/* A collision shape with its msgpack definitions. Bodies whose shapes were written alike share one,
 * through a cache. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/containers/index_map.h"
#include "common/geometry/shape.h"
#include "proto/schema/fields.h"
#include "server/world/definition/parse_context.h"

enum {
    /* Each level nests a document three deeper, and msgpack-c unpacks 32. */
    CAIRN_MAX_WRITTEN_COMPOUND_DEPTH = 4
};

typedef struct cairn_shared_shape {
    uint32_t references;
    cairn_shape *geometry;
    cairn_bytes source;   /* msgpack that makes the very same shape, and names no file */
    cairn_bytes streamed; /* msgpack for viewers, where a hull has its triangles */
    uint8_t *memory;      /* of both */

    struct cairn_shape_cache *shape_cache;
    uint64_t key; /* in the cache; zero if another shape has the same hash */
} cairn_shared_shape;

typedef struct cairn_byte_range {
    size_t start, end;
} cairn_byte_range;

/* It holds no references, and must outlive its shapes. A zeroed one is empty. */
typedef struct cairn_shape_cache {
    CAIRN_ARRAY(cairn_shared_shape *) shapes;
    cairn_index_map by_key;
} cairn_shape_cache;

/* Reads a shape's definition. The caller owns a reference. NULL on failure. */
cairn_shared_shape *cairn_shared_shape_read(cairn_fields in, const cairn_parse_context *context);

/* A new reference, or NULL if no shape has this source. */
cairn_shared_shape *cairn_shared_shape_find(const cairn_shape_cache *shape_cache,
                                            cairn_bytes source);

/* Takes over the reference to `geometry`, and the memory of `definitions`, which is left empty.
 * `source` and `streamed` are parts of that, and may overlap. */
cairn_shared_shape *cairn_shared_shape_create(cairn_shape_cache *shape_cache, cairn_shape *geometry,
                                              cairn_buffer *definitions, cairn_byte_range source,
                                              cairn_byte_range streamed);

/* Both accept NULL. */
cairn_shared_shape *cairn_shared_shape_retain(cairn_shared_shape *shared);
void cairn_shared_shape_release(cairn_shared_shape *shared);

void cairn_shape_cache_free(cairn_shape_cache *shape_cache);
