/* The projection onto a convex polyhedron lies on a face, an edge or a corner. There are so few
 * planes that all of those are tried. */
#include "common/geometry/character/planes.h"

static const double ROUNDING = 1e-9;

/* Planes that close like scissors would squeeze a vector out at any speed. It may grow by only this
 * many times their own. */
static const double MAX_SQUEEZE = 4;

typedef struct projection {
    const cairn_clip_planes *planes;
    cairn_dvec3 from, nearest;
    double square; /* of the distance between the two */
} projection;

static double shortfall(cairn_clip_plane plane, cairn_dvec3 v)
{
    return plane.bound - dvec3_dot(v, plane.normal);
}

static bool consider(projection *best, cairn_dvec3 candidate)
{
    const double square = dvec3_length_squared(dvec3_sub(candidate, best->from));
    bool allowed = square <= best->square;
    for (uint32_t i = 0; i < best->planes->count; i++) {
        allowed &= shortfall(best->planes->items[i], candidate) <= ROUNDING;
    }
    if (allowed) {
        best->nearest = candidate;
        best->square = square;
    }
    return allowed;
}

/* Moves `v` along `direction` until it is on the plane. False if that is parallel to it. */
static bool move_onto(cairn_clip_plane plane, cairn_dvec3 direction, cairn_dvec3 *v)
{
    const double rate = dvec3_dot(direction, plane.normal);
    if (fabs(rate) < ROUNDING) {
        return false;
    }
    *v = dvec3_add_scaled(*v, direction, shortfall(plane, *v) / rate);
    return true;
}

/* Tries the edges and corners that a plane makes with those after it. */
static void consider_edges(projection *best, uint32_t first, cairn_dvec3 on_face)
{
    const cairn_clip_plane *planes = best->planes->items;
    for (uint32_t second = first + 1; second < best->planes->count; second++) {
        cairn_dvec3 on_edge = on_face;
        const cairn_dvec3 across = dvec3_reject(planes[second].normal, planes[first].normal);
        if (!move_onto(planes[second], across, &on_edge) || consider(best, on_edge)) {
            continue;
        }
        const cairn_dvec3 along = dvec3_cross(planes[first].normal, planes[second].normal);
        for (uint32_t third = second + 1; third < best->planes->count; third++) {
            cairn_dvec3 corner = on_edge;
            if (move_onto(planes[third], along, &corner)) {
                consider(best, corner);
            }
        }
    }
}

cairn_dvec3 cairn_planes_clip(const cairn_clip_planes *planes, cairn_dvec3 v)
{
    double reach = dvec3_length(v) + ROUNDING;
    for (uint32_t i = 0; i < planes->count; i++) {
        reach += MAX_SQUEEZE * cairn_dmax(planes->items[i].bound, 0);
    }
    projection best = {planes, v, {0, 0, 0}, reach * reach};
    if (consider(&best, v)) {
        return v;
    }
    for (uint32_t i = 0; i < planes->count; i++) {
        const cairn_clip_plane plane = planes->items[i];
        const cairn_dvec3 on_face = dvec3_add_scaled(v, plane.normal, shortfall(plane, v));
        if (!consider(&best, on_face)) {
            consider_edges(&best, i, on_face);
        }
    }
    return best.nearest;
}
