#include "common/geometry/convex/simplex.h"

typedef struct nearest {
    cairn_dvec3 point;
    double square; /* of its distance */
    double weights[4];
} nearest;

static void keep_nearer(nearest *best, const nearest *other)
{
    if (other->square < best->square) {
        *best = *other;
    }
}

/* The closest point is a + t e, with t = -a·e / e·e clamped to [0, 1]. */
static void try_segment(const cairn_simplex *simplex, uint32_t i, uint32_t j, nearest *best)
{
    const cairn_dvec3 start = simplex->vertices[i].point;
    const cairn_dvec3 edge = dvec3_sub(simplex->vertices[j].point, start);
    const double square = dvec3_length_squared(edge);
    const double fraction = square > 0 ? cairn_dclamp(-dvec3_dot(start, edge) / square, 0, 1) : 0;
    nearest found = {dvec3_add_scaled(start, edge, fraction)};
    if (fraction > 0 && fraction < 1) {
        /* A long edge leaves rounding along itself, which would tilt a short result. */
        found.point = dvec3_add_scaled(found.point, edge, -dvec3_dot(found.point, edge) / square);
    }
    found.square = dvec3_length_squared(found.point);
    found.weights[i] = 1 - fraction;
    found.weights[j] = fraction;
    keep_nearer(best, &found);
}

/* The origin projects to n (n·a) / n·n, whose barycentric weights are ratios of signed areas. If
 * one is negative, the closest point is on an edge (Ericson, "Real-Time Collision Detection",
 * 5.1). */
static void try_triangle(const cairn_simplex *simplex, uint32_t i, uint32_t j, uint32_t k,
                         nearest *best)
{
    const cairn_dvec3 a = simplex->vertices[i].point;
    const cairn_dvec3 ab = dvec3_sub(simplex->vertices[j].point, a);
    const cairn_dvec3 ac = dvec3_sub(simplex->vertices[k].point, a);
    const cairn_dvec3 normal = dvec3_cross(ab, ac);
    const double square = dvec3_length_squared(normal);
    const bool flat =
        square <= SIMPLEX_DEGENERATE_SINE2 * dvec3_length_squared(ab) * dvec3_length_squared(ac);
    const cairn_dvec3 moment = dvec3_cross(normal, a);
    const double of_b = -dvec3_dot(moment, ac);
    const double of_c = dvec3_dot(moment, ab);
    const double of_a = square - of_b - of_c;
    if (!flat && of_a >= 0 && of_b >= 0 && of_c >= 0) {
        const double inverse = 1 / square;
        nearest found = {dvec3_scale(normal, dvec3_dot(normal, a) * inverse)};
        found.square = dvec3_length_squared(found.point);
        found.weights[i] = of_a * inverse;
        found.weights[j] = of_b * inverse;
        found.weights[k] = of_c * inverse;
        keep_nearer(best, &found);
        return;
    }
    if (flat || of_a < 0) {
        try_segment(simplex, j, k, best);
    }
    if (flat || of_b < 0) {
        try_segment(simplex, i, k, best);
    }
    if (flat || of_c < 0) {
        try_segment(simplex, i, j, best);
    }
}

/* The last vertex was found beyond the other three, so their face need not be tried. */
static void try_tetrahedron(const cairn_simplex *simplex, nearest *best)
{
    const cairn_dvec3 apex = simplex->vertices[3].point;
    bool enclosed = true;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t j = (i + 1) % 3;
        const cairn_dvec3 normal =
            dvec3_triangle_normal(apex, simplex->vertices[i].point, simplex->vertices[j].point);
        const cairn_dvec3 opposite = dvec3_sub(simplex->vertices[(i + 2) % 3].point, apex);
        const double inward = dvec3_dot(normal, opposite);
        if (inward * dvec3_dot(normal, apex) > 0 ||
            inward * inward <= SIMPLEX_DEGENERATE_SINE2 * dvec3_length_squared(normal) *
                                   dvec3_length_squared(opposite)) {
            enclosed = false;
            try_triangle(simplex, i, j, 3, best);
        }
    }
    if (enclosed) {
        *best = (nearest){.weights = {0.25, 0.25, 0.25, 0.25}};
    }
}

cairn_dvec3 cairn_simplex_reduce(cairn_simplex *simplex)
{
    nearest best = {simplex->vertices[0].point, INFINITY, {1}};
    if (simplex->count == 2) {
        try_segment(simplex, 0, 1, &best);
    } else if (simplex->count == 3) {
        try_triangle(simplex, 0, 1, 2, &best);
    } else if (simplex->count == 4) {
        try_tetrahedron(simplex, &best);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < simplex->count; i++) {
        simplex->vertices[kept] = simplex->vertices[i];
        simplex->weights[kept] = best.weights[i];
        kept += best.weights[i] > 0;
    }
    simplex->count = kept;
    return best.point;
}

cairn_dvec3 cairn_simplex_witness(const cairn_simplex *simplex)
{
    cairn_dvec3 sum = {0};
    for (uint32_t i = 0; i < simplex->count; i++) {
        sum = dvec3_add_scaled(sum, simplex->vertices[i].on_b, simplex->weights[i]);
    }
    return sum;
}
