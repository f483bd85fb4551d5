/* A scene, read once and kept: a reset builds from it, and opens no file. */
#pragma once

#include "server/world/definition/assets.h"
#include "server/world/definition/joint.h"
#include "server/world/definition/player_settings.h"
#include "server/world/scene/script.h"
#include "server/world/simulation/simulation.h"

/* A zeroed one is empty. */
typedef struct cairn_scene {
    cairn_buffer source; /* the document as msgpack; the names below point into it */
    cairn_assets assets;
    cairn_world_settings settings;
    CAIRN_ARRAY(cairn_body_spec) bodies;
    CAIRN_ARRAY(cairn_joint_spec) joints;
    cairn_player_settings players;
    cairn_script script;
    bool is_from_client; /* so its script is held to the limit on a command's work */
    bool rewinds;        /* the script has a query with `time` */
} cairn_scene;

/* Fills the rest from `source` and `assets`. Free the scene whether or not this succeeds. */
bool cairn_scene_read(cairn_scene *scene, const cairn_parse_context *context, cairn_error *error);

void cairn_scene_free(cairn_scene *scene);

/* A simulation that is being built from a scene. A zeroed one has not begun. */
typedef struct cairn_scene_build {
    cairn_simulation *sim;      /* owned */
    uint32_t body, copy, joint; /* the next of each */
} cairn_scene_build;

/* Adds about 2 ms of the scene to the simulation. Refuses what parsing could not see: a name used
 * twice, a joint to no body, too many bodies. */
bool cairn_scene_build_slice(cairn_scene_build *build, const cairn_scene *scene,
                             const cairn_world_limits *limits, cairn_work *work,
                             cairn_error *error);

bool cairn_scene_build_is_whole(const cairn_scene_build *build, const cairn_scene *scene);
