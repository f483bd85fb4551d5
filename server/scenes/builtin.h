/* The scenes that are built into the programs: the JSON files of this folder. */
#pragma once

#include "common/containers/buffer.h"

#include <stdio.h>

typedef struct cairn_builtin_scene {
    const char *name;
    const char *summary; /* the comment on its first line */
    cairn_bytes text;
} cairn_builtin_scene;

/* NULL beyond the last. */
const cairn_builtin_scene *cairn_builtin_scene_at(size_t index);

/* NULL if there is none of that name. */
const cairn_builtin_scene *cairn_builtin_scene_find(const char *name);

/* A file that one of them names. Empty if there is none of that name. */
cairn_bytes cairn_builtin_file_find(const char *name, size_t size);

/* Prints a line for each, name first: the output of --list-scenes. */
void cairn_builtin_scenes_print(FILE *stream);
