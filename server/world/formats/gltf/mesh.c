/* Meshes as triangles, in the pose that their default morph weights and their skins give them. */
#include "server/world/definition/parse_context.h"
#include "server/world/formats/gltf/document.h"

#include <stdio.h>
#include <string.h>

typedef enum primitive_mode {
    TRIANGLES = 4, /* the lower modes are points and lines, which have no surface */
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
} primitive_mode;

enum {
    WORK_PER_PRIMITIVE = 64,
    JOINTS_PER_SET = 4,
};

/* One node's mesh, while it is read. */
typedef struct mesh_reader {
    cairn_gltf *gltf;
    cairn_triangle_mesh *out;
    cairn_affine transform;         /* of a mesh with no skin */
    CAIRN_ARRAY(cairn_affine) skin; /* one for each joint */
    const msgpack_object *morph_weights;
    cairn_gltf_numbers positions, numbers, weights;
} mesh_reader;

static cairn_dvec3 vector_at(const cairn_gltf_numbers *numbers, size_t index)
{
    return (cairn_dvec3){numbers->items[3 * index], numbers->items[3 * index + 1],
                         numbers->items[3 * index + 2]};
}

/* One that has an element for each position. */
static bool read_attribute(mesh_reader *in, cairn_fields attributes, const char *key,
                           uint32_t width, cairn_gltf_numbers *numbers)
{
    return cairn_gltf_read_accessor(in->gltf, attributes, key, width, numbers) &&
           (numbers->count / width == in->positions.count / 3 ||
            cairn_refuse(attributes.error, "%s: must have an element for each vertex", key));
}

static bool apply_morphs(mesh_reader *in, cairn_fields targets)
{
    for (uint32_t i = 0; i < cairn_value_length(targets.map); i++) {
        const cairn_fields target = cairn_fields_item(targets, i);
        double weight = 0;
        cairn_value_to_real(cairn_value_at(in->morph_weights, i), &weight);
        if (weight == 0 || !cairn_field(target, "POSITION")) {
            continue;
        }
        if (!read_attribute(in, target, "POSITION", 3, &in->numbers)) {
            return cairn_fault_within(target.error, "targets[%u]", i);
        }
        for (uint32_t k = 0; k < in->positions.count; k++) {
            in->positions.items[k] += weight * in->numbers.items[k];
        }
    }
    return cairn_gltf_spend(in->gltf, cairn_value_length(targets.map));
}

/* Adds each joint's share to the vertices. */
static bool apply_skin(mesh_reader *in, cairn_fields attributes, cairn_vec3 *vertices)
{
    for (uint32_t set = 0;; set++) {
        char joints[sizeof "JOINTS_4294967295"];
        char weights[sizeof "WEIGHTS_4294967295"];
        snprintf(joints, sizeof joints, "JOINTS_%u", set);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
        if (!cairn_field(attributes, joints)) {
            return true;
        }
        if (!read_attribute(in, attributes, joints, JOINTS_PER_SET, &in->numbers) ||
            !read_attribute(in, attributes, weights, JOINTS_PER_SET, &in->weights)) {
            return false;
        }
        for (uint32_t i = 0; i < in->numbers.count; i++) {
            const double joint = in->numbers.items[i];
            if (joint < 0 || joint >= in->skin.count) {
                return cairn_refuse(attributes.error, "%s: the skin has no joint %g", joints,
                                    joint);
            }
            cairn_vec3 *vertex = &vertices[i / JOINTS_PER_SET];
            const cairn_dvec3 moved = cairn_affine_point(
                &in->skin.items[(uint32_t)joint], vector_at(&in->positions, i / JOINTS_PER_SET));
            *vertex =
                dvec3_round(dvec3_add_scaled(dvec3_from(*vertex), moved, in->weights.items[i]));
        }
    }
}

