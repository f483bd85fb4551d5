/* The files that a scene names. They are kept, so that a checkpoint can hold the whole scene. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "proto/value/value.h"

typedef struct cairn_asset {
    cairn_buffer name; /* as the scene gives it */
    cairn_buffer content;
} cairn_asset;

/* A zeroed one is empty, and opens no files. */
typedef struct cairn_assets {
    CAIRN_ARRAY(cairn_asset) files;
    const char *scene_path; /* borrowed; while it is set, files are looked for beside it */
    uint64_t bytes_left;    /* that may still be read */
} cairn_assets;

/* `content` lives as long as `assets`. */
bool cairn_assets_get(cairn_assets *assets, cairn_text name, cairn_bytes *content,
                      cairn_error *error);

/* The same for a file that the asset `owner` names, by a `path` from its own folder. It must be a
 * regular file, which symbolic links do not take out of that folder. */
bool cairn_assets_get_beside(cairn_assets *assets, cairn_text owner, cairn_text path,
                             cairn_bytes *content, cairn_error *error);

/* Copies both. */
void cairn_assets_add(cairn_assets *assets, cairn_text name, cairn_bytes content);

void cairn_assets_free(cairn_assets *assets);
