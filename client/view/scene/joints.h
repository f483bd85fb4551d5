/* Joints, drawn as pins and rods that move with their bodies. */
#pragma once

#include "client/view/scene/scene.h"

typedef enum cairn_joint_look {
    CAIRN_JOINT_LOOK_KNOB,  /* ball, fixed, and any type from a later server */
    CAIRN_JOINT_LOOK_PIN,   /* hinge */
    CAIRN_JOINT_LOOK_RAIL,  /* slider */
    CAIRN_JOINT_LOOK_ROD,   /* distance */
    CAIRN_JOINT_LOOK_CROSS, /* generic */
    CAIRN_JOINT_LOOK_STRUT, /* wheel */
} cairn_joint_look;

typedef struct cairn_shown_joint {
    cairn_id id;
    cairn_joint_look look;
    cairn_id a, b;
    cairn_vec3 anchor_a;     /* in the frame of `a`, as is the axis */
    cairn_position anchor_b; /* in the frame of `b`, or without one, in the world */
    cairn_vec3 axis;
    cairn_quat rotation_b; /* of a cross or a strut, whose y is the suspension's axis */
} cairn_shown_joint;

typedef CAIRN_ARRAY(cairn_shown_joint) cairn_shown_joint_array;

/* Replaces the scene's joint parts. A joint is left out while one of its bodies is not in the
 * scene. */
void cairn_view_scene_set_joints(cairn_view_scene *scene, const cairn_shown_joint *joints,
                                 uint32_t count);
