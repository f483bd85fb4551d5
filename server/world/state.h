/* The inside of a world. Only server/world includes this. */
#pragma once

#include "server/world/clients/clients.h"
#include "server/world/clients/events.h"
#include "server/world/history/history.h"
#include "server/world/journal/recorder.h"
#include "server/world/players/roster.h"
#include "server/world/scene/scene.h"
#include "server/world/scene/script.h"
#include "server/world/slots.h"
#include "server/world/world.h"

struct cairn_world {
    cairn_world_config config;
    cairn_shape_cache shape_cache;
    cairn_scene scene;

    cairn_simulation *sim;
    cairn_script_schedule schedule;
    uint64_t epoch;
    bool paused;
    uint64_t granted_steps; /* by the script's `step`, to a paused world */

    cairn_scene_build next; /* of a reset that is under way */
    cairn_id next_builder;  /* the client that last worked on it */
    uint64_t next_slices;   /* that it has had */

    cairn_world_clients clients;
    cairn_roster roster;
    cairn_event_bus events;
    cairn_event_bus message_events; /* for those who want only messages: no contact visits them */
    uint64_t host_ticks;            /* calls of cairn_world_step: a clock that no pause stops */
    cairn_history history;
    CAIRN_ARRAY(cairn_id) abandoned; /* transient bodies that are yet to be removed */

    cairn_saved_slots slots;
    cairn_journal_recorder *recorder; /* lent by a journal, or NULL */
    uint64_t mark;     /* the journal's name for a checkpoint that is taken now, or 0 */
    bool is_replaying; /* a recorded command, whose caller's sight is narrowed already */

    /* In the simulations that a reset replaced. */
    uint64_t earlier_divergences, earlier_crowded, earlier_throttled;
    cairn_world_move farthest;
    float farthest_step; /* the longest single step within `farthest` */
};

/* A world with no scene and no simulation yet. NULL if the configuration is bad. */
cairn_world *cairn_world_create_bare(const cairn_world_config *config, cairn_error *error);

/* Starts an epoch that no earlier process can have used. */
void cairn_world_leave_epoch(cairn_world *world);

/* For reading the world's own files. */
cairn_parse_context cairn_world_parse_context(cairn_world *world, cairn_work_budget *budget);

/* Takes over `sim` in the place of the present one, and rewinds the script. */
void cairn_world_install_simulation(cairn_world *world, cairn_simulation *sim);

void cairn_world_start_history(cairn_world *world);

/* Gives players their avatars and starts the history, once the simulation holds its bodies. */
void cairn_world_open_simulation(cairn_world *world);

/* What a reset or a restore costs beyond the building: every client is sent the world again. */
cairn_work cairn_world_restart_work(const cairn_world *world);

/* Builds a slice of the next simulation, and installs it once it is whole. */
cairn_command_status cairn_world_rebuild(cairn_world *world, cairn_work *work, cairn_error *error);

static inline cairn_physics_machine cairn_world_machine(const cairn_world *world)
{
    return (cairn_physics_machine){.threads = world->config.threads};
}
