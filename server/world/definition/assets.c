#include "server/world/definition/assets.h"

#include "common/os/file.h"
#include "proto/schema/fields.h"
#include "server/scenes/builtin.h"

#include <string.h>
#include <sys/stat.h>

void cairn_assets_add(cairn_assets *assets, cairn_text name, cairn_bytes content)
{
    cairn_asset asset = {0};
    cairn_buffer_append(&asset.name, name.data, name.size);
    cairn_buffer_append(&asset.content, content.data, content.size);
    if (asset.name.failed || asset.content.failed) {
        cairn_out_of_memory();
    }
    cairn_array_push(&assets->files, asset);
}

/* A scene written on Windows may part its folders with backslashes. */
static void write_path(cairn_buffer *path, const char *scene_path, cairn_text name)
{
    const char *slash = strrchr(scene_path, '/');
    const int folder =
        slash && (name.size == 0 || name.data[0] != '/') ? (int)(slash - scene_path) + 1 : 0;
    cairn_buffer_printf(path, "%.*s%.*s", folder, scene_path, (int)name.size, name.data);
    if (path->failed) {
        cairn_out_of_memory();
    }
    for (size_t i = (size_t)folder; i < path->size; i++) {
        path->data[i] = path->data[i] == '\\' ? '/' : path->data[i];
    }
}

static bool load(cairn_assets *assets, cairn_text name, cairn_error *error)
{
    const cairn_bytes builtin = cairn_builtin_file_find(name.data, name.size);
    if (!assets->scene_path && builtin.size > 0) {
        cairn_assets_add(assets, name, builtin);
        return true;
    }
    if (!assets->scene_path) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "only a scene file may name %s",
                          cairn_quote(name).text);
    }
    cairn_buffer path = {0};
    cairn_buffer content = {0};
    write_path(&path, assets->scene_path, name);
    const bool read = cairn_file_read((const char *)path.data, assets->bytes_left, &content, error);
    if (read) {
        assets->bytes_left -= content.size;
        cairn_assets_add(assets, name, cairn_buffer_bytes(&content));
    } else if (error->code == CAIRN_ERROR_LIMIT) {
        cairn_error_prefix(error, "the scene is too large (--max-scene-bytes): ");
    }
    cairn_buffer_free(&path);
    cairn_buffer_free(&content);
    return read;
}

static bool is_named(const cairn_asset *asset, cairn_text name)
{
    return asset->name.size == name.size && memcmp(asset->name.data, name.data, name.size) == 0;
}

bool cairn_assets_get(cairn_assets *assets, cairn_text name, cairn_bytes *content,
                      cairn_error *error)
{
    uint32_t index = 0;
    while (index < assets->files.count && !is_named(&assets->files.items[index], name)) {
        index++;
    }
    if (index == assets->files.count && !load(assets, name, error)) {
        return false;
    }
    *content = cairn_buffer_bytes(&assets->files.items[index].content);
    return true;
}

/* NULL if there is no such file. The caller frees it. */
static char *resolve(const char *scene_path, cairn_text name, const char *suffix)
{
    cairn_buffer path = {0};
    write_path(&path, scene_path, name);
    cairn_buffer_printf(&path, "%s", suffix);
    char *real = realpath(cairn_buffer_text(&path), NULL);
    cairn_buffer_free(&path);
    return real;
}

static bool check_within(const char *scene_path, cairn_text folder, cairn_text name,
                         cairn_error *error)
{
    char *home = resolve(scene_path, folder, ".");
    char *target = resolve(scene_path, name, "");
    const size_t size = home && strcmp(home, "/") != 0 ? strlen(home) : 0;
    struct stat status;
    const bool exists = home && target && stat(target, &status) == 0;
    const bool fits = exists && strncmp(target, home, size) == 0 && target[size] == '/' &&
                      S_ISREG(status.st_mode);
    free(home);
    free(target);
    if (!exists) {
        return cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "cannot find %s", cairn_quote(name).text);
    }
    return fits || cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                              "%s is no regular file, or is a link that leads outside the folder",
                              cairn_quote(name).text);
}

bool cairn_assets_get_beside(cairn_assets *assets, cairn_text owner, cairn_text path,
                             cairn_bytes *content, cairn_error *error)
{
    cairn_text folder = owner;
    while (folder.size > 0 && !strchr("/\\", folder.data[folder.size - 1])) {
        folder.size--;
    }
    cairn_buffer joined = {0};
    cairn_buffer_printf(&joined, "%.*s%.*s", (int)folder.size, folder.data, (int)path.size,
                        path.data);
    const cairn_text name = cairn_text_of(cairn_buffer_text(&joined));
    const bool got =
        (!assets->scene_path || check_within(assets->scene_path, folder, name, error)) &&
        cairn_assets_get(assets, name, content, error);
    cairn_buffer_free(&joined);
    return got;
}

void cairn_assets_free(cairn_assets *assets)
{
    for (uint32_t i = 0; i < assets->files.count; i++) {
        cairn_buffer_free(&assets->files.items[i].name);
        cairn_buffer_free(&assets->files.items[i].content);
    }
    cairn_array_free(&assets->files);
}
