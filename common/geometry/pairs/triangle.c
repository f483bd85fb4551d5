/* One triangle of a mesh against a convex piece.
 *
 * Alone, a triangle would push from its edges and corners in directions that its neighbours cover,
 * and bodies would trip on them. So such a normal stands only if no neighbour rises along it. */
#include "common/geometry/convex/nearest.h"
#include "common/geometry/pairs/crease.h"
#include "common/geometry/pairs/solids.h"

/* A normal that a neighbour rises along by less than the first is tilted until none does. Under
 * the second, the rise may be mere error, so the contact is kept in any case. */
static const double SLIGHT = 0.1;
static const double NEGLIGIBLE = 0.01;
static const double FARTHEST_TILT = 0.5; /* a cosine */
enum {
    MOST_TILTS = 4
};

/* Metres. A changed normal may show this much more overlap than there is. */
static const float EXCESS = 1e-3f;

/* Metres. A solid that has sunk this far may have left no triangle with a normal that stands. */
static const double SUNK = 0.01;

/* The cosine of the angle under which a normal is the face's own. */
static const double SQUARE = 1 - 1e-10;

/* The share of its radius by which b is moved ahead, to find a slope that it is about to climb. */
static const double LOOKAHEAD = 0.1;

static bool is_over(const cairn_solid *triangle, cairn_dvec3 normal, cairn_dvec3 point)
{
    const cairn_dvec3 local = dvec3_sub(point, triangle->origin);
    bool inside = true;
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_dvec3 turn =
            dvec3_triangle_normal(triangle->corners[i], triangle->corners[(i + 1) % 3], local);
        inside &= dvec3_dot(turn, normal) >= 0;
    }
    return inside;
}

typedef struct meeting {
    cairn_solid triangle, solid;
    cairn_crease_view view;
    cairn_gap gap;
    double radius; /* of the solid */
} meeting;

static cairn_dvec3 point_on_triangle(const meeting *pair)
{
    const cairn_gap *gap = &pair->gap;
    return dvec3_add_scaled(gap->on_b, gap->normal, -(gap->separation + pair->solid.rounding));
}

/* The face has the gap if the solid is clear of its plane, or if its lowest point is over the face
 * and has come through it. */
static bool find_gap_over_face(meeting *pair, cairn_dvec3 front, float within)
{
    const cairn_solid *triangle = &pair->triangle;
    const cairn_dvec3 corner = dvec3_add(triangle->origin, triangle->corners[0]);
    const cairn_dvec3 lowest = cairn_solid_support(&pair->solid, dvec3_negate(pair->view.face));
    const double height = dvec3_dot(dvec3_sub(lowest, corner), pair->view.face);
    pair->gap = (cairn_gap){pair->view.face, height - pair->solid.rounding, lowest};
    if ((float)pair->gap.separation > within) {
        return true;
    }
    if (!is_over(triangle, front, lowest)) {
        return false;
    }
    const cairn_dvec3 up = dvec3_sub(pair->view.from, lowest);
    return height >= 0 ||
           is_over(triangle, front,
                   dvec3_add_scaled(lowest, up, -height / dvec3_dot(up, pair->view.face)));
}

/* Most triangles near a body are out of its reach, as one look towards its middle shows. */
static void find_gap_at_side(meeting *pair, const cairn_probe *probe)
{
    cairn_dvec3 guess = pair->view.face;
    if (pair->solid.type != CAIRN_SHAPE_SPHERE) {
        guess = dvec3_normalize_or(cairn_offset_from_core(&pair->triangle, pair->view.from), guess);
        pair->gap.normal = guess;
        pair->gap.separation = cairn_gap_along(&pair->triangle, &pair->solid, guess);
        if ((float)pair->gap.separation > cairn_probe_reach(probe, dvec3_round(guess))) {
            return;
        }
    }
    pair->gap = cairn_gap_find(&pair->triangle, &pair->solid, guess, probe->within);
}

/* At the foot of a slope, b is over the floor still. Its points are found where it soon will be. */
static void look_ahead(const meeting *pair, const cairn_probe *probe, cairn_manifold *manifold)
{
    const cairn_dvec3 slide = dvec3_reject(dvec3_from(probe->shift), pair->view.face);
    const double length = dvec3_length(slide);
    if (length > 0) {
        /* A round body comes near the foot well before its lowest point does. */
        const double lag = -pair->solid.rounding * dvec3_dot(pair->gap.normal, slide) / length;
        const double reach = LOOKAHEAD * pair->radius + cairn_dmax(lag, 0);
        cairn_solid ahead = pair->solid;
        ahead.origin = dvec3_scale(slide, cairn_dmin(reach / length, 1));
        cairn_solids_manifold_along(&pair->triangle, &ahead, pair->view.face, probe, manifold);
    }
}

