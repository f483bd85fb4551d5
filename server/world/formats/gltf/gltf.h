/* Reads glTF 2.0 and GLB files: as triangles, or as a whole scene (docs/levels.md). */
#pragma once

#include "common/containers/buffer.h"
#include "proto/value/value.h"
#include "server/world/formats/triangle_mesh.h"
#include "server/world/limits.h"

typedef struct cairn_gltf cairn_gltf;

/* What a file is read with. The callbacks are given `context`, and may be NULL. */
typedef struct cairn_gltf_host {
    const cairn_world_limits *limits;
    void *context;
    /* `path` is relative to the file's folder, and as written stays within it. `content` must
     * outlive the reader. */
    bool (*read_file)(void *context, cairn_text path, cairn_bytes *content, cairn_error *error);
    /* Hears of each kind of thing that the scene only approximates, once. */
    void (*warn)(void *context, const char *message);
} cairn_gltf_host;

/* By its signature, or else the end of its name. */
bool cairn_gltf_recognise(cairn_text name, cairn_bytes file);

/* `file` must outlive the reader. NULL on failure. */
cairn_gltf *cairn_gltf_open(cairn_bytes file, cairn_gltf_host host, cairn_error *error);

/* Accepts NULL. */
void cairn_gltf_close(cairn_gltf *gltf);

/* Appends the triangles of the default scene, placed as its nodes say. With `object`, only those of
 * the nodes of that name and their descendants, or failing that, of the meshes of that name. */
bool cairn_gltf_read_triangles(cairn_gltf *gltf, cairn_text object, cairn_triangle_mesh *mesh,
                               cairn_error *error);

/* Appends a scene, as msgpack, which names no file. */
bool cairn_gltf_write_scene(cairn_gltf *gltf, cairn_buffer *scene, cairn_error *error);

/* For a fault that the scene's own reader found in such a scene: adds the name of the node. */
void cairn_gltf_name_fault(cairn_bytes scene, cairn_error *error);
