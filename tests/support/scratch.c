#include "tests/support/scratch.h"

#include "common/containers/buffer.h"
#include "tests/support/wait.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char *join(const char *folder, const char *name)
{
    cairn_buffer path = {0};
    cairn_buffer_printf(&path, "%s/%s", folder, name);
    if (path.failed) {
        cairn_out_of_memory();
    }
    return (char *)path.data;
}

const char *cairn_scratch_path(cairn_scratch *scratch, const char *name)
{
    if (!scratch->folder) {
        mkdir(CAIRN_SCRATCH_DIR, 0777);
        scratch->folder = join(CAIRN_SCRATCH_DIR, "XXXXXX");
        if (!mkdtemp(scratch->folder)) {
            cairn_test_abort("cannot make %s: %s", scratch->folder, strerror(errno));
        }
    }
    char *path = join(scratch->folder, name);
    cairn_array_push(&scratch->paths, path);
    return path;
}

const char *cairn_scratch_bytes(cairn_scratch *scratch, const char *name, const void *bytes,
                                size_t size)
{
    const char *path = cairn_scratch_path(scratch, name);
    FILE *file = fopen(path, "wbe");
    if (!file || (size > 0 && fwrite(bytes, size, 1, file) != 1) || fclose(file) != 0) {
        cairn_test_abort("cannot write %s: %s", path, strerror(errno));
    }
    return path;
}

const char *cairn_scratch_text(cairn_scratch *scratch, const char *name, const char *text)
{
    return cairn_scratch_bytes(scratch, name, text, strlen(text));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void cairn_scratch_free(cairn_scratch *scratch)
{
    if (scratch->folder) {
        nftw(scratch->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    for (uint32_t i = 0; i < scratch->paths.count; i++) {
        free(scratch->paths.items[i]);
    }
    cairn_array_free(&scratch->paths);
    free(scratch->folder);
    scratch->folder = NULL;
}
