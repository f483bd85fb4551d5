/* A joint as rows: directions in which it acts on its two bodies. */
#pragma once

#include "server/physics/joints/joint_pose.h"
#include "server/physics/solver/context.h"

enum {
    CAIRN_MAX_LOCKED_ROWS = 6
};

/* An impulse on a, with its torque about a's centre. b gets the opposite, with `turn_b`. */
typedef struct cairn_wrench {
    cairn_quad linear, turn_a, turn_b;
} cairn_wrench;

/* The change in the two bodies' velocities. */
typedef struct cairn_response {
    cairn_quad linear_a, angular_a, linear_b, angular_b;
} cairn_response;

typedef struct cairn_joint_row {
    cairn_wrench wrench; /* for a unit impulse */
    cairn_response response;
    float mass; /* zero if the bodies cannot move this way */
    float error;
    float drift; /* the rate that the bodies' turning adds, on average over a sub-step */
} cairn_joint_row;

/* The rows that a joint holds are made independent of each other, and the rest independent of
 * those. One pass then solves them all as a block, and a motor or a spring feels the true inertia
 * about its axis. */
typedef struct cairn_joint_rows {
    cairn_joint_row held[CAIRN_MAX_LOCKED_ROWS];
    cairn_joint_row sprung[3];
    cairn_joint_row drive; /* for the motor and the limits; its `error` is the joint's position */
    uint32_t locked_count, sprung_count;
    bool driven;
    float max_error; /* the largest error of a held row, in metres or radians */
    cairn_vec3 arm_a, arm_b;
    cairn_twist curve; /* the drift along any direction is its dot product with this */
} cairn_joint_rows;

typedef struct cairn_row_masses {
    const cairn_solver_mass *a, *b;
} cairn_row_masses;

/* The arms and the curve must be set. Keeps a hinge's angle up to date in `def`. */
void cairn_rows_build(cairn_joint_rows *rows, cairn_joint_def *def, const cairn_joint_pose *pose,
                      cairn_row_masses masses);

static inline cairn_wrench cairn_wrench_at(const cairn_joint_rows *rows, cairn_twist at_anchor)
{
    return (cairn_wrench){
        quad_of(at_anchor.linear, 0),
        quad_of(vec3_add(vec3_cross(rows->arm_a, at_anchor.linear), at_anchor.angular), 0),
        quad_of(vec3_add(vec3_cross(rows->arm_b, at_anchor.linear), at_anchor.angular), 0)};
}

static inline void cairn_wrench_add(cairn_wrench *sum, const cairn_wrench *wrench, float scale)
{
    sum->linear += wrench->linear * scale;
    sum->turn_a += wrench->turn_a * scale;
    sum->turn_b += wrench->turn_b * scale;
}

/* How fast a motion goes along the wrench. */
static inline float cairn_wrench_rate(const cairn_wrench *wrench, cairn_response motion)
{
    const cairn_quad terms =
        wrench->linear * (motion.linear_a - motion.linear_b) +
        (wrench->turn_a * motion.angular_a - wrench->turn_b * motion.angular_b);
    return terms[0] + terms[1] + terms[2];
}

cairn_response cairn_wrench_response(const cairn_wrench *wrench, cairn_row_masses masses);
