#include "common/geometry/pairs/crease.h"

/* Metres. A point this near a corner is at it. */
static const double AT_CORNER = 1e-5;

/* A neighbour shelters these metres of a triangle. At a vertex, the sine of its slope must be
 * above the second. */
static const double SHELTERED = 0.01;
static const double SHELTERING = 0.5;

/* The corner that is farthest along the normal, or a level edge from it that has the point. */
cairn_crease cairn_crease_find(const cairn_crease_view *view, cairn_dvec3 normal, cairn_dvec3 point)
{
    const cairn_solid *triangle = view->triangle;
    const uint32_t vertices[3] = {view->indices.a, view->indices.b, view->indices.c};
    const cairn_dvec3 *corners = triangle->corners;
    uint32_t top = 0;
    for (uint32_t i = 1; i < 3; i++) {
        top = dvec3_dot(dvec3_sub(corners[i], corners[top]), normal) > 0 ? i : top;
    }
    const cairn_dvec3 offset = dvec3_sub(dvec3_sub(point, triangle->origin), corners[top]);
    cairn_crease touched = {vertices[top], vertices[top]};
    double least = dvec3_length(offset) - AT_CORNER;
    for (uint32_t i = 1; i < 3; i++) {
        const uint32_t other = (top + i) % 3;
        const cairn_dvec3 edge = dvec3_sub(corners[other], corners[top]);
        const cairn_dvec3 along = dvec3_normalize_or(edge, normal);
        const double aside = dvec3_length(dvec3_reject(offset, along));
        if (dvec3_dot(along, normal) > -CAIRN_CREASE_LEVEL && aside < least) {
            const bool at_end = dvec3_length(dvec3_sub(offset, edge)) < AT_CORNER;
            least = aside;
            touched = (cairn_crease){vertices[at_end ? other : top], vertices[other]};
        }
    }
    return touched;
}

/* A survey under way, in the mesh's frame. */
typedef struct surveyor {
    const cairn_vec3 *vertices;
    cairn_crease crease;
    cairn_dvec3 start, along; /* of the crease; a vertex has no direction */
    cairn_dvec3 normal, face;
    cairn_dvec3 triangle, body; /* their middles, from `start` */
    cairn_crease_survey seen;
} surveyor;

static bool stands_between(const surveyor *at, cairn_triangle neighbour)
{
    const cairn_dvec3 normal = dvec3_triangle_normal(dvec3_from(at->vertices[neighbour.a]),
                                                     dvec3_from(at->vertices[neighbour.b]),
                                                     dvec3_from(at->vertices[neighbour.c]));
    return dvec3_dot(normal, at->triangle) * dvec3_dot(normal, at->body) < 0;
}

static void sight_vertex(surveyor *at, cairn_triangle neighbour, uint32_t vertex)
{
    if (vertex == at->crease.from || vertex == at->crease.to) {
        return;
    }
    const cairn_dvec3 offset = dvec3_sub(dvec3_from(at->vertices[vertex]), at->start);
    const cairn_dvec3 away = dvec3_normalize_or(dvec3_reject(offset, at->along), at->along);
    if (dvec3_dot(away, at->normal) > at->seen.rise) {
        at->seen.rise = dvec3_dot(away, at->normal);
        at->seen.steepest = away;
    }
    const double slope = dvec3_dot(away, at->face);
    at->seen.falls |= slope < -CAIRN_CREASE_LEVEL;
    at->seen.climbs |= slope > CAIRN_CREASE_LEVEL;
    if (slope > cairn_dmax(at->seen.cover, CAIRN_CREASE_LEVEL) && stands_between(at, neighbour)) {
        at->seen.cover = slope;
    }
}

cairn_crease_survey cairn_crease_inspect(const cairn_crease_view *view, cairn_crease crease,
                                         cairn_dvec3 normal)
{
    const cairn_mesh *mesh = view->mesh;
    const cairn_dmat3 *axes = &view->triangle->axes;
    const cairn_dvec3 start = dvec3_from(mesh->vertices[crease.from]);
    const cairn_dvec3 edge = dvec3_sub(dvec3_from(mesh->vertices[crease.to]), start);
    const cairn_dvec3 place = cairn_solid_point(view->triangle, start);
    surveyor at = {.vertices = mesh->vertices,
                   .crease = crease,
                   .start = start,
                   .along = dvec3_normalize_or(edge, (cairn_dvec3){0}),
                   .normal = dmat3_apply_transposed(axes, normal),
                   .face = dmat3_apply_transposed(axes, view->face),
                   .triangle = dmat3_apply_transposed(
                       axes, dvec3_sub(cairn_solid_middle(view->triangle), place)),
                   .body = dmat3_apply_transposed(axes, dvec3_sub(view->from, place))};
    for (uint32_t i = mesh->fan_starts[crease.from]; i < mesh->fan_starts[crease.from + 1]; i++) {
        const cairn_triangle neighbour = mesh->triangles[mesh->fans[i]];
        if (neighbour.a == crease.to || neighbour.b == crease.to || neighbour.c == crease.to) {
            sight_vertex(&at, neighbour, neighbour.a);
            sight_vertex(&at, neighbour, neighbour.b);
            sight_vertex(&at, neighbour, neighbour.c);
        }
    }
    at.seen.steepest = dmat3_apply(axes, at.seen.steepest);
    return at.seen;
}

static double cover_at(const cairn_crease_view *view, uint32_t from, uint32_t to)
{
    return cairn_crease_inspect(view, (cairn_crease){from, to}, view->face).cover;
}

bool cairn_crease_shelters(const cairn_crease_view *view, cairn_dvec3 point)
{
    const uint32_t vertices[3] = {view->indices.a, view->indices.b, view->indices.c};
    const cairn_dvec3 *corners = view->triangle->corners;
    const cairn_dvec3 local = dvec3_sub(point, view->triangle->origin);
    /* Round a vertex, the foot of a pillar looks the same. Only the winding tells them apart. */
    const bool from_behind =
        dvec3_dot(dvec3_triangle_normal(corners[0], corners[1], corners[2]), view->face) < 0;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t next = (i + 1) % 3;
        const cairn_dvec3 offset = dvec3_sub(local, corners[i]);
        const cairn_dvec3 edge = dvec3_sub(corners[next], corners[i]);
        const bool by_corner = dvec3_length_squared(offset) < SHELTERED * SHELTERED;
        const bool by_edge = dvec3_length_squared(dvec3_cross(offset, edge)) <
                             SHELTERED * SHELTERED * dvec3_length_squared(edge);
        if ((by_edge && cover_at(view, vertices[i], vertices[next]) > 0) ||
            (by_corner && from_behind && cover_at(view, vertices[i], vertices[i]) > SHELTERING)) {
            return true;
        }
    }
    return false;
}
