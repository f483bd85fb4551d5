/* A shape's centre of mass at an even density, from the triangles that the server sent. Building
 * the engine's shape would give the same, at many times the cost for each new body. */
#pragma once

#include "common/math/vec3.h"

#include <cairn/client.h>

/* In the shape's frame. The origin for a shape with no inside. */
cairn_vec3 cairn_client_shape_centroid(const cairn_client_shape *shape);
