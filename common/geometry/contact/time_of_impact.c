/* Conservative advancement (Mirtich, "Impulse-based dynamic simulation of rigid body systems",
 * 1996). A separation d along n closes no faster than μ = (vA - vB)·n + |ωA × n| rA + |ωB × n| rB,
 * so time can advance by d / μ, until the pieces meet or the step ends. */
#include "common/geometry/contact/time_of_impact.h"

#include "common/geometry/convex/gjk.h"

/* Fast rotation makes the bound too loose to reach the end of the step. So after the conservative
 * advances, the rest of the rotation is only sampled. Translation is never skipped. */
enum {
    EXACT_ADVANCES = 16,
    CONSERVATIVE_ADVANCES = 48,
    SAMPLING_ADVANCES = 48,
    MAX_ADVANCES = 128
};

/* A piece, and bounds on what its body's rotation does to it. */
typedef struct rotor {
    const cairn_swept_piece *swept;
    cairn_position center; /* of the body's mass */
    float turn;            /* radians in the step */
    float tumble;          /* the part of that which moves its surface */
    float radius;          /* m from the axis, of the surface that can move */
    float core_radius;     /* m from the axis */
} rotor;

/* The parts of a rolling log are far nearer to its axis than the log is long. */
static rotor rotor_of(const cairn_swept_piece *swept)
{
    const cairn_collider *body = swept->body;
    const cairn_shape *shape = swept->piece.shape;
    const float turn = vec3_length(body->rotation_vector);
    rotor self = {swept, cairn_sweep_center(body),     turn,
                  turn,  shape->measures.sweep_radius, cairn_core_radius(shape)};
    if (turn > 0 && body->shape != shape) {
        const cairn_vec3 arm =
            position_sub(cairn_placed_center(shape, swept->piece.pose), self.center);
        const float orbit = vec3_length(vec3_cross(body->rotation_vector, arm)) / turn;
        self.radius += orbit;
        self.core_radius += orbit;
    } else if (turn > 0 && cairn_is_axisymmetric(shape)) {
        const cairn_vec3 axis = simd4_to_vec3(simd4_y_axis(body->pose.rotation));
        self.tumble = vec3_length(vec3_cross(body->rotation_vector, axis));
        self.radius = shape->half.y + shape->half.x;
    }
    return self;
}

static cairn_pose pose_at(const rotor *self, float fraction)
{
    const cairn_pose start = self->swept->piece.pose;
    if (self->radius == 0) {
        const cairn_dvec3 translation = dvec3_from(self->swept->body->translation);
        return (cairn_pose){dvec3_add_scaled(start.position, translation, fraction),
                            start.rotation};
    }
    return cairn_sweep_pose_about(self->swept->body, self->center, start, fraction);
}

/* Upper bounds, in metres, on what rotation does to a separation along a fixed direction. */
typedef struct turn_bound {
    float arc;       /* |ω × n| r */
    float curvature; /* half the centripetal acceleration: |ω| |ω × n| r / 2 */
} turn_bound;

/* Spin about an axis of symmetry moves no surface, but it does swing the axis of a tumble round,
 * which at most doubles that acceleration. */
static void add_turn(turn_bound *bound, const rotor *self, cairn_vec3 direction)
{
    const float across = vec3_length(vec3_cross(self->swept->body->rotation_vector, direction));
    bound->arc += cairn_min(across, self->tumble) * self->radius;
    bound->curvature += self->turn * cairn_min(across, 2 * self->tumble) * self->core_radius / 2;
}

/* An advancement in progress. */
typedef struct advancement {
    rotor a, b;
    float fraction;
    bool ends_placed;
    cairn_convex end_a, end_b;
} advancement;

static turn_bound turns_along(const advancement *state, cairn_vec3 direction)
{
    turn_bound bound = {0};
    add_turn(&bound, &state->a, direction);
    add_turn(&bound, &state->b, direction);
    return bound;
}

/* From a's centre of mass to b's. */
static cairn_vec3 between_centers(const advancement *state)
{
    return vec3_add_scaled(
        position_sub(state->b.center, state->a.center),
        vec3_sub(state->b.swept->body->translation, state->a.swept->body->translation),
        state->fraction);
}

