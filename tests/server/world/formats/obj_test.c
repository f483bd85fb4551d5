#include "server/world/formats/obj.h"

#include "common/math/random.h"
#include "tests/server/world/rig.h"

#include <string.h>

static bool parse(cairn_triangle_mesh *obj, const char *text, uint64_t max_triangles,
                  cairn_error *error)
{
    return cairn_obj_parse(obj, (cairn_bytes){(const uint8_t *)text, strlen(text)}, (cairn_text){0},
                           max_triangles, error);
}

/* The area seen from above. Fails if a triangle faces down. */
static double upward_area(const char *text, uint32_t triangles)
{
    cairn_triangle_mesh obj = {0};
    cairn_error error;
    cr_assert(parse(&obj, text, 1000, &error), "%s", error.message);
    cr_assert_eq(obj.corners.count, 3 * triangles);
    double area = 0;
    for (uint32_t i = 0; i < obj.corners.count; i += 3) {
        const cairn_vec3 *v = obj.vertices.items;
        const uint32_t *c = &obj.corners.items[i];
        const float twice = vec3_cross(vec3_sub(v[c[1]], v[c[0]]), vec3_sub(v[c[2]], v[c[0]])).y;
        cr_assert_geq(twice, 0);
        area += twice / 2;
    }
    cairn_triangle_mesh_free(&obj);
    return area;
}

Test(obj, reads_what_blender_writes)
{
    const char *text = "# Blender 4.2 C:\\models\\\r\nmtllib two planes.mtl\r\no Plane\r\n"
                       "v -1.000000 0.000000 1.000000 0.8 0.8 0.8\r\nv 1.0 -0.0 +1.0\r\n"
                       "v -1 0 -1e0\r\nv\t1 0 -1\r\nvn -0.0000 1.0000 -0.0000\r\nvt 0.0 0.0\r\n"
                       "s 0\r\nusemtl Mat\xe9riau\r\nf 1/1/1 2/1/1 4/1/1 3/1/1\r\n\r\n"
                       "o Plane.001\r\nv 5 0 0\r\nv 5 0 1\r\nv 6 0 0\r\nl 5 6\r\n"
                       "f -3//1 -2//1 \\\r\n -1//1 # the last";
    cr_assert_eq(upward_area(text, 3), 4.5);
}

Test(obj, cuts_a_concave_face_within_its_outline)
{
    cairn_random random = {7};
    for (uint32_t corners = 4; corners < 60; corners++) {
        cairn_buffer text = {0};
        double radii[60];
        const double turn = 2 * M_PI / corners;
        for (uint32_t i = 0; i < corners; i++) {
            radii[i] = cairn_random_between(&random, 0.2, 2);
            cairn_buffer_printf(&text, "v %f 0 %f\n", radii[i] * sin(i * turn),
                                radii[i] * cos(i * turn));
        }
        double area = 0;
        for (uint32_t i = 0; i < corners; i++) {
            area += radii[i] * radii[(i + 1) % corners] * sin(turn) / 2;
            cairn_buffer_printf(&text, "%s %u", i == 0 ? "f" : "", i + 1);
        }
        rig_expect_near(upward_area(cairn_buffer_text(&text), corners - 2), area, 1e-4);
        cairn_buffer_free(&text);
    }
}

Test(obj, faults_name_their_line)
{
#define THREE "v 0 0 0\nv 0 0 1\nv 1 0 0\n"
    static const char *const FAULTS[][2] = {
        {THREE, "the file has no faces"},
        {THREE "f 1 2 4", "line 4: there is no vertex 4"},
        {THREE "f 0 1 2", "line 4: there is no vertex 0"},
        {THREE "f 1 2 -4", "line 4: there is no vertex -4"},
        {THREE "f 1 2", "line 4: a face needs 3 corners"},
        {THREE "f 1 2 x", "line 4: 'x' is not a vertex number"},
        {THREE "f 1 2 3\nf 1 2 3\nf 1 2 3", "line 6: more than the limit of 2 triangles"},
        {THREE THREE THREE, "line 7: more vertices than"},
        {"v 1 2", "line 1: a vertex needs 3 coordinates"},
        {"v 0,5 1 2", "line 1: '0,5' is not a usable number"},
        {"\nv nan 1 2", "line 2: 'nan' is not a usable number"},
        {"solid cube", "line 1: 'solid' is not a Wavefront OBJ statement"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(FAULTS); i++) {
        cairn_triangle_mesh obj = {0};
        cairn_error error;
        cr_assert_not(parse(&obj, FAULTS[i][0], 2, &error));
        rig_expect_message(&error, FAULTS[i][1]);
        cairn_triangle_mesh_free(&obj);
    }
}
