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

cairn_seam_probe cairn_seam_probe_make(const cairn_candidate *owner, const cairn_manifold *manifold,
                                       const cairn_mover *mover, cairn_position origin,
                                       double width)
{
    cairn_seam_probe probe = {owner, .width = width, .own_error = -1};
    const cairn_pose pose = mover->swept.piece.pose;
    const float fraction = manifold->time_of_impact;
    if (fraction == 0) {
        const cairn_manifold_point deepest = manifold->points[cairn_manifold_deepest(manifold)];
        const cairn_vec3 offset =
            vec3_add_scaled(deepest.offset, manifold->normal, -deepest.separation);
        probe.point = position_add(dvec3_sub(pose.position, origin), offset);
        probe.normal = dvec3_from(manifold->normal);
        return probe;
    }
    const cairn_position met = position_add(
        cairn_sweep_pose(mover->swept.body, pose, fraction).position, manifold->points[0].offset);
    const cairn_pose back =
        cairn_sweep_rewind(owner->swept.body, (cairn_pose){met, CAIRN_QUAT_IDENTITY}, fraction);
    const cairn_dvec3 on_mover = dvec3_sub(back.position, origin);
    probe.point = dvec3_sub(on_mover, offset_from(&owner->convex, on_mover));
    probe.normal = dvec3_from(quat_rotate(back.rotation, manifold->normal));
    return probe;
}

/* A cheap test that most pieces fail. */
static bool may_hide(const cairn_seam_probe *probe, const cairn_candidate *other)
{
    const cairn_convex *convex = &other->convex;
    if (!cairn_candidate_is_triangle(other)) {
        const cairn_dvec3 top = cairn_convex_support(convex, probe->normal);
        return dvec3_dot(dvec3_sub(top, probe->point), probe->normal) + convex->convex_radius >
               -probe->width;
    }
    const cairn_dvec3 local = dvec3_sub(probe->point, convex->origin);
    const cairn_dvec3 face = other->side.face.normal;
    return fabs(dvec3_dot(dvec3_sub(local, convex->corners[0]), face)) <= probe->width &&
           dvec3_length_squared(dvec3_sub(face, probe->normal)) > COPLANAR_SINE * COPLANAR_SINE;
}

bool cairn_seam_is_hidden_by(cairn_seam_probe *probe, const cairn_candidate *other)
{
    if (!may_hide(probe, other)) {
        return false;
    }
    const cairn_dvec3 offset = offset_from(&other->convex, probe->point);
    if (dvec3_length_squared(offset) > probe->width * probe->width) {
        return false;
    }
    const double rise = rise_of(&other->convex, dvec3_sub(probe->point, offset), probe->normal);
    if (rise > COPLANAR_SINE && probe->own_error < 0) {
        /* The two sides of a ridge both rise along it by the error of the normal. */
        const cairn_convex *own = &probe->owner->convex;
        probe->own_error =
            rise_of(own, dvec3_sub(probe->point, offset_from(own, probe->point)), probe->normal);
    }
    return rise > COPLANAR_SINE + cairn_dmax(probe->own_error, 0);
}

bool cairn_seam_is_hidden(cairn_seam_probe *probe, const cairn_surface *surface,
                          cairn_position origin)
{
    cairn_candidate_iterator iterator;
    cairn_candidate_iterator_start(
        &iterator, surface,
        (cairn_swept_bounds){.pose = {dvec3_add(origin, probe->point), CAIRN_QUAT_IDENTITY},
                             .padding = (float)probe->width});
    /* The owner is among them, but does not rise above its own error. */
    for (cairn_candidate other; cairn_candidate_next_piece(&iterator, origin, &other);) {
        if (cairn_seam_is_hidden_by(probe, &other)) {
            return true;
        }
    }
    return false;
}
