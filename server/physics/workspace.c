#include "server/physics/workspace.h"

#include "server/physics/broadphase/bounds.h"
#include "server/physics/contacts/continuous.h"
#include "server/physics/contacts/narrowphase.h"
#include "server/physics/solver/solver.h"
#include "server/physics/state.h"

enum {
    MIN_TO_TRIM = 8192, /* bodies: a smaller world's memory is not worth allocating again */
    TRIM_RATIO = 16,    /* of the most that were awake to those that are */
};

void cairn_workspace_open(cairn_physics *physics)
{
    physics->bounds = cairn_bounds_create();
    physics->narrowphase = cairn_narrowphase_create(physics->threads);
    physics->solver = cairn_solver_create(physics->threads);
    physics->ccd = cairn_ccd_create(physics->threads);
}

void cairn_workspace_close(cairn_physics *physics)
{
    cairn_bounds_destroy(physics->bounds);
    cairn_narrowphase_destroy(physics->narrowphase);
    cairn_solver_destroy(physics->solver);
    cairn_ccd_destroy(physics->ccd);
    cairn_array_free(&physics->active_contacts);
}

void cairn_physics_shrink(cairn_physics *physics)
{
    cairn_workspace_close(physics);
    cairn_workspace_open(physics);
    cairn_array_shrink(&physics->bodies);
    cairn_array_shrink(&physics->islands.all);
    cairn_array_shrink(&physics->pairs.all);
    cairn_array_shrink(&physics->pairs.contacts);
    cairn_array_shrink(&physics->awake);
    cairn_array_shrink(&physics->motion_resets);
    cairn_array_shrink(&physics->pairs.active);
    cairn_array_shrink(&physics->changes.changed);
    cairn_array_shrink(&physics->changes.events);
    cairn_broadphase_shrink(&physics->broadphase);
}

void cairn_workspace_trim(cairn_physics *physics)
{
    const uint32_t busy = physics->awake.count + physics->motion_resets.count;
    physics->peak_awake = busy > physics->peak_awake ? busy : physics->peak_awake;
    if (physics->peak_awake < MIN_TO_TRIM || busy > physics->peak_awake / TRIM_RATIO) {
        return;
    }
    physics->peak_awake = busy;
    cairn_physics_shrink(physics);
}
