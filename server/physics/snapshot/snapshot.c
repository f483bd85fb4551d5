#include "server/physics/snapshot/sections.h"

static uint32_t archive_version(cairn_archive *archive, uint32_t version)
{
    CAIRN_ARCHIVE(archive, version);
    return version;
}

void cairn_physics_save(const cairn_physics *physics, cairn_buffer *snapshot)
{
    cairn_archive archive = {.out = snapshot, .version = CAIRN_WORLD_STATE_VERSION};
    archive_version(&archive, CAIRN_WORLD_STATE_VERSION);
    cairn_world_state_save(physics, &archive);
    archive_version(&archive, CAIRN_CACHES_VERSION);
    cairn_caches_save(physics, &archive);
}

cairn_physics *cairn_physics_load(cairn_bytes snapshot, cairn_physics_machine machine,
                                  cairn_shape_finder *find_shape, void *context, cairn_error *error)
{
    cairn_archive archive = {.in = snapshot};
    const uint32_t version = archive_version(&archive, 0);
    if (version > CAIRN_WORLD_STATE_VERSION) {
        cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED,
                        "the engine's state has format %u, and this version reads up to %d",
                        version, CAIRN_WORLD_STATE_VERSION);
        return NULL;
    }
    cairn_physics *physics = cairn_physics_create(machine, error);
    if (!physics) {
        return NULL;
    }
    cairn_archive_require(&archive, version > 0);
    archive.version = version;
    cairn_world_state_load(physics, &archive, find_shape, context);
    /* Caches that were computed from an unsound pose are of no use. */
    if (archive_version(&archive, 0) == CAIRN_CACHES_VERSION &&
        cairn_physics_get_stats(physics).divergences == 0) {
        archive.zeroes_non_finite = true;
        cairn_caches_load(physics, &archive);
        cairn_archive_require(&archive, archive.in.size == 0);
    } else if (!archive.damaged) {
        cairn_caches_reset(physics);
    }
    if (archive.damaged) {
        cairn_physics_destroy(physics);
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "the engine's state is damaged");
        return NULL;
    }
    return physics;
}
