/* The tree of nodes. It may be as deep as it is large, so nothing here recurses. */
#include "server/world/definition/parse_context.h"
#include "server/world/formats/gltf/document.h"

static bool read_transform(cairn_fields in, cairn_affine *local)
{
    if (cairn_field(in, "matrix")) {
        double matrix[16] = {0};
        const bool read = cairn_read_reals(in, "matrix", 16, matrix);
        *local = cairn_affine_from_matrix(matrix);
        return read;
    }
    cairn_dvec3 translation = {0};
    cairn_dvec3 scale = {1, 1, 1};
    double rotation[4] = {0, 0, 0, 1};
    if (!cairn_gltf_read_vector(in, "translation", &translation) ||
        !cairn_gltf_read_vector(in, "scale", &scale) ||
        !cairn_read_rotation(in, "rotation", &(cairn_quat){0}) ||
        !cairn_read_reals(in, "rotation", 4, rotation)) {
        return false;
    }
    *local = cairn_affine_compose(translation, rotation, scale);
    return true;
}

static bool node_in_list(const cairn_gltf *gltf, cairn_fields in, const char *key, uint32_t place,
                         uint32_t *node)
{
    uint64_t index = 0;
    if (!cairn_value_to_uint(cairn_value_at(cairn_field(in, key), place), &index) ||
        index >= gltf->nodes.count) {
        return cairn_refuse(in.error, "%s[%u]: must be the index of a node", key, place);
    }
    *node = (uint32_t)index;
    return true;
}

static bool read_node(cairn_gltf *gltf, uint32_t index)
{
    const cairn_fields in = cairn_gltf_item(gltf, "nodes", index);
    uint32_t count = 0;
    if (!cairn_fields_check_map(in) || !read_transform(in, &gltf->nodes.items[index].local) ||
        !cairn_read_list(in, "children", &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t child = 0;
        if (!node_in_list(gltf, in, "children", i, &child)) {
            return false;
        }
        if (gltf->nodes.items[child].parent != CAIRN_NO_INDEX) {
            return cairn_refuse(in.error, "children[%u]: node %u has a parent already", i, child);
        }
        gltf->nodes.items[child].parent = index;
    }
    return true;
}

static void place_tree(cairn_gltf *gltf, uint32_t root, cairn_index_array *stack)
{
    cairn_array_push(stack, root);
    while (stack->count > 0) {
        const uint32_t index = cairn_array_pop(stack);
        cairn_gltf_node *node = &gltf->nodes.items[index];
        node->world = index == root
                          ? node->local
                          : cairn_affine_mul(&gltf->nodes.items[node->parent].world, &node->local);
        node->first = gltf->order.count;
        node->end = node->first + 1;
        cairn_array_push(&gltf->order, index);
        const cairn_fields in = cairn_gltf_item(gltf, "nodes", index);
        for (uint32_t i = cairn_value_length(cairn_field(in, "children")); i-- > 0;) {
            uint32_t child = 0;
            node_in_list(gltf, in, "children", i, &child);
            cairn_array_push(stack, child);
        }
    }
}

/* A node that no root reaches is in a cycle, or below one. */
static bool place_nodes(cairn_gltf *gltf)
{
    cairn_gltf_node *nodes = gltf->nodes.items;
    cairn_index_array stack = {0};
    for (uint32_t i = 0; i < gltf->nodes.count; i++) {
        if (nodes[i].parent == CAIRN_NO_INDEX) {
            place_tree(gltf, i, &stack);
        }
    }
    cairn_array_free(&stack);
    for (uint32_t i = gltf->order.count; i-- > 0;) {
        const cairn_gltf_node *node = &nodes[gltf->order.items[i]];
        if (node->parent != CAIRN_NO_INDEX && nodes[node->parent].end < node->end) {
            nodes[node->parent].end = node->end;
        }
    }
    return gltf->order.count == gltf->nodes.count ||
           cairn_refuse(gltf->error, "nodes: their children form a cycle");
}

/* A file with no scenes shows all of its nodes. */
static bool mark_scene(cairn_gltf *gltf)
{
    uint32_t index = 0;
    if (!cairn_gltf_read_index((cairn_fields){&gltf->json.root, gltf->error}, "scene",
                               cairn_gltf_list(gltf, "scenes"), &index)) {
        return false;
    }
    index = index == CAIRN_NO_INDEX ? 0 : index;
    const cairn_fields scene = cairn_gltf_item(gltf, "scenes", index);
    for (uint32_t i = 0; i < cairn_value_length(cairn_field(scene, "nodes")); i++) {
        uint32_t root = 0;
        if (!node_in_list(gltf, scene, "nodes", i, &root)) {
            return cairn_fault_within(gltf->error, "scenes[%u]", index);
        }
        gltf->nodes.items[root].in_scene = true;
    }
    for (uint32_t i = 0; i < gltf->order.count; i++) {
        cairn_gltf_node *node = &gltf->nodes.items[gltf->order.items[i]];
        node->in_scene |=
            node->parent == CAIRN_NO_INDEX ? !scene.map : gltf->nodes.items[node->parent].in_scene;
    }
    return true;
}

bool cairn_gltf_read_nodes(cairn_gltf *gltf)
{
    const uint64_t nodes_per_body = 4; /* its own, its collider's, and the two ends of a joint */
    uint32_t count = 0;
    if (!cairn_read_list((cairn_fields){&gltf->json.root, gltf->error}, "nodes", &count) ||
        !cairn_limit_check("nodes", count, "nodes", nodes_per_body * gltf->host.limits->bodies,
                           "max-bodies", gltf->error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(&gltf->nodes, (cairn_gltf_node){.parent = CAIRN_NO_INDEX});
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!read_node(gltf, i)) {
            return cairn_gltf_blame_node(gltf, i);
        }
    }
    return place_nodes(gltf) && mark_scene(gltf);
}
