#include "common/geometry/convex/epa.h"

enum {
    FINE_VERTICES = 20,
    MAX_VERTICES = 64,
    MAX_FACES = 2 * MAX_VERTICES,
    MAX_EDGES = 3 * MAX_FACES,
};

typedef struct face {
    cairn_dvec3 outward;
    double depth; /* the plane's distance from the origin */
    uint8_t corners[3];
} face;

typedef struct edge {
    uint8_t from, to;
} edge;

typedef struct polytope {
    const cairn_convex *a, *b;
    uint32_t vertex_count, face_count, edge_count;
    cairn_dvec3 vertices[MAX_VERTICES];
    face faces[MAX_FACES];
    edge horizon[MAX_EDGES];
} polytope;

static cairn_dvec3 support(const polytope *epa, cairn_dvec3 direction)
{
    return cairn_minkowski_support(epa->a, epa->b, dvec3_negate(direction)).point;
}

/* Adds the point that is farthest from the vertices along a unit direction, or against it. False if
 * the difference has no width that way. */
static bool add_extreme_vertex(polytope *epa, cairn_dvec3 direction)
{
    const cairn_dvec3 ahead = support(epa, direction);
    const cairn_dvec3 behind = support(epa, dvec3_negate(direction));
    const double forward = dvec3_dot(dvec3_sub(ahead, epa->vertices[0]), direction);
    const double backward = dvec3_dot(dvec3_sub(epa->vertices[0], behind), direction);
    epa->vertices[epa->vertex_count++] = forward > backward ? ahead : behind;
    return cairn_dmax(forward, backward) > EPA_PLANE_THICKNESS;
}

/* A unit direction at right angles to all that the first vertices span. */
static cairn_dvec3 orthogonal_direction(const polytope *epa, cairn_dvec3 guess)
{
    const cairn_dvec3 *v = epa->vertices;
    if (epa->vertex_count == 1) {
        return guess;
    }
    const cairn_dvec3 along = dvec3_normalize_or(dvec3_sub(v[1], v[0]), guess);
    const cairn_dvec3 across = dvec3_perpendicular(along);
    if (epa->vertex_count == 2) {
        return dvec3_facing(across, guess);
    }
    return dvec3_facing(dvec3_normalize_or(dvec3_triangle_normal(v[0], v[1], v[2]), across), guess);
}

static bool add_face(polytope *epa, uint8_t i, uint8_t j, uint8_t k)
{
    const cairn_dvec3 *v = epa->vertices;
    const cairn_dvec3 normal = dvec3_triangle_normal(v[i], v[j], v[k]);
    const double length = dvec3_length(normal);
    if (length < EPA_PLANE_THICKNESS * EPA_PLANE_THICKNESS || epa->face_count == MAX_FACES) {
        return false;
    }
    const cairn_dvec3 outward = dvec3_scale(normal, 1 / length);
    epa->faces[epa->face_count++] = (face){outward, dvec3_dot(outward, v[i]), {i, j, k}};
    return true;
}

static bool add_tetrahedron(polytope *epa)
{
    const cairn_dvec3 *v = epa->vertices;
    const bool inverted =
        dvec3_dot(dvec3_triangle_normal(v[0], v[1], v[2]), dvec3_sub(v[3], v[0])) > 0;
    const uint8_t one = inverted ? 2 : 1;
    const uint8_t two = inverted ? 1 : 2;
    return add_face(epa, 0, one, two) && add_face(epa, 0, 3, one) && add_face(epa, one, 3, two) &&
           add_face(epa, two, 3, 0);
}

/* An edge between two removed faces comes once each way, and is no part of the horizon. */
static void toggle_edge(polytope *epa, uint8_t from, uint8_t to)
{
    for (uint32_t i = 0; i < epa->edge_count; i++) {
        if (epa->horizon[i].from == to && epa->horizon[i].to == from) {
            epa->horizon[i] = epa->horizon[--epa->edge_count];
            return;
        }
    }
    epa->horizon[epa->edge_count++] = (edge){from, to};
}

/* Replaces the faces that see the point by a fan from it to their horizon. False if the polytope is
 * full or has degenerated. */
static bool expand(polytope *epa, cairn_dvec3 point)
{
    if (epa->vertex_count == MAX_VERTICES) {
        return false;
    }
    epa->edge_count = 0;
    for (uint32_t i = epa->face_count; i-- > 0;) {
        const face *visible = &epa->faces[i];
        if (dvec3_dot(visible->outward, point) > visible->depth + EPA_PLANE_THICKNESS) {
            toggle_edge(epa, visible->corners[0], visible->corners[1]);
            toggle_edge(epa, visible->corners[1], visible->corners[2]);
            toggle_edge(epa, visible->corners[2], visible->corners[0]);
            epa->faces[i] = epa->faces[--epa->face_count];
        }
    }
    const uint8_t added = (uint8_t)epa->vertex_count++;
    epa->vertices[added] = point;
    for (uint32_t i = 0; i < epa->edge_count; i++) {
        if (!add_face(epa, epa->horizon[i].from, epa->horizon[i].to, added)) {
            return false;
        }
    }
    return epa->edge_count > 0;
}

static const face *closest_face(const polytope *epa)
{
    const face *best = &epa->faces[0];
    for (uint32_t i = 1; i < epa->face_count; i++) {
        best = epa->faces[i].depth < best->depth ? &epa->faces[i] : best;
    }
    return best;
}

/* Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects" (2001).
 * For the face nearest the origin, with normal n and distance d, and the support point w of B - A
 * along n, the depth is between d and w·n. Each iteration adds w, until the bounds meet. */
cairn_dvec3 cairn_epa(const cairn_convex *a, const cairn_convex *b, const cairn_simplex *start,
                      cairn_dvec3 guess)
{
    polytope epa;
    epa.a = a;
    epa.b = b;
    epa.face_count = 0;
    epa.vertex_count = start->count;
    for (uint32_t i = 0; i < start->count; i++) {
        epa.vertices[i] = start->vertices[i].point;
    }
    while (epa.vertex_count < 4) {
        const cairn_dvec3 direction = orthogonal_direction(&epa, guess);
        if (!add_extreme_vertex(&epa, direction)) {
            return direction;
        }
    }
    cairn_dvec3 best = guess;
    double least = -dvec3_dot(cairn_minkowski_support(a, b, guess).point, guess);
    for (bool expanding = add_tetrahedron(&epa); expanding;) {
        const face *nearest = closest_face(&epa);
        const cairn_dvec3 point = support(&epa, nearest->outward);
        const double depth = dvec3_dot(point, nearest->outward);
        if (depth < least - EPA_PLANE_THICKNESS) {
            least = depth;
            best = dvec3_negate(nearest->outward);
        }
        const double fraction =
            epa.vertex_count < FINE_VERTICES ? EPA_FINE_TOLERANCE : EPA_COARSE_TOLERANCE;
        expanding =
            least - nearest->depth > EPA_TOLERANCE + fraction * fabs(least) && expand(&epa, point);
    }
    return best;
}
