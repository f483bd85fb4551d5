/* Sorts a step's islands into groups, each of which is solved apart from the others. A group is one
 * large island, or enough small ones to fill the SIMD lanes while it still fits the cache. */
#pragma once

#include "common/containers/array.h"
#include "server/physics/physics.h"

typedef struct cairn_span {
    uint32_t first, count;
} cairn_span;

typedef struct cairn_group {
    cairn_span bodies, touches, joints; /* in the plan's lists */
    uint32_t substeps;
    bool bouncy;
} cairn_group;

/* A zeroed one is empty. */
typedef struct cairn_plan {
    CAIRN_ARRAY(cairn_group) groups;
    cairn_index_array bodies;  /* slots */
    cairn_index_array touches; /* those that may come under load */
    cairn_index_array joints;  /* slots */
    cairn_index_array islands;
    cairn_index_array homes; /* each touch's island, and then its group */
} cairn_plan;

/* Also numbers each group's bodies from 1, in their seats. */
void cairn_plan_make(cairn_plan *plan, cairn_physics *physics);

void cairn_plan_free(cairn_plan *plan);
