#include "common/geometry/convex/polytope.h"

enum {
    FINE_VERTICES = 20,
    MOST_VERTICES = 64,
    MOST_FACES = 2 * MOST_VERTICES,
    MOST_EDGES = 3 * MOST_FACES,
};

/* The depth is found to within these metres, plus a share of itself. Round shapes on one axis have
 * a whole ring of ways out, so the share is loosened once the polytope has grown. */
static const double PRECISION = 1e-7;
static const double FINE_SHARE = 1e-4;
static const double COARSE_SHARE = 0.04;

/* Metres. A point this near a line or a plane lies in it. */
static const double THICKNESS = 1e-10;

typedef struct face {
    cairn_dvec3 outward;
    double depth; /* of the origin below it */
    uint8_t corners[3];
} face;

typedef struct edge {
    uint8_t from, to;
} edge;

typedef struct polytope {
    const cairn_solid *a, *b;
    uint32_t vertex_count, face_count, edge_count;
    cairn_dvec3 vertices[MOST_VERTICES];
    face faces[MOST_FACES];
    edge horizon[MOST_EDGES];
} polytope;

static cairn_dvec3 farthest(const polytope *hull, cairn_dvec3 direction)
{
    return cairn_difference_lowest(hull->a, hull->b, dvec3_negate(direction)).point;
}

/* Adds the point that is farthest from the vertices along a unit direction, or against it. False if
 * the difference has no width that way. */
static bool widen(polytope *hull, cairn_dvec3 direction)
{
    const cairn_dvec3 ahead = farthest(hull, direction);
    const cairn_dvec3 behind = farthest(hull, dvec3_negate(direction));
    const double forward = dvec3_dot(dvec3_sub(ahead, hull->vertices[0]), direction);
    const double backward = dvec3_dot(dvec3_sub(hull->vertices[0], behind), direction);
    hull->vertices[hull->vertex_count++] = forward > backward ? ahead : behind;
    return cairn_dmax(forward, backward) > THICKNESS;
}

/* A unit direction at right angles to all that the first vertices span. */
static cairn_dvec3 unexplored(const polytope *hull, cairn_dvec3 guess)
{
    const cairn_dvec3 *v = hull->vertices;
    if (hull->vertex_count == 1) {
        return guess;
    }
    const cairn_dvec3 along = dvec3_normalize_or(dvec3_sub(v[1], v[0]), guess);
    const cairn_dvec3 across = dvec3_perpendicular(along);
    if (hull->vertex_count == 2) {
        return dvec3_facing(across, guess);
    }
    return dvec3_facing(dvec3_normalize_or(dvec3_triangle_normal(v[0], v[1], v[2]), across), guess);
}

static bool add_face(polytope *hull, uint8_t i, uint8_t j, uint8_t k)
{
    const cairn_dvec3 *v = hull->vertices;
    const cairn_dvec3 normal = dvec3_triangle_normal(v[i], v[j], v[k]);
    const double length = dvec3_length(normal);
    if (length < THICKNESS * THICKNESS || hull->face_count == MOST_FACES) {
        return false;
    }
    const cairn_dvec3 outward = dvec3_scale(normal, 1 / length);
    hull->faces[hull->face_count++] = (face){outward, dvec3_dot(outward, v[i]), {i, j, k}};
    return true;
}

static bool add_tetrahedron(polytope *hull)
{
    const cairn_dvec3 *v = hull->vertices;
    const bool turned =
        dvec3_dot(dvec3_triangle_normal(v[0], v[1], v[2]), dvec3_sub(v[3], v[0])) > 0;
    const uint8_t one = turned ? 2 : 1;
    const uint8_t two = turned ? 1 : 2;
    return add_face(hull, 0, one, two) && add_face(hull, 0, 3, one) &&
           add_face(hull, one, 3, two) && add_face(hull, two, 3, 0);
}

/* An edge between two removed faces comes once each way, and is no part of the horizon. */
static void toggle_edge(polytope *hull, uint8_t from, uint8_t to)
{
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        if (hull->horizon[i].from == to && hull->horizon[i].to == from) {
            hull->horizon[i] = hull->horizon[--hull->edge_count];
            return;
        }
    }
    hull->horizon[hull->edge_count++] = (edge){from, to};
}

/* False if there is no room, or rounding has spoiled the polytope. */
static bool expand(polytope *hull, cairn_dvec3 point)
{
    if (hull->vertex_count == MOST_VERTICES) {
        return false;
    }
    hull->edge_count = 0;
    for (uint32_t i = hull->face_count; i-- > 0;) {
        const face *seen = &hull->faces[i];
        if (dvec3_dot(seen->outward, point) > seen->depth + THICKNESS) {
            toggle_edge(hull, seen->corners[0], seen->corners[1]);
            toggle_edge(hull, seen->corners[1], seen->corners[2]);
            toggle_edge(hull, seen->corners[2], seen->corners[0]);
            hull->faces[i] = hull->faces[--hull->face_count];
        }
    }
    const uint8_t added = (uint8_t)hull->vertex_count++;
    hull->vertices[added] = point;
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        if (!add_face(hull, hull->horizon[i].from, hull->horizon[i].to, added)) {
            return false;
        }
    }
    return hull->edge_count > 0;
}

static const face *shallowest_face(const polytope *hull)
{
    const face *best = &hull->faces[0];
    for (uint32_t i = 1; i < hull->face_count; i++) {
        best = hull->faces[i].depth < best->depth ? &hull->faces[i] : best;
    }
    return best;
}

cairn_dvec3 cairn_polytope_way_out(const cairn_solid *a, const cairn_solid *b,
                                   const cairn_simplex *start, cairn_dvec3 guess)
{
    polytope hull;
    hull.a = a;
    hull.b = b;
    hull.face_count = 0;
    hull.vertex_count = start->count;
    for (uint32_t i = 0; i < start->count; i++) {
        hull.vertices[i] = start->vertices[i].point;
    }
    while (hull.vertex_count < 4) {
        const cairn_dvec3 direction = unexplored(&hull, guess);
        if (!widen(&hull, direction)) {
            return direction;
        }
    }
    cairn_dvec3 best = guess;
    double least = -dvec3_dot(cairn_difference_lowest(a, b, guess).point, guess);
    for (bool sound = add_tetrahedron(&hull); sound;) {
        const face *nearest = shallowest_face(&hull);
        const cairn_dvec3 point = farthest(&hull, nearest->outward);
        const double depth = dvec3_dot(point, nearest->outward);
        if (depth < least - THICKNESS) {
            least = depth;
            best = dvec3_negate(nearest->outward);
        }
        const double share = hull.vertex_count < FINE_VERTICES ? FINE_SHARE : COARSE_SHARE;
        sound = least - nearest->depth > PRECISION + share * fabs(least) && expand(&hull, point);
    }
    return best;
}
