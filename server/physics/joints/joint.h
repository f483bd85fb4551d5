/* A joint as the engine stores it. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/joints/layout.h"
#include "server/physics/support/sorted_list.h"

/* What a step leaves for the next. It is all floats, and a zeroed one knows nothing. */
typedef struct cairn_joint_results {
    cairn_twist reaction;       /* N and N·m: all that it last exerted on `a`, at its anchor */
    cairn_twist usual_reaction; /* its mean over about CAIRN_MEAN_LOAD_TIME */
    float specific_load;        /* m/s²: its recent load over the lighter body's mass */
    float gap;                  /* metres by which it has lately drifted apart in a step */
    float spin;                 /* rad/s: the recent mean of its faster body's */
    float forces[CAIRN_DRIVE_KINDS][CAIRN_COORDINATE_COUNT]; /* of each drive */
    float spring_masses[CAIRN_AXIS_COUNT]; /* that `frequency` follows; zero until measured */
} cairn_joint_results;

/* Each step reads the fields before `solved` from one thread, so they lie together. */
typedef struct cairn_joint {
    uint32_t generation; /* odd while the slot is in use */
    uint32_t bodies[2];  /* the second is CAIRN_NO_INDEX for the world */
    uint32_t next[2];    /* in each body's list */
    cairn_joint_layout layout;
    uint32_t in_net_at; /* the `topology` at which the direct solver could not take it */
    bool breakable;
    bool broken;          /* it was overloaded in this step, and goes at the end of it */
    bool settled;         /* it has been solved since it or its bodies were changed */
    bool was_direct;      /* the direct solver took it in the last step */
    bool loaded;          /* it exerted something in the last step */
    bool motor_runs;      /* one of its motors has neither arrived nor stalled */
    float breaking_force; /* its mean over the step in which it broke */
    cairn_joint_results solved;
    cairn_joint_def def;
} cairn_joint;

typedef struct cairn_joints {
    CAIRN_ARRAY(cairn_joint) all;
    cairn_index_array free_list;
    cairn_sorted_list awake; /* in this step, keyed by slot */
    uint32_t count;
    uint32_t topology; /* counts the changes to which dynamic bodies are jointed to which */
} cairn_joints;

/* Discards what the solver wrote, which need not be finite. */
static inline void cairn_joint_clear_results(cairn_joint *joint)
{
    joint->solved = (cairn_joint_results){0};
    joint->settled = false;
}

/* Gives a joint a checked definition. */
void cairn_joint_define(cairn_joint *joint, const cairn_joint_def *def);

void cairn_joint_scale_warm_start(cairn_joint *joint, float fraction);

/* For when a body's mass or type has changed. */
void cairn_joints_retune(cairn_physics *physics, uint32_t body);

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

/* Works out again whether its two bodies collide. Only for a joint with a `b`. */
void cairn_joint_reclassify_pair(cairn_physics *physics, const cairn_joint *joint);

/* Removes the joint, and wakes its bodies. */
void cairn_joint_remove(cairn_physics *physics, uint32_t slot);

void cairn_joint_wake_bodies(cairn_physics *physics, const cairn_joint *joint);

/* An event about the joint. */
cairn_event cairn_joint_event(const cairn_physics *physics, const cairn_joint *joint,
                              cairn_event_type type);

/* By the strongest joint between two bodies. One that is broken, or lets them collide, does not
 * count. */
typedef enum cairn_joint_connection {
    CAIRN_NOT_JOINTED,
    CAIRN_JOINTED_BREAKABLE, /* it has a breaking force or torque */
    CAIRN_JOINTED_UNBREAKABLE,
} cairn_joint_connection;

cairn_joint_connection cairn_joints_between(const cairn_physics *physics, uint32_t a, uint32_t b);

/* Wakes what hangs from a kinematic body that moves. */
void cairn_joints_wake_from_kinematics(cairn_physics *physics);

/* Lists the joints of awake bodies, and marks those bodies as supported or driven. */
void cairn_joints_gather(cairn_physics *physics);

/* Removes the joints that are broken. */
void cairn_joints_break(cairn_physics *physics);
