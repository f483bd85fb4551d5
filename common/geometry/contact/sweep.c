#include "common/geometry/contact/sweep.h"

#include "common/math/rotation_vector.h"

/* Radians. No turn moves a point farther than the diameter of its circle. */
static const float WIDEST_TURN = 2;

static cairn_pose turn_about(cairn_position center, cairn_vec3 rotation_vector, cairn_pose pose)
{
    if (vec3_is_zero(rotation_vector)) {
        return pose;
    }
    const cairn_quat delta = quat_from_rotation_vector(rotation_vector);
    const cairn_vec3 arm = position_sub(pose.position, center);
    return (cairn_pose){position_add(pose.position, vec3_sub(quat_rotate(delta, arm), arm)),
                        quat_normalize(quat_mul(delta, pose.rotation))};
}

cairn_pose cairn_sweep_pose_about(const cairn_collider *body, cairn_position center,
                                  cairn_pose pose, float fraction)
{
    pose = turn_about(center, vec3_scale(body->rotation_vector, fraction), pose);
    pose.position = dvec3_add_scaled(pose.position, dvec3_from(body->translation), fraction);
    return pose;
}

cairn_pose cairn_sweep_rewind(const cairn_collider *body, cairn_pose pose, float fraction)
{
    pose.position = dvec3_add_scaled(pose.position, dvec3_from(body->translation), -fraction);
    return turn_about(cairn_sweep_center(body), vec3_scale(body->rotation_vector, -fraction), pose);
}

/* The greatest |turn × r| over a hull's points, with the turn in its own frame. */
static float hull_arc(const cairn_shape *shape, cairn_vec3 turn)
{
    const cairn_hull *hull = shape->hull;
    const cairn_vec3 center = shape->measures.center;
    cairn_simd4 most = {0};
    for (uint32_t i = 0; i < (hull->point_count + 3) / 4; i++) {
        const cairn_simd4 x = hull->point_groups[i].x - center.x;
        const cairn_simd4 y = hull->point_groups[i].y - center.y;
        const cairn_simd4 z = hull->point_groups[i].z - center.z;
        const cairn_simd4 u = turn.y * z - turn.z * y;
        const cairn_simd4 v = turn.z * x - turn.x * z;
        const cairn_simd4 w = turn.x * y - turn.y * x;
        most = simd4_max(most, u * u + v * v + w * w);
    }
    return sqrtf(simd4_max4(most)[0]);
}

/* How far the piece's turn about its own centre moves its surface, as the frame sees it. Only in a
 * frame that does not turn does its axis stay where it is in the piece. */
static float own_arc(const cairn_swept_piece *swept, const cairn_collider *frame)
{
    const cairn_shape *shape = swept->piece.shape;
    const cairn_quat rotation = swept->piece.pose.rotation;
    cairn_vec3 turn = vec3_sub(swept->body->rotation_vector, frame->rotation_vector);
    const bool is_steady = vec3_is_zero(frame->rotation_vector);
    if (is_steady && cairn_is_axisymmetric(shape)) {
        turn = vec3_cross(turn, simd4_to_vec3(simd4_y_axis(rotation)));
    }
    const float arc = cairn_min(vec3_length(turn), WIDEST_TURN) * shape->measures.sweep_radius;
    if (is_steady && shape->type == CAIRN_SHAPE_HULL && arc > FLOOR_DEPTH) {
        return cairn_min(arc, hull_arc(shape, quat_rotate(quat_inverse(rotation), turn)));
    }
    return arc;
}

/* A path whose acceleration is at most A stays within A / 2 of its tangent, and A / 8 of its chord.
 * For a point at r from its body's axis and at d from the centre of the frame, which turns by Ω,
 * A = ω² r + Ω (Ω d + 2 v): the centripetal and Coriolis terms. Where turns are large, it is
 * tighter to leave them out of the translation, and count them all as arc. */
cairn_relative_sweep cairn_sweep_relative(const cairn_swept_piece *swept,
                                          const cairn_collider *frame)
{
    const cairn_collider *body = swept->body;
    const cairn_shape *shape = swept->piece.shape;
    const cairn_position center = cairn_placed_center(shape, swept->piece.pose);
    const cairn_vec3 straight = vec3_sub(body->translation, frame->translation);
    const cairn_vec3 arm = position_sub(center, cairn_sweep_center(body));
    const float turn = vec3_length(body->rotation_vector);
    const float frame_turn = vec3_length(frame->rotation_vector);
    const cairn_vec3 circling = vec3_cross(body->rotation_vector, arm);
    const float circling_speed = vec3_length(circling);
    cairn_vec3 tangent = vec3_add(straight, circling);
    float acceleration = turn * circling_speed;
    float orbit = turn > WIDEST_TURN ? circling_speed * WIDEST_TURN / turn : circling_speed;
    if (frame_turn > 0) {
        const cairn_vec3 frame_arm = position_sub(center, cairn_sweep_center(frame));
        const float speed = vec3_length(straight) + circling_speed;
        const float distance = vec3_length(frame_arm) + speed;
        tangent = vec3_sub(tangent, vec3_cross(frame->rotation_vector, frame_arm));
        acceleration += frame_turn * (frame_turn * distance + 2 * speed);
        orbit += frame_turn * distance;
    }
    const float all_turns = turn + frame_turn;
    return (cairn_relative_sweep){
        acceleration / 2 < orbit ? tangent : straight,
        own_arc(swept, frame) + cairn_min(orbit, acceleration / 2),
        (acceleration + all_turns * all_turns * cairn_core_radius(shape)) / 8};
}
