/* Mirtich's conservative advancement: no gap can close faster than a bound on the motion, so time
 * can go forward by the gap over that bound, until the pieces meet or the step ends. */
#include "common/geometry/pairs/sweep.h"

#include "common/geometry/turn.h"

/* A fast spin makes the bound too loose to get through the step. So after the careful advances,
 * what is left of the spin is only sampled. Straight motion is never skipped. */
enum {
    CAREFUL_ADVANCES = 48,
    SAMPLING_ADVANCES = 48,
    MOST_ADVANCES = 128
};

/* Metres. Pieces this near have met. Turning loosens the bound, so a share of the swing is added.
 */
static const float ARRIVED = 5e-4f;
static const float ARRIVED_SWING_SHARE = 0.25f;
static const float ARRIVED_MOST = 0.01f;

cairn_pose cairn_sweep_pose(const cairn_collider *body, cairn_pose pose, float fraction)
{
    const cairn_dvec3 shift = dvec3_scale(dvec3_from(body->shift), fraction);
    if (vec3_is_zero(body->turn)) {
        return (cairn_pose){dvec3_add(pose.position, shift), pose.rotation};
    }
    const cairn_quat turn = quat_from_turn(vec3_scale(body->turn, fraction));
    const cairn_vec3 arm = position_sub(pose.position, cairn_sweep_center(body));
    const cairn_vec3 swing = vec3_sub(quat_rotate(turn, arm), arm);
    return (cairn_pose){position_add(dvec3_add(pose.position, shift), swing),
                        quat_normalize(quat_mul(turn, pose.rotation))};
}

/* The most that turning moves the outline along a direction. */
static float swing_along(const cairn_collider *body, cairn_vec3 direction)
{
    const cairn_shape *shape = body->shape;
    float square = vec3_length_squared(vec3_cross(body->turn, direction));
    if (shape->type == CAIRN_SHAPE_CAPSULE || shape->type == CAIRN_SHAPE_CYLINDER) {
        /* Spin about its own axis changes nothing. */
        const cairn_vec3 axis = quad_to_vec3(quad_y_axis(body->pose.rotation));
        square = cairn_min(square, vec3_length_squared(vec3_cross(body->turn, axis)));
        return sqrtf(square) * (shape->half.y + shape->half.x);
    }
    return sqrtf(square) * shape->measures.turn_radius;
}

/* From a's centre of mass to b's, after a fraction of the step. */
static cairn_vec3 between_centers(const cairn_collider *a, const cairn_collider *b, float fraction)
{
    return vec3_add_scaled(position_sub(cairn_sweep_center(b), cairn_sweep_center(a)),
                           vec3_sub(b->shift, a->shift), fraction);
}

/* The most that b closes in a step on a plane that turns with a. In a large drum this is far less
 * than it closes on a plane that does not. */
static float closing_on_carried_plane(const cairn_collider *a, const cairn_collider *b,
                                      cairn_vec3 normal, float fraction)
{
    const cairn_vec3 shift = vec3_sub(b->shift, a->shift);
    const cairn_vec3 between = between_centers(a, b, fraction);
    const float angle = vec3_length(a->turn);
    const float curving =
        angle * (angle * (vec3_length(between) + vec3_length(shift)) / 2 + vec3_length(shift));
    return curving - vec3_dot(vec3_sub(shift, vec3_cross(a->turn, between)), normal) +
           vec3_length(vec3_sub(b->turn, a->turn)) * b->shape->measures.turn_radius;
}

/* How much more of the step can pass: at least `sample`, if straight motion allows. */
static float safe_advance(const cairn_collider *a, const cairn_collider *b, cairn_vec3 normal,
                          float gap, float fraction, float sample)
{
    const float straight = vec3_dot(vec3_sub(a->shift, b->shift), normal);
    float closing = straight + swing_along(a, normal) + swing_along(b, normal);
    if (closing > gap && a->shape->measures.turn_radius > 2 * b->shape->measures.outer_radius) {
        closing = cairn_min(closing, closing_on_carried_plane(a, b, normal, fraction));
    }
    if (closing <= gap) {
        return INFINITY;
    }
    const float room = gap - cairn_min(gap, ARRIVED) / 2;
    const float sampled = straight * sample > room ? room / straight : sample;
    return cairn_max(room / closing, sampled);
}

