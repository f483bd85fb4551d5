#include "common/geometry/character/sweep.h"

#include "common/geometry/character/tolerances.h"
#include "common/geometry/convex/closest_point.h"
#include "common/geometry/convex/gjk.h"
#include "common/geometry/convex/linear_cast.h"

enum {
    MAX_ADVANCES = 24
};

/* The sine, and the cosine, of angles that are only rounding. */
static const double PARALLEL = 1e-7;
static const double SAME_COSINE = 1 - 1e-6;

/* The distance to a convex piece is convex along the capsule's axis. So if it grows inwards from
 * an end, that end is the nearest, and has a closed form. `side` is -1 for the lower end. */
static bool measure_end(const cairn_surroundings *around, const cairn_convex *convex,
                        cairn_dvec3 center, double side, cairn_gap *found)
{
    center.y += side * around->half_length;
    const cairn_dvec3 offset = cairn_offset_from_core(convex, center);
    const double distance = dvec3_length(offset);
    if (distance < MOVER_CONTACT_DISTANCE || side * offset.y > PARALLEL * distance) {
        return false;
    }
    *found = (cairn_gap){dvec3_scale(offset, 1 / distance),
                         distance - convex->convex_radius - around->radius};
    return true;
}

static cairn_gap measure(const cairn_surroundings *around, const cairn_convex *convex,
                         cairn_dvec3 center)
{
    cairn_gap found;
    if (convex->type != CAIRN_SHAPE_HULL && (measure_end(around, convex, center, -1, &found) ||
                                             measure_end(around, convex, center, 1, &found))) {
        return found;
    }
    const cairn_convex capsule = {.type = CAIRN_SHAPE_CAPSULE,
                                  .convex_radius = around->radius,
                                  .origin = center,
                                  .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                  .half = {0, around->half_length, 0}};
    const cairn_gjk_result closest = cairn_gjk(convex, &capsule, (cairn_dvec3){0}, INFINITY);
    if (convex->type != CAIRN_CONVEX_TRIANGLE ||
        closest.separation > MOVER_GRAZE_DEPTH - around->radius) {
        return (cairn_gap){closest.normal, closest.separation};
    }
    /* The nearest way out of one triangle leads into its neighbours, so leave by its face. */
    cairn_dvec3 outward = dvec3_sub(center, cairn_convex_center(convex));
    outward.y += around->half_length;
    const cairn_dvec3 normal = dvec3_facing(cairn_convex_triangle_normal(convex), outward);
    return (cairn_gap){normal, cairn_separation_along(convex, &capsule, normal)};
}

static cairn_gap measure_piece(const cairn_surroundings *around, cairn_obstacle_piece *piece,
                               cairn_dvec3 center)
{
    if (piece->gap.separation == -INFINITY ||
        dvec3_length_squared(dvec3_sub(center, piece->measured_at)) > 0) {
        piece->gap = measure(around, &piece->convex, center);
        piece->measured_at = center;
    }
    return piece->gap;
}

/* A convex distance is never below its tangent, so the last gap bounds all others. */
static double least_separation(const cairn_obstacle_piece *piece, cairn_dvec3 center)
{
    return piece->gap.separation +
           dvec3_dot(piece->gap.normal, dvec3_sub(center, piece->measured_at));
}

static cairn_touch describe(const cairn_surroundings *around, const cairn_obstacle_piece *piece,
                            cairn_dvec3 center, cairn_gap found)
{
    cairn_dvec3 point = dvec3_add_scaled(center, found.normal, -around->radius);
    point.y += found.normal.y < -MOVER_WALL_SINE ? around->half_length : -around->half_length;
    return (cairn_touch){.depth = -found.separation,
                         .normal = found.normal,
                         .point = point,
                         .velocity =
                             cairn_obstacle_velocity(around, piece->obstacle, point, found.normal),
                         .shift = piece->shift,
                         .kind = piece->kind,
                         .is_round = piece->convex.convex_radius > 0,
                         .id = piece->obstacle->id};
}

/* Whether a path from a touch at `center` goes no deeper than a graze. At an angle θ to the
 * surface, a sphere of radius r sinks at least r (1 - cos θ) ≥ r sin²θ / 2 into anything. */
