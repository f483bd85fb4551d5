#include "server/world/journal/generation.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ATTEMPTS = 8 /* each that fails was beaten by another server */
};

/* Gives 0 if there is no owner. */
static uint64_t find_current(const char *owner, cairn_buffer *folder)
{
    DIR *list = opendir(owner);
    uint64_t number = 0;
    for (const struct dirent *entry; list && number == 0 && (entry = readdir(list));) {
        number = strtoull(entry->d_name, NULL, 10);
        cairn_buffer_clear(folder);
        cairn_buffer_printf(folder, "%s/%s", owner, entry->d_name);
    }
    if (list) {
        closedir(list);
    }
    return number;
}

/* Made aside and renamed, which fails if another server's is there by then. */
static bool create_first(const char *owner, const char *name)
{
    cairn_buffer draft = {0};
    cairn_buffer inner = {0};
    cairn_buffer_printf(&draft, "%s-%s", owner, name);
    cairn_buffer_printf(&inner, "%s/%s", cairn_buffer_text(&draft), name);
    const bool is_made = mkdir(cairn_buffer_text(&draft), 0777) == 0 &&
                         mkdir(cairn_buffer_text(&inner), 0777) == 0 &&
                         rename(cairn_buffer_text(&draft), owner) == 0;
    const int cause = errno;
    if (!is_made) {
        rmdir(cairn_buffer_text(&inner));
        rmdir(cairn_buffer_text(&draft));
    }
    cairn_buffer_free(&draft);
    cairn_buffer_free(&inner);
    errno = cause;
    return is_made;
}

/* Zero, or else the errno. The suffix tells a world from a removed one of the same name. */
static int try_raise(cairn_generation *generation, const char *owner)
{
    cairn_buffer old = {0};
    char name[48];
    generation->number = find_current(owner, &old) + 1;
    snprintf(name, sizeof name, "%" PRIu64 "-%08x", generation->number, arc4random());
    cairn_buffer_clear(&generation->folder);
    cairn_buffer_printf(&generation->folder, "%s/%s", owner, name);
    const bool is_raised =
        generation->number == 1
            ? create_first(owner, name)
            : rename(cairn_buffer_text(&old), cairn_buffer_text(&generation->folder)) == 0;
    const int cause = is_raised ? 0 : errno;
    cairn_buffer_free(&old);
    return cause;
}

bool cairn_generation_raise(cairn_generation *generation, const char *path,
                            cairn_buffer *fenced_path, cairn_error *error)
{
    cairn_buffer owner = {0};
    cairn_buffer_printf(&owner, "%s.owner", path);
    int cause = ENOENT;
    for (int i = 0; i < MAX_ATTEMPTS && (cause == ENOENT || cause == ENOTEMPTY || cause == EEXIST);
         i++) {
        cause = try_raise(generation, cairn_buffer_text(&owner));
    }
    cairn_buffer_free(&owner);
    const char *slash = strrchr(path, '/');
    cairn_buffer_printf(fenced_path, "%s/../../%s", cairn_buffer_text(&generation->folder),
                        slash ? slash + 1 : path);
    return cause == 0 || cairn_fail(error, CAIRN_ERROR_IO, "%s.owner: cannot take the world: %s",
                                    path, strerror(cause));
}

bool cairn_generation_is_current(const cairn_generation *generation)
{
    return generation->number == 0 || access(cairn_buffer_text(&generation->folder), F_OK) == 0;
}

void cairn_generation_erase(const cairn_generation *generation)
{
    const char *folder = cairn_buffer_text(&generation->folder);
    if (generation->number > 0 && rmdir(folder) == 0) {
        cairn_buffer owner = {0};
        cairn_buffer_printf(&owner, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
        rmdir(cairn_buffer_text(&owner));
        cairn_buffer_free(&owner);
    }
}
