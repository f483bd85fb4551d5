#include "common/geometry/shapes/layout.h"

#include <stdlib.h>
#include <string.h>

bool cairn_shape_point_fits(cairn_vec3 point)
{
    return fabsf(point.x) <= CAIRN_MAX_SHAPE_SIZE && fabsf(point.y) <= CAIRN_MAX_SHAPE_SIZE &&
           fabsf(point.z) <= CAIRN_MAX_SHAPE_SIZE;
}

bool cairn_shape_check_points(const char *key, const cairn_vec3 *points, uint32_t count,
                              cairn_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!cairn_shape_point_fits(points[i])) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "%s[%u]: each coordinate must be from %g to %g m, not [%g, %g, %g]",
                              key, i, -CAIRN_MAX_SHAPE_SIZE, CAIRN_MAX_SHAPE_SIZE, points[i].x,
                              points[i].y, points[i].z);
        }
    }
    return true;
}

void *cairn_shape_copy(const void *items, size_t count, size_t item_size)
{
    void *copy = malloc(count * item_size);
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}
