/* One triangle of a mesh against a convex piece, with internal-edge correction.
 *
 * Alone, a triangle gives normals at its edges and vertices that its neighbours cover, and bodies
 * would catch on them. So such a normal n is valid only if it is in the feature's Voronoi region of
 * the whole mesh: e·n ≤ 0 for each direction e from the feature into an adjacent triangle. */
#include "common/geometry/contact/convex_pair.h"
#include "common/geometry/contact/internal_edge.h"
#include "common/geometry/convex/closest_point.h"

enum {
    MAX_PROJECTIONS = 4
};

static bool is_over(const cairn_convex *triangle, cairn_dvec3 normal, cairn_dvec3 point)
{
    const cairn_dvec3 local = dvec3_sub(point, triangle->origin);
    bool inside = true;
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_dvec3 area =
            dvec3_triangle_normal(triangle->corners[i], triangle->corners[(i + 1) % 3], local);
        inside &= dvec3_dot(area, normal) >= 0;
    }
    return inside;
}

typedef struct triangle_pair {
    cairn_convex triangle, convex;
    cairn_triangle_side side;
    cairn_gjk_result closest;
    double radius; /* the convex piece's outer one */
} triangle_pair;

static cairn_dvec3 point_on_triangle(const triangle_pair *pair)
{
    const cairn_gjk_result *closest = &pair->closest;
    return dvec3_add_scaled(closest->on_b, closest->normal,
                            -(closest->separation + pair->convex.convex_radius));
}

/* The face's normal is the separating axis if the shape is clear of its plane, or if the shape's
 * support point is over the face and has entered through it. */
static bool separate_by_face(triangle_pair *pair, cairn_dvec3 front, float margin)
{
    const cairn_convex *triangle = &pair->triangle;
    const cairn_dvec3 corner = dvec3_add(triangle->origin, triangle->corners[0]);
    const cairn_dvec3 support = cairn_convex_support(&pair->convex, dvec3_negate(pair->side.face));
    const double height = dvec3_dot(dvec3_sub(support, corner), pair->side.face);
    pair->closest =
        (cairn_gjk_result){pair->side.face, height - pair->convex.convex_radius, support};
    if ((float)pair->closest.separation > margin) {
        return true;
    }
    if (!is_over(triangle, front, support)) {
        return false;
    }
    const cairn_dvec3 up = dvec3_sub(pair->side.from, support);
    return height >= 0 ||
           is_over(triangle, front,
                   dvec3_add_scaled(support, up, -height / dvec3_dot(up, pair->side.face)));
}

/* Tries the axis towards the body's centre first, which rejects most triangles without GJK. */
static void separate_by_gjk(triangle_pair *pair, const cairn_contact_query *query)
{
    cairn_dvec3 guess = pair->side.face;
    if (pair->convex.type != CAIRN_SHAPE_SPHERE) {
        guess = dvec3_normalize_or(cairn_offset_from_core(&pair->triangle, pair->side.from), guess);
        pair->closest.normal = guess;
        pair->closest.separation = cairn_separation_along(&pair->triangle, &pair->convex, guess);
        if ((float)pair->closest.separation >
            cairn_contact_max_separation(query, dvec3_round(guess))) {
            return;
        }
    }
    pair->closest = cairn_gjk(&pair->triangle, &pair->convex, guess, query->margin);
}

/* At the foot of a slope, b is still over the floor and clipping leaves no points. So b is moved
 * ahead along its path, and clipped there. */
static void clip_ahead(const triangle_pair *pair, const cairn_contact_query *query,
                       cairn_manifold *manifold)
{
    const cairn_dvec3 slide = dvec3_reject(dvec3_from(query->translation), pair->side.face);
    const double length = dvec3_length(slide);
    if (length > 0) {
        /* A round body comes near the foot well before its lowest point does. */
        const double lag =
            -pair->convex.convex_radius * dvec3_dot(pair->closest.normal, slide) / length;
        const double lead = SLOPE_LOOKAHEAD * pair->radius + cairn_dmax(lag, 0);
        cairn_convex ahead = pair->convex;
        ahead.origin = dvec3_scale(slide, cairn_dmin(lead / length, 1));
        cairn_convex_manifold_along(&pair->triangle, &ahead, pair->side.face, query, manifold);
    }
}

/* Along a corrected normal, a part of the shape that is beside or behind the triangle seems to
 * penetrate deeply. Such a manifold is dropped or, in a deep overlap, clamped to the true depth. */
static void limit_depth(double separation, cairn_manifold *manifold)
{
    const float deepest = cairn_min((float)separation, 0) - CORRECTED_EXCESS_DEPTH;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (manifold->points[i].separation < deepest) {
            manifold->points[i].separation = deepest;
            manifold->point_count = separation < -DEEP_PENETRATION ? manifold->point_count : 0;
        }
    }
}

