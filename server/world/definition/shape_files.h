/* The points, triangles and heights of shapes that name a file. */
#pragma once

#include "proto/schema/shape.h"
#include "server/world/definition/parse_context.h"
#include "server/world/formats/gltf/gltf.h"

/* What the shapes of one scene share while it is read. A zeroed one is ready. */
typedef struct cairn_shape_files {
    cairn_gltf *gltf; /* the last one opened, since many shapes may pick objects from it */
    struct cairn_assets *assets;
    cairn_buffer gltf_name;
    uint64_t bytes; /* of the definitions that were made */
} cairn_shape_files;

/* The arrays behind a shape's definition. A zeroed one is empty. */
typedef struct cairn_shape_content {
    cairn_triangle_mesh mesh;
    uint16_t *samples;
} cairn_shape_content;

/* Whether the shape's points are other than its definition lists: from a file, or scaled. */
bool cairn_shape_needs_content(const cairn_shape_description *given);

/* Points `def` at `content`, which the caller frees whether or not this succeeds. */
bool cairn_shape_content_load(cairn_shape_content *content, const cairn_shape_description *given,
                              const cairn_parse_context *context, cairn_shape_def *def,
                              cairn_error *error);

/* Holds a scene to its limits, which one small file used in many ways could otherwise escape. */
bool cairn_shape_files_charge(const cairn_shape_description *given,
                              const cairn_parse_context *context, size_t bytes, cairn_error *error);

void cairn_shape_content_free(cairn_shape_content *content);
void cairn_shape_files_free(cairn_shape_files *files);