static bool append_vertices(mesh_reader *in, cairn_fields primitive)
{
    const cairn_fields attributes = cairn_fields_at(primitive, "attributes");
    if (!cairn_gltf_read_accessor(in->gltf, attributes, "POSITION", 3, &in->positions) ||
        !apply_morphs(in, cairn_fields_at(primitive, "targets"))) {
        return false;
    }
    const bool is_skinned = in->skin.count > 0 && cairn_field(attributes, "JOINTS_0");
    const uint32_t first = in->out->vertices.count;
    for (uint32_t i = 0; i < in->positions.count / 3; i++) {
        const cairn_dvec3 point = cairn_affine_point(&in->transform, vector_at(&in->positions, i));
        cairn_array_push(&in->out->vertices, is_skinned ? (cairn_vec3){0} : dvec3_round(point));
    }
    return !is_skinned || apply_skin(in, attributes, &in->out->vertices.items[first]);
}

/* Which of a primitive's indices is this corner of this triangle. */
static uint32_t corner_place(primitive_mode mode, uint32_t triangle, uint32_t corner)
{
    switch (mode) {
    case TRIANGLE_STRIP:
        return triangle + (triangle % 2 == 1 && corner > 0 ? 3 - corner : corner);
    case TRIANGLE_FAN:
        return corner == 2 ? 0 : triangle + corner + 1;
    default:
        return 3 * triangle + corner;
    }
}

static bool append_triangles(mesh_reader *in, cairn_fields primitive, primitive_mode mode,
                             uint32_t first_vertex)
{
    const uint32_t vertex_count = in->positions.count / 3;
    const bool is_indexed = cairn_field(primitive, "indices") != NULL;
    if (is_indexed && !cairn_gltf_read_accessor(in->gltf, primitive, "indices", 1, &in->numbers)) {
        return false;
    }
    const uint32_t count = is_indexed ? in->numbers.count : vertex_count;
    if (count < 3 || (mode == TRIANGLES && count % 3 != 0)) {
        return cairn_refuse(primitive.error, ": %u corners make no whole triangles", count);
    }
    const uint32_t triangles = mode == TRIANGLES ? count / 3 : count - 2;
    if (!cairn_limit_check("", (uint64_t)in->out->corners.count / 3 + triangles, "triangles",
                           in->gltf->host.limits->mesh_triangles, "max-mesh-triangles",
                           primitive.error)) {
        return false;
    }
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        const uint32_t place = corner_place(mode, i / 3, i % 3);
        const double index = is_indexed ? in->numbers.items[place] : place;
        if (index < 0 || index >= vertex_count || index != (uint32_t)index) {
            return cairn_refuse(primitive.error, "indices: there is no vertex %.10g among %u",
                                index, vertex_count);
        }
        cairn_array_push(&in->out->corners, first_vertex + (uint32_t)index);
    }
    return true;
}

/* A file may hold the plain vertices beside the compressed ones. */
static bool check_not_compressed(const cairn_gltf *gltf, cairn_fields primitive)
{
    uint64_t accessor = CAIRN_NO_INDEX;
    cairn_value_to_uint(cairn_field(cairn_fields_at(primitive, "attributes"), "POSITION"),
                        &accessor);
    return !cairn_gltf_extension(primitive, "KHR_draco_mesh_compression").map ||
           cairn_field(cairn_gltf_item(gltf, "accessors", (uint32_t)accessor), "bufferView") ||
           cairn_fail(gltf->error, CAIRN_ERROR_UNSUPPORTED,
                      ": KHR_draco_mesh_compression is not supported; export the file without it");
}

static bool append_primitive(mesh_reader *in, cairn_fields primitive)
{
    uint64_t mode = TRIANGLES;
    if (!cairn_fields_check_map(primitive) || !cairn_gltf_spend(in->gltf, WORK_PER_PRIMITIVE) ||
        !cairn_read_whole(primitive, "mode", 0, TRIANGLE_FAN, &mode) ||
        !check_not_compressed(in->gltf, primitive)) {
        return false;
    }
    if (mode < TRIANGLES || !cairn_field(cairn_fields_at(primitive, "attributes"), "POSITION")) {
        return true;
    }
    const uint32_t first_vertex = in->out->vertices.count;
    const uint32_t first_corner = in->out->corners.count;
    if (!append_vertices(in, primitive) ||
        !append_triangles(in, primitive, (primitive_mode)mode, first_vertex)) {
        return false;
    }
    cairn_triangle_mesh_compact(in->out, first_vertex, first_corner);
    if (cairn_affine_mirrors(&in->transform)) {
        cairn_triangle_mesh_flip(in->out, first_corner);
    }
    return true;
}

