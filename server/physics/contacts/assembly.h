/* Assemblies: the sets of dynamic bodies that joints hold together. Continuous collision takes one
 * back in time as a whole, since a member that went back alone would tear its joints. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/index_map.h"
#include "server/physics/physics.h"

typedef struct cairn_assembly_member {
    uint32_t body;
    uint32_t parent, joint; /* the earlier member that it hangs from, and by what */
    cairn_vec3 offset;      /* off its own path, during a rewind */
} cairn_assembly_member;

/* Those found in one step. Each is a run of members in breadth-first order, and is named by the
 * place of its first. A zeroed one is empty. */
typedef struct cairn_assemblies {
    CAIRN_ARRAY(cairn_assembly_member) members;
    cairn_index_array of_body; /* by slot; it may be shorter than the list of bodies */
} cairn_assemblies;

/* Finds the assembly of a body that has a joint, unless it is known. */
void cairn_assemblies_add(cairn_assemblies *assemblies, const cairn_physics *physics,
                          uint32_t body);

/* CAIRN_NO_INDEX unless it has been found. */
static inline uint32_t cairn_assembly_of(const cairn_assemblies *assemblies, uint32_t body)
{
    return body < assemblies->of_body.count ? assemblies->of_body.items[body] : CAIRN_NO_INDEX;
}

/* Takes a body's assembly back to a fraction of the step. That body stays on its own path. */
void cairn_assembly_rewind(cairn_assemblies *assemblies, cairn_physics *physics, uint32_t body,
                           float fraction);

/* Takes one body's centre back to a fraction of its move. */
void cairn_body_rewind(cairn_physics *physics, uint32_t slot, float fraction);

void cairn_assemblies_clear(cairn_assemblies *assemblies);
void cairn_assemblies_free(cairn_assemblies *assemblies);
