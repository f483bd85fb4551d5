#include "server/host/state_dir.h"

#include "common/os/file.h"
#include "common/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIVE "world-"
#define REMOVED "removed-"

static char *path_of(const char *dir, const char *prefix, const char *world, const char *ending)
{
    cairn_buffer path = {0};
    cairn_buffer_printf(&path, "%s/%s", dir, prefix);
    for (; *world; world++) {
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789.-_", *world)) {
            cairn_buffer_printf(&path, "%c", *world);
        } else {
            cairn_buffer_printf(&path, "%%%02X", (unsigned char)*world);
        }
    }
    cairn_buffer_append_text(&path, ending);
    if (path.failed) {
        cairn_out_of_memory();
    }
    return (char *)path.data;
}

char *cairn_state_dir_folder(const char *dir, const char *world)
{
    return path_of(dir, LIVE, world, "");
}

char *cairn_state_dir_checkpoint(const char *dir, const char *world)
{
    return path_of(dir, LIVE, world, "/checkpoint");
}

/* False unless path_of gives exactly this folder for the name. */
static bool read_folder_name(const char *folder, const char *prefix, cairn_world_name *name)
{
    if (strncmp(folder, prefix, strlen(prefix)) != 0) {
        return false;
    }
    *name = (cairn_world_name){0};
    const char *next = folder + strlen(prefix);
    for (size_t size = 0; *next && size < CAIRN_MAX_WORLD_NAME_SIZE; size++) {
        name->text[size] = *next++;
        if (name->text[size] == '%' && next[0] && next[1]) {
            name->text[size] = (char)strtol((char[]){next[0], next[1], '\0'}, NULL, 16);
            next += 2;
        }
    }
    char *expected = path_of("", prefix, name->text, "");
    const cairn_text text = cairn_text_of(name->text);
    cairn_error ignored;
    const bool is_ours = strcmp(expected + 1, folder) == 0 &&
                         cairn_utf8_is_valid(text.data, text.size) &&
                         cairn_world_name_check(text, &ignored);
    free(expected);
    return is_ours;
}

static bool fail(const char *verb, const char *path, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

static bool list_folders(const char *dir, const char *prefix, cairn_world_names *names,
                         cairn_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(dir, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        cairn_world_name name;
        if (read_folder_name(entries[i]->d_name, prefix, &name)) {
            cairn_array_push(names, name);
        }
        free(entries[i]);
    }
    free(entries);
    return count >= 0 || fail("read the folder", dir, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* What is left after a failure is tried again at the next start. */
static void delete_removed(const char *dir, const char *world)
{
    char *path = path_of(dir, REMOVED, world, "");
    nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    free(path);
}

bool cairn_state_dir_prepare(const char *dir, cairn_error *error)
{
    if (mkdir(dir, 0777) != 0 && errno != EEXIST) {
        return fail("make the folder", dir, error);
    }
    cairn_world_names removed = {0};
    const bool is_listed = list_folders(dir, REMOVED, &removed, error);
    for (uint32_t i = 0; i < removed.count; i++) {
        delete_removed(dir, removed.items[i].text);
    }
    cairn_array_free(&removed);
    return is_listed;
}

/* One that cannot be looked at is taken to exist, so that nothing replaces it. */
bool cairn_state_dir_has(const char *dir, const char *world)
{
    char *path = cairn_state_dir_checkpoint(dir, world);
    const bool exists = access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
    free(path);
    return exists;
}

bool cairn_state_dir_list(const char *dir, cairn_world_names *names, cairn_error *error)
{
    const uint32_t first = names->count;
    const bool is_listed = list_folders(dir, LIVE, names, error);
    for (uint32_t i = names->count; i-- > first;) {
        if (!cairn_state_dir_has(dir, names->items[i].text)) {
            cairn_array_swap_remove(names, i);
        }
    }
    return is_listed;
}

bool cairn_state_dir_add(const char *dir, const char *world, cairn_error *error)
{
    char *folder = cairn_state_dir_folder(dir, world);
    const bool is_made =
        mkdir(folder, 0777) == 0 || errno == EEXIST || fail("make the folder", folder, error);
    free(folder);
    cairn_folder_sync(dir);
    return is_made;
}

bool cairn_state_dir_remove(const char *dir, const char *world, cairn_error *error)
{
    char *folder = cairn_state_dir_folder(dir, world);
    char *removed = path_of(dir, REMOVED, world, "");
    delete_removed(dir, world);
    const bool is_gone =
        rename(folder, removed) == 0 || errno == ENOENT || fail("remove the folder", folder, error);
    cairn_folder_sync(dir);
    delete_removed(dir, world);
    free(folder);
    free(removed);
    return is_gone;
}