static void collide_face(const triangle_pair *pair, bool concave, const cairn_contact_query *query,
                         cairn_manifold *manifold)
{
    if (concave && cairn_triangle_is_occluded(&pair->side, point_on_triangle(pair))) {
        return;
    }
    cairn_convex_manifold_along(&pair->triangle, &pair->convex, pair->side.face, query, manifold);
    if (manifold->point_count == 0 && concave) {
        clip_ahead(pair, query, manifold);
    }
}

/* Projects the normal into the feature's Voronoi region: n -= e (n·e) for the worst direction e,
 * repeatedly. */
static void collide_projected(const triangle_pair *pair, cairn_mesh_feature feature,
                              cairn_adjacency adjacency, const cairn_contact_query *query,
                              cairn_manifold *manifold)
{
    const cairn_convex *triangle = &pair->triangle;
    const bool needs_contact = adjacency.rise < RISE_ERROR_SINE || pair->closest.separation < 0;
    cairn_dvec3 normal = pair->closest.normal;
    for (uint32_t i = 0; i < MAX_PROJECTIONS && adjacency.rise >= COPLANAR_SINE; i++) {
        normal = dvec3_normalize_or(dvec3_reject(normal, adjacency.steepest), normal);
        adjacency = cairn_mesh_feature_adjacency(&pair->side, feature, normal);
    }
    const cairn_gjk_result closest = {normal, pair->closest.separation, pair->closest.on_b};
    if (adjacency.rise > RISE_ERROR_SINE ||
        dvec3_dot(closest.normal, pair->closest.normal) < PROJECTION_COSINE) {
        return;
    }
    if (needs_contact) {
        cairn_convex_manifold(triangle, &pair->convex, &closest, query, manifold);
    } else {
        cairn_convex_manifold_along(triangle, &pair->convex, closest.normal, query, manifold);
    }
}

static void collide_edge_or_vertex(const triangle_pair *pair, const cairn_contact_query *query,
                                   cairn_manifold *manifold)
{
    const cairn_gjk_result *closest = &pair->closest;
    const cairn_mesh_feature feature =
        cairn_mesh_feature_find(&pair->side, closest->normal, point_on_triangle(pair));
    const cairn_adjacency adjacency =
        cairn_mesh_feature_adjacency(&pair->side, feature, closest->normal);
    if (adjacency.rise < COPLANAR_SINE) {
        cairn_convex_manifold(&pair->triangle, &pair->convex, closest, query, manifold);
        return;
    }
    if (adjacency.occlusion == 0 &&
        (!adjacency.convex ||
         (closest->separation < -DEEP_PENETRATION && adjacency.rise > RISE_PROJECT_SINE))) {
        collide_face(pair, adjacency.concave, query, manifold);
    } else if (adjacency.rise < RISE_PROJECT_SINE || closest->separation < 0) {
        collide_projected(pair, feature, adjacency, query, manifold);
    }
    limit_depth(closest->separation, manifold);
}

float cairn_collide_triangle(const cairn_piece *a, const cairn_piece *b,
                             const cairn_contact_query *query, cairn_manifold *manifold)
{
    triangle_pair pair;
    cairn_convex_place(&pair.triangle, a, b->pose.position);
    cairn_convex_place(&pair.convex, b, b->pose.position);
    const cairn_dvec3 front = cairn_convex_triangle_normal(&pair.triangle);
    const cairn_dvec3 corner = dvec3_add(pair.triangle.origin, pair.triangle.corners[0]);
    const cairn_dvec3 middle = cairn_convex_center(&pair.convex);
    pair.side = (cairn_triangle_side){a->shape->source, a->index, &pair.triangle,
                                      dvec3_facing(front, dvec3_sub(middle, corner)), middle};
    pair.radius = b->shape->measures.outer_radius;

    if (!separate_by_face(&pair, front, query->margin)) {
        separate_by_gjk(&pair, query);
    }
    manifold->point_count = 0;
    if ((float)pair.closest.separation <= query->margin) {
        if (dvec3_dot(pair.closest.normal, pair.side.face) < FACE_NORMAL_COSINE) {
            collide_edge_or_vertex(&pair, query, manifold);
        } else if (!cairn_triangle_is_occluded(&pair.side, point_on_triangle(&pair))) {
            cairn_convex_manifold(&pair.triangle, &pair.convex, &pair.closest, query, manifold);
        }
    }
    if (manifold->point_count == 0) {
        manifold->normal = dvec3_round(pair.closest.normal);
    }
    return (float)pair.closest.separation;
}