/* An upper bound on how far b closes in a step on a plane fixed in a's rotating frame: the
 * first-order term, plus |ω| (|ω| (|r| + |v|) / 2 + |v|) for the frame's centripetal and Coriolis
 * terms. Inside a large drum this is far tighter than μ. */
static float closing_in_rotating_frame(const advancement *state, cairn_vec3 normal)
{
    const cairn_collider *a = state->a.swept->body;
    const cairn_collider *b = state->b.swept->body;
    const cairn_vec3 translation = vec3_sub(b->translation, a->translation);
    const cairn_vec3 between = between_centers(state);
    const float angle = state->a.turn;
    const float second_order =
        angle *
        (angle * (vec3_length(between) + vec3_length(translation)) / 2 + vec3_length(translation));
    return second_order -
           vec3_dot(vec3_sub(translation, vec3_cross(a->rotation_vector, between)), normal) +
           vec3_length(vec3_sub(b->rotation_vector, a->rotation_vector)) *
               b->shape->measures.sweep_radius;
}

/* If every point went straight, the separation along a fixed axis would be concave in time, and so
 * stay above its chord. Only the curvature is left to add, which is far less than the arc. */
static float closing_by_chord(advancement *state, cairn_vec3 normal, float separation)
{
    if (!state->ends_placed) {
        cairn_piece a = state->a.swept->piece;
        cairn_piece b = state->b.swept->piece;
        a.pose = pose_at(&state->a, 1);
        b.pose = pose_at(&state->b, 1);
        cairn_convex_place(&state->end_a, &a, b.pose.position);
        cairn_convex_place(&state->end_b, &b, b.pose.position);
        state->ends_placed = true;
    }
    const double at_end = cairn_separation_along(&state->end_a, &state->end_b, dvec3_from(normal));
    return (separation - (float)at_end) / (1 - state->fraction);
}

/* The fraction of the step to advance by: at least `sample`, if translation allows. */
static float safe_advance(advancement *state, cairn_vec3 normal, float separation, float sample)
{
    const cairn_collider *a = state->a.swept->body;
    const cairn_collider *b = state->b.swept->body;
    const float left = 1 - state->fraction;
    const float linear = vec3_dot(vec3_sub(a->translation, b->translation), normal);
    const turn_bound turns = turns_along(state, normal);
    float closing = linear + turns.arc;
    if (closing * left > separation &&
        a->shape->measures.sweep_radius > 2 * b->shape->measures.outer_radius) {
        closing = cairn_min(closing, closing_in_rotating_frame(state, normal));
    }
    if (closing * left > separation && turns.arc > turns.curvature * left + TOI_DISTANCE) {
        closing = cairn_min(closing,
                            closing_by_chord(state, normal, separation) + turns.curvature * left);
    }
    if (closing * left <= separation) {
        return INFINITY;
    }
    const float room = separation - cairn_min(separation, TOI_DISTANCE) / 2;
    const float sampled = linear * sample > room ? room / linear : sample;
    return cairn_max(room / closing, sampled);
}

/* Takes the separations back to the start of the step, along the points' straight paths. */
static void rewind_points(const advancement *state, cairn_position origin, cairn_manifold *manifold)
{
    const cairn_collider *a = state->a.swept->body;
    const cairn_collider *b = state->b.swept->body;
    const uint32_t deepest = cairn_manifold_deepest(manifold);
    const cairn_manifold_point first = manifold->points[deepest];
    manifold->points[deepest] = manifold->points[0];
    manifold->points[0] = first;
    const float fraction = manifold->time_of_impact;
    const cairn_vec3 from_b =
        vec3_add_scaled(position_sub(origin, state->b.center), b->translation, -fraction);
    const cairn_vec3 between = between_centers(state);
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

/* How near the pieces must be to have met. Rotation slows the last advances, so it adds to that: at
 * once for a fast spin, whose place is a guess in any case, and otherwise after a fair try. */
static float meeting_distance(const advancement *state, cairn_vec3 normal, uint32_t advances)
{
    if (advances <= EXACT_ADVANCES && state->a.tumble + state->b.tumble < TOI_FAST_TURN) {
        return TOI_DISTANCE;
    }
    const turn_bound turns = turns_along(state, normal);
    return cairn_min(TOI_DISTANCE + TOI_ARC_RATIO * cairn_min(turns.arc, turns.curvature),
                     TOI_MAX_DISTANCE);
}

void cairn_time_of_impact(const cairn_swept_piece *a, const cairn_swept_piece *b,
                          const cairn_contact_query *query, float separation,
                          cairn_manifold *manifold)
{
    advancement state;
    state.a = rotor_of(a);
    state.b = rotor_of(b);
    state.fraction = 0;
    state.ends_placed = false;
    const float arc = query->point_margin - query->margin;
    cairn_contact_query later = *query;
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
        moved_a.pose = pose_at(&state.a, state.fraction);
        moved_b.pose = pose_at(&state.b, state.fraction);
        later.margin = meeting_distance(&state, manifold->normal, i);
        later.translation = vec3_scale(query->translation, left);
        later.point_margin = cairn_max(query->margin + arc * left, later.margin);
        separation = cairn_collide_pieces(&moved_a, &moved_b, &later, manifold);
        if (manifold->point_count > 0) {
            manifold->time_of_impact = state.fraction;
            rewind_points(&state, moved_b.pose.position, manifold);
            return;
        }
    }
}

