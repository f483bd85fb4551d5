/* A body as the engine stores it. Fields that every step reads in random order are in small
 * parallel arrays: cairn_body_motion and cairn_body_node. */
#pragma once

#include "common/containers/index_map.h"
#include "common/geometry/collide.h"
#include "server/physics/physics.h"

/* A linear and an angular part: a velocity, a displacement, or a force and a torque. */
typedef struct cairn_twist {
    cairn_vec3 linear, angular;
} cairn_twist;

/* Tells a small oscillation from a drift. It restarts when the body exceeds the sleep thresholds or
 * loses its support. */
typedef struct cairn_oscillation {
    cairn_twist offset;
    float widest;  /* the amplitude so far, in seconds at the threshold speeds */
    float bounded; /* seconds since the amplitude last grew */
} cairn_oscillation;

/* How long a body has been at rest, and how it has moved meanwhile. */
typedef struct cairn_sleep_timer {
    float time;
    float change;       /* of its velocity since `start`, as a fraction of the sleep thresholds */
    cairn_twist start;  /* its velocity then */
    cairn_twist travel; /* its shift and turn since */
    cairn_oscillation oscillation;
    bool steady; /* `change` has grown at every step, so something is pushing it */
} cairn_sleep_timer;

/* An inertia tensor as R diag(moments) Rᵀ, per kilogram. */
typedef struct cairn_principal_inertia {
    cairn_vec3 moments;
    cairn_quat axes; /* R, in the body's frame */
} cairn_principal_inertia;

typedef struct cairn_body {
    cairn_position center; /* of mass */
    cairn_quat rotation;
    cairn_twist velocity;
    cairn_twist load;                     /* the force and torque for the next step */
    const cairn_shape_measures *measures; /* its shape's, or else `own_measures` */
    cairn_body_properties properties;
    float inverse_mass;        /* zero unless it is dynamic */
    bool isotropic;            /* its inertia is the same about every axis */
    bool constrained;          /* a contact or a joint acted on it in the last step */
    cairn_vec3 delta_rotation; /* in this step; valid once solved, unless the last swing is zero */
    cairn_sleep_timer timer;
    uint32_t first_pair;
    uint32_t first_joint;
    struct cairn_character *character; /* owned; NULL unless it is one */
    cairn_principal_inertia principal;
    cairn_shape_measures *own_measures; /* owned; NULL unless its mass is placed */
} cairn_body;

/* A slot's generation and list memberships, which only the calling thread touches. */
typedef struct cairn_body_slot {
    uint32_t generation; /* odd while the slot is in use */
    bool in_change_log;
    bool in_awake_set;
} cairn_body_slot;

/* A bound on how far any point of a body moves: its centre's shift, plus the swing, which is the
 * angle turned times the shape's `sweep_radius`. Both are in metres. */
typedef struct cairn_motion_bound {
    cairn_vec3 shift;
    float swing;
} cairn_motion_bound;

typedef struct cairn_body_motion {
    cairn_motion_bound last; /* since the narrow phase last saw it */
    cairn_motion_bound next; /* expected in this step */
} cairn_body_motion;

/* A swing so large that it invalidates every cached distance and manifold. */
#define CAIRN_TELEPORT_SWING 1e9f

typedef enum cairn_body_flag {
    CAIRN_BODY_IS_DYNAMIC = 1 << 0,
    CAIRN_BODY_IS_AWAKE = 1 << 1, /* a kinematic body is awake while it moves */
    /* These hold for one step. */
    CAIRN_BODY_IS_REFITTED = 1 << 2,  /* its broad-phase box changed */
    CAIRN_BODY_IS_SUPPORTED = 1 << 3, /* a resting contact or a joint holds it against gravity */
    CAIRN_BODY_IS_PRESSED = 1 << 4,   /* a resting contact pushes on it, in any direction */
    CAIRN_BODY_IS_DRIVEN = 1 << 5,    /* by a force, a motor or a moving kinematic body */
    CAIRN_BODY_IS_SLEEPY = 1 << 6,    /* it has rested for the whole sleep time */
    CAIRN_BODY_NEEDS_CCD = 1 << 7,    /* it left the path on which contacts were sought */
    CAIRN_BODY_NEEDS_BOUNDS_CHECK = 1 << 8, /* it may have left its box, or the world */
    CAIRN_BODY_ON_POINT_OR_EDGE = 1 << 9,   /* its contacts have two points or fewer */
    CAIRN_BODY_DIVERGED = 1 << 10,          /* its result was rejected */
    CAIRN_BODY_IS_SUNK = 1 << 11,           /* deep in an immovable body, and pressed deeper */
    CAIRN_BODY_PERSISTENT_FLAGS = CAIRN_BODY_IS_DYNAMIC | CAIRN_BODY_IS_AWAKE,
} cairn_body_flag;

/* A body as a node of the constraint graph: its island, and its flags. */
typedef struct cairn_body_node {
    uint32_t island; /* CAIRN_NO_INDEX unless it is dynamic */
    uint32_t next_in_island;
    uint32_t previous_in_island;
    uint32_t solver_index;    /* its index in its group, during a step */
    uint32_t immovable_pairs; /* its pairs with static and kinematic bodies */
    uint32_t flags;
} cairn_body_node;

static inline bool cairn_body_in_use(const cairn_body *body)
{
    return body->properties.shape != NULL;
}

static inline cairn_position cairn_center_of(cairn_pose pose, const cairn_shape_measures *measures)
{
    return position_add(pose.position, quat_rotate(pose.rotation, measures->center));
}

static inline cairn_pose cairn_pose_about(cairn_position center, cairn_quat rotation,
                                          const cairn_shape_measures *measures)
{
    if (vec3_is_zero(measures->center)) {
        return (cairn_pose){center, rotation};
    }
    const cairn_vec3 back = vec3_negate(quat_rotate(rotation, measures->center));
    return (cairn_pose){position_add(center, back), rotation};
}

static inline cairn_pose cairn_body_pose(const cairn_body *body)
{
    return cairn_pose_about(body->center, body->rotation, body->measures);
}

/* From its centre of mass to its shape's, about which the geometry's sweeps turn. */
static inline cairn_vec3 cairn_body_shape_offset(const cairn_body *body, cairn_quat rotation)
{
    const cairn_vec3 center = cairn_shape_measure(body->properties.shape)->center;
    return quat_rotate(rotation, vec3_sub(center, body->measures->center));
}

static inline cairn_vec3 cairn_body_gravity(const cairn_body *body, cairn_vec3 gravity)
{
    return vec3_scale(gravity, body->properties.gravity_scale);
}

static inline bool cairn_position_is_inside(cairn_position position)
{
    return fabs(position.x) <= CAIRN_MAX_COORDINATE && fabs(position.y) <= CAIRN_MAX_COORDINATE &&
           fabs(position.z) <= CAIRN_MAX_COORDINATE;
}

static inline bool cairn_body_is_outside(const cairn_body *body)
{
    return !cairn_position_is_inside(cairn_body_pose(body).position);
}

static inline cairn_twist cairn_twist_scale(cairn_twist twist, float scale)
{
    return (cairn_twist){vec3_scale(twist.linear, scale), vec3_scale(twist.angular, scale)};
}

static inline bool cairn_twist_is_zero(cairn_twist twist)
{
    return vec3_is_zero(twist.linear) && vec3_is_zero(twist.angular);
}

/* A bound on how much the distance between two bodies can shrink. */
static inline float cairn_relative_motion_bound(cairn_motion_bound a, cairn_motion_bound b)
{
    return vec3_length(vec3_sub(b.shift, a.shift)) + (a.swing + b.swing);
}