/* Along a changed normal, a part of the solid that is beside or behind the triangle seems deep in
 * it. Such a manifold is dropped, or for a sunken solid, held to the true depth. */
static void limit_depth(double separation, cairn_manifold *manifold)
{
    const float deepest = cairn_min((float)separation, 0) - EXCESS;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (manifold->points[i].separation < deepest) {
            manifold->points[i].separation = deepest;
            manifold->point_count = separation < -SUNK ? manifold->point_count : 0;
        }
    }
}

static void touch_face(const meeting *pair, bool climbs, const cairn_probe *probe,
                       cairn_manifold *manifold)
{
    if (climbs && cairn_crease_shelters(&pair->view, point_on_triangle(pair))) {
        return;
    }
    cairn_solids_manifold_along(&pair->triangle, &pair->solid, pair->view.face, probe, manifold);
    if (manifold->point_count == 0 && climbs) {
        look_ahead(pair, probe, manifold);
    }
}

/* Tilts the normal into the range that the crease can push in. */
static void touch_tilted(const meeting *pair, cairn_crease crease, cairn_crease_survey seen,
                         const cairn_probe *probe, cairn_manifold *manifold)
{
    const cairn_solid *triangle = &pair->triangle;
    const bool must_touch = seen.rise < NEGLIGIBLE || pair->gap.separation < 0;
    cairn_dvec3 normal = pair->gap.normal;
    for (uint32_t i = 0; i < MOST_TILTS && seen.rise >= CAIRN_CREASE_LEVEL; i++) {
        normal = dvec3_normalize_or(dvec3_reject(normal, seen.steepest), normal);
        seen = cairn_crease_inspect(&pair->view, crease, normal);
    }
    const cairn_gap gap = {normal, pair->gap.separation, pair->gap.on_b};
    if (seen.rise > NEGLIGIBLE || dvec3_dot(gap.normal, pair->gap.normal) < FARTHEST_TILT) {
        return;
    }
    if (must_touch) {
        cairn_solids_manifold(triangle, &pair->solid, &gap, probe, manifold);
    } else {
        cairn_solids_manifold_along(triangle, &pair->solid, gap.normal, probe, manifold);
    }
}

static void touch_crease(const meeting *pair, const cairn_probe *probe, cairn_manifold *manifold)
{
    const cairn_gap *gap = &pair->gap;
    const cairn_crease crease =
        cairn_crease_find(&pair->view, gap->normal, point_on_triangle(pair));
    const cairn_crease_survey seen = cairn_crease_inspect(&pair->view, crease, gap->normal);
    if (seen.rise < CAIRN_CREASE_LEVEL) {
        cairn_solids_manifold(&pair->triangle, &pair->solid, gap, probe, manifold);
        return;
    }
    if (seen.cover == 0 && (!seen.falls || (gap->separation < -SUNK && seen.rise > SLIGHT))) {
        touch_face(pair, seen.climbs, probe, manifold);
    } else if (seen.rise < SLIGHT || gap->separation < 0) {
        touch_tilted(pair, crease, seen, probe, manifold);
    }
    limit_depth(gap->separation, manifold);
}

float cairn_touch_triangle(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                           cairn_manifold *manifold)
{
    meeting pair;
    cairn_solid_place(&pair.triangle, a, b->pose.position);
    cairn_solid_place(&pair.solid, b, b->pose.position);
    const cairn_dvec3 front = cairn_solid_triangle_normal(&pair.triangle);
    const cairn_dvec3 corner = dvec3_add(pair.triangle.origin, pair.triangle.corners[0]);
    const cairn_dvec3 middle = cairn_solid_middle(&pair.solid);
    pair.view =
        (cairn_crease_view){a->shape->mesh, a->shape->mesh->triangles[a->index], &pair.triangle,
                            dvec3_facing(front, dvec3_sub(middle, corner)), middle};
    pair.radius = b->shape->measures.outer_radius;

    if (!find_gap_over_face(&pair, front, probe->within)) {
        find_gap_at_side(&pair, probe);
    }
    manifold->point_count = 0;
    if ((float)pair.gap.separation <= probe->within) {
        if (dvec3_dot(pair.gap.normal, pair.view.face) < SQUARE) {
            touch_crease(&pair, probe, manifold);
        } else if (!cairn_crease_shelters(&pair.view, point_on_triangle(&pair))) {
            cairn_solids_manifold(&pair.triangle, &pair.solid, &pair.gap, probe, manifold);
        }
    }
    if (manifold->point_count == 0) {
        manifold->normal = dvec3_round(pair.gap.normal);
    }
    return (float)pair.gap.separation;
}
