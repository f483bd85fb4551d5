/* What the writers of bodies, colliders and joints share. */
#include "server/world/formats/gltf/level.h"

#include "server/world/definition/faceted_shape.h"
#include "server/world/definition/metadata.h"

#include <stdio.h>

const char *const CAIRN_GLTF_AXIS_NAMES[] = {"x",          "y",          "z",
                                             "rotation_x", "rotation_y", "rotation_z"};

static const char *const APPROXIMATIONS[] = {
    [CAIRN_GLTF_MOVING_MESH] =
        "a mesh collider of a dynamic body or a compound becomes its convex hull",
    [CAIRN_GLTF_LARGE_HULL] = "a convex hull loses the corners beyond --max-hull-points",
    [CAIRN_GLTF_ROUND_HULL] = "a tapered or stretched round shape becomes a hull of 24 sides",
    [CAIRN_GLTF_MIXED_COLLIDERS] =
        "a body takes its first collider's material, and the union of their filters",
    [CAIRN_GLTF_INERTIA] =
        "where a moment of inertia exceeds the sum of the others, those are raised",
    [CAIRN_GLTF_STATIC_FRICTION] = "dynamicFriction serves as staticFriction too",
    [CAIRN_GLTF_COMBINE_MODE] =
        "frictionCombine and restitutionCombine give way to the engine's own rules",
    [CAIRN_GLTF_SOFT_LIMIT] = "a joint's limit with a stiffness becomes a hard one",
    [CAIRN_GLTF_ROUND_LIMIT] = "a joint's limit on several axes holds for each by itself",
    [CAIRN_GLTF_TURNING_LIMIT] =
        "a joint's linear axes stay with the world, and do not turn with its node",
    [CAIRN_GLTF_DRIVE] =
        "a drive becomes either a motor with no damping, or a spring with no maxForce",
};

void cairn_gltf_approximate(cairn_gltf_level *level, uint32_t node, cairn_gltf_approximation kind)
{
    const cairn_gltf *gltf = level->gltf;
    if (gltf->host.warn && !(level->warned >> kind & 1)) {
        char message[CAIRN_ERROR_MESSAGE_SIZE];
        snprintf(message, sizeof message, "%s, first at nodes[%u] %s", APPROXIMATIONS[kind], node,
                 cairn_quote(cairn_gltf_name(cairn_gltf_item(gltf, "nodes", node))).text);
        gltf->host.warn(gltf->host.context, message);
    }
    level->warned |= 1U << kind;
}

bool cairn_gltf_follow_physics(const cairn_gltf *gltf, cairn_fields in, const char *key,
                               const char *list, cairn_fields *item)
{
    const cairn_fields root = {&gltf->json.root, gltf->error};
    const cairn_fields items =
        cairn_fields_at(cairn_gltf_extension(root, CAIRN_GLTF_PHYSICS), list);
    uint32_t index = CAIRN_NO_INDEX;
    const bool read = cairn_gltf_read_index(in, key, items.map, &index);
    *item = cairn_fields_item(items, index);
    return read;
}

void cairn_gltf_reserve_name(const cairn_gltf *gltf, cairn_index_map *names, uint32_t node)
{
    const uint64_t key = cairn_name_key(cairn_gltf_name(cairn_gltf_item(gltf, "nodes", node)));
    if (key != 0 && cairn_index_map_get(names, key) == CAIRN_NO_INDEX) {
        cairn_index_map_put(names, key, node);
    }
}

void cairn_gltf_put_name(const cairn_gltf *gltf, cairn_map_builder *map, cairn_index_map *names,
                         uint32_t node, bool is_extra)
{
    cairn_text name = cairn_gltf_name(cairn_gltf_item(gltf, "nodes", node));
    if (name.size == 0 || (!is_extra && cairn_index_map_get(names, cairn_name_key(name)) == node)) {
        cairn_map_put_name(map, "name", name);
        return;
    }
    cairn_buffer longer = {0};
    cairn_buffer_append(&longer, name.data, name.size);
    do {
        cairn_buffer_printf(&longer, ".%u", node);
        if (longer.failed) {
            cairn_out_of_memory();
        }
        name = (cairn_text){(const char *)longer.data, longer.size};
    } while (cairn_index_map_get(names, cairn_name_key(name)) != CAIRN_NO_INDEX);
    cairn_index_map_put(names, cairn_name_key(name), node);
    cairn_map_put_name(map, "name", name);
    cairn_buffer_free(&longer);
}

void cairn_gltf_put_pose(cairn_map_builder *map, const cairn_affine *rigid)
{
    cairn_write_position(cairn_map_key(map, "position"), rigid->origin);
    cairn_write_quat(cairn_map_key(map, "rotation"), cairn_affine_rotation(rigid));
}

/* A body with no mesh of its own takes the colour of one of its first few descendants. */
static void put_color(const cairn_gltf *gltf, cairn_map_builder *map, uint32_t node)
{
    const uint32_t most = cairn_field(cairn_gltf_item(gltf, "nodes", node), "mesh") ? 1 : 16;
    const cairn_gltf_node *placed = &gltf->nodes.items[node];
    char color[sizeof "#rrggbb"];
    for (uint32_t i = placed->first; i < placed->end && i < placed->first + most; i++) {
        if (cairn_gltf_find_color(gltf, gltf->order.items[i], color)) {
            cairn_write_string(cairn_map_key(map, "color"), color);
            return;
        }
    }
}

cairn_map_builder cairn_gltf_open_body(cairn_gltf_level *level, uint32_t node, const char *type,
                                       bool is_extra)
{
    const cairn_affine frame = cairn_affine_rigid(&level->gltf->nodes.items[node].world);
    cairn_map_builder map = cairn_map_open(&level->bodies);
    cairn_gltf_put_name(level->gltf, &map, &level->body_names, node, is_extra);
    cairn_write_string(cairn_map_key(&map, "type"), type);
    cairn_gltf_put_pose(&map, &frame);
    put_color(level->gltf, &map, node);
    level->body_count++;
    return map;
}

void cairn_gltf_write_mesh(cairn_buffer *out, const cairn_triangle_mesh *mesh)
{
    const cairn_shape_def def = cairn_triangle_mesh_def(
        mesh, mesh->corners.count > 0 ? CAIRN_SHAPE_MESH : CAIRN_SHAPE_HULL);
    cairn_write_faceted_shape(out, &def);
}
