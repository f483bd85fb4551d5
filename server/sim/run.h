/* One offline run of a scene or a journal. */
#pragma once

#include "common/options/options.h"
#include "server/world/world.h"

typedef struct cairn_sim_settings {
    double seconds; /* negative if it is not given */
    double every;   /* seconds */
    bool summary;
    bool events;
    bool export;
    bool list_scenes;
    const char *replay;     /* NULL to run a scene */
    const char *save_state; /* NULL for no checkpoint */
    cairn_world_config world;
} cairn_sim_settings;

/* Prints results to stdout, and errors to stderr under `program`'s name. Returns the exit status.
 */
int cairn_sim_run(const cairn_program *program, const char *scene,
                  const cairn_sim_settings *settings);
