/* A body's `center_of_mass`, `inertia` and `inertia_rotation`. */
#pragma once

#include "proto/schema/fields.h"
#include "server/physics/physics.h"
#include "server/world/definition/map_builder.h"

/* Changes to those keys. Nil leaves one to the shape again. */
typedef struct cairn_mass_patch {
    cairn_mass_distribution value;
    bool sets_center, sets_inertia, sets_rotation;
} cairn_mass_patch;

bool cairn_mass_patch_read(cairn_mass_patch *patch, cairn_fields in);
void cairn_mass_patch_apply(const cairn_mass_patch *patch, cairn_mass_distribution *distribution);

static inline bool cairn_mass_patch_is_empty(const cairn_mass_patch *patch)
{
    return !patch->sets_center && !patch->sets_inertia && !patch->sets_rotation;
}

/* For a definition. */
bool cairn_mass_distribution_read(cairn_mass_distribution *distribution, cairn_fields in);
void cairn_mass_distribution_write_keys(cairn_map_builder *map,
                                        const cairn_mass_distribution *distribution);
