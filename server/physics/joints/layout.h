/* The one joint behind every type: coordinates that are each locked, or free with any of a spring,
 * a motor, friction and limits. */
#pragma once

#include "server/physics/physics.h"

/* The six axes, and a ball's two angles. A distance joint has its length in CAIRN_AXIS_X. */
enum {
    CAIRN_COORDINATE_SWING = CAIRN_AXIS_COUNT,
    CAIRN_COORDINATE_TWIST,
    CAIRN_COORDINATE_COUNT,
};

/* Sets of coordinates, as bits. */
enum {
    CAIRN_TRANSLATIONS = 7 << CAIRN_AXIS_X,
    CAIRN_ROTATIONS = 7 << CAIRN_AXIS_ROTATION_X,
};

/* What can act on a free coordinate, in the order of solving: the last has the last word. */
typedef enum cairn_drive_kind {
    CAIRN_DRIVE_SPRING,
    CAIRN_DRIVE_MOTOR,
    CAIRN_DRIVE_FRICTION,
    CAIRN_DRIVE_LIMITS,
    CAIRN_DRIVE_KINDS,
} cairn_drive_kind;

/* Which coordinates have what. Joints with the same layout can share a SIMD batch. */
typedef struct cairn_joint_layout {
    uint8_t type; /* a cairn_joint_type */
    uint8_t locked;
    uint8_t drives[CAIRN_DRIVE_KINDS];
    uint8_t servos; /* among the motors */
    uint8_t unused; /* zero, so that layouts compare as bytes */
} cairn_joint_layout;

cairn_joint_layout cairn_joint_layout_of(const cairn_joint_def *def);

/* What the joint's type makes of one coordinate. */
cairn_joint_axis cairn_joint_coordinate(const cairn_joint_def *def, int coordinate);

/* The coordinate that is the joint's position, or -1 if it has none. */
int cairn_joint_main_coordinate(const cairn_joint_def *def);

static inline bool cairn_spring_is_on(cairn_joint_spring spring)
{
    return spring.frequency > 0 || spring.stiffness > 0 || spring.damping_coefficient > 0;
}

static inline bool cairn_has_coordinate(unsigned set, int coordinate)
{
    return (set >> coordinate & 1) != 0;
}

/* With one or two free rotations, they are Euler angles: `a` turns about its own `inner` axis, on
 * top of a turn about b's `outer` one. The third is locked, so the gimbal never locks. Each is 0, 1
 * or 2 for x, y or z. */
typedef struct cairn_euler_axes {
    int inner, middle, outer;
} cairn_euler_axes;

static inline bool cairn_layout_has_euler_angles(cairn_joint_layout layout)
{
    const unsigned locked = layout.locked & CAIRN_ROTATIONS;
    return locked != 0 && locked != CAIRN_ROTATIONS;
}

/* Of two free axes, the outer is y if it can be, as for a turret or a steered wheel. */
static inline cairn_euler_axes cairn_layout_euler_axes(cairn_joint_layout layout)
{
    const unsigned free_axes = ~(unsigned)layout.locked >> CAIRN_AXIS_ROTATION_X & 7;
    const int inner = free_axes & 1 ? 0 : free_axes & 4 ? 2 : 1;
    const int outer = inner == 1 || free_axes == 5 ? 2 : 1;
    return (cairn_euler_axes){inner, 3 - inner - outer, outer};
}
