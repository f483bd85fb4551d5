#include "server/physics/joints/joint_pose.h"

#define TURN ((float)(2 * CAIRN_PI))

/* As atan2, from arithmetic alone, since libm's last bit varies between machines. */
static float angle_of(float y, float x)
{
    const float length = sqrtf(x * x + y * y);
    if (length == 0) {
        return 0;
    }
    /* The tangent of half the angle from the x axis, halved twice more for a short series. */
    float t = y / (length + fabsf(x));
    t /= 1 + sqrtf(1 + t * t);
    t /= 1 + sqrtf(1 + t * t);
    const float square = t * t;
    const float angle =
        8 * t * (1 - square * (1.0f / 3 - square * (0.2f - square * (1.0f / 7 - square / 9))));
    return x >= 0 ? angle : (y >= 0 ? TURN : -TURN) / 2 - angle;
}

cairn_quat cairn_joint_relative_rotation(const cairn_joint_pose *pose)
{
    const cairn_quat q = quat_mul(quat_inverse(pose->b), pose->a);
    return q.w >= 0 ? q : (cairn_quat){-q.x, -q.y, -q.z, -q.w};
}

float cairn_joint_position(cairn_joint_type type, const cairn_joint_pose *pose, float last_angle)
{
    if (type == CAIRN_JOINT_SLIDER) {
        return quat_unrotate(pose->b, pose->separation).x;
    }
    if (type == CAIRN_JOINT_DISTANCE || type == CAIRN_JOINT_GRAB) {
        return vec3_length(pose->separation);
    }
    const cairn_quat q = cairn_joint_relative_rotation(pose);
    if (type == CAIRN_JOINT_BALL) {
        return 2 * angle_of(sqrtf(q.y * q.y + q.z * q.z), sqrtf(q.x * q.x + q.w * q.w));
    }
    if (type == CAIRN_JOINT_HINGE) {
        const float angle = 2 * angle_of(q.x, q.w);
        return angle + TURN * floorf((last_angle - angle) / TURN + 0.5f);
    }
    return 0;
}
