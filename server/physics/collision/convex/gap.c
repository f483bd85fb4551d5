/* The distance algorithm of Gilbert, Johnson and Keerthi. */
#include "server/physics/collision/convex/gap.h"

#include "server/physics/collision/convex/polytope.h"

enum {
    MOST_ITERATIONS = 48
};

/* Metres. On a curve, the normal's error is about the root of this over the radius. */
static const double PRECISION = 1e-10;

/* Metres. Cores that are nearer count as overlapping. */
static const double TOUCHING = 1e-9;

/* Metres. Overlapping cores are drawn this far apart, to find their points as if they were clear.
 */
static const double CLEARANCE = 1e-5;

/* The share of the distance that will do for a separation that need not be exact. */
static const double ROUGH_SHARE = 0.95;

/* Gives the gap between the cores. False if they overlap. */
static bool approach(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction,
                     double exact_within, cairn_simplex *simplex, cairn_gap *gap)
{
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
            gap->separation > cairn_dmax(exact_within, ROUGH_SHARE * distance)) {
            break;
        }
        simplex->vertices[simplex->count++] = lowest;
        const cairn_dvec3 nearest = cairn_simplex_reduce(simplex);
        const double length = dvec3_length(nearest);
        if (length < TOUCHING) {
            gap->on_b = cairn_simplex_witness(simplex);
            return false;
        }
        if (length > distance + PRECISION) {
            break;
        }
        gap->on_b = cairn_simplex_witness(simplex);
        distance = length;
        direction = dvec3_scale(nearest, 1 / length);
    }
    return gap->separation > 0;
}

static double core_gap_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction)
{
    return dvec3_dot(cairn_difference_lowest(a, b, direction).point, direction);
}

/* The polytope's direction is rough on a curve. Measuring again from just outside refines it. */
static cairn_gap measure_overlap(const cairn_solid *a, const cairn_solid *b, cairn_simplex *simplex,
                                 cairn_dvec3 guess)
{
    const cairn_dvec3 way_out = cairn_polytope_way_out(a, b, simplex, guess);
    const double separation = core_gap_along(a, b, way_out);
    const cairn_dvec3 lift = dvec3_scale(way_out, CLEARANCE - separation);
    cairn_solid lifted = *b;
    lifted.origin = dvec3_add(b->origin, lift);
    cairn_gap gap;
    approach(a, &lifted, way_out, INFINITY, simplex, &gap);
    return (cairn_gap){gap.normal, gap.separation - dvec3_dot(lift, gap.normal),
                       dvec3_sub(gap.on_b, lift)};
}

cairn_gap cairn_gap_find(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 guess,
                         double exact_within)
{
    if (dvec3_length_squared(guess) == 0) {
        guess = dvec3_sub(cairn_solid_middle(b), cairn_solid_middle(a));
    }
    guess = dvec3_normalize_or(guess, (cairn_dvec3){0, 1, 0});
    const double rounding = a->rounding + b->rounding;
    cairn_simplex simplex;
    cairn_gap gap;
    if (!approach(a, b, guess, exact_within + rounding, &simplex, &gap)) {
        gap = measure_overlap(a, b, &simplex, guess);
    }
    gap.separation -= rounding;
    return gap;
}

double cairn_gap_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 direction)
{
    return core_gap_along(a, b, direction) - a->rounding - b->rounding;
}
