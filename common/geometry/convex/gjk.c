/* Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between complex
 * objects in three-dimensional space" (1988). */
#include "common/geometry/convex/gjk.h"

#include "common/geometry/convex/closest_point.h"
#include "common/geometry/convex/epa.h"
#include "common/geometry/convex/hint.h"

enum {
    MAX_ITERATIONS = 48
};

/* GJK on the cores. With v the simplex's point nearest the origin, and w the support point of B - A
 * along -v, the distance d obeys w·v/|v| ≤ d ≤ |v|. Each iteration adds w to the simplex, until the
 * bounds meet. It starts from the simplex as given, or if that is empty from the direction. False
 * if the cores overlap. */
static bool run_gjk(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction,
                    double exact_within, cairn_simplex *simplex, cairn_gjk_result *closest)
{
    const double convex_radius = a->convex_radius + b->convex_radius;
    double distance = INFINITY;
    *closest = (cairn_gjk_result){direction, -INFINITY};
    if (simplex->count > 0) {
        const cairn_dvec3 nearest = cairn_simplex_reduce(simplex);
        distance = dvec3_length(nearest);
        closest->on_b = cairn_simplex_witness(simplex);
        if (distance < GJK_OVERLAP_DISTANCE) {
            return false;
        }
        direction = dvec3_scale(nearest, 1 / distance);
    }
    for (uint32_t i = 0; i < MAX_ITERATIONS; i++) {
        const cairn_simplex_vertex support = cairn_minkowski_support(a, b, direction);
        const double separation = dvec3_dot(support.point, direction);
        if (separation > closest->separation) {
            closest->separation = separation;
            closest->normal = direction;
        }
        if (distance - closest->separation < GJK_TOLERANCE ||
            closest->separation - convex_radius >
                cairn_dmax(exact_within, GJK_ROUGH_RATIO * (distance - convex_radius))) {
            break;
        }
        simplex->vertices[simplex->count++] = support;
        const cairn_dvec3 nearest = cairn_simplex_reduce(simplex);
        const double length = dvec3_length(nearest);
        if (length > distance + GJK_TOLERANCE || length < closest->separation - GJK_TOLERANCE) {
            break; /* rounding error in a degenerate simplex */
        }
        closest->on_b = cairn_simplex_witness(simplex);
        if (length < GJK_OVERLAP_DISTANCE) {
            return false;
        }
        distance = length;
        direction = dvec3_scale(nearest, 1 / length);
    }
    return closest->separation > 0;
}

static double core_separation_along(const cairn_convex *a, const cairn_convex *b,
                                    cairn_dvec3 direction)
{
    return dvec3_dot(cairn_minkowski_support(a, b, direction).point, direction);
}

/* Refines a penetration normal: moves b just clear of a along it, runs GJK, and moves the result
 * back. */
static cairn_gjk_result refine_penetration(const cairn_convex *a, const cairn_convex *b,
                                           cairn_dvec3 axis, double separation,
                                           cairn_simplex *simplex)
{
    const cairn_dvec3 offset = dvec3_scale(axis, GJK_REFINE_CLEARANCE - separation);
    cairn_convex moved = *b;
    moved.origin = dvec3_add(b->origin, offset);
    for (uint32_t i = 0; i < simplex->count; i++) {
        simplex->vertices[i].point = dvec3_add(simplex->vertices[i].point, offset);
        simplex->vertices[i].on_b = dvec3_add(simplex->vertices[i].on_b, offset);
    }
    cairn_gjk_result closest;
    run_gjk(a, &moved, axis, INFINITY, simplex, &closest);
    return (cairn_gjk_result){closest.normal,
                              closest.separation - dvec3_dot(offset, closest.normal),
                              dvec3_sub(closest.on_b, offset)};
}

/* GJK, and EPA if the cores overlap. The simplex is left on the nearest or deepest features. */
static cairn_gjk_result separate_cores(const cairn_convex *a, const cairn_convex *b,
                                       cairn_dvec3 guess, double exact_within,
                                       cairn_simplex *simplex)
{
    if (dvec3_length_squared(guess) == 0) {
        guess = dvec3_sub(cairn_convex_center(b), cairn_convex_center(a));
    }
    guess = dvec3_normalize_or(guess, (cairn_dvec3){0, 1, 0});
    cairn_gjk_result closest;
    if (run_gjk(a, b, guess, exact_within, simplex, &closest)) {
        return closest;
    }
    const cairn_dvec3 axis = cairn_epa(a, b, simplex, guess);
    simplex->count = 0;
    return refine_penetration(a, b, axis, core_separation_along(a, b, axis), simplex);
}

/* The closed form for a sphere whose centre is outside the other shape, unless that is a hull.
 * False for any other pair. */
