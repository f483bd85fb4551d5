/* Chooses an island's sub-steps from its loads. No choice depends on a count of bodies, and
 * bodies that bear no more than a neighbour or two count for nothing. */
#pragma once

#include "server/physics/state.h"

/* Which impacts are solved apart, before a sub-step's forces. */
typedef enum cairn_impact_mode {
    CAIRN_NO_IMPACTS,
    CAIRN_ELASTIC_IMPACTS,
    CAIRN_ALL_IMPACTS,
    CAIRN_IMPACT_MODES,
} cairn_impact_mode;

/* Bodies that bear on each other, as a tree of a union-find forest. */
typedef struct cairn_structure {
    uint32_t parent;
    cairn_load_sums loads; /* in the root */
} cairn_structure;

/* Working memory. A zeroed one is empty. */
typedef struct cairn_effort {
    CAIRN_ARRAY(cairn_structure) structures; /* by slot */
    cairn_index_array bearing;               /* active contacts */
} cairn_effort;

static inline void cairn_load_sums_add(cairn_load_sums *sums, const cairn_active_contact *active)
{
    const float load = cairn_max(active->unweighted_load - CAIRN_LIGHT_LOAD, 0);
    sums->plain += load;
    sums->steady += active->roles & CAIRN_CONTACT_IS_STEADY ? load : 0;
    sums->squares += load * load;
    sums->weighted += load * active->specific_load;
}

/* The specific load remembers a blow. The mean load soon forgets it. */
static inline void cairn_effort_note_extreme_load(const cairn_physics *physics,
                                                  cairn_island *island,
                                                  const cairn_active_contact *active)
{
    if (active->specific_load > CAIRN_LOAD_PER_DOUBLING * (1 << 2 * CAIRN_USUAL_DOUBLINGS)) {
        const float mean = active->load * cairn_max(physics->bodies.items[active->a].inverse_mass,
                                                    physics->bodies.items[active->b].inverse_mass);
        island->mean_load =
            cairn_max(island->mean_load,
                      active->specific_load * cairn_min(mean / active->unweighted_load, 1));
    }
}

/* Sets the `doublings` of these islands, whose loads have been summed. Returns whether the world's
 * limit on work made any fewer. */
bool cairn_effort_choose_doublings(cairn_effort *effort, cairn_physics *physics,
                                   const cairn_index_array *islands, uint32_t substeps);

cairn_impact_mode cairn_effort_choose_impacts(const cairn_physics *physics,
                                              const cairn_island *island);

void cairn_effort_free(cairn_effort *effort);
