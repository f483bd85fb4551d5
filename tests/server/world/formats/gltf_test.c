#include "tests/server/world/formats/levels.h"

#include "common/math/random.h"
#include "server/world/formats/triangle_mesh.h"

#include <sys/stat.h>
#include <unistd.h>

/* A square from -1 to 1 in the plane y = 0, with a word of padding after each corner. */
static const struct {
    float corners[4][4];
    uint32_t wide[6];
    uint16_t narrow[6];
    uint8_t fan[4];
    float raised[3];
} DATA = {{{-1, 0, -1}, {-1, 0, 1}, {1, 0, -1}, {1, 0, 1}},
          {0, 1, 2, 2, 1, 3},
          {0, 1, 2, 2, 1, 3},
          {3, 2, 0, 1},
          {1, 4, 1}};

#define SQUARE "{'attributes': {'POSITION': 0}, 'indices': 1, 'material': 0}"
#define SPARSE                                                                                     \
    "'sparse': {'count': 1, 'indices': {'bufferView': 1, 'byteOffset': 36, 'componentType': "      \
    "5121}, 'values': {'bufferView': 1, 'byteOffset': 40}}"
#define ONE_NODE "{'mesh': 0}"
#define BESIDE "'uri': 'data.bin',"

static cairn_buffer level_text(const char *nodes, const char *primitive, const char *uri)
{
    cairn_buffer text = {0};
    cairn_buffer_printf(
        &text,
        "{'asset': {'version': '2.0'}, 'nodes': [%s], 'meshes': [{'name': 'tile', 'primitives': "
        "[%s]}],"
        "'materials': [{'pbrMetallicRoughness': {'baseColorFactor': [1, 0.2159, 0, 1]}}],"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"
        "{'bufferView': 1, 'componentType': 5125, 'count': 6, 'type': 'SCALAR'},"
        "{'bufferView': 1, 'byteOffset': 24, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'},"
        "{'bufferView': 1, 'byteOffset': 36, 'componentType': 5121, 'count': 4, 'type': 'SCALAR'},"
        "{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3', " SPARSE "},"
        "{'bufferView': 0, 'componentType': 5126, 'count': 5, 'type': 'VEC3'},"
        "{'componentType': 5126, 'count': 4000000000, 'type': 'VEC3'},"
        "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 64, 'byteStride': 16}, {'buffer': 0, "
        "'byteOffset': 64, 'byteLength': 52}],"
        "'buffers': [{%s 'byteLength': 116}]}",
        nodes, primitive, uri);
    return text;
}

static const char *write_level(cairn_scratch *scratch, const char *name, const char *nodes,
                               const char *primitive, const char *uri)
{
    cairn_buffer text = level_text(nodes, primitive, uri);
    cairn_scratch_bytes(scratch, "data.bin", &DATA, sizeof DATA);
    const char *path = level_write(scratch, name, cairn_buffer_text(&text));
    cairn_buffer_free(&text);
    return path;
}

Test(gltf, each_way_to_list_a_squares_triangles_gives_it_facing_up)
{
    static const char *const PRIMITIVES[] = {
        SQUARE, "{'attributes': {'POSITION': 0}, 'indices': 2}",
        "{'attributes': {'POSITION': 0}, 'indices': 3, 'mode': 6}",
        "{'attributes': {'POSITION': 0}, 'mode': 5}, {'attributes': {'POSITION': 4}, 'mode': 1}"};
    cairn_scratch scratch = {0};
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(PRIMITIVES); i++) {
        rig test = level_open(write_level(&scratch, "a.gltf",
                                          i % 2 ? "{'mesh': 0, 'scale': [1, 1, -1]}" : ONE_NODE,
                                          PRIMITIVES[i / 2], BESIDE));
        const msgpack_object *shape = rig_at(rig_do(&test, "{'op': 'export'}"), "bodies.0.shape");
        cr_assert_eq(cairn_value_length(rig_at(shape, "triangles")), 2);
        for (uint32_t k = 0; k < 2; k++) {
            cairn_vec3 p[3];
            for (uint32_t corner = 0; corner < 3; corner++) {
                const uint64_t index =
                    cairn_value_at(cairn_value_at(rig_at(shape, "triangles"), k), corner)->via.u64;
                cr_assert(cairn_value_to_vec3(
                    cairn_value_at(rig_at(shape, "vertices"), (uint32_t)index), &p[corner]));
            }
            cr_assert_eq(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])).y, 4, "case %zu",
                         i);
        }
        rig_close(&test);
    }
    cairn_scratch_free(&scratch);
}