static bool sphere_distance(const cairn_convex *a, const cairn_convex *b, cairn_gjk_result *closest)
{
    const bool is_b = b->type == CAIRN_SHAPE_SPHERE;
    const cairn_convex *sphere = is_b ? b : a;
    const cairn_convex *other = is_b ? a : b;
    if (sphere->type != CAIRN_SHAPE_SPHERE || other->type == CAIRN_SHAPE_HULL) {
        return false;
    }
    const cairn_dvec3 offset = cairn_offset_from_core(other, sphere->origin);
    const double distance = dvec3_length(offset);
    if (distance < GJK_OVERLAP_DISTANCE) {
        return false;
    }
    *closest = (cairn_gjk_result){dvec3_scale(offset, (is_b ? 1 : -1) / distance), distance,
                                  is_b ? b->origin : dvec3_sub(a->origin, offset)};
    return true;
}

cairn_gjk_result cairn_gjk(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 guess,
                           double exact_within)
{
    cairn_gjk_result closest;
    if (!sphere_distance(a, b, &closest)) {
        cairn_simplex simplex;
        simplex.count = 0;
        closest = separate_cores(a, b, guess, exact_within, &simplex);
    }
    closest.separation -= a->convex_radius + b->convex_radius;
    return closest;
}

/* Whether the origin is over the simplex's triangle. If so, sets the weights of that point. Sets
 * the triangle's normal in any case, if it is about `axis`, which it replaces. */
static bool is_over_triangle(cairn_simplex *simplex, cairn_dvec3 *axis)
{
    const cairn_dvec3 corner = simplex->vertices[0].point;
    const cairn_dvec3 first = dvec3_sub(simplex->vertices[1].point, corner);
    const cairn_dvec3 second = dvec3_sub(simplex->vertices[2].point, corner);
    const cairn_dvec3 normal = dvec3_cross(first, second);
    const double square = dvec3_length_squared(normal);
    const double along = dvec3_dot(normal, *axis);
    if (along * along <= GJK_WARM_START_COSINE * GJK_WARM_START_COSINE * square) {
        return false;
    }
    const double inverse = 1 / square;
    const cairn_dvec3 moment = dvec3_cross(normal, corner);
    double *weights = simplex->weights;
    *axis = dvec3_scale(normal, copysign(sqrt(inverse), along));
    weights[1] = -dvec3_dot(moment, second) * inverse;
    weights[2] = dvec3_dot(moment, first) * inverse;
    weights[0] = 1 - weights[1] - weights[2];
    return cairn_dmin(weights[0], cairn_dmin(weights[1], weights[2])) >= 0;
}

/* Follows cores that are apart or overlap a little, from their last simplex and normal. A triangle
 * that is still a face of B - A, and has the origin over it, is the answer at once. */
static cairn_gjk_result follow_cores(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 axis,
                                     double exact_within, cairn_simplex *simplex)
{
    axis = dvec3_normalize_or(axis, axis);
    const bool is_over = simplex->count == 3 && is_over_triangle(simplex, &axis);
    const cairn_simplex_vertex support = cairn_minkowski_support(a, b, axis);
    const double separation = dvec3_dot(support.point, axis);
    if (separation > -GJK_WARM_START_DEPTH && is_over &&
        dvec3_dot(simplex->vertices[0].point, axis) - separation < GJK_TOLERANCE) {
        return (cairn_gjk_result){axis, separation, cairn_simplex_witness(simplex)};
    }
    if (simplex->count == 0) {
        simplex->vertices[simplex->count++] = support;
    }
    if (separation < 0 && separation > -GJK_WARM_START_DEPTH) {
        const cairn_gjk_result closest = refine_penetration(a, b, axis, separation, simplex);
        if (dvec3_dot(closest.normal, axis) > GJK_WARM_START_COSINE) {
            return closest;
        }
        simplex->count = 0;
    }
    return separate_cores(a, b, axis, exact_within, simplex);
}

cairn_gjk_result cairn_gjk_warm_start(const cairn_convex *a, const cairn_convex *b,
                                      cairn_collide_hint *hint, double exact_within)
{
    cairn_gjk_result closest;
    if (!sphere_distance(a, b, &closest)) {
        cairn_simplex simplex;
        const cairn_dvec3 normal = cairn_hint_unpack(*hint, a, b, &simplex);
        closest = a->convex_radius + b->convex_radius == 0 && dvec3_length_squared(normal) > 0
                      ? follow_cores(a, b, normal, exact_within, &simplex)
                      : separate_cores(a, b, normal, exact_within, &simplex);
        *hint = cairn_hint_pack(closest.normal, &simplex);
    }
    closest.separation -= a->convex_radius + b->convex_radius;
    return closest;
}

double cairn_separation_along(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction)
{
    return core_separation_along(a, b, direction) - a->convex_radius - b->convex_radius;
}
