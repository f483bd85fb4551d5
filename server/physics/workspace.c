#include "server/physics/workspace.h"

#include "server/physics/dynamics/bounds.h"
#include "server/physics/dynamics/narrowphase.h"
#include "server/physics/dynamics/seam.h"
#include "server/physics/dynamics/state.h"
#include "server/physics/dynamics/stray.h"
#include "server/physics/solver/solver.h"

enum {
    FEWEST_TO_TRIM = 8192, /* bodies: a smaller world's memory is not worth allocating again */
    TRIM_RATIO = 16,       /* of the most that were awake to those that are */
};

void cairn_workspace_open(cairn_physics *physics)
{
    physics->bounds = cairn_bounds_create();
    physics->narrowphase = cairn_narrowphase_create(physics->threads);
    physics->seams = cairn_seams_create();
    physics->solver = cairn_solver_create(physics->threads);
    physics->strays = cairn_strays_create(physics->threads);
}

void cairn_workspace_close(cairn_physics *physics)
{
    cairn_bounds_destroy(physics->bounds);
    cairn_narrowphase_destroy(physics->narrowphase);
    cairn_seams_destroy(physics->seams);
    cairn_solver_destroy(physics->solver);
    cairn_strays_destroy(physics->strays);
    cairn_array_free(&physics->touches);
}

void cairn_workspace_trim(cairn_physics *physics)
{
    const uint32_t busy = physics->awake.count + physics->nudged.count;
    physics->busiest = busy > physics->busiest ? busy : physics->busiest;
    if (physics->busiest < FEWEST_TO_TRIM || busy > physics->busiest / TRIM_RATIO) {
        return;
    }
    physics->busiest = busy;
    cairn_workspace_close(physics);
    cairn_workspace_open(physics);
    cairn_array_shrink(&physics->awake);
    cairn_array_shrink(&physics->nudged);
    cairn_array_shrink(&physics->pairs.roster);
    cairn_array_shrink(&physics->news.changed);
    cairn_array_shrink(&physics->news.events);
    cairn_array_shrink(&physics->broadphase.moved);
}
