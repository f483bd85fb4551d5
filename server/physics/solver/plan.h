/* Sorts a step's islands into groups, each of which is solved apart from the others. A group is one
 * large island, or enough small ones to fill the SIMD lanes while it still fits the cache. */
#pragma once

#include "common/containers/array.h"
#include "server/physics/solver/effort.h"

typedef struct cairn_index_span {
    uint32_t first, count;
} cairn_index_span;

typedef struct cairn_solver_group {
    cairn_index_span bodies, active_contacts, joints; /* in the plan's lists */
    uint32_t substeps;
    bool has_impacts;
    bool has_inelastic_impacts; /* see cairn_impact_mode */
    uint64_t impact_work;       /* its share of the world's limit, in solves */
} cairn_solver_group;

/* A zeroed plan is empty. */
typedef struct cairn_solver_plan {
    CAIRN_ARRAY(cairn_solver_group) groups;
    cairn_index_array bodies;          /* slots */
    cairn_index_array active_contacts; /* indices of those that may come under load */
    cairn_index_array joints;          /* slots */
    cairn_index_array islands;
    cairn_index_array contact_groups; /* each active contact's island, and later its group */
    /* By contact, if the world has conveyors: the velocity of b's surface over a's. */
    CAIRN_ARRAY(cairn_vec3) surface_velocities;
    cairn_effort effort;
    bool throttled; /* some island has fewer sub-steps than it needs */
} cairn_solver_plan;

/* Also sets each body's `solver_index`, from 1 within its group. */
void cairn_plan_make(cairn_solver_plan *plan, cairn_physics *physics);

void cairn_plan_free(cairn_solver_plan *plan);
