/* An open glTF file, and how its parts refer to each other. Private to this folder. */
#pragma once

#include "common/containers/index_map.h"
#include "proto/json/json.h"
#include "proto/schema/fields.h"
#include "server/world/formats/gltf/affine.h"
#include "server/world/formats/gltf/gltf.h"

#define CAIRN_GLTF_PHYSICS "KHR_physics_rigid_bodies"

typedef struct cairn_gltf_node {
    cairn_affine local, world;
    uint32_t parent;     /* or CAIRN_NO_INDEX */
    uint32_t first, end; /* in `order`: itself, then its descendants */
    bool in_scene;
} cairn_gltf_node;

typedef struct cairn_gltf_buffer {
    cairn_bytes bytes; /* empty until it is needed */
    cairn_buffer decoded;
} cairn_gltf_buffer;

struct cairn_gltf {
    cairn_gltf_host host;
    cairn_json json;
    cairn_bytes binary_chunk;
    CAIRN_ARRAY(cairn_gltf_buffer) buffers;
    CAIRN_ARRAY(cairn_gltf_node) nodes;
    cairn_index_array order; /* of the nodes, each before its descendants */

    /* Of the call in progress. */
    cairn_error *error;
    uint64_t work;
};

/* One of the file's top-level lists, such as "meshes", and an item of it. */
static inline const msgpack_object *cairn_gltf_list(const cairn_gltf *gltf, const char *list)
{
    return cairn_value_find(&gltf->json.root, list);
}

static inline cairn_fields cairn_gltf_item(const cairn_gltf *gltf, const char *list, uint32_t index)
{
    return (cairn_fields){cairn_value_at(cairn_gltf_list(gltf, list), index), gltf->error};
}

static inline cairn_fields cairn_gltf_extension(cairn_fields in, const char *name)
{
    return cairn_fields_at(cairn_fields_at(in, "extensions"), name);
}

static inline cairn_text cairn_gltf_name(cairn_fields in)
{
    cairn_text name = {"", 0};
    cairn_value_to_text(cairn_field(in, "name"), &name);
    return name;
}

/* Reads the place of a map in `list`. An absent key gives CAIRN_NO_INDEX. */
bool cairn_gltf_read_index(cairn_fields in, const char *key, const msgpack_object *list,
                           uint32_t *index);

bool cairn_gltf_read_vector(cairn_fields in, const char *key, cairn_dvec3 *vector);

/* Puts the node's place and name before the message, and is false. */
bool cairn_gltf_blame_node(const cairn_gltf *gltf, uint32_t node);

/* Counts numbers read and nodes visited, since a small file can use one mesh very often. */
bool cairn_gltf_spend(cairn_gltf *gltf, uint64_t work);

/* ---- nodes.c ---- */

/* Fills in `nodes` and `order`. */
bool cairn_gltf_read_nodes(cairn_gltf *gltf);

/* ---- buffer.c ---- */

/* The bytes of a buffer view, and its stride or zero. */
bool cairn_gltf_read_view(cairn_gltf *gltf, uint32_t index, cairn_bytes *bytes, uint64_t *stride);

/* ---- accessor.c ---- */

typedef CAIRN_ARRAY(double) cairn_gltf_numbers;

/* Replaces `numbers` with those of the accessor that `key` refers to, whose elements must have
 * `width` of them: 1, 3, 4 or 16. They are finite. */
bool cairn_gltf_read_accessor(cairn_gltf *gltf, cairn_fields in, const char *key, uint32_t width,
                              cairn_gltf_numbers *numbers);

/* ---- mesh.c ---- */

/* Appends the triangles of the node's mesh, if it has one, as they lie in the rigid `frame` when
 * the node is at `place`. */
bool cairn_gltf_append_mesh(cairn_gltf *gltf, uint32_t node, const cairn_affine *place,
                            const cairn_affine *frame, cairn_triangle_mesh *mesh);

/* Sets `color` to that of the material of most of the node's mesh, if it has one. */
bool cairn_gltf_find_color(const cairn_gltf *gltf, uint32_t node, char color[sizeof "#rrggbb"]);