Test(gltf, sparse_values_and_morph_weights_move_vertices)
{
    cairn_scratch scratch = {0};
    rig test = level_open(write_level(&scratch, "a.gltf", ONE_NODE,
                                      "{'attributes': {'POSITION': 4}, 'indices': 1}", BESIDE));
    rig_expect_near(level_height(&test, 0.5, 0.5), 2, 1e-5);
    rig_close(&test);
    test = level_open(write_level(
        &scratch, "a.gltf", "{'mesh': 0, 'weights': [0.5]}",
        "{'attributes': {'POSITION': 0}, 'indices': 1, 'targets': [{'POSITION': 4}]}", BESIDE));
    rig_expect_near(level_height(&test, 0.75, 0.75), 1, 1e-5);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

#define HOUSE                                                                                      \
    "{'name': 'house', 'matrix': [0,0,-2,0, 0,2,0,0, 2,0,0,0, 10,0,0,1], 'children': [1]},"        \
    "{'name': 'shelf', 'translation': [3, 1.5, 0], 'scale': [-1, 1, 1], 'mesh': 0},"               \
    "{'name': 'shelf', 'mesh': 0}, {'name': 'off', 'mesh': 0, 'scale': [0, 0, 0]}"

Test(gltf, each_node_is_a_static_body_with_its_name_place_and_colour)
{
    cairn_scratch scratch = {0};
    rig test = level_open(write_level(&scratch, "a.gltf", HOUSE, SQUARE, BESIDE));
    cairn_scratch_free(&scratch);
    rig restored = rig_restore(&test);
    rig_do(&restored, "{'op': 'reset'}");
    rig_expect_near(level_height(&restored, 11.9, -7.9), 3, 1e-5);
    rig_expect_near(rig_get(&restored, "shelf", "position.2"), -6, 1e-5);
    const msgpack_object *bodies = rig_at(rig_do(&restored, "{'op': 'export'}"), "bodies");
    cr_assert_eq(cairn_value_length(bodies), 2);
    rig_expect_json(rig_at(bodies, "1.name"), "'shelf.2'");
    rig_expect_json(rig_at(bodies, "1.type"), "'static'");
    rig_expect_json(rig_at(bodies, "1.color"), "'#ff8000'");
    rig_close(&restored);
    rig_close(&test);
}

Test(gltf, a_glb_holds_its_own_buffer_and_no_cut_of_it_loads)
{
    cairn_scratch scratch = {0};
    cairn_buffer text = level_text(HOUSE, SQUARE, "");
    cairn_buffer json = rig_requote(cairn_buffer_text(&text));
    const uint32_t size = (uint32_t)json.size;
    cairn_buffer glb = {0};
    cairn_buffer_append(
        &glb,
        (const uint32_t[]){0x46546c67, 2, 28 + size + (uint32_t)sizeof DATA, size, 0x4e4f534a}, 20);
    cairn_buffer_append(&glb, json.data, size);
    cairn_buffer_append(&glb, (const uint32_t[]){sizeof DATA, 0x004e4942}, 8);
    cairn_buffer_append(&glb, &DATA, sizeof DATA);
    rig test = level_open(cairn_scratch_bytes(&scratch, "level", glb.data, glb.size));
    rig_expect_near(level_height(&test, 10, -6), 3, 1e-5);
    for (size_t cut = 4; cut < glb.size; cut += 97) {
        level_expect_fault(cairn_scratch_bytes(&scratch, "level", glb.data, cut), "is cut off");
    }
    rig_close(&test);
    cairn_buffer_free(&glb);
    cairn_buffer_free(&json);
    cairn_buffer_free(&text);
    cairn_scratch_free(&scratch);
}

Test(gltf, a_shape_picks_an_object_and_scales_it)
{
    cairn_scratch scratch = {0};
    write_level(&scratch, "a.gltf", HOUSE, "{'attributes': {'POSITION': 4}, 'indices': 1}", BESIDE);
    cairn_scratch_text(&scratch, "b.obj",
                       "o far\nv 0 90 0\nv 1 90 0\nv 0 90 1\nf 1 2 3\no near one\nv 0 1 0\nv 9 1 "
                       "0\nv 0 1 9\nf 4 6 5\n");
    rig test = level_open(level_write(&scratch, "scene.json",
                                      "{'bodies': [{'type': 'static', 'shape': {'type': 'mesh', "
                                      "'file': 'a.gltf', 'object': 'house', 'scale': 2}},"
                                      "{'type': 'static', 'shape': {'type': 'mesh', 'file': "
                                      "'b.obj', 'object': 'near one', 'scale': [1, -3, 1]}},"
                                      "{'position': [100, 0, 0], 'shape': {'type': 'hull', 'file': "
                                      "'a.gltf', 'object': 'tile'}}]}"));
    rig restored = rig_restore(&test);
    rig_expect_near(level_height(&restored, 17, -15), 6, 1e-5);
    rig_expect_near(level_height(&restored, 0.2, 0.2), -3, 1e-5);
    cr_assert_gt(level_height(&restored, 105, -3), 1, "the hull spans both shelves");
    level_expect_fault(
        level_write(
            &scratch, "scene.json",
            "{'bodies': [{'shape': {'type': 'hull', 'file': 'a.gltf', 'object': 'attic'}}]}"),
        "file: 'a.gltf': it has no object named 'attic'");
    rig_close(&restored);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(gltf, a_hull_of_many_points_keeps_all_its_corners_or_says_that_it_cannot)
{
    cairn_random random = {1};
    cairn_triangle_mesh cube = {0};
    cairn_triangle_mesh ball = {0};
    for (uint32_t i = 0; i < 3000; i++) {
        const cairn_vec3 inner = {(float)cairn_random_between(&random, -1, 1),
                                  (float)cairn_random_between(&random, -1, 1),
                                  (float)cairn_random_between(&random, -1, 1)};
        const cairn_vec3 corner = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        cairn_array_push(&cube.vertices, i >= 2000 && i < 2008 ? corner : inner);
        cairn_array_push(&ball.vertices, vec3_normalize_or(inner, corner));
    }
    cr_assert(cairn_triangle_mesh_keep_hull(&cube, 64));
    cr_assert_eq(cube.vertices.count, 8);
    cr_assert_not(cairn_triangle_mesh_keep_hull(&ball, 64));
    cr_assert_eq(ball.vertices.count, 64);
    cairn_triangle_mesh_free(&cube);
    cairn_triangle_mesh_free(&ball);
}

Test(gltf, a_buffer_must_be_in_or_below_its_folder)
{
    static const char *const OUTSIDE[] = {"'uri': '../data.bin',",    "'uri': '%2e%2E%2fdata.bin',",
                                          "'uri': '..\\\\data.bin',", "'uri': 'in/../../data.bin',",
                                          "'uri': '/data.bin',",      "'uri': 'file:data.bin',",
                                          "'uri': 'a b.bin%00',",     "'uri': 'link.bin',",
                                          "'uri': 'up/data.bin',",    "'uri': 'pipe',"};
    cairn_scratch scratch = {0};
    cr_assert_eq(mkdir(cairn_scratch_path(&scratch, "data"), 0700), 0);
    cr_assert_eq(mkdir(cairn_scratch_path(&scratch, "data/in"), 0700), 0);
    cr_assert_eq(symlink("../data.bin", cairn_scratch_path(&scratch, "data/link.bin")), 0);
    cr_assert_eq(symlink("..", cairn_scratch_path(&scratch, "data/up")), 0);
    cr_assert_eq(mkfifo(cairn_scratch_path(&scratch, "data/pipe"), 0600), 0);
    cairn_scratch_bytes(&scratch, "data/in/a b.bin", &DATA, sizeof DATA);
    const char *scene = level_write(
        &scratch, "scene.json",
        "{'bodies': [{'type': 'static', 'shape': {'type': 'mesh', 'file': 'data/a.gltf'}}]}");
    for (size_t i = 0; i < CAIRN_COUNT_OF(OUTSIDE); i++) {
        level_expect_fault(write_level(&scratch, "data/a.gltf", ONE_NODE, SQUARE, OUTSIDE[i]),
                           "outside the folder");
        level_expect_fault(scene, "outside the folder");
    }
    write_level(&scratch, "data/a.gltf", ONE_NODE, SQUARE, "'uri': './in/a%20b.bin',");
    rig test = level_open(scene);
    rig_expect_near(level_height(&test, 0, 0), 0, 1e-6);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(gltf, faults_are_named)
{
    static const char *const CASES[][4] = {
        {"{'children': [1]}, {'children': [0]}", SQUARE, BESIDE, "form a cycle"},
        {"{'children': [1, 1]}, {}", SQUARE, BESIDE, "node 1 has a parent already"},
        {"{'name': 'x', 'mesh': 7}", SQUARE, BESIDE,
         "in 'x': nodes[0].mesh: the file has none with the index 7"},
        {"{'name': 'x', 'mesh': 0, 'translation': [1e6, 0, 0]}", SQUARE, BESIDE,
         "in 'x': bodies[0].position"},
        {"{}", SQUARE, BESIDE, "has no triangles"},
        {ONE_NODE, "{'attributes': {'POSITION': 5}}", BESIDE, "accessors[5]: runs past the end"},
        {ONE_NODE, "{'attributes': {'POSITION': 6}}", BESIDE, "--max-mesh-triangles"},
        {ONE_NODE, "{'attributes': {'POSITION': 7}, 'indices': 1}", BESIDE,
         "there is no vertex 3 among 3"},
        {ONE_NODE,
         "{'attributes': {'POSITION': 6}, 'extensions': {'KHR_draco_mesh_compression': {}}}",
         BESIDE, "KHR_draco_mesh_compression is not"},
        {ONE_NODE, SQUARE, "'uri': 'data:;base64,AAAAAAA=',", "there are only 5 bytes"},
        {ONE_NODE, SQUARE, "'uri': 'data:;base64,A*AA',", "is not base64"},
        {ONE_NODE, SQUARE, "'uri': 'gone.bin',", "cannot find 'gone.bin'"},
    };
    cairn_scratch scratch = {0};
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        level_expect_fault(write_level(&scratch, "a.gltf", CASES[i][0], CASES[i][1], CASES[i][2]),
                           CASES[i][3]);
    }
    level_expect_fault(level_write(&scratch, "a.gltf", "{'asset': {'version': '1.0'}}"),
                       "only glTF 2");
    level_expect_fault(level_write(&scratch, "a.gltf",
                                   "{'asset': {'version': '2.0'}, 'extensionsRequired': "
                                   "['KHR_materials_unlit', 'EXT_meshopt_compression']}"),
                       "'EXT_meshopt_compression' is not supported");
    cairn_scratch_free(&scratch);
}
