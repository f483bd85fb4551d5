/* A glTF file on its way to a scene. Private to this folder. */
#pragma once

#include "server/world/definition/map_builder.h"
#include "server/world/formats/gltf/document.h"

enum {
    CAIRN_GLTF_AXIS_COUNT = 6 /* of a joint or a body's locks: three linear, then three angular */
};

/* As a scene has them. */
extern const char *const CAIRN_GLTF_AXIS_NAMES[CAIRN_GLTF_AXIS_COUNT];

/* Features that the engine can only approximate. */
typedef enum cairn_gltf_approximation {
    CAIRN_GLTF_MOVING_MESH,
    CAIRN_GLTF_LARGE_HULL,
    CAIRN_GLTF_ROUND_HULL,
    CAIRN_GLTF_MIXED_COLLIDERS,
    CAIRN_GLTF_INERTIA,
    CAIRN_GLTF_STATIC_FRICTION,
    CAIRN_GLTF_COMBINE_MODE,
    CAIRN_GLTF_SOFT_LIMIT,
    CAIRN_GLTF_ROUND_LIMIT,
    CAIRN_GLTF_TURNING_LIMIT,
    CAIRN_GLTF_DRIVE,
} cairn_gltf_approximation;

/* What a node is part of. */
typedef struct cairn_gltf_membership {
    uint32_t motion_node; /* itself or its nearest ancestor with `motion`, or CAIRN_NO_INDEX */
    uint32_t body_node;   /* that, or else the same with a collider */
    uint32_t id;          /* of its own body, once that is written */
    uint32_t sensor_id;   /* the id of its trigger's sensor, if that is fixed to a moving body */
} cairn_gltf_membership;

typedef struct cairn_gltf_level {
    cairn_gltf *gltf;
    cairn_gltf_membership *members; /* by node */
    cairn_buffer bodies, joints;    /* the items of those lists */
    uint32_t body_count, joint_count;
    cairn_index_map body_names, joint_names; /* the node that has each, by its hash */
    CAIRN_ARRAY(cairn_text) systems;         /* of collision; the nth is bit n + 1 of a group */
    uint32_t warned;                         /* a bit for each approximation */
} cairn_gltf_level;

/* A node's `motion`, `collider`, `trigger` or `joint`. It is absent outside the scene. */
static inline cairn_fields cairn_gltf_physics(const cairn_gltf *gltf, uint32_t node,
                                              const char *key)
{
    const cairn_gltf_node *placed = &gltf->nodes.items[node];
    const bool counts = placed->in_scene && !cairn_affine_is_collapsed(&placed->world);
    return cairn_fields_at(
        cairn_gltf_extension(cairn_gltf_item(gltf, "nodes", counts ? node : CAIRN_NO_INDEX),
                             CAIRN_GLTF_PHYSICS),
        key);
}

/* ---- level.c ---- */

void cairn_gltf_approximate(cairn_gltf_level *level, uint32_t node, cairn_gltf_approximation kind);

/* Sets `item` to the one of the extension's top-level `list` that `key` refers to, if it is there.
 */
bool cairn_gltf_follow_physics(const cairn_gltf *gltf, cairn_fields in, const char *key,
                               const char *list, cairn_fields *item);

/* The node's name, with its index added if another has it. */
void cairn_gltf_put_name(const cairn_gltf *gltf, cairn_map_builder *map, cairn_index_map *names,
                         uint32_t node, bool is_extra);

/* Claims the node's own name, if it is free. */
void cairn_gltf_reserve_name(const cairn_gltf *gltf, cairn_index_map *names, uint32_t node);

void cairn_gltf_put_pose(cairn_map_builder *map, const cairn_affine *rigid);

/* Opens the next body, with the node's name, pose and colour. */
cairn_map_builder cairn_gltf_open_body(cairn_gltf_level *level, uint32_t node, const char *type,
                                       bool is_extra);

/* A mesh, or a hull if it has no triangles. */
void cairn_gltf_write_mesh(cairn_buffer *out, const cairn_triangle_mesh *mesh);

/* ---- collider.c ---- */

/* Writes the shape of these nodes' colliders or triggers, as `key` says, in a body's frame. Only a
 * single one, of a body that is not dynamic, can be a mesh. */
bool cairn_gltf_write_colliders(cairn_gltf_level *level, const cairn_index_array *nodes,
                                const char *key, const cairn_affine *frame, bool is_dynamic);

/* ---- body.c and joint.c ---- */

/* Each writes what the node's own physics describes, if anything. Joints come after all bodies. */
bool cairn_gltf_write_bodies(cairn_gltf_level *level, uint32_t node);
bool cairn_gltf_write_joints(cairn_gltf_level *level, uint32_t node);
