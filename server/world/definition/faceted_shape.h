/* Writes the definition of a hull or a mesh. */
#pragma once

#include "common/containers/buffer.h"
#include "common/geometry/shape.h"

/* The whole map. */
void cairn_write_faceted_shape(cairn_buffer *out, const cairn_shape_def *def);

/* The value of `triangles` alone. */
void cairn_write_triangles(cairn_buffer *out, const cairn_shape_def *def);