static bool read_skin(mesh_reader *in, cairn_fields skin, const cairn_affine *frame)
{
    const msgpack_object *joints = cairn_field(skin, "joints");
    const bool has_inverses = cairn_field(skin, "inverseBindMatrices") != NULL;
    if (!cairn_gltf_spend(in->gltf, (uint64_t)WORK_PER_PRIMITIVE * cairn_value_length(joints)) ||
        (has_inverses &&
         !cairn_gltf_read_accessor(in->gltf, skin, "inverseBindMatrices", 16, &in->numbers))) {
        return false;
    }
    for (uint32_t i = 0; i < cairn_value_length(joints); i++) {
        uint64_t node = 0;
        if (!cairn_value_to_uint(cairn_value_at(joints, i), &node) ||
            node >= in->gltf->nodes.count || (has_inverses && i >= in->numbers.count / 16)) {
            return cairn_refuse(skin.error, "joints[%u]: must be a node, and have a matrix", i);
        }
        const cairn_affine joint =
            cairn_affine_relative_to(&in->gltf->nodes.items[node].world, frame);
        const cairn_affine inverse =
            has_inverses ? cairn_affine_from_matrix(&in->numbers.items[16 * (size_t)i])
                         : CAIRN_AFFINE_IDENTITY;
        cairn_array_push(&in->skin, cairn_affine_mul(&joint, &inverse));
    }
    return true;
}

static bool append_node(mesh_reader *in, cairn_fields node, const cairn_affine *frame)
{
    const cairn_gltf *gltf = in->gltf;
    uint32_t index = 0;
    uint32_t skin = 0;
    if (!cairn_gltf_spend(in->gltf, 1) ||
        !cairn_gltf_read_index(node, "mesh", cairn_gltf_list(gltf, "meshes"), &index) ||
        !cairn_gltf_read_index(node, "skin", cairn_gltf_list(gltf, "skins"), &skin)) {
        return false;
    }
    if (cairn_gltf_extension(node, "EXT_mesh_gpu_instancing").map) {
        return cairn_fail(node.error, CAIRN_ERROR_UNSUPPORTED,
                          ": EXT_mesh_gpu_instancing is not supported; export the file without it");
    }
    if (skin != CAIRN_NO_INDEX && !read_skin(in, cairn_gltf_item(gltf, "skins", skin), frame)) {
        return cairn_fault_within(node.error, "skins[%u]", skin);
    }
    const cairn_fields mesh = cairn_gltf_item(gltf, "meshes", index);
    const cairn_fields primitives = cairn_fields_at(mesh, "primitives");
    in->morph_weights = cairn_field(cairn_field(node, "weights") ? node : mesh, "weights");
    for (uint32_t i = 0; i < cairn_value_length(primitives.map); i++) {
        if (!append_primitive(in, cairn_fields_item(primitives, i))) {
            return cairn_fault_within(node.error, "meshes[%u].primitives[%u]", index, i);
        }
    }
    return true;
}

bool cairn_gltf_append_mesh(cairn_gltf *gltf, uint32_t node, const cairn_affine *place,
                            const cairn_affine *frame, cairn_triangle_mesh *mesh)
{
    mesh_reader in = {
        .gltf = gltf, .out = mesh, .transform = cairn_affine_relative_to(place, frame)};
    const bool read = cairn_affine_is_collapsed(place) ||
                      append_node(&in, cairn_gltf_item(gltf, "nodes", node), frame);
    cairn_array_free(&in.skin);
    cairn_array_free(&in.positions);
    cairn_array_free(&in.numbers);
    cairn_array_free(&in.weights);
    return read;
}

