/* Creates the world of a hosted world. */
#pragma once

#include "server/host/hosted_world.h"

/* Sets `hosted->world`. With a `scene`, it is a new world, and is in its folder by the time that
 * this returns. With NULL it comes from its checkpoint, or if it is the default one and has none,
 * from the settings' scene. `epoch` is the one to begin, should it begin one. */
bool cairn_load_world(cairn_hosted_world *hosted, const cairn_scene_source *scene, uint64_t epoch,
                      cairn_error *error);

/* That --scene-dir, which may be NULL, is a folder. */
bool cairn_scene_dir_check(const char *dir, cairn_error *error);

/* Removes the files of a world in --state-dir. */
bool cairn_erase_world(const cairn_hosted_world *hosted, cairn_error *error);
