/* A snapshot's two sections. The world state is the settings, bodies and joints, and every release
 * must read it. The caches let it go on bit for bit; a release with other caches skips them. */
#pragma once

#include "server/physics/physics.h"
#include "server/physics/snapshot/archive.h"

enum {
    CAIRN_WORLD_STATE_VERSION = 2,
    CAIRN_CACHES_VERSION = 9
};

void cairn_world_state_save(const cairn_physics *physics, cairn_archive *archive);
void cairn_caches_save(const cairn_physics *physics, cairn_archive *archive);

/* Into an empty world. Its bodies get no proxies. */
void cairn_world_state_load(cairn_physics *physics, cairn_archive *archive,
                            cairn_shape_finder *find_shape, void *context);
void cairn_caches_load(cairn_physics *physics, cairn_archive *archive);

/* For a world whose caches were skipped. */
void cairn_caches_reset(cairn_physics *physics);
