#include "common/geometry/contact/seam.h"

#include "common/geometry/contact/time_of_impact.h"
#include "common/geometry/convex/closest_point.h"

/* From the nearest point of the piece; zero inside it. */
static cairn_dvec3 offset_from(const cairn_convex *convex, cairn_dvec3 point)
{
    if (convex->type == CAIRN_SHAPE_HULL) {
        const cairn_convex dot = {.type = CAIRN_SHAPE_SPHERE, .origin = point};
        const cairn_gjk_result closest = cairn_gjk(convex, &dot, (cairn_dvec3){0}, INFINITY);
        return dvec3_scale(closest.normal, cairn_dmax(closest.separation, 0));
    }
    const cairn_dvec3 offset = cairn_offset_from_core(convex, point);
    if (convex->convex_radius == 0) {
        return offset;
    }
    const double length = dvec3_length(offset);
    return dvec3_scale(offset,
                       length > convex->convex_radius ? 1 - convex->convex_radius / length : 0);
}

/* The sine by which a piece rises along the normal from one of its points. Where it does not, that
 * point is still the nearest to one that is a little way along the normal. */
static double rise_of(const cairn_convex *convex, cairn_dvec3 point, cairn_dvec3 normal)
{
    const cairn_dvec3 stride = dvec3_scale(normal, SEAM_PROBE_LENGTH);
    return dvec3_length(dvec3_sub(offset_from(convex, dvec3_add(point, stride)), stride)) /
           SEAM_PROBE_LENGTH;
}

cairn_seam_probe cairn_seam_probe_make(const cairn_convex *owner, cairn_position origin,
                                       const cairn_manifold *manifold, const cairn_mover *mover,
                                       float width)
{
    cairn_seam_probe probe = {owner, origin, .width = width, .own_error = -1};
    const cairn_pose pose = mover->swept.piece.pose;
    const float fraction = manifold->time_of_impact;
    if (fraction == 0) {
        const cairn_manifold_point deepest = manifold->points[cairn_manifold_deepest(manifold)];
        const cairn_vec3 offset =
            vec3_add_scaled(deepest.offset, manifold->normal, -deepest.separation);
        probe.point = position_add(dvec3_sub(pose.position, origin), offset);
        probe.normal = dvec3_from(manifold->normal);
    } else {
        const cairn_position met =
            position_add(cairn_sweep_pose(mover->swept.body, pose, fraction).position,
                         manifold->points[0].offset);
        const cairn_pose back =
            cairn_sweep_rewind(mover->frame, (cairn_pose){met, CAIRN_QUAT_IDENTITY}, fraction);
        const cairn_dvec3 on_mover = dvec3_sub(back.position, origin);
        probe.point = dvec3_sub(on_mover, offset_from(owner, on_mover));
        probe.normal = dvec3_from(quat_rotate(back.rotation, manifold->normal));
    }
    probe.height = (float)dvec3_dot(probe.point, probe.normal);
    return probe;
}

/* A lower bound on a point's distance from a hull. */
static float height_over_faces(const cairn_convex *convex, cairn_dvec3 point)
{
    const cairn_simd_vec3 local = simd_vec3_splat(
        dvec3_round(dmat3_apply_transposed(&convex->axes, dvec3_sub(point, convex->origin))));
    const cairn_hull *hull = convex->hull;
    cairn_simd4 most = {0};
    for (uint32_t i = 0; 4 * i < hull->face_count; i++) {
        const cairn_hull_planes *planes = &hull->plane_groups[i];
        most = simd4_max(most, simd_vec3_dot(&planes->normals, &local) - planes->offsets);
    }
    return simd4_max4(most)[0] - hull->flatness - HULL_SCAN_ERROR * hull->reach;
}

/* Cheap tests that most pieces fail: it must be higher than the point, and have it in its box. */
static bool may_hide(const cairn_seam_probe *probe, const cairn_candidate *other)
{
    if (other->is_triangle) {
        const cairn_simd_mat3 corners = simd_mat3_transpose(&other->corners);
        const cairn_simd4 *corner = corners.column;
        const cairn_simd4 point = simd4_from(dvec3_round(probe->point));
        const cairn_simd4 beyond =
            simd4_max(simd4_min(corner[0], simd4_min(corner[1], corner[2])) - point,
                      point - simd4_max(corner[0], simd4_max(corner[1], corner[2])));
        if (simd4_max3(beyond)[0] > probe->width + other->rounding) {
            return false;
        }
    } else if (other->convex.type == CAIRN_SHAPE_HULL &&
               height_over_faces(&other->convex, probe->point) > probe->width) {
        return false;
    }
    return cairn_candidate_height(other, dvec3_round(probe->normal)) > probe->height + LEVEL_HEIGHT;
}

/* The sine by which the contact's own piece rises along the normal. The two sides of a ridge both
 * do so by the normal's error. */
static double error_of(const cairn_seam_probe *probe)
{
    const cairn_dvec3 top = dvec3_add_scaled(cairn_convex_support(probe->owner, probe->normal),
                                             probe->normal, probe->owner->convex_radius);
    const cairn_dvec3 way = dvec3_sub(top, probe->point);
    return cairn_dmax(dvec3_dot(way, probe->normal), 0) /
           cairn_dmax(dvec3_length(way), DEEP_PENETRATION);
}

bool cairn_seam_is_hidden_by(cairn_seam_probe *probe, cairn_candidate *other)
{
    if (!may_hide(probe, other)) {
        return false;
    }
    const cairn_convex *convex = cairn_candidate_place(other, probe->origin);
    const cairn_dvec3 offset = offset_from(convex, probe->point);
    if (dvec3_length_squared(offset) > (double)(probe->width * probe->width)) {
        return false;
    }
    const double rise = rise_of(convex, dvec3_sub(probe->point, offset), probe->normal);
    if (rise > COPLANAR_SINE && probe->own_error < 0) {
        probe->own_error = error_of(probe);
    }
    return rise > COPLANAR_SINE + cairn_dmax(probe->own_error, 0);
}

bool cairn_seam_is_hidden(cairn_seam_probe *probe, const cairn_surface *surface,
                          const cairn_candidate *owner)
{
    const cairn_swept_bounds around = {
        .pose = {dvec3_add(probe->origin, probe->point), CAIRN_QUAT_IDENTITY},
        .padding = probe->width};
    cairn_candidate_iterator iterator;
    cairn_candidate_iterator_start(&iterator, surface, around, probe->origin);
    for (cairn_candidate other; cairn_candidate_next(&iterator, &other);) {
        const bool is_owner = other.is_own == owner->is_own &&
                              other.piece.shape == owner->piece.shape &&
                              other.piece.index == owner->piece.index;
        if (!is_owner && cairn_seam_is_hidden_by(probe, &other)) {
            return true;
        }
    }
    return false;
}
