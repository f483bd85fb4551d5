/* Conservative advancement (Mirtich, "Impulse-based dynamic simulation of rigid body systems",
 * 1996). A separation d along n closes no faster than μ = (vA - vB)·n + |ωA × n| rA + |ωB × n| rB,
 * so time can advance by d / μ, until the pieces meet or the step ends. */
#include "common/geometry/contact/time_of_impact.h"

#include "common/geometry/convex/gjk.h"

/* Fast rotation makes the bound too loose to reach the end of the step. So after the conservative
 * advances, the rest of the rotation is only sampled. Translation is never skipped. */
enum {
    CONSERVATIVE_ADVANCES = 48,
    SAMPLING_ADVANCES = 48,
    MAX_ADVANCES = 128
};

/* An upper bound on how far a piece's points are from the axis that its body turns about, given the
 * same about its own centre. The parts of a rolling log are far nearer than the log is long. */
static float axial_radius(const cairn_swept_piece *swept, float own_radius)
{
    const cairn_collider *body = swept->body;
    const float turn = vec3_length(body->rotation_vector);
    if (body->shape == swept->piece.shape || turn == 0) {
        return own_radius;
    }
    const cairn_vec3 arm = position_sub(cairn_placed_center(swept->piece.shape, swept->piece.pose),
                                        cairn_sweep_center(body));
    return own_radius + vec3_length(vec3_cross(body->rotation_vector, arm)) / turn;
}

/* An upper bound on how far rotation moves a piece's surface along a direction. */
static float arc_along(const cairn_swept_piece *swept, cairn_vec3 direction)
{
    const cairn_collider *body = swept->body;
    const cairn_shape *shape = body->shape;
    float square = vec3_length_squared(vec3_cross(body->rotation_vector, direction));
    if (cairn_is_axisymmetric(shape)) {
        const cairn_vec3 axis = simd4_to_vec3(simd4_y_axis(body->pose.rotation));
        square = cairn_min(square, vec3_length_squared(vec3_cross(body->rotation_vector, axis)));
        return sqrtf(square) * (shape->half.y + shape->half.x);
    }
    return sqrtf(square) * axial_radius(swept, swept->piece.shape->measures.sweep_radius);
}

/* From a's centre of mass to b's, after a fraction of the step. */
static cairn_vec3 between_centers(const cairn_collider *a, const cairn_collider *b, float fraction)
{
    return vec3_add_scaled(position_sub(cairn_sweep_center(b), cairn_sweep_center(a)),
                           vec3_sub(b->translation, a->translation), fraction);
}

/* An upper bound on how far b closes in a step on a plane fixed in a's rotating frame: the
 * first-order term, plus |ω| (|ω| (|r| + |v|) / 2 + |v|) for the frame's centripetal and Coriolis
 * terms. Inside a large drum this is far tighter than μ. */
static float closing_in_rotating_frame(const cairn_collider *a, const cairn_collider *b,
                                       cairn_vec3 normal, float fraction)
{
    const cairn_vec3 translation = vec3_sub(b->translation, a->translation);
    const cairn_vec3 between = between_centers(a, b, fraction);
    const float angle = vec3_length(a->rotation_vector);
    const float second_order =
        angle *
        (angle * (vec3_length(between) + vec3_length(translation)) / 2 + vec3_length(translation));
    return second_order -
           vec3_dot(vec3_sub(translation, vec3_cross(a->rotation_vector, between)), normal) +
           vec3_length(vec3_sub(b->rotation_vector, a->rotation_vector)) *
               b->shape->measures.sweep_radius;
}

/* An advancement in progress. */
typedef struct advancement {
    const cairn_swept_piece *a, *b;
    float fraction;
    float curvature; /* m: half the greatest centripetal acceleration, ω² r / 2 */
    bool ends_placed;
    cairn_convex end_a, end_b;
} advancement;

