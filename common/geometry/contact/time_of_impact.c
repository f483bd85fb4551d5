/* Conservative advancement (Mirtich, "Impulse-based dynamic simulation of rigid body systems",
 * 1996). A separation d along n closes no faster than μ = (vA - vB)·n + |ωA × n| rA + |ωB × n| rB,
 * so time can advance by d / μ, until the pieces meet or the step ends. */
#include "common/geometry/contact/time_of_impact.h"

#include "common/math/rotation_vector.h"

/* Fast rotation makes the bound too loose to reach the end of the step. So after the conservative
 * advances, the rest of the rotation is only sampled. Translation is never skipped. */
enum {
    CONSERVATIVE_ADVANCES = 48,
    SAMPLING_ADVANCES = 48,
    MAX_ADVANCES = 128
};

cairn_pose cairn_sweep_pose(const cairn_collider *body, cairn_pose pose, float fraction)
{
    const cairn_dvec3 translation = dvec3_scale(dvec3_from(body->translation), fraction);
    if (vec3_is_zero(body->rotation_vector)) {
        return (cairn_pose){dvec3_add(pose.position, translation), pose.rotation};
    }
    const cairn_quat delta = quat_from_rotation_vector(vec3_scale(body->rotation_vector, fraction));
    const cairn_vec3 arm = position_sub(pose.position, cairn_sweep_center(body));
    const cairn_vec3 arc = vec3_sub(quat_rotate(delta, arm), arm);
    return (cairn_pose){position_add(dvec3_add(pose.position, translation), arc),
                        quat_normalize(quat_mul(delta, pose.rotation))};
}

/* An upper bound on how far rotation moves the surface along a direction. */
static float arc_along(const cairn_collider *body, cairn_vec3 direction)
{
    const cairn_shape *shape = body->shape;
    float square = vec3_length_squared(vec3_cross(body->rotation_vector, direction));
    if (shape->type == CAIRN_SHAPE_CAPSULE || shape->type == CAIRN_SHAPE_CYLINDER) {
        /* Spin about its own axis changes nothing. */
        const cairn_vec3 axis = simd4_to_vec3(simd4_y_axis(body->pose.rotation));
        square = cairn_min(square, vec3_length_squared(vec3_cross(body->rotation_vector, axis)));
        return sqrtf(square) * (shape->half.y + shape->half.x);
    }
    return sqrtf(square) * shape->measures.sweep_radius;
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

/* The fraction of the step to advance by: at least `sample`, if translation allows. */
static float safe_advance(const cairn_collider *a, const cairn_collider *b, cairn_vec3 normal,
                          float separation, float fraction, float sample)
{
    const float linear = vec3_dot(vec3_sub(a->translation, b->translation), normal);
    float closing = linear + arc_along(a, normal) + arc_along(b, normal);
    if (closing > separation &&
        a->shape->measures.sweep_radius > 2 * b->shape->measures.outer_radius) {
        closing = cairn_min(closing, closing_in_rotating_frame(a, b, normal, fraction));
    }
    if (closing <= separation) {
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

/* Gives whether the pieces meet. Even so there may be no manifold. */
static bool advance(const cairn_swept_piece *a, const cairn_swept_piece *b,
                    const cairn_contact_query *start, float separation, cairn_manifold *manifold)
{
    const float arc = start->point_margin - start->margin;
    cairn_contact_query query = *start;
    query.margin = cairn_min(TOI_DISTANCE + TOI_ARC_RATIO * arc, TOI_MAX_DISTANCE);
    cairn_piece moved_a = a->piece;
    cairn_piece moved_b = b->piece;
    float fraction = 0;
    for (uint32_t i = 1; i <= MAX_ADVANCES; i++) {
        const float sample = i > CONSERVATIVE_ADVANCES ? 1.0f / SAMPLING_ADVANCES : 0;
        fraction += safe_advance(a->body, b->body, manifold->normal, separation, fraction, sample);
        if (fraction > 1) {
            return false;
        }
        moved_a.pose = cairn_sweep_pose(a->body, a->piece.pose, fraction);
        moved_b.pose = cairn_sweep_pose(b->body, b->piece.pose, fraction);
        query.translation = vec3_scale(start->translation, 1 - fraction);
        query.point_margin = cairn_max(start->margin + arc * (1 - fraction), query.margin);
        separation = cairn_collide_pieces(&moved_a, &moved_b, &query, manifold);
        if (manifold->point_count > 0) {
            manifold->time_of_impact = fraction;
            rewind_points(a->body, b->body, moved_b.pose.position, manifold);
            return true;
        }
        if (separation <= TOI_DISTANCE) {
            return true; /* at an internal edge of a mesh, where a neighbour has the contact */
        }
    }
    return true;
}

/* Whether a speculative contact is a ghost: the solver takes it for an infinite plane, which would
 * stop a piece that only passes close to an edge. */
static bool is_ghost_contact(const cairn_swept_piece *a, const cairn_swept_piece *b,
                             const cairn_contact_query *start, const cairn_manifold *near)
{
    const float separation = cairn_manifold_separation(near);
    const float linear = -vec3_dot(start->translation, near->normal);
    const float lateral_squared = vec3_length_squared(start->translation) - linear * linear;
    if (separation < 2 * TOI_DISTANCE || linear < separation ||
        lateral_squared < start->margin * start->margin) {
        return false;
    }
    cairn_collide_hint hint = *start->hint;
    cairn_contact_query query = *start;
    query.hint = &hint;
    return !advance(a, b, &query, separation, &(cairn_manifold){.normal = near->normal});
}

float cairn_time_of_impact(const cairn_swept_piece *a, const cairn_swept_piece *b, float margin,
                           cairn_collide_hint *hint, cairn_manifold *manifold)
{
    const float arc = cairn_sweep_arc(a->body) + cairn_sweep_arc(b->body);
    const cairn_contact_query query = {margin, margin + arc,
                                       vec3_sub(b->body->translation, a->body->translation), hint};
    const float separation = cairn_collide_pieces(&a->piece, &b->piece, &query, manifold);
    manifold->time_of_impact = 0;
    const float closing = arc - vec3_dot(query.translation, manifold->normal);
    if (manifold->point_count == 0 && separation < closing && separation > 0) {
        advance(a, b, &query, separation, manifold);
    } else if (manifold->point_count > 0 && is_ghost_contact(a, b, &query, manifold)) {
        manifold->point_count = 0;
        return 0;
    }
    return separation;
}
