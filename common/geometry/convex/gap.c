/* The distance algorithm of Gilbert, Johnson and Keerthi. */
#include "common/geometry/convex/gap.h"

#include "common/geometry/convex/nearest.h"
#include "common/geometry/convex/polytope.h"

enum {
    MOST_ITERATIONS = 48
};

/* Metres. On a curve, the normal's error is about the root of this over the radius. */
static const double PRECISION = 1e-9;

/* Metres. Cores that are nearer count as overlapping. */
static const double TOUCHING = 1e-8;

/* Metres. Overlapping cores are drawn this far apart, to find their points as if they were clear.
 */
static const double CLEARANCE = 1e-5;

/* The share of the distance that will do for a separation that need not be exact. */
static const double ROUGH_SHARE = 0.95;

/* Metres. An overlap that is no deeper than this along some direction has its depth near that one.
 */
static const double SHALLOW = 4e-3;

/* The cosine of the most that a normal turns while it stays the same contact's. */
static const double STEADY = 0.99;

/* Gives the gap between the cores. False if they overlap. */
static bool approach(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction,
                     double exact_within, cairn_simplex *simplex, cairn_gap *gap)
{
    const double rounding = a->rounding + b->rounding;
    double distance = INFINITY;
    *gap = (cairn_gap){direction, -INFINITY};
    simplex->count = 0;
    for (uint32_t i = 0; i < MOST_ITERATIONS; i++) {
        const cairn_simplex_vertex lowest = cairn_difference_lowest(a, b, direction);
        const double separation = dvec3_dot(lowest.point, direction);
        if (separation > gap->separation) {
            gap->separation = separation;
            gap->normal = direction;
        }
        if (distance - gap->separation < PRECISION ||
            gap->separation - rounding >
                cairn_dmax(exact_within, ROUGH_SHARE * (distance - rounding))) {
            break;
        }
        simplex->vertices[simplex->count++] = lowest;
        const cairn_dvec3 nearest = cairn_simplex_reduce(simplex);
        const double length = dvec3_length(nearest);
        if (length > distance + PRECISION || length < gap->separation - PRECISION) {
            break; /* rounding has spoiled a thin simplex */
        }
        gap->on_b = cairn_simplex_witness(simplex);
        if (length < TOUCHING) {
            return false;
        }
        distance = length;
        direction = dvec3_scale(nearest, 1 / length);
    }
    return gap->separation > 0;
}

static double core_gap_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction)
{
    return dvec3_dot(cairn_difference_lowest(a, b, direction).point, direction);
}

/* Refines a way out of an overlap, by measuring from just outside along it. */
static cairn_gap measure_from_outside(const cairn_solid *a, const cairn_solid *b,
                                      cairn_dvec3 way_out, double separation)
{
    const cairn_dvec3 lift = dvec3_scale(way_out, CLEARANCE - separation);
    cairn_solid lifted = *b;
    lifted.origin = dvec3_add(b->origin, lift);
    cairn_simplex simplex;
    cairn_gap gap;
    approach(a, &lifted, way_out, INFINITY, &simplex, &gap);
    return (cairn_gap){gap.normal, gap.separation - dvec3_dot(lift, gap.normal),
                       dvec3_sub(gap.on_b, lift)};
}

static cairn_gap measure_overlap(const cairn_solid *a, const cairn_solid *b,
                                 const cairn_simplex *simplex, cairn_dvec3 guess)
{
    const cairn_dvec3 way_out = cairn_polytope_way_out(a, b, simplex, guess);
    return measure_from_outside(a, b, way_out, core_gap_along(a, b, way_out));
}

/* False unless one is a sphere whose centre is outside the other, and that is no hull. */
static bool measure_sphere(const cairn_solid *a, const cairn_solid *b, cairn_gap *gap)
{
    const bool is_b = b->type == CAIRN_SHAPE_SPHERE;
    const cairn_solid *sphere = is_b ? b : a;
    const cairn_solid *other = is_b ? a : b;
    if (sphere->type != CAIRN_SHAPE_SPHERE || other->type == CAIRN_SHAPE_HULL) {
        return false;
    }
    const cairn_dvec3 offset = cairn_offset_from_core(other, sphere->origin);
    const double distance = dvec3_length(offset);
    if (distance < TOUCHING) {
        return false;
    }
    *gap = (cairn_gap){dvec3_scale(offset, (is_b ? 1 : -1) / distance), distance,
                       is_b ? b->origin : dvec3_sub(a->origin, offset)};
    return true;
}

cairn_gap cairn_gap_find(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 guess,
                         double exact_within)
{
    cairn_gap gap;
    if (!measure_sphere(a, b, &gap)) {
        if (dvec3_length_squared(guess) == 0) {
            guess = dvec3_sub(cairn_solid_middle(b), cairn_solid_middle(a));
        }
        guess = dvec3_normalize_or(guess, (cairn_dvec3){0, 1, 0});
        cairn_simplex simplex;
        if (!approach(a, b, guess, exact_within, &simplex, &gap)) {
            gap = measure_overlap(a, b, &simplex, guess);
        }
    }
    gap.separation -= a->rounding + b->rounding;
    return gap;
}

cairn_gap cairn_gap_follow(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 last_normal,
                           double exact_within)
{
    if (a->rounding + b->rounding == 0 && dvec3_length_squared(last_normal) > 0) {
        const cairn_dvec3 way_out = dvec3_normalize_or(last_normal, last_normal);
        const double separation = core_gap_along(a, b, way_out);
        if (separation < 0 && separation > -SHALLOW) {
            const cairn_gap gap = measure_from_outside(a, b, way_out, separation);
            if (dvec3_dot(gap.normal, way_out) > STEADY) {
                return gap;
            }
        }
    }
    return cairn_gap_find(a, b, last_normal, exact_within);
}

double cairn_gap_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction)
{
    return core_gap_along(a, b, direction) - a->rounding - b->rounding;
}
