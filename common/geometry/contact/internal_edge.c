#include "common/geometry/contact/internal_edge.h"

/* The support vertex along the normal, or an edge from it that is perpendicular to the normal and
 * contains the point. */
cairn_mesh_feature cairn_mesh_feature_find(const cairn_triangle_side *side, cairn_dvec3 normal,
                                           cairn_dvec3 point)
{
    const cairn_convex *triangle = side->triangle;

    const cairn_dvec3 *corners = triangle->corners;
    uint32_t top = 0;
    for (uint32_t i = 1; i < 3; i++) {
        top = dvec3_dot(dvec3_sub(corners[i], corners[top]), normal) > 0 ? i : top;
    }
    const cairn_dvec3 offset = dvec3_sub(dvec3_sub(point, triangle->origin), corners[top]);
    cairn_mesh_feature found = {top, top};
    double least = dvec3_length(offset) - VERTEX_DISTANCE;
    for (uint32_t i = 1; i < 3; i++) {
        const uint32_t other = (top + i) % 3;
        const cairn_dvec3 edge = dvec3_sub(corners[other], corners[top]);
        const cairn_dvec3 along = dvec3_normalize_or(edge, normal);
        const double lateral = dvec3_length(dvec3_reject(offset, along));
        if (dvec3_dot(along, normal) > -COPLANAR_SINE && lateral < least) {
            const bool at_end = dvec3_length(dvec3_sub(offset, edge)) < VERTEX_DISTANCE;
            least = lateral;
            found = (cairn_mesh_feature){at_end ? other : top, other};
        }
    }
    return found;
}

/* The state of a scan over a feature's adjacent triangles, in the mesh's frame. */
typedef struct adjacency_scan {
    uint32_t from, to;        /* the feature's vertex indices */
    cairn_dvec3 start, along; /* of the edge; a vertex has no direction */
    cairn_dvec3 normal, face;
    cairn_dvec3 triangle, body; /* their centres, from `start` */
    cairn_adjacency adjacency;
} adjacency_scan;

static bool is_between(const adjacency_scan *scan, const cairn_source_triangle *neighbour)
{
    const cairn_vec3 *v = neighbour->vertices;
    const cairn_dvec3 normal =
        dvec3_triangle_normal(dvec3_from(v[0]), dvec3_from(v[1]), dvec3_from(v[2]));
    return dvec3_dot(normal, scan->triangle) * dvec3_dot(normal, scan->body) < 0;
}

static void scan_vertex(adjacency_scan *scan, const cairn_source_triangle *neighbour,
                        uint32_t corner)
{
    if (neighbour->indices[corner] == scan->from || neighbour->indices[corner] == scan->to) {
        return;
    }
    const cairn_dvec3 offset = dvec3_sub(dvec3_from(neighbour->vertices[corner]), scan->start);
    const cairn_dvec3 away = dvec3_normalize_or(dvec3_reject(offset, scan->along), scan->along);
    if (dvec3_dot(away, scan->normal) > scan->adjacency.rise) {
        scan->adjacency.rise = dvec3_dot(away, scan->normal);
        scan->adjacency.steepest = away;
    }
    const double slope = dvec3_dot(away, scan->face);
    scan->adjacency.convex |= slope < -COPLANAR_SINE;
    scan->adjacency.concave |= slope > COPLANAR_SINE;
    if (slope > cairn_dmax(scan->adjacency.occlusion, COPLANAR_SINE) &&
        is_between(scan, neighbour)) {
        scan->adjacency.occlusion = slope;
    }
}

cairn_adjacency cairn_mesh_feature_adjacency(const cairn_triangle_side *side,
                                             cairn_mesh_feature feature, cairn_dvec3 normal)
{
    const cairn_triangle_source *source = side->source;
    const cairn_source_triangle own = source->ops->triangle(source, side->index);
    const cairn_dmat3 *axes = &side->triangle->axes;
    const cairn_dvec3 start = dvec3_from(own.vertices[feature.from]);
    const cairn_dvec3 edge = dvec3_sub(dvec3_from(own.vertices[feature.to]), start);
    const cairn_dvec3 place = cairn_convex_point(side->triangle, start);
    adjacency_scan scan = {.from = own.indices[feature.from],
                           .to = own.indices[feature.to],
                           .start = start,
                           .along = dvec3_normalize_or(edge, (cairn_dvec3){0}),
                           .normal = dmat3_apply_transposed(axes, normal),
                           .face = dmat3_apply_transposed(axes, side->face),
                           .triangle = dmat3_apply_transposed(
                               axes, dvec3_sub(cairn_convex_center(side->triangle), place)),
                           .body = dmat3_apply_transposed(axes, dvec3_sub(side->from, place))};
    for (uint32_t n = 0, index = 0; source->ops->around(source, scan.from, n, &index); n++) {
        const cairn_source_triangle neighbour = source->ops->triangle(source, index);
        const uint32_t *indices = neighbour.indices;
        if (indices[0] == scan.to || indices[1] == scan.to || indices[2] == scan.to) {
            for (uint32_t corner = 0; corner < 3; corner++) {
                scan_vertex(&scan, &neighbour, corner);
            }
        }
    }
    scan.adjacency.steepest = dmat3_apply(axes, scan.adjacency.steepest);
    return scan.adjacency;
}

static double occlusion_at(const cairn_triangle_side *side, uint32_t from, uint32_t to)
{
    return cairn_mesh_feature_adjacency(side, (cairn_mesh_feature){from, to}, side->face).occlusion;
}

bool cairn_triangle_is_occluded(const cairn_triangle_side *side, cairn_dvec3 point)
{

    const cairn_dvec3 *corners = side->triangle->corners;
    const cairn_dvec3 local = dvec3_sub(point, side->triangle->origin);
    /* At a vertex, the concave foot of a pillar has the same slopes. Only the winding tells the two
     * cases apart. */
    const bool from_behind =
        dvec3_dot(dvec3_triangle_normal(corners[0], corners[1], corners[2]), side->face) < 0;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t next = (i + 1) % 3;
        const cairn_dvec3 offset = dvec3_sub(local, corners[i]);
        const cairn_dvec3 edge = dvec3_sub(corners[next], corners[i]);
        const bool by_corner = dvec3_length_squared(offset) < OCCLUDED_DISTANCE * OCCLUDED_DISTANCE;
        const bool by_edge = dvec3_length_squared(dvec3_cross(offset, edge)) <
                             OCCLUDED_DISTANCE * OCCLUDED_DISTANCE * dvec3_length_squared(edge);
        if ((by_edge && occlusion_at(side, i, next) > 0) ||
            (by_corner && from_behind && occlusion_at(side, i, i) > OCCLUDING_SINE)) {
            return true;
        }
    }
    return false;
}
