#include "server/scenes/builtin.h"

#include "common/containers/array.h"

#include <string.h>

typedef struct builtin_file {
    const char *name;
    cairn_bytes content;
} builtin_file;

/* Defines SCENES and FILES. CMakeLists.txt makes it from the files of this folder. */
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

cairn_bytes cairn_builtin_file_find(const char *name, size_t size)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(FILES); i++) {
        if (strlen(FILES[i].name) == size && memcmp(FILES[i].name, name, size) == 0) {
            return FILES[i].content;
        }
    }
    return (cairn_bytes){0};
}

void cairn_builtin_scenes_print(FILE *stream)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(SCENES); i++) {
        fprintf(stream, "%-16s %s\n", SCENES[i].name, SCENES[i].summary);
    }
}
