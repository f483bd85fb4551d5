#include "server/scenes/builtin.h"

#include "common/containers/array.h"

#include <string.h>

/* Defines SCENES. CMakeLists.txt makes it from the JSON files. */
#include "embedded_scenes.inc"

const cairn_builtin_scene *cairn_builtin_scene_at(size_t index)
{
    return index < CAIRN_COUNT_OF(SCENES) ? &SCENES[index] : NULL;
}

const cairn_builtin_scene *cairn_builtin_scene_find(const char *name)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCENES); i++) {
        if (strcmp(SCENES[i].name, name) == 0) {
            return &SCENES[i];
        }
    }
    return NULL;
}

void cairn_builtin_scenes_print(FILE *stream)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCENES); i++) {
        fprintf(stream, "%-16s %s\n", SCENES[i].name, SCENES[i].summary);
    }
}
