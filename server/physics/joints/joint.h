/* A joint as the engine stores it. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/support/sorted_list.h"

/* What a joint exerted along its free directions in its last sub-step, in N and N·m, which
 * warm-starts the next. */
typedef struct cairn_joint_loads {
    float sprung[3]; /* by its spring */
    float motor;
    float low, high; /* by its limits */
} cairn_joint_loads;

typedef struct cairn_joint {
    cairn_joint_def def;
    cairn_joint_loads loads;
    cairn_twist reaction;       /* all that it exerted on `a`, at its anchor */
    cairn_twist mean_reaction;  /* over the last step */
    cairn_twist usual_reaction; /* over about CAIRN_MEAN_LOAD_TIME */
    float specific_load;
    bool broken;         /* it bore too much in this step, and goes at the end of it */
    uint32_t generation; /* odd while the slot is in use */
    uint32_t bodies[2];  /* the second is CAIRN_NO_INDEX for the world */
    uint32_t next[2];    /* in each body's list */
} cairn_joint;

typedef struct cairn_joints {
    CAIRN_ARRAY(cairn_joint) all;
    cairn_index_array free_list;
    cairn_sorted_list awake; /* in this step, keyed by slot */
    uint32_t count;
} cairn_joints;

static inline cairn_joint_loads cairn_joint_loads_scale(cairn_joint_loads loads, float scale)
{
    return (cairn_joint_loads){
        {loads.sprung[0] * scale, loads.sprung[1] * scale, loads.sprung[2] * scale},
        loads.motor * scale,
        loads.low * scale,
        loads.high * scale};
}

/* Discards the forces that the solver wrote, which need not be finite. */
static inline void cairn_joint_clear_results(cairn_joint *joint)
{
    joint->loads = (cairn_joint_loads){0};
    joint->reaction = joint->mean_reaction = joint->usual_reaction = (cairn_twist){0};
    joint->specific_load = 0;
}

static inline bool cairn_joint_in_use(const cairn_joint *joint)
{
    return joint->generation % 2 == 1;
}

static inline uint32_t cairn_joint_next(const cairn_joints *joints, uint32_t slot, uint32_t body)
{
    const cairn_joint *joint = &joints->all.items[slot];
    return joint->next[joint->bodies[1] == body];
}

/* Adds the joint in this slot to its bodies' lists, and joins their islands. */
void cairn_joint_attach(cairn_physics *physics, uint32_t slot);

/* Removes the joint, and wakes its bodies. */
void cairn_joint_remove(cairn_physics *physics, uint32_t slot);

void cairn_joint_wake_bodies(cairn_physics *physics, const cairn_joint *joint);

/* An event about the joint. */
cairn_event cairn_joint_event(const cairn_physics *physics, const cairn_joint *joint,
                              cairn_event_type type);

/* By the strongest joint between two bodies. One that is torn does not count. */
typedef enum cairn_joint_connection {
    CAIRN_NOT_JOINTED,
    CAIRN_JOINTED_BREAKABLE, /* it has a breaking force or torque */
    CAIRN_JOINTED_UNBREAKABLE,
} cairn_joint_connection;

cairn_joint_connection cairn_joints_between(const cairn_physics *physics, uint32_t a, uint32_t b);

/* Wakes what hangs from a kinematic body that moves. */
void cairn_joints_wake_from_kinematics(cairn_physics *physics);

/* Lists the joints of awake bodies, and marks those bodies as borne or driven. */
void cairn_joints_gather(cairn_physics *physics);

/* Removes the joints that are torn. */
void cairn_joints_break(cairn_physics *physics);
