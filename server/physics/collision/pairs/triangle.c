/* One triangle of a mesh against a convex piece.
 *
 * Alone, a triangle would push from its edges and corners in directions that its neighbours cover,
 * and bodies would trip on them. So such a normal stands only if no neighbour rises along it. */
#include "server/physics/collision/pairs/solids.h"

/* Sines. A neighbour that rises or falls by less is level. */
static const double LEVEL = 1e-4;

/* A normal that a neighbour rises along by less than this is tilted until it no longer does. */
static const double SLIGHT = 0.1;

/* A neighbour that falls from the triangle's plane by more than this makes a sharp edge. */
static const double SHARP = 0.7;

/* The cosine of the angle under which a normal is the face's own. */
static const double SQUARE = 1 - 1e-10;

/* Metres. A point this near a corner is at it. */
static const double AT_CORNER = 1e-6;

/* The share of its radius by which b is moved ahead, to find a slope that it is about to climb. */
static const double LOOKAHEAD = 0.1;

/* An edge of the mesh, or a vertex if both are the same. */
typedef struct joint {
    uint32_t from, to;
} joint;

/* How the triangles around a joint lie, as sines. All is in the mesh's frame. */
typedef struct survey {
    double rise;            /* the most, along the contact's normal */
    cairn_dvec3 steepest;   /* the unit direction of that */
    double lowest, highest; /* along the face's normal */
} survey;

static joint nearest_joint(const cairn_solid *triangle, cairn_triangle indices, cairn_dvec3 point)
{
    const uint32_t vertices[3] = {indices.a, indices.b, indices.c};
    joint nearest = {indices.a, indices.a};
    double least = INFINITY;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t next = (i + 1) % 3;
        const cairn_dvec3 offset =
            dvec3_sub(dvec3_sub(point, triangle->origin), triangle->corners[i]);
        if (dvec3_length_squared(offset) < AT_CORNER * AT_CORNER) {
            return (joint){vertices[i], vertices[i]};
        }
        const cairn_dvec3 edge = dvec3_sub(triangle->corners[next], triangle->corners[i]);
        const double share =
            cairn_dclamp(dvec3_dot(offset, edge) / dvec3_length_squared(edge), 0, 1);
        const double square = dvec3_length_squared(dvec3_add_scaled(offset, edge, -share));
        if (square < least) {
            least = square;
            nearest = (joint){vertices[share < 1 ? i : next], vertices[share > 0 ? next : i]};
        }
    }
    return nearest;
}

static survey survey_joint(const cairn_mesh *mesh, joint at, cairn_dvec3 normal, cairn_dvec3 face)
{
    const cairn_dvec3 start = dvec3_from(mesh->vertices[at.from]);
    const cairn_dvec3 edge =
        dvec3_normalize_or(dvec3_sub(dvec3_from(mesh->vertices[at.to]), start), (cairn_dvec3){0});
    survey seen = {0};
    for (uint32_t i = mesh->fan_starts[at.from]; i < mesh->fan_starts[at.from + 1]; i++) {
        const cairn_triangle neighbour = mesh->triangles[mesh->fans[i]];
        const uint32_t vertices[3] = {neighbour.a, neighbour.b, neighbour.c};
        if (neighbour.a != at.to && neighbour.b != at.to && neighbour.c != at.to) {
            continue;
        }
        for (uint32_t k = 0; k < 3; k++) {
            if (vertices[k] == at.from || vertices[k] == at.to) {
                continue;
            }
            const cairn_dvec3 offset = dvec3_sub(dvec3_from(mesh->vertices[vertices[k]]), start);
            const cairn_dvec3 away = dvec3_normalize_or(dvec3_reject(offset, edge), edge);
            if (dvec3_dot(away, normal) > seen.rise) {
                seen.rise = dvec3_dot(away, normal);
                seen.steepest = away;
            }
            seen.lowest = cairn_dmin(seen.lowest, dvec3_dot(away, face));
            seen.highest = cairn_dmax(seen.highest, dvec3_dot(away, face));
        }
    }
    return seen;
}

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
    cairn_dvec3 face; /* the triangle's normal, on the solid's side */
    cairn_gap gap;
    double radius; /* of the solid */
} meeting;

