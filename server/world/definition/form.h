/* A form is an engine shape together with its descriptions. Bodies whose shapes were written alike
 * share one, through a catalog. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/containers/index_map.h"
#include "common/geometry/shape.h"
#include "server/world/definition/fields.h"
#include "server/world/definition/reading.h"

enum {
    /* Each level nests a document three deeper, and msgpack-c unpacks 32. */
    CAIRN_MAX_WRITTEN_COMPOUND_DEPTH = 4
};

typedef struct cairn_form {
    uint32_t references;
    cairn_shape *shape;
    cairn_bytes source; /* msgpack that makes the very same shape, and names no file */
    cairn_bytes shown;  /* msgpack for viewers, where a hull has its triangles */

    struct cairn_form_catalog *catalog;
    uint64_t key; /* in the catalog; zero if another form has the same hash */
} cairn_form;

/* It lists forms without holding them, and must outlive them. A zeroed one is empty. */
typedef struct cairn_form_catalog {
    CAIRN_ARRAY(cairn_form *) forms;
    cairn_index_map by_key;
} cairn_form_catalog;

/* Reads a shape's definition. The caller owns a reference. NULL on failure. */
cairn_form *cairn_form_read(cairn_fields in, const cairn_reading *reading);

/* A new reference, or NULL if no form has this source. */
cairn_form *cairn_form_find(const cairn_form_catalog *catalog, cairn_bytes source);

/* Takes over the reference to `shape`, and copies the bytes. An empty `shown` means `source`. */
cairn_form *cairn_form_create(cairn_form_catalog *catalog, cairn_shape *shape, cairn_bytes source,
                              cairn_bytes shown);

/* Both accept NULL. */
cairn_form *cairn_form_retain(cairn_form *form);
void cairn_form_release(cairn_form *form);

void cairn_form_catalog_free(cairn_form_catalog *catalog);