static bool only_grazes(const cairn_surroundings *around, const cairn_convex *convex,
                        cairn_dvec3 center, cairn_dvec3 shift, cairn_gap found)
{
    const double length = dvec3_length(shift);
    const cairn_dvec3 direction = dvec3_scale(shift, 1 / length);
    double travel = 0;
    for (uint32_t i = 0; i < MAX_ADVANCES; i++) {
        const double sine = -dvec3_dot(direction, found.normal);
        const double room = MOVER_GRAZE_DEPTH + found.separation;
        if (sine <= PARALLEL) {
            return true;
        }
        if (around->radius * sine * sine / 2 >= room - MOVER_CONTACT_DISTANCE) {
            return false;
        }
        travel += room / sine;
        if (travel > cairn_dmax(length, MOVER_GRAZE_REACH)) {
            return true;
        }
        found = measure(around, convex, dvec3_add_scaled(center, direction, travel));
    }
    return false;
}

/* Whether a normal is that of one of the piece's flat sides, rather than of an edge or a curve. */
static bool is_face_normal(const cairn_convex *convex, cairn_dvec3 normal)
{
    if (convex->type == CAIRN_CONVEX_TRIANGLE) {
        return fabs(dvec3_dot(cairn_convex_triangle_normal(convex), normal)) > SAME_COSINE;
    }
    const cairn_dvec3 own = dmat3_apply_transposed(&convex->axes, normal);
    for (uint32_t i = 0; convex->type == CAIRN_SHAPE_HULL && i < convex->hull->face_count; i++) {
        if (dvec3_dot(dvec3_from(convex->hull->faces[i].normal), own) > SAME_COSINE) {
            return true;
        }
    }
    return convex->type == CAIRN_SHAPE_BOX &&
           cairn_dmax(cairn_dmax(fabs(own.x), fabs(own.y)), fabs(own.z)) > SAME_COSINE;
}

typedef struct sweep_search {
    const cairn_surroundings *around;
    const cairn_sweep *sweep;
    cairn_touch *first;
    bool found;
    bool is_face; /* the first touch is with one */
} sweep_search;

/* The earlier touch wins, but at a seam a face lends its normal to the edge beside it. `closing` is
 * the new touch's approach over the whole sweep. */
static void keep_first(sweep_search *search, const cairn_touch *touch, bool is_face, double closing)
{
    cairn_touch *first = search->first;
    const double earliest =
        search->found ? cairn_dmin(first->fraction, touch->fraction) : touch->fraction;
    const bool is_seam =
        search->found && is_face != search->is_face &&
        fabs(touch->fraction - first->fraction) * closing < MOVER_GRAZE_DEPTH &&
        search->around->radius * (1 - dvec3_dot(touch->normal, first->normal)) < MOVER_GRAZE_DEPTH;
    if (is_seam ? is_face : !search->found || touch->fraction < first->fraction) {
        *first = *touch;
        search->is_face = is_face;
    }
    first->fraction = earliest;
    search->found = true;
}

/* Conservative advancement in the piece's frame: Newton's method on a convex distance. */
static void sweep_piece(void *context, cairn_obstacle_piece *piece)
{
    sweep_search *search = context;
    const cairn_sweep *sweep = search->sweep;
    if (piece->kind > sweep->last_kind) {
        return;
    }
    const cairn_dvec3 from = dvec3_add_scaled(sweep->from, piece->shift, sweep->remaining);
    const cairn_dvec3 shift = dvec3_add_scaled(sweep->shift, piece->shift, -sweep->remaining);
    const double least_closing = PARALLEL * dvec3_length(shift);
    const double limit = search->found ? search->first->fraction : 1;
    const double slack = search->found ? MOVER_GRAZE_DEPTH : 0;
    if (least_separation(piece, from) > slack &&
        least_separation(piece, dvec3_add_scaled(from, shift, limit)) > slack) {
        return;
    }
    double fraction = 0;
    for (uint32_t i = 1;; i++) {
        const cairn_dvec3 center = dvec3_add_scaled(from, shift, fraction);
        const cairn_gap found = measure_piece(search->around, piece, center);
        const double closing = -dvec3_dot(shift, found.normal);
        if (closing <= least_closing ||
            cairn_dmax(found.separation, 0) - slack >= closing * (limit - fraction)) {
            return;
        }
        if (found.separation > MOVER_CONTACT_DISTANCE && i < MAX_ADVANCES) {
            fraction += found.separation / closing;
            continue;
        }
        if (!only_grazes(search->around, &piece->convex, center, shift, found)) {
            cairn_touch touch = describe(search->around, piece, center, found);
            touch.fraction = fraction;
            keep_first(search, &touch, is_face_normal(&piece->convex, found.normal), closing);
        }
        return;
    }
}

