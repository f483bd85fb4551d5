/* The tables by which a hull is searched quickly: its points and planes in fours, and the faces at
 * each point. */
#include "common/geometry/shapes/layout.h"

#include <stdlib.h>

static bool group_points(cairn_hull *hull)
{
    const uint32_t groups = (hull->point_count + 3) / 4;
    hull->point_groups = calloc(groups, sizeof *hull->point_groups);
    for (uint32_t i = 0; hull->point_groups && i < 4 * groups; i++) {
        const cairn_vec3 point = i < hull->point_count ? hull->points[i] : hull->points[0];
        simd_vec3_set(&hull->point_groups[i / 4], i % 4, point);
        hull->reach = cairn_max(hull->reach, vec3_length(point) * (1 + HULL_SCAN_ERROR));
    }
    return hull->point_groups != NULL;
}

static bool group_planes(cairn_hull *hull)
{
    const uint32_t groups = (hull->face_count + 3) / 4;
    hull->plane_groups = calloc(groups, sizeof *hull->plane_groups);
    for (uint32_t i = 0; hull->plane_groups && i < hull->face_count; i++) {
        simd_vec3_set(&hull->plane_groups[i / 4].normals, i % 4, hull->faces[i].normal);
        hull->plane_groups[i / 4].offsets[i % 4] = hull->faces[i].offset;
    }
    return hull->plane_groups != NULL;
}

/* Gives the count of the faces whose planes hold the point, and lists them unless `out` is NULL. */
static uint32_t list_faces_at(const cairn_hull *hull, cairn_vec3 point, uint16_t *out)
{
    const cairn_simd_vec3 at = simd_vec3_splat(point);
    uint32_t count = 0;
    for (uint32_t group = 0; 4 * group < hull->face_count; group++) {
        const cairn_hull_planes *planes = &hull->plane_groups[group];
        const cairn_simd4 depth = planes->offsets - simd_vec3_dot(&planes->normals, &at);
        for (uint32_t bits = simd4_movemask(depth <= 4 * hull->flatness); bits; bits &= bits - 1) {
            const uint32_t face = 4 * group + (uint32_t)__builtin_ctz(bits);
            if (out && face < hull->face_count) {
                out[count] = (uint16_t)face;
            }
            count += face < hull->face_count;
        }
    }
    return count;
}

static bool build_fans(cairn_hull *hull)
{
    uint32_t *starts = hull->fan_starts = calloc(hull->point_count + 1, sizeof *starts);
    for (uint32_t i = 0; starts && i < hull->point_count; i++) {
        starts[i + 1] = starts[i] + list_faces_at(hull, hull->points[i], NULL);
    }
    hull->fans = starts ? calloc(starts[hull->point_count] + 1, sizeof *hull->fans) : NULL;
    for (uint32_t i = 0; hull->fans && i < hull->point_count; i++) {
        list_faces_at(hull, hull->points[i], hull->fans + starts[i]);
    }
    return hull->fans != NULL;
}

bool cairn_hull_build_tables(cairn_hull *hull)
{
    return group_points(hull) && group_planes(hull) && build_fans(hull);
}
