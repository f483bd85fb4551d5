/* The layout of --state-dir. Each world has a folder, world-NAME, in which every byte of the name
 * but a-z, 0-9, '.', '-' and '_' is written as %XX. A world exists once its checkpoint does, and
 * until its folder is renamed to removed-NAME. */
#pragma once

#include "server/host/admin.h"

/* Makes the folder if it is missing, and deletes what a removal that was cut short left in it. */
bool cairn_state_dir_prepare(const char *dir, cairn_error *error);

/* Both are for the caller to free. The second is the world's checkpoint. */
char *cairn_state_dir_folder(const char *dir, const char *world);
char *cairn_state_dir_checkpoint(const char *dir, const char *world);

typedef CAIRN_ARRAY(cairn_world_name) cairn_world_names;

/* Appends the worlds that it keeps, in no order. */
bool cairn_state_dir_list(const char *dir, cairn_world_names *names, cairn_error *error);

bool cairn_state_dir_has(const char *dir, const char *world);

/* Makes the folder for a world's first checkpoint. It is no error that it exists. */
bool cairn_state_dir_add(const char *dir, const char *world, cairn_error *error);

/* Once this succeeds, no crash brings the world back. After a failure it is whole. */
bool cairn_state_dir_remove(const char *dir, const char *world, cairn_error *error);