bool cairn_sweep_capsule(cairn_surroundings *around, const cairn_sweep *sweep, cairn_touch *touch)
{
    sweep_search search = {around, sweep, touch};
    cairn_surroundings_visit(around, sweep->from, dvec3_add(sweep->from, sweep->shift), sweep_piece,
                             &search);
    return search.found;
}

typedef struct overlap_search {
    const cairn_surroundings *around;
    cairn_dvec3 center;
    cairn_obstacle_kind kind;
    cairn_touch *deepest; /* of that kind; may be NULL */
    uint32_t kinds;
} overlap_search;

static void overlap_piece(void *context, cairn_obstacle_piece *piece)
{
    overlap_search *search = context;
    if ((search->deepest && piece->kind != search->kind) ||
        least_separation(piece, search->center) > 0) {
        return;
    }
    cairn_gap found = measure_piece(search->around, piece, search->center);
    found.separation += piece->kind == CAIRN_OBSTACLE_DYNAMIC ? MOVER_DYNAMIC_OVERLAP : 0;
    if (found.separation >= -2 * MOVER_CONTACT_DISTANCE) {
        return;
    }
    if (search->deepest && (search->kinds == 0 || -found.separation > search->deepest->depth)) {
        *search->deepest = describe(search->around, piece, search->center, found);
    }
    search->kinds |= 1U << piece->kind;
}

bool cairn_find_overlap(cairn_surroundings *around, cairn_dvec3 center, cairn_obstacle_kind kind,
                        cairn_touch *touch)
{
    overlap_search search = {around, center, kind, touch};
    cairn_surroundings_visit(around, center, center, overlap_piece, &search);
    return search.kinds != 0;
}

uint32_t cairn_find_overlapping_kinds(cairn_surroundings *around, cairn_dvec3 center)
{
    overlap_search search = {around, center};
    cairn_surroundings_visit(around, center, center, overlap_piece, &search);
    return search.kinds;
}

typedef struct ray_search {
    cairn_dvec3 from, direction;
    double length;
    cairn_probe probe;
} ray_search;

static void probe_piece(void *context, cairn_obstacle_piece *piece)
{
    ray_search *search = context;
    cairn_convex target = piece->convex;
    target.origin = dvec3_sub(target.origin, search->from);
    cairn_linear_hit hit;
    if (cairn_linear_cast_point(&target, search->direction, search->length, &hit)) {
        search->length = hit.distance;
        search->probe =
            (cairn_probe){true, dvec3_add_scaled(search->from, search->direction, hit.distance),
                          hit.overlapped ? (cairn_dvec3){0} : hit.normal};
    }
}

/* The place nearest to the origin from which the capsule's bounds cover a point. */
static cairn_dvec3 center_covering(const cairn_surroundings *around, cairn_dvec3 point)
{
    const double across = around->radius;
    const double along = across + around->half_length;
    return (cairn_dvec3){point.x - cairn_dclamp(point.x, -across, across),
                         point.y - cairn_dclamp(point.y, -along, along),
                         point.z - cairn_dclamp(point.z, -across, across)};
}

cairn_probe cairn_probe_ray(cairn_surroundings *around, cairn_dvec3 from, cairn_dvec3 to)
{
    const cairn_dvec3 path = dvec3_sub(to, from);
    ray_search search = {from, dvec3_normalize_or(path, (cairn_dvec3){0, -1, 0}),
                         dvec3_length(path)};
    cairn_surroundings_visit(around, center_covering(around, from), center_covering(around, to),
                             probe_piece, &search);
    return search.probe;
}