/* At the foot of a slope, b is over the floor still. Its points are found where it soon will be. */
static void look_ahead(const meeting *pair, const cairn_probe *probe, cairn_manifold *manifold)
{
    const cairn_dvec3 slide = dvec3_reject(dvec3_from(probe->shift), pair->face);
    const double length = dvec3_length(slide);
    if (length > 0) {
        cairn_solid ahead = pair->solid;
        ahead.origin = dvec3_scale(slide, cairn_dmin(LOOKAHEAD * pair->radius / length, 1));
        cairn_solids_manifold_along(&pair->triangle, &ahead, pair->face, probe, manifold);
    }
}

static void touch_joint(const cairn_piece *a, const meeting *pair, const cairn_probe *probe,
                        cairn_manifold *manifold)
{
    const cairn_mesh *mesh = a->shape->mesh;
    const cairn_solid *triangle = &pair->triangle;
    const cairn_gap *gap = &pair->gap;
    const cairn_dvec3 on_triangle =
        dvec3_add_scaled(gap->on_b, gap->normal, -(gap->separation + pair->solid.rounding));
    const joint at = nearest_joint(triangle, mesh->triangles[a->index], on_triangle);
    const cairn_dvec3 normal = dmat3_apply_transposed(&triangle->axes, gap->normal);
    const survey seen =
        survey_joint(mesh, at, normal, dmat3_apply_transposed(&triangle->axes, pair->face));
    if (seen.rise < LEVEL) {
        cairn_solids_manifold(triangle, &pair->solid, gap, probe, manifold);
    } else if (seen.lowest < -LEVEL && seen.rise < SLIGHT) {
        const cairn_dvec3 tilted = dvec3_normalize_or(dvec3_reject(normal, seen.steepest), normal);
        cairn_solids_manifold_along(triangle, &pair->solid, dmat3_apply(&triangle->axes, tilted),
                                    probe, manifold);
    } else if (seen.lowest > -SHARP) {
        cairn_solids_manifold_along(triangle, &pair->solid, pair->face, probe, manifold);
        if (manifold->point_count == 0 && seen.highest > LEVEL) {
            look_ahead(pair, probe, manifold);
        }
    }
}

float cairn_touch_triangle(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                           cairn_manifold *manifold)
{
    meeting pair;
    cairn_solid_place(&pair.triangle, a, b->pose.position);
    cairn_solid_place(&pair.solid, b, b->pose.position);
    const cairn_dvec3 front = cairn_solid_triangle_normal(&pair.triangle);
    const cairn_dvec3 corner = dvec3_add(pair.triangle.origin, pair.triangle.corners[0]);
    pair.face = dvec3_facing(front, dvec3_sub(cairn_solid_middle(&pair.solid), corner));
    pair.radius = b->shape->measures.outer_radius;

    const cairn_dvec3 lowest = cairn_solid_support(&pair.solid, dvec3_negate(pair.face));
    const double height = dvec3_dot(dvec3_sub(lowest, corner), pair.face) - pair.solid.rounding;
    pair.gap = (cairn_gap){pair.face, height, lowest};
    const bool shallow = height > -0.5 * b->shape->measures.inner_radius;
    if (height <= probe->within && !(shallow && is_over(&pair.triangle, front, lowest))) {
        pair.gap = cairn_gap_find(&pair.triangle, &pair.solid, pair.face, probe->within);
    }
    manifold->point_count = 0;
    if ((float)pair.gap.separation <= probe->within) {
        if (fabs(dvec3_dot(pair.gap.normal, front)) > SQUARE) {
            cairn_solids_manifold(&pair.triangle, &pair.solid, &pair.gap, probe, manifold);
        } else {
            touch_joint(a, &pair, probe, manifold);
        }
    }
    if (manifold->point_count == 0) {
        manifold->normal = dvec3_round(pair.gap.normal);
    }
    return (float)pair.gap.separation;
}