static float curvature_of(const cairn_swept_piece *swept)
{
    return vec3_length_squared(swept->body->rotation_vector) *
           axial_radius(swept, cairn_core_radius(swept->piece.shape)) / 2;
}

/* If every point went straight, the separation along a fixed axis would be concave in time, and so
 * stay above its chord. Only the curvature is left to bound, which is far less than the arc. */
static float closing_by_chord(advancement *state, cairn_vec3 normal, float separation)
{
    if (!state->ends_placed) {
        cairn_piece a = state->a->piece;
        cairn_piece b = state->b->piece;
        a.pose = cairn_sweep_pose(state->a->body, a.pose, 1);
        b.pose = cairn_sweep_pose(state->b->body, b.pose, 1);
        cairn_convex_place(&state->end_a, &a, b.pose.position);
        cairn_convex_place(&state->end_b, &b, b.pose.position);
        state->ends_placed = true;
    }
    const float left = 1 - state->fraction;
    const double at_end = cairn_separation_along(&state->end_a, &state->end_b, dvec3_from(normal));
    return (separation - (float)at_end) / left + state->curvature * left;
}

/* The fraction of the step to advance by: at least `sample`, if translation allows. */
static float safe_advance(advancement *state, cairn_vec3 normal, float separation, float sample)
{
    const cairn_collider *a = state->a->body;
    const cairn_collider *b = state->b->body;
    const float left = 1 - state->fraction;
    const float linear = vec3_dot(vec3_sub(a->translation, b->translation), normal);
    const float arc = arc_along(state->a, normal) + arc_along(state->b, normal);
    float closing = linear + arc;
    if (closing * left > separation &&
        a->shape->measures.sweep_radius > 2 * b->shape->measures.outer_radius) {
        closing = cairn_min(closing, closing_in_rotating_frame(a, b, normal, state->fraction));
    }
    if (closing * left > separation && arc > state->curvature * left + TOI_DISTANCE) {
        closing = cairn_min(closing, closing_by_chord(state, normal, separation));
    }
    if (closing * left <= separation) {
        return INFINITY;
    }
    const float room = separation - cairn_min(separation, TOI_DISTANCE) / 2;
    const float sampled = linear * sample > room ? room / linear : sample;
    return cairn_max(room / closing, sampled);
}

/* Takes the separations back to the start of the step, along the points' straight paths. */
static void rewind_points(const cairn_collider *a, const cairn_collider *b, cairn_position origin,
                          cairn_manifold *manifold)
{
    const uint32_t deepest = cairn_manifold_deepest(manifold);
    const cairn_manifold_point first = manifold->points[deepest];
    manifold->points[deepest] = manifold->points[0];
    manifold->points[0] = first;
    const float fraction = manifold->time_of_impact;
    const cairn_vec3 from_b =
        vec3_add_scaled(position_sub(origin, cairn_sweep_center(b)), b->translation, -fraction);
    const cairn_vec3 between = between_centers(a, b, fraction);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        cairn_manifold_point *point = &manifold->points[i];
        const cairn_vec3 arm = vec3_add(from_b, point->offset);
        const cairn_vec3 on_a =
            vec3_add(a->translation, vec3_cross(a->rotation_vector, vec3_add(arm, between)));
        const cairn_vec3 on_b = vec3_add(b->translation, vec3_cross(b->rotation_vector, arm));
        const float closed = fraction * vec3_dot(vec3_sub(on_a, on_b), manifold->normal);
        /* The pieces start apart, so a point that is opening must not seem to overlap then. */
        point->separation = cairn_max(point->separation + closed, 0);
    }
}

