/* A height field's keys (docs/levels.md), read and written alike by the server and its clients. */
#pragma once

#include "common/geometry/heightfield.h"
#include "proto/schema/fields.h"

/* Reads all but the samples. With `file`, the columns and rows stay zero. */
bool cairn_heightfield_read_sizes(cairn_fields in, cairn_heightfield *field);

/* Then reads `heights` or `samples` into `samples`, which has room for them and becomes the
 * field's. */
bool cairn_heightfield_read_samples(cairn_fields in, cairn_heightfield *field, uint16_t *samples);

/* The whole shape, with `samples`. */
void cairn_heightfield_write(cairn_buffer *out, const cairn_heightfield *field);

/* The shape as states carry it: a mesh, for clients that know no height field, whose last key is
 * `heightfield`. The caller appends that key's value. */
void cairn_heightfield_write_mesh(cairn_buffer *out, const cairn_heightfield *field);
