/* Kinematic bodies on their way to a pose. Each step aims anew, so rounding does not add up. */
#include "server/world/simulation/simulation.h"

#include "common/math/rotation_vector.h"
#include "server/world/simulation/checked.h"

static bool ends_within(const cairn_timed_move *move, double dt)
{
    return move->seconds <= dt * (1 + CAIRN_NEGLIGIBLE_SHARE);
}

/* The origin goes straight, so a centre of mass beside it goes round. */
cairn_body_state cairn_timed_move_next(const cairn_timed_move *move, const cairn_body_def *body,
                                       double dt)
{
    const cairn_pose pose = body->state.pose;
    const float rate = (float)(1 / (ends_within(move, dt) ? dt : move->seconds));
    const cairn_quat from = pose.rotation;
    const cairn_quat to = move->goal.rotation;
    const bool turns = from.x != to.x || from.y != to.y || from.z != to.z || from.w != to.w;
    const cairn_vec3 turn =
        turns ? quat_to_rotation_vector(quat_mul(to, quat_inverse(from))) : (cairn_vec3){0};
    const cairn_vec3 spin = vec3_scale(turn, rate);
    const cairn_vec3 arm = quat_rotate(from, cairn_body_local_center(&body->properties));
    const cairn_vec3 chord =
        vec3_sub(quat_rotate(quat_from_rotation_vector(vec3_scale(spin, (float)dt)), arm), arm);
    const cairn_vec3 velocity = vec3_scale(position_sub(move->goal.position, pose.position), rate);
    return (cairn_body_state){pose, vec3_add_scaled(velocity, chord, (float)(1 / dt)), spin};
}

void cairn_timed_move_write_keys(cairn_map_builder *map, const cairn_timed_move *move)
{
    cairn_write_position(cairn_map_key(map, "position"), move->goal.position);
    cairn_write_quat(cairn_map_key(map, "rotation"), move->goal.rotation);
    cairn_write_real(cairn_map_key(map, "seconds"), move->seconds);
}

static void set_velocity(cairn_simulation *sim, cairn_id body, cairn_body_state state)
{
    cairn_error error;
    cairn_was_checked(cairn_body_set_velocity(
                          sim->physics, cairn_simulation_handle_of(sim, body),
                          vec3_limit(state.velocity, CAIRN_MAX_SPEED),
                          vec3_limit(state.angular_velocity, CAIRN_MAX_ANGULAR_SPEED), &error),
                      &error);
}

void cairn_simulation_stop_move(cairn_simulation *sim, cairn_id body)
{
    if (cairn_simulation_drop_move(sim, body)) {
        set_velocity(sim, body, (cairn_body_state){0});
    }
}

void cairn_simulation_apply_moves(cairn_simulation *sim, double dt)
{
    for (uint32_t i = 0; i < sim->moves.count; i++) {
        const cairn_timed_move *move = &sim->moves.items[i];
        const cairn_body_record body =
            cairn_simulation_record(sim, cairn_simulation_body_by_id(sim, move->body));
        set_velocity(sim, move->body, cairn_timed_move_next(move, &body.def, dt));
    }
}

void cairn_simulation_finish_moves(cairn_simulation *sim, double dt)
{
    for (uint32_t i = sim->moves.count; i-- > 0;) {
        cairn_timed_move *move = &sim->moves.items[i];
        if (ends_within(move, dt)) {
            cairn_simulation_stop_move(sim, move->body);
        } else {
            move->seconds -= dt;
        }
    }
}