/* The item of a list that `key` refers to, or else an absent one. */
static cairn_fields follow(const cairn_gltf *gltf, cairn_fields in, const char *key,
                           const char *list)
{
    uint64_t index = CAIRN_NO_INDEX;
    cairn_value_to_uint(cairn_field(in, key), &index);
    return cairn_gltf_item(gltf, list, index < CAIRN_NO_INDEX ? (uint32_t)index : CAIRN_NO_INDEX);
}

static bool is_named(cairn_fields in, cairn_text name)
{
    const cairn_text own = cairn_gltf_name(in);
    return own.size == name.size && memcmp(own.data, name.data, name.size) == 0;
}

static bool append_object(cairn_gltf *gltf, cairn_text object, bool by_mesh, bool *found,
                          cairn_triangle_mesh *mesh)
{
    uint32_t end = 0; /* of the nodes that were chosen so far */
    for (uint32_t i = 0; i < gltf->order.count; i++) {
        const uint32_t index = gltf->order.items[i];
        const cairn_gltf_node *node = &gltf->nodes.items[index];
        const cairn_fields in = cairn_gltf_item(gltf, "nodes", index);
        if (i >= end &&
            (object.size == 0
                 ? node->in_scene
                 : is_named(by_mesh ? follow(gltf, in, "mesh", "meshes") : in, object))) {
            end = by_mesh ? i + 1 : node->end;
            *found = true;
        }
        if (i < end &&
            !cairn_gltf_append_mesh(gltf, index, &node->world, &CAIRN_AFFINE_IDENTITY, mesh)) {
            return cairn_gltf_blame_node(gltf, index);
        }
    }
    return true;
}

bool cairn_gltf_read_triangles(cairn_gltf *gltf, cairn_text object, cairn_triangle_mesh *mesh,
                               cairn_error *error)
{
    gltf->error = error;
    gltf->work = 0;
    bool found = object.size == 0;
    if (!append_object(gltf, object, false, &found, mesh) ||
        (!found && !append_object(gltf, object, true, &found, mesh))) {
        return false;
    }
    if (!found) {
        return cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "it has no object named %s",
                          cairn_quote(object).text);
    }
    return mesh->corners.count > 0 ||
           cairn_refuse(error, "%s has no triangles",
                        object.size > 0 ? cairn_quote(object).text : "its scene");
}

/* glTF's factors are linear, and a scene's colours are sRGB. */
static unsigned srgb_of(double linear)
{
    const double share = cairn_dclamp(linear, 0, 1);
    return (unsigned)lround(
        UINT8_MAX * (share <= 0.0031308 ? 12.92 * share : 1.055 * pow(share, 1 / 2.4) - 0.055));
}

bool cairn_gltf_find_color(const cairn_gltf *gltf, uint32_t node, char color[sizeof "#rrggbb"])
{
    const cairn_fields primitives = cairn_fields_at(
        follow(gltf, cairn_gltf_item(gltf, "nodes", node), "mesh", "meshes"), "primitives");
    uint64_t most = 0;
    for (uint32_t i = 0; i < cairn_value_length(primitives.map); i++) {
        const cairn_fields primitive = cairn_fields_item(primitives, i);
        const cairn_fields corners =
            cairn_field(primitive, "indices")
                ? follow(gltf, primitive, "indices", "accessors")
                : follow(gltf, cairn_fields_at(primitive, "attributes"), "POSITION", "accessors");
        const cairn_fields material = cairn_fields_at(
            follow(gltf, primitive, "material", "materials"), "pbrMetallicRoughness");
        uint64_t count = 0;
        cairn_quat rgba;
        if (cairn_value_to_uint(cairn_field(corners, "count"), &count) && count > most &&
            cairn_value_to_quat(cairn_field(material, "baseColorFactor"), &rgba)) {
            most = count;
            snprintf(color, sizeof "#rrggbb", "#%06x",
                     (srgb_of(rgba.x) << 16 | srgb_of(rgba.y) << 8 | srgb_of(rgba.z)) & 0xffffff);
        }
    }
    return most > 0;
}
