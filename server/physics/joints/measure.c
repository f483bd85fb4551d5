#include "server/physics/joints/measure.h"

#include "server/physics/joints/coordinates.h"
#include "server/physics/state.h"

/* One of a joint's frames in the world, and the motion of its body. */
typedef struct joint_end {
    cairn_pose frame;
    cairn_position center;
    cairn_twist velocity;
} joint_end;

static joint_end end_of(const cairn_physics *physics, uint32_t slot, cairn_pose frame)
{
    if (slot == CAIRN_NO_INDEX) {
        return (joint_end){frame, frame.position};
    }
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_pose pose = cairn_body_pose(body);
    const cairn_vec3 arm = quat_rotate(pose.rotation, position_to_vec3(frame.position));
    return (joint_end){{position_add(pose.position, arm), quat_mul(pose.rotation, frame.rotation)},
                       body->center,
                       body->velocity};
}

static cairn_vec3 velocity_at(const joint_end *end, cairn_position point)
{
    return vec3_add(end->velocity.linear,
                    vec3_cross(end->velocity.angular, position_sub(point, end->center)));
}

/* The six axes, and the swing or the twist if that is the main coordinate. */
static void measure_coordinates(const cairn_joint *joint, const joint_end *a, const joint_end *b,
                                joint_coordinate out[CAIRN_COORDINATE_COUNT])
{
    const cairn_joint_frames *frames = &joint->def.frames;
    const joint_pose pose = {lanes_quat_all(a->frame.rotation),
                             lanes_quat_all(b->frame.rotation),
                             lanes_basis_of(lanes_quat_all(b->frame.rotation)),
                             lanes3_all(position_sub(a->frame.position, b->frame.position)),
                             lanes_all(frames->angle),
                             lanes_all(frames->outer_angle),
                             lanes_all(frames->camber)};
    for (int axis = 0; axis < 3; axis++) {
        out[axis] = measure_translation(&pose, axis);
    }
    if (joint->def.type == CAIRN_JOINT_DISTANCE) {
        out[CAIRN_AXIS_X] = measure_length(pose.separation);
    }
    if (cairn_layout_has_euler_angles(joint->layout)) {
        measure_euler_angles(&pose, joint->layout, true, &out[CAIRN_AXIS_ROTATION_X]);
    } else {
        measure_rotation_vector(&pose, &out[CAIRN_AXIS_ROTATION_X]);
    }
    const int main_coordinate = cairn_joint_main_coordinate(&joint->def);
    if (main_coordinate >= CAIRN_AXIS_COUNT) {
        out[main_coordinate] =
            main_coordinate == CAIRN_COORDINATE_SWING ? measure_swing(&pose) : measure_twist(&pose);
    }
}

cairn_joint_state cairn_joint_measure(const cairn_physics *physics, const cairn_joint *joint)
{
    const cairn_joint_frames *frames = &joint->def.frames;
    const cairn_pose on_a = {position_add((cairn_position){0}, frames->a.position),
                             frames->a.rotation};
    const joint_end a = end_of(physics, joint->bodies[0], on_a);
    const joint_end b = end_of(physics, joint->bodies[1], frames->b);
    const cairn_twist relative = {
        vec3_sub(velocity_at(&a, a.frame.position), velocity_at(&b, a.frame.position)),
        vec3_sub(a.velocity.angular, b.velocity.angular)};
    joint_coordinate coordinates[CAIRN_COORDINATE_COUNT];
    measure_coordinates(joint, &a, &b, coordinates);

    cairn_joint_state state = {.force = joint->solved.reaction.linear,
                               .torque = joint->solved.reaction.angular};
    const int main_coordinate = cairn_joint_main_coordinate(&joint->def);
    for (int i = 0; i < CAIRN_COORDINATE_COUNT; i++) {
        if (i >= CAIRN_AXIS_COUNT && i != main_coordinate) {
            continue;
        }
        const float position = coordinates[i].value[0];
        const float speed =
            vec3_dot(lanes3_at(coordinates[i].direction, 0),
                     i < CAIRN_AXIS_ROTATION_X ? relative.linear : relative.angular);
        if (i < CAIRN_AXIS_COUNT) {
            state.axis_positions[i] = position;
            state.axis_speeds[i] = speed;
        }
        if (i == main_coordinate) {
            state.position = position;
            state.speed = speed;
        }
    }
    if (joint->def.type == CAIRN_JOINT_GRAB) {
        state.position = vec3_length(position_sub(a.frame.position, b.frame.position));
    }
    return state;
}

static float rewound(const cairn_joint *joint, const cairn_joint_state *state, int axis)
{
    const int coordinate = CAIRN_AXIS_ROTATION_X + axis;
    const cairn_joint_limits limits = cairn_joint_coordinate(&joint->def, coordinate).limits;
    const float angle = state->axis_positions[coordinate];
    if (!limits.enabled || (angle >= limits.low && angle <= limits.high)) {
        return angle;
    }
    /* The middle of the first whole turn of the range, from the side on which the angle lies. */
    const float half = cairn_min((limits.high - limits.low) / 2, (float)CAIRN_PI);
    const float near = angle < limits.low ? limits.low + half : limits.high - half;
    return lanes_unwrap(lanes_all(angle), lanes_all(near))[0];
}

void cairn_joints_rewind(cairn_physics *physics, uint32_t body)
{
    for (uint32_t slot = physics->bodies.items[body].first_joint; slot != CAIRN_NO_INDEX;
         slot = cairn_joint_next(&physics->joints, slot, body)) {
        cairn_joint *joint = &physics->joints.all.items[slot];
        if (!cairn_layout_has_euler_angles(joint->layout)) {
            continue;
        }
        const cairn_euler_axes axes = cairn_layout_euler_axes(joint->layout);
        const cairn_joint_state state = cairn_joint_measure(physics, joint);
        joint->def.frames.angle = rewound(joint, &state, axes.inner);
        if (!cairn_has_coordinate(joint->layout.locked, CAIRN_AXIS_ROTATION_X + axes.outer)) {
            joint->def.frames.outer_angle = rewound(joint, &state, axes.outer);
        }
    }
}