void cairn_time_of_impact(const cairn_swept_piece *a, const cairn_swept_piece *b,
                          const cairn_contact_query *query, float separation,
                          cairn_manifold *manifold)
{
    advancement state;
    state.a = a;
    state.b = b;
    state.fraction = 0;
    state.curvature = curvature_of(a) + curvature_of(b);
    state.ends_placed = false;
    const float arc = query->point_margin - query->margin;
    cairn_contact_query later = *query;
    later.margin =
        cairn_min(TOI_DISTANCE + TOI_ARC_RATIO * cairn_min(arc, state.curvature), TOI_MAX_DISTANCE);
    cairn_piece moved_a = a->piece;
    cairn_piece moved_b = b->piece;
    manifold->point_count = 0;
    for (uint32_t i = 1; i <= MAX_ADVANCES && separation > 0; i++) {
        const float sample = i > CONSERVATIVE_ADVANCES ? 1.0f / SAMPLING_ADVANCES : 0;
        state.fraction += safe_advance(&state, manifold->normal, separation, sample);
        if (state.fraction > 1) {
            return;
        }
        const float left = 1 - state.fraction;
        moved_a.pose = cairn_sweep_pose(a->body, a->piece.pose, state.fraction);
        moved_b.pose = cairn_sweep_pose(b->body, b->piece.pose, state.fraction);
        later.translation = vec3_scale(query->translation, left);
        later.point_margin = cairn_max(query->margin + arc * left, later.margin);
        separation = cairn_collide_pieces(&moved_a, &moved_b, &later, manifold);
        if (manifold->point_count > 0) {
            manifold->time_of_impact = state.fraction;
            rewind_points(a->body, b->body, moved_b.pose.position, manifold);
            return;
        }
    }
}

/* The solver takes a speculative contact for an infinite plane, which would stop a piece that only
 * passes close to an edge. So one that the motion would close, or nearly, must be confirmed by a
 * sweep, unless it is between two faces that go straight at each other. */
static bool needs_confirming(const cairn_contact_query *query, const cairn_manifold *near,
                             float gap)
{
    const float linear = -vec3_dot(query->translation, near->normal);
    const float lateral_squared = vec3_length_squared(query->translation) - linear * linear;
    return CONFIRM_RATIO * linear > gap && gap > 2 * TOI_DISTANCE &&
           (near->point_count <= 2 || lateral_squared > query->margin * query->margin);
}

/* A path that falls just short of the plane is swept for longer, to see where it leads. */
static void confirm(const cairn_swept_piece *a, const cairn_swept_piece *b,
                    const cairn_contact_query *query, float gap, cairn_manifold *near)
{
    const bool closes = -vec3_dot(query->translation, near->normal) > gap;
    const float stretch = closes ? 1 : CONFIRM_RATIO * CONFIRM_RATIO;
    cairn_collider bodies[2] = {*a->body, *b->body};
    for (uint32_t i = 0; i < 2; i++) {
        bodies[i].translation = vec3_scale(bodies[i].translation, stretch);
        bodies[i].rotation_vector = vec3_scale(bodies[i].rotation_vector, stretch);
    }
    cairn_collide_hint hint = *query->hint;
    cairn_contact_query trial = *query;
    trial.hint = &hint;
    cairn_manifold met = {.normal = near->normal};
    cairn_time_of_impact(&(cairn_swept_piece){a->piece, &bodies[0]},
                         &(cairn_swept_piece){b->piece, &bodies[1]}, &trial, gap, &met);
    if (met.point_count == 0 || (closes && vec3_dot(met.normal, near->normal) < CONFIRMED_COSINE)) {
        *near = met;
    }
}

float cairn_sweep_manifold(const cairn_swept_piece *a, const cairn_swept_piece *b,
                           const cairn_contact_query *query, float separation,
                           cairn_manifold *manifold)
{
    manifold->time_of_impact = 0;
    if (manifold->point_count == 0) {
        const float arc = query->point_margin - query->margin;
        if (separation < arc - vec3_dot(query->translation, manifold->normal)) {
            cairn_time_of_impact(a, b, query, separation, manifold);
        }
        return separation;
    }
    const float gap = cairn_manifold_separation(manifold);
    if (needs_confirming(query, manifold, gap)) {
        confirm(a, b, query, gap, manifold);
    }
    return gap;
}
