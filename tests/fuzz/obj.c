/* A Wavefront OBJ file. One that is accepted has whole triangles over finite vertices. */
#include "server/world/formats/obj.h"
#include "tests/fuzz/driver.h"

enum {
    MAX_TRIANGLES = 256
};

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    cairn_fuzz_add_file(corpus, "ramp.obj");
}

static void check_mesh(const cairn_triangle_mesh *obj)
{
    CAIRN_FUZZ_REQUIRE(obj->corners.count % 3 == 0 && obj->corners.count <= 3 * MAX_TRIANGLES);
    for (uint32_t i = 0; i < obj->corners.count; i++) {
        CAIRN_FUZZ_REQUIRE(obj->corners.items[i] < obj->vertices.count);
        CAIRN_FUZZ_REQUIRE(vec3_is_finite(obj->vertices.items[obj->corners.items[i]]));
    }
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_triangle_mesh obj = {0};
    cairn_error error = {0};
    if (cairn_obj_parse(&obj, input, cairn_text_of(input.size % 2 ? "ramp" : NULL), MAX_TRIANGLES,
                        &error)) {
        check_mesh(&obj);
    } else {
        cairn_fuzz_check_error(&error);
    }
    cairn_triangle_mesh_free(&obj);
}
