/* Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between complex
 * objects in three-dimensional space" (1988). */
#include "common/geometry/convex/gjk.h"

#include "common/geometry/convex/closest_point.h"
#include "common/geometry/convex/epa.h"

enum {
    MAX_ITERATIONS = 48
};

/* GJK on the cores. With v the simplex's point nearest the origin, and w the support point of B - A
 * along -v, the distance d obeys w·v/|v| ≤ d ≤ |v|. Each iteration adds w to the simplex, until the
 * bounds meet. False if the cores overlap. */
static bool run_gjk(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction,
                    double exact_within, cairn_simplex *simplex, cairn_gjk_result *closest)
{
    const double convex_radius = a->convex_radius + b->convex_radius;
    double distance = INFINITY;
    *closest = (cairn_gjk_result){direction, -INFINITY};
    simplex->count = 0;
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
                                           cairn_dvec3 axis, double separation)
{
    const cairn_dvec3 offset = dvec3_scale(axis, GJK_REFINE_CLEARANCE - separation);
    cairn_convex moved = *b;
    moved.origin = dvec3_add(b->origin, offset);
    cairn_simplex simplex;
    cairn_gjk_result closest;
    run_gjk(a, &moved, axis, INFINITY, &simplex, &closest);
    return (cairn_gjk_result){closest.normal,
                              closest.separation - dvec3_dot(offset, closest.normal),
                              dvec3_sub(closest.on_b, offset)};
}

static cairn_gjk_result find_penetration(const cairn_convex *a, const cairn_convex *b,
                                         const cairn_simplex *simplex, cairn_dvec3 guess)
{
    const cairn_dvec3 axis = cairn_epa(a, b, simplex, guess);
    return refine_penetration(a, b, axis, core_separation_along(a, b, axis));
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
        if (dvec3_length_squared(guess) == 0) {
            guess = dvec3_sub(cairn_convex_center(b), cairn_convex_center(a));
        }
        guess = dvec3_normalize_or(guess, (cairn_dvec3){0, 1, 0});
        cairn_simplex simplex;
        if (!run_gjk(a, b, guess, exact_within, &simplex, &closest)) {
            closest = find_penetration(a, b, &simplex, guess);
        }
    }
    closest.separation -= a->convex_radius + b->convex_radius;
    return closest;
}

cairn_gjk_result cairn_gjk_warm_start(const cairn_convex *a, const cairn_convex *b,
                                      cairn_dvec3 last_normal, double exact_within)
{
    if (a->convex_radius + b->convex_radius == 0 && dvec3_length_squared(last_normal) > 0) {
        const cairn_dvec3 axis = dvec3_normalize_or(last_normal, last_normal);
        const double separation = core_separation_along(a, b, axis);
        if (separation < 0 && separation > -GJK_WARM_START_DEPTH) {
            const cairn_gjk_result closest = refine_penetration(a, b, axis, separation);
            if (dvec3_dot(closest.normal, axis) > GJK_WARM_START_COSINE) {
                return closest;
            }
        }
    }
    return cairn_gjk(a, b, last_normal, exact_within);
}

double cairn_separation_along(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 direction)
{
    return core_separation_along(a, b, direction) - a->convex_radius - b->convex_radius;
}
