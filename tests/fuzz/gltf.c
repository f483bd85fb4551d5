/* A glTF or GLB file. Its triangles are whole, it reaches for no file outside its folder, and a
 * scene that it gives also runs. */
#include "server/world/formats/gltf/gltf.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Most edits of JSON only break its syntax, so three in four change a digit and no more. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    for (size_t i = 0; seed % 4 != 0 && i < size; i++) {
        uint8_t *digit = &data[(seed / 40 + i) % size];
        if (*digit >= '0' && *digit <= '9') {
            *digit = (uint8_t)('0' + seed / 4 % 10);
            return size;
        }
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    cairn_buffer text = cairn_fuzz_read("level.gltf");
    const uint32_t size = (uint32_t)text.size;
    const uint32_t head[] = {0x46546c67, 2, size + 32, size, 0x4e4f534a};
    const uint32_t tail[] = {4, 0x004e4942, 0};
    cairn_buffer glb = {0};
    cairn_buffer_append(&glb, head, sizeof head);
    cairn_buffer_append(&glb, text.data, text.size);
    cairn_buffer_append(&glb, tail, sizeof tail);
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&text));
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&glb));
    cairn_buffer_free(&glb);
    cairn_buffer_free(&text);
}

static bool read_file(void *context, cairn_text path, cairn_bytes *content, cairn_error *error)
{
    static const uint8_t ZEROS[128];
    (void)context;
    (void)error;
    CAIRN_FUZZ_REQUIRE(path.data[0] != '/' && strncmp(path.data, "../", 3) != 0);
    *content = (cairn_bytes){ZEROS, sizeof ZEROS};
    return true;
}

static void check_triangles(cairn_gltf *gltf, const cairn_world_limits *limits)
{
    cairn_triangle_mesh mesh = {0};
    cairn_error error = {0};
    if (cairn_gltf_read_triangles(gltf, (cairn_text){0}, &mesh, &error)) {
        CAIRN_FUZZ_REQUIRE(mesh.corners.count % 3 == 0 &&
                           mesh.corners.count / 3 <= limits->mesh_triangles);
        for (uint32_t i = 0; i < mesh.corners.count; i++) {
            CAIRN_FUZZ_REQUIRE(mesh.corners.items[i] < mesh.vertices.count);
        }
        cairn_triangle_mesh_keep_hull(&mesh, 8);
    } else {
        cairn_fuzz_check_error(&error);
    }
    cairn_triangle_mesh_free(&mesh);
}

static void check_scene(cairn_gltf *gltf, const cairn_world_config *config)
{
    cairn_buffer scene = {0};
    cairn_error error = {0};
    cairn_world *world = cairn_gltf_write_scene(gltf, &scene, &error)
                             ? cairn_world_load_map(cairn_buffer_bytes(&scene), config, &error)
                             : NULL;
    if (world) {
        cairn_fuzz_exercise(world, 1);
        cairn_world_destroy(world);
    } else {
        cairn_fuzz_check_error(&error);
    }
    cairn_buffer_free(&scene);
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_world_config config = cairn_fuzz_config();
    config.limits.mesh_triangles = 256;
    cairn_error error = {0};
    cairn_gltf *gltf =
        cairn_gltf_open(input, (cairn_gltf_host){&config.limits, NULL, read_file}, &error);
    if (gltf) {
        check_triangles(gltf, &config.limits);
        check_scene(gltf, &config);
    } else {
        cairn_fuzz_check_error(&error);
    }
    cairn_gltf_close(gltf);
}