/* Takes the separations back to the start of the step, along the points' straight paths. */
static void rewind_points(const cairn_collider *a, const cairn_collider *b, cairn_position origin,
                          cairn_manifold *manifold)
{
    const float fraction = manifold->arrival;
    const cairn_vec3 from_b =
        vec3_add_scaled(position_sub(origin, cairn_sweep_center(b)), b->shift, -fraction);
    const cairn_vec3 between = between_centers(a, b, fraction);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        cairn_manifold_point *point = &manifold->points[i];
        const cairn_vec3 arm = vec3_add(from_b, point->offset);
        const cairn_vec3 on_a = vec3_add(a->shift, vec3_cross(a->turn, vec3_add(arm, between)));
        const cairn_vec3 on_b = vec3_add(b->shift, vec3_cross(b->turn, arm));
        const float closed = fraction * vec3_dot(vec3_sub(on_a, on_b), manifold->normal);
        /* The pieces start apart, so a point that is opening must not seem to overlap then. */
        point->separation = cairn_max(point->separation + closed, 0);
    }
}

/* Gives whether the pieces meet. Even so there may be no manifold. */
static bool advance(const cairn_mover *a, const cairn_mover *b, const cairn_probe *start, float gap,
                    cairn_manifold *manifold)
{
    const float swing = start->slack - start->within;
    cairn_probe probe = *start;
    probe.within = cairn_min(ARRIVED + ARRIVED_SWING_SHARE * swing, ARRIVED_MOST);
    cairn_piece moved_a = a->piece;
    cairn_piece moved_b = b->piece;
    float fraction = 0;
    for (uint32_t i = 1; i <= MOST_ADVANCES; i++) {
        const float sample = i > CAREFUL_ADVANCES ? 1.0f / SAMPLING_ADVANCES : 0;
        fraction += safe_advance(a->body, b->body, manifold->normal, gap, fraction, sample);
        if (fraction > 1) {
            return false;
        }
        moved_a.pose = cairn_sweep_pose(a->body, a->piece.pose, fraction);
        moved_b.pose = cairn_sweep_pose(b->body, b->piece.pose, fraction);
        probe.shift = vec3_scale(start->shift, 1 - fraction);
        probe.slack = cairn_max(start->within + swing * (1 - fraction), probe.within);
        gap = cairn_touch_pieces(&moved_a, &moved_b, &probe, manifold);
        if (manifold->point_count > 0) {
            manifold->arrival = fraction;
            rewind_points(a->body, b->body, moved_b.pose.position, manifold);
            return true;
        }
        if (gap <= ARRIVED) {
            return true; /* at an inner edge of a mesh, where a neighbour has the contact */
        }
    }
    return true;
}

/* A manifold stands for a plane, which would stop a piece that only skims past an edge. */
static bool passes_by(const cairn_mover *a, const cairn_mover *b, const cairn_probe *start,
                      const cairn_manifold *near)
{
    const float gap = cairn_manifold_gap(near);
    const float straight = -vec3_dot(start->shift, near->normal);
    const float aside_squared = vec3_length_squared(start->shift) - straight * straight;
    if (gap < 2 * ARRIVED || straight < gap || aside_squared < start->within * start->within) {
        return false;
    }
    cairn_collide_hint hint = *start->hint;
    cairn_probe probe = *start;
    probe.hint = &hint;
    return !advance(a, b, &probe, gap, &(cairn_manifold){.normal = near->normal});
}

float cairn_sweep_pieces(const cairn_mover *a, const cairn_mover *b, float margin,
                         cairn_collide_hint *hint, cairn_manifold *manifold)
{
    const float swing = cairn_sweep_swing(a->body) + cairn_sweep_swing(b->body);
    const cairn_probe probe = {margin, margin + swing, vec3_sub(b->body->shift, a->body->shift),
                               hint};
    const float gap = cairn_touch_pieces(&a->piece, &b->piece, &probe, manifold);
    manifold->arrival = 0;
    const float closing = swing - vec3_dot(probe.shift, manifold->normal);
    if (manifold->point_count == 0 && gap < closing && gap > 0) {
        advance(a, b, &probe, gap, manifold);
    } else if (manifold->point_count > 0 && passes_by(a, b, &probe, manifold)) {
        manifold->point_count = 0;
        return 0;
    }
    return gap;
}
