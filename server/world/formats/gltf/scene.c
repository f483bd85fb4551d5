/* A whole file as a scene: the bodies that its physics describes, or else one for each mesh. */
#include "server/world/formats/gltf/level.h"

#include "proto/value/document.h"
#include "server/world/definition/parse_context.h"

#include <string.h>

static bool has_area(const cairn_triangle_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->corners.count; i += 3) {
        const uint32_t *corners = &mesh->corners.items[i];
        const cairn_vec3 *points = mesh->vertices.items;
        if (!vec3_is_zero(vec3_cross(vec3_sub(points[corners[1]], points[corners[0]]),
                                     vec3_sub(points[corners[2]], points[corners[0]])))) {
            return true;
        }
    }
    return false;
}

static bool write_static_mesh(cairn_gltf_level *level, uint32_t index)
{
    const cairn_gltf_node *node = &level->gltf->nodes.items[index];
    const cairn_affine frame = cairn_affine_rigid(&node->world);
    cairn_triangle_mesh mesh = {0};
    const bool read =
        !node->in_scene || cairn_gltf_append_mesh(level->gltf, index, &node->world, &frame, &mesh);
    if (read && has_area(&mesh)) {
        cairn_map_builder map = cairn_gltf_open_body(level, index, "static", false);
        cairn_gltf_write_mesh(cairn_map_key(&map, "shape"), &mesh);
        cairn_map_close(&map);
    }
    cairn_triangle_mesh_free(&mesh);
    return read;
}

/* Gives whether any node has physics. */
static bool find_members(cairn_gltf_level *level)
{
    const cairn_gltf *gltf = level->gltf;
    bool has_physics = false;
    for (uint32_t i = 0; i < gltf->order.count; i++) {
        const uint32_t node = gltf->order.items[i];
        const uint32_t parent = gltf->nodes.items[node].parent;
        cairn_gltf_membership member = parent == CAIRN_NO_INDEX
                                           ? (cairn_gltf_membership){CAIRN_NO_INDEX, CAIRN_NO_INDEX}
                                           : level->members[parent];
        if (cairn_gltf_physics(gltf, node, "motion").map) {
            member.motion_node = member.body_node = node;
        } else if (member.motion_node == CAIRN_NO_INDEX &&
                   cairn_gltf_physics(gltf, node, "collider").map) {
            member.body_node = node;
        }
        level->members[node] = member;
        has_physics |= member.body_node == node || cairn_gltf_physics(gltf, node, "trigger").map;
    }
    return has_physics;
}

/* So that a name which is made unique never takes one that the file has. */
static void reserve_names(cairn_gltf_level *level, bool has_physics)
{
    const cairn_gltf *gltf = level->gltf;
    for (uint32_t node = 0; node < gltf->nodes.count; node++) {
        if (has_physics ? level->members[node].body_node == node ||
                              cairn_gltf_physics(gltf, node, "trigger").map
                        : gltf->nodes.items[node].in_scene &&
                              cairn_field(cairn_gltf_item(gltf, "nodes", node), "mesh")) {
            cairn_gltf_reserve_name(gltf, &level->body_names, node);
        }
        if (cairn_gltf_physics(gltf, node, "joint").map) {
            cairn_gltf_reserve_name(gltf, &level->joint_names, node);
        }
    }
}

static bool write_nodes(cairn_gltf_level *level, bool (*write)(cairn_gltf_level *, uint32_t))
{
    const cairn_gltf *gltf = level->gltf;
    for (uint32_t node = 0; node < gltf->nodes.count; node++) {
        if (!write(level, node) || !cairn_limit_check("", level->bodies.size, "bytes of bodies",
                                                      gltf->host.limits->definition_bytes,
                                                      "max-definition-bytes", gltf->error)) {
            return cairn_gltf_blame_node(gltf, node);
        }
    }
    return true;
}

static bool write_level(cairn_gltf_level *level, cairn_buffer *scene)
{
    const bool has_physics = find_members(level);
    reserve_names(level, has_physics);
    if (has_physics ? !write_nodes(level, cairn_gltf_write_bodies) ||
                          !write_nodes(level, cairn_gltf_write_joints)
                    : !write_nodes(level, write_static_mesh)) {
        return false;
    }
    if (level->body_count == 0) {
        return cairn_refuse(level->gltf->error, "its scene has no triangles and no colliders");
    }
    cairn_map_builder map = cairn_map_open(scene);
    cairn_write_array(cairn_map_key(&map, "bodies"), level->body_count);
    cairn_buffer_append(scene, level->bodies.data, level->bodies.size);
    if (level->joint_count > 0) {
        cairn_write_array(cairn_map_key(&map, "joints"), level->joint_count);
        cairn_buffer_append(scene, level->joints.data, level->joints.size);
    }
    cairn_map_close(&map);
    return true;
}

bool cairn_gltf_write_scene(cairn_gltf *gltf, cairn_buffer *scene, cairn_error *error)
{
    gltf->error = error;
    gltf->work = 0;
    cairn_gltf_level level = {
        .gltf = gltf,
        .members = cairn_allocate((size_t)gltf->nodes.count + 1, sizeof *level.members)};
    const bool written = write_level(&level, scene);
    free(level.members);
    cairn_buffer_free(&level.bodies);
    cairn_buffer_free(&level.joints);
    cairn_index_map_free(&level.body_names);
    cairn_index_map_free(&level.joint_names);
    cairn_array_free(&level.systems);
    return written;
}

void cairn_gltf_name_fault(cairn_bytes scene, cairn_error *error)
{
    const char *list = error->message[0] == 'b' ? "bodies" : "joints";
    cairn_document document;
    if (strncmp(error->message, list, strlen(list)) != 0 || error->message[strlen(list)] != '[' ||
        !cairn_document_parse(scene, CAIRN_DOCUMENT_ANY_SIZE, &document, &(cairn_error){0})) {
        return;
    }
    const uint32_t index = (uint32_t)strtoul(error->message + strlen(list) + 1, NULL, 10);
    const cairn_text name = cairn_gltf_name(
        (cairn_fields){cairn_value_at(cairn_value_find(&document.root, list), index), error});
    if (name.size > 0) {
        cairn_error_prefix(error, "in %s: ", cairn_quote(name).text);
    }
    cairn_document_free(&document);
}
