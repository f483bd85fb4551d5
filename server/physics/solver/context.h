/* The solver context: the packed arrays in which one group is solved. The next group reuses it. */
#pragma once

#include "server/physics/solver/plan.h"
#include "server/physics/state.h"
#include "server/physics/support/lanes.h"
#include "server/physics/support/scratch.h"

#include <stdatomic.h>

/* What a constraint reads and writes of a body: one cache line. A quad is x, y, z and w. */
typedef struct cairn_solver_body {
    cairn_quad velocity;
    cairn_quad angular_velocity;
    cairn_quad delta_position; /* since the step began; w is the time of impact, in seconds */
    cairn_quad delta_rotation;
} cairn_solver_body;

typedef struct cairn_solver_mass {
    cairn_quad linear; /* the inverse mass along each axis; w ignores axis locks */
    /* The inverse inertia's xx, yy and zz. w is the mass scale, m / (m + the mass that the body
     * supports), by which position correction multiplies its inverse mass and inertia. */
    cairn_quad diagonal;
    cairn_quad products; /* xy, xz, yz */
} cairn_solver_mass;

/* A tracked body as a sub-step finds it, before any force: one cache line. The w of the last three
 * quads are the x, y and z of its gyroscopic acceleration. Once the last sub-step is over, the two
 * velocities give way to the `delta_position` and `delta_rotation` before any joint is corrected.
 */
typedef struct cairn_solver_pose {
    cairn_quad rotation; /* a quaternion: since the step began, about the world's axes */
    cairn_quad velocity, angular_velocity;
    cairn_quad delta_position;
} cairn_solver_pose;

/* A contact or a joint, and its two solver bodies. An index of CAIRN_NO_INDEX pads a batch. */
typedef struct cairn_constraint_ref {
    uint32_t a, b;
    uint32_t index; /* of the contact, or the joint's slot */
} cairn_constraint_ref;

/* Sums over a solver body's contacts. */
typedef struct cairn_contact_totals {
    uint32_t colours;     /* a bit for each colour in use */
    uint32_t roles;       /* cairn_contact_role bits, as if it were the `a` of each */
    float supported_load; /* N: the sum of their mean loads */

    uint32_t joint_colours; /* the same for its joints; not zero if it has any */
    uint16_t points;
    uint16_t flags; /* cairn_active_contact_flag bits */
    /* For a kinematic body's copy, the active contact that it serves. For a dynamic body with any
     * contacts, the last that bears as much as all before it. */
    uint32_t active;
} cairn_contact_totals;

/* The last change that an impact made to a solver body. */
typedef struct cairn_disturbance {
    uint32_t pass;   /* zero for none */
    float tolerance; /* m/s: a smaller change is not passed on */
} cairn_disturbance;

/* The impact solver's progress. Its passes over the constraints are numbered through the step. */
typedef struct cairn_impact_state {
    CAIRN_ARRAY(cairn_disturbance) disturbances; /* by solver body */
    uint32_t pass;
    uint32_t round_start;  /* the pass that found this round's impacts */
    uint32_t stale_since;  /* a contact's bias holds unless a body was disturbed after this pass */
    _Atomic uint64_t work; /* solves, in this step */
    atomic_bool any_disturbed; /* in this pass */
} cairn_impact_state;

/* The solver body that stands for everything which does not move. */
enum {
    CAIRN_SOLVER_GROUND = 0
};

typedef struct cairn_solver_context {
    cairn_physics *physics;
    const cairn_solver_plan *plan;
    const cairn_solver_group *group;
    float substep; /* seconds */
    uint32_t substeps_done;
    cairn_vec3 down; /* zero without gravity */

    /* The world slot of each solver body: the ground, the group's bodies, and then a copy of a
     * kinematic body for each constraint on it, so that no two constraints share it. */
    cairn_index_array slots;
    CAIRN_ARRAY(cairn_contact_totals) contact_totals;
    cairn_solver_body *bodies;
    cairn_solver_mass *masses;
    struct cairn_integrator_state *integrators;
    const struct cairn_tracking_kernel *tracking;
    cairn_solver_pose *poses; /* of tracked bodies */
    void *trackers;           /* what the kernel keeps of them, a batch for each run of lanes */
    const struct cairn_precession_kernel *precession;
    cairn_index_array precessing; /* the solver bodies that it rotates */
    void *rotors;                 /* what it keeps of them, in batches */

    /* A batch holds one contact in each SIMD lane. No two contacts of a stage share a body. */
    CAIRN_ARRAY(cairn_constraint_ref) refs; /* by batch, then lane */
    CAIRN_ARRAY(uint8_t) batch_points;      /* 1, 2 or 4 */
    CAIRN_ARRAY(cairn_index_span) stages;   /* of batches */
    CAIRN_ARRAY(size_t) batch_offsets;      /* in bytes */
    char *batches;
    void *batch_extras;

    cairn_impact_state impacts;
    bool throttled;         /* an impact was cut short by the limit on work, in this step */
    bool lifting;           /* bodies that began deep in a static one must be on their way out */
    atomic_bool too_deep;   /* some body was found too deep in a static one */
    atomic_bool rebounding; /* some contact has begun to spring back */

    struct cairn_solver_joints *joints;
    struct cairn_articulations *articulations;

    CAIRN_ARRAY(struct cairn_coloured_contact) coloured;
    cairn_aligned_scratch body_memory, mass_memory, integrator_memory, batch_memory, extras_memory;
    cairn_aligned_scratch pose_memory, tracker_memory, rotor_memory;
} cairn_solver_context;

static inline cairn_quad quad_of(cairn_vec3 v, float w)
{
    return (cairn_quad){v.x, v.y, v.z, w};
}

static inline cairn_vec3 quad_to_vec3(cairn_quad quad)
{
    return (cairn_vec3){quad[0], quad[1], quad[2]};
}

/* Whether the body's rotation and inertia are brought up to date in every sub-step, as its joints
 * need. */
static inline bool cairn_is_tracked(const cairn_solver_context *context, uint32_t index)
{
    return context->contact_totals.items[index].joint_colours != 0;
}

/* Reads first, so that threads do not fight over the cache line. */
static inline void cairn_set_shared_flag(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed)) {
        atomic_store_explicit(flag, true, memory_order_relaxed);
    }
}

/* The solver body for one end of a constraint; a moving kinematic body gets a new copy. `active` is
 * the active contact's index, or CAIRN_NO_INDEX for a joint. */
static inline uint32_t cairn_solver_body_index(cairn_solver_context *context, uint32_t slot,
                                               uint32_t active)
{
    const cairn_body_node *node = &context->physics->nodes.items[slot];
    if (node->flags & CAIRN_BODY_IS_DYNAMIC) {
        return node->solver_index;
    }
    if (!(node->flags & CAIRN_BODY_IS_AWAKE)) {
        return CAIRN_SOLVER_GROUND;
    }
    cairn_array_push(&context->slots, slot);
    cairn_array_push(&context->contact_totals, (cairn_contact_totals){.active = active});
    return context->slots.count - 1;
}
