#include "client/lib/prediction/trajectory.h"

/* The logarithm of a rotation, the short way: v θ / sin(θ/2), with asin by its series. */
static cairn_vec3 rotation_vector_of(cairn_quat turn)
{
    const cairn_vec3 v = quat_vector(turn);
    const float square = vec3_length_squared(v);
    const float scale = 2 * (1 + square * (1.0f / 6 + square * (3.0f / 40)));
    return vec3_scale(v, turn.w < 0 ? -scale : scale);
}

void cairn_trajectory_fit(cairn_trajectory *trajectory, cairn_vec3 displacement,
                          cairn_quat earlier_rotation, float seconds)
{
    const cairn_quat rotation = trajectory->pose.rotation;
    const bool has_turned =
        rotation.w != earlier_rotation.w ||
        !vec3_is_zero(vec3_sub(quat_vector(rotation), quat_vector(earlier_rotation)));
    const cairn_quat turn =
        has_turned ? quat_mul(rotation, quat_inverse(earlier_rotation)) : CAIRN_QUAT_IDENTITY;
    trajectory->angular_velocity = vec3_scale(rotation_vector_of(turn), 1 / seconds);
    trajectory->velocity = vec3_scale(
        vec3_add(displacement, quat_swing(trajectory->center, earlier_rotation, rotation)),
        1 / seconds);
}

cairn_pose cairn_trajectory_pose(const cairn_trajectory *trajectory, double time)
{
    const float seconds = (float)fmax(-CAIRN_LONGEST_EXTRAPOLATION,
                                      fmin(time - trajectory->time, CAIRN_LONGEST_EXTRAPOLATION));
    const cairn_pose from = trajectory->pose;
    const cairn_vec3 turn = vec3_scale(trajectory->angular_velocity, seconds);
    const cairn_quat rotation =
        vec3_is_zero(turn) ? from.rotation : quat_integrate(from.rotation, turn);
    const cairn_vec3 shift = vec3_sub(vec3_scale(trajectory->velocity, seconds),
                                      quat_swing(trajectory->center, from.rotation, rotation));
    return (cairn_pose){position_add(from.position, shift), rotation};
}
