#include "common/geometry/convex/closest_point.h"

#include "common/geometry/convex/simplex.h"

static cairn_dvec3 offset_from_triangle(const cairn_dvec3 corners[3], cairn_dvec3 point)
{
    cairn_simplex simplex;
    simplex.count = 3;
    for (uint32_t i = 0; i < 3; i++) {
        simplex.vertices[i] = (cairn_simplex_vertex){dvec3_sub(point, corners[i]), point};
    }
    return cairn_simplex_reduce(&simplex);
}

static double beyond(double value, double half)
{
    return value - cairn_dclamp(value, -half, half);
}

cairn_dvec3 cairn_offset_from_core(const cairn_convex *convex, cairn_dvec3 point)
{
    const cairn_dvec3 offset = dvec3_sub(point, convex->origin);
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        return offset_from_triangle(convex->corners, offset);
    }
    const cairn_dvec3 local = dmat3_apply_transposed(&convex->axes, offset);
    const cairn_dvec3 half = convex->half;
    cairn_dvec3 outside = {beyond(local.x, half.x), beyond(local.y, half.y),
                           beyond(local.z, half.z)};
    if (convex->type == CAIRN_SHAPE_CYLINDER) {
        const double across = sqrt(local.x * local.x + local.z * local.z);
        const double fraction = across > half.x ? 1 - half.x / across : 0;
        outside.x = local.x * fraction;
        outside.z = local.z * fraction;
    }
    return dmat3_apply(&convex->axes, outside);
}