/* The greatest share of its separation that a point of the manifold closes, to first order. */
static float share_closed(const cairn_swept_piece *a, const cairn_swept_piece *b,
                          const cairn_manifold *near)
{
    const cairn_position origin = b->piece.pose.position;
    const cairn_collider *first = a->body;
    const cairn_collider *second = b->body;
    const cairn_vec3 on_a =
        vec3_add(first->translation, vec3_cross(first->rotation_vector,
                                                position_sub(origin, cairn_sweep_center(first))));
    const cairn_vec3 on_b =
        vec3_add(second->translation, vec3_cross(second->rotation_vector,
                                                 position_sub(origin, cairn_sweep_center(second))));
    const float at_origin = vec3_dot(vec3_sub(on_a, on_b), near->normal);
    const cairn_vec3 tilt =
        vec3_cross(near->normal, vec3_sub(first->rotation_vector, second->rotation_vector));
    float share = 0;
    for (uint32_t i = 0; i < near->point_count; i++) {
        const cairn_manifold_point *point = &near->points[i];
        share = cairn_max(share, (at_origin + vec3_dot(tilt, point->offset)) / point->separation);
    }
    return share;
}

static bool is_box_face(const cairn_piece *piece, cairn_vec3 normal)
{
    if (piece->shape->type != CAIRN_SHAPE_BOX) {
        return false;
    }
    const cairn_simd4 local = simd4_from(quat_unrotate(piece->pose.rotation, normal));
    return simd4_max3(simd4_abs(local))[0] > MERGE_COSINE;
}

/* The solver takes a speculative contact for an infinite plane, which would stop a piece that only
 * passes close to an edge. So one that the motion would close, or nearly, must be confirmed by a
 * sweep, unless the motion is along the normal, or about so onto a patch of a face. */
static bool may_be_passed(const cairn_swept_piece *a, const cairn_swept_piece *b,
                          const cairn_contact_query *query, const cairn_manifold *near)
{
    const float linear = vec3_dot(query->translation, near->normal);
    const float lateral =
        sqrtf(cairn_max(vec3_length_squared(query->translation) - linear * linear, 0)) +
        (query->point_margin - query->margin);
    return lateral > TOI_DISTANCE &&
           (near->point_count <= 2 || lateral > query->margin ||
            !(is_box_face(&a->piece, near->normal) || is_box_face(&b->piece, near->normal)));
}

/* A path that falls just short of the plane is swept for longer, to see where it leads. */
static void confirm(const cairn_swept_piece *a, const cairn_swept_piece *b,
                    const cairn_contact_query *query, float gap, cairn_manifold *near)
{
    const float share = share_closed(a, b, near);
    if (CONFIRM_RATIO * share <= 1) {
        return;
    }
    const bool closes = share > 1;
    const float stretch = closes ? 1 : CONFIRM_STRETCH;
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
    if (gap > 2 * TOI_DISTANCE && may_be_passed(a, b, query, manifold)) {
        confirm(a, b, query, gap, manifold);
    }
    return gap;
}
