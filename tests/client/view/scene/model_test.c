#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>

/* Positive only if the triangles close the model and face outward. Frees the model. */
static double take_volume(cairn_model model)
{
    double volume = 0;
    for (uint32_t i = 0; i < model.indices.count; i += 3) {
        const cairn_vertex *a = &model.vertices.items[model.indices.items[i]];
        const cairn_vec3 b = model.vertices.items[model.indices.items[i + 1]].position;
        const cairn_vec3 c = model.vertices.items[model.indices.items[i + 2]].position;
        const cairn_vec3 area = vec3_cross(vec3_sub(b, a->position), vec3_sub(c, a->position));
        cr_assert_geq(vec3_dot(area, a->normal), 0);
        cr_assert_float_eq(vec3_length(a->normal), 1, 1e-5);
        volume += vec3_dot(a->position, area) / 6;
    }
    cairn_model_free(&model);
    return volume;
}

static cairn_facets octahedron(void)
{
    const cairn_client_shape shape = cairn_fixture_octahedron();
    return (cairn_facets){(const cairn_vec3 *)shape.vertices, 6, shape.triangles, 8};
}

Test(model, each_encloses_its_true_volume)
{
    const double volumes[][2] = {{take_volume(cairn_model_box()), 8},
                                 {take_volume(cairn_model_ball(48)), 4 * CAIRN_PI / 3},
                                 {take_volume(cairn_model_cylinder(48)), 2 * CAIRN_PI},
                                 {take_volume(cairn_model_facets(octahedron())), 4.0 / 3}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(volumes); i++) {
        cr_assert_float_eq(volumes[i][0] / volumes[i][1], 1, 0.01, "model %zu", i);
    }
}

Test(model, the_diagonal_of_a_flat_face_is_no_crease)
{
    static const cairn_vec3 points[] = {{0, 0, 0}, {2, 0, 0}, {2, 3, 0}, {0, 3, 0}};
    static const uint32_t corners[] = {0, 1, 2, 0, 2, 3};
    cairn_model model = cairn_model_facets((cairn_facets){points, 4, corners, 2});
    const cairn_vertex *first = model.vertices.items;
    cr_assert_float_eq(first[0].creases.x, 2, 1e-6);
    cr_assert_float_eq(first[2].creases.z, 3, 1e-6);
    for (int i = 0; i < 3; i++) {
        cr_assert_gt(first[i].creases.y, 1000);
    }
    cairn_model_free(&model);
}

Test(model, triangles_that_cannot_be_drawn_are_left_out)
{
    static const cairn_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 0, 0}};
    static const uint32_t corners[] = {0, 1, 3, 0, 0, 2, 0, 1, 9, 0, 1, 2};
    cairn_model model = cairn_model_facets((cairn_facets){points, 4, corners, 4});
    cr_assert_eq(model.indices.count, 3);
    cr_assert_eq(model.high.x, 1);
    cairn_model_free(&model);
}

Test(model_store, equal_shapes_share_a_slot_until_the_last_lets_go)
{
    cairn_model_store store = cairn_model_store_make();
    const uint32_t slot = cairn_model_store_acquire(&store, 0, octahedron());
    cr_assert_geq(slot, CAIRN_UNIT_MODEL_COUNT);
    cr_assert_eq(cairn_model_store_acquire(&store, 0, octahedron()), slot);
    cairn_model_store_release(&store, slot);
    cr_assert_neq(cairn_model_store_acquire(&store, 1, octahedron()), slot);
    cairn_model_store_release(&store, slot);
    cr_assert_eq(cairn_model_store_acquire(&store, 2, octahedron()), slot);
    cairn_model_store_free(&store);
}

Test(model_store, only_round_models_get_coarser_with_distance)
{
    cr_assert_eq(cairn_model_at_detail(CAIRN_MODEL_BALL, INFINITY), CAIRN_MODEL_BALL);
    cr_assert_eq(cairn_model_at_detail(CAIRN_MODEL_BALL, 10), CAIRN_MODEL_BALL + 1);
    cr_assert_eq(cairn_model_at_detail(CAIRN_MODEL_CYLINDER, 1), CAIRN_MODEL_CYLINDER + 2);
    cr_assert_eq(cairn_model_at_detail(CAIRN_MODEL_BOX, 1), CAIRN_MODEL_BOX);
}
