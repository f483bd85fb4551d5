/* A surface that stores no triangles, and has no BVH over them, acts as the same mesh does. */
#include "common/geometry/cast.h"
#include "common/geometry/shapes/layout.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

/* A grid of 4,097 points square. Its hierarchy is an implicit quadtree, in which node n has the
 * children 4n + 1 to 4n + 4. Its leaves are the cells. */
enum {
    CELLS = 4096,
    SIDE = CELLS + 1,
    HALF = CELLS / 2,
    FIRST_CELL = (CELLS * CELLS - 1) / 3,
};

static float height(float x, float z)
{
    return 0.3f * sinf(x) * cosf(0.7f * z);
}

static cairn_source_triangle grid_triangle(const cairn_triangle_source *source, uint32_t index)
{
    (void)source;
    const uint32_t first = index / 2 / CELLS * SIDE + index / 2 % CELLS;
    const uint32_t indices[] = {first + 1, first + SIDE, index % 2 ? first + SIDE + 1 : first};
    cairn_source_triangle made;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t row = indices[i] / SIDE;
        const float x = (float)(indices[i] % SIDE) - HALF;
        const float z = (float)row - HALF;
        made.vertices[i] = (cairn_vec3){x, height(x, z), z};
    }
    return made;
}

static bool grid_next(const cairn_triangle_source *source, cairn_bvh_iterator *iterator,
                      uint32_t *index)
{
    (void)source;
    while (iterator->next_item == iterator->end_item && iterator->depth > 0) {
        const uint32_t node = iterator->stack[--iterator->depth];
        uint32_t x = 0;
        uint32_t z = 0;
        uint32_t size = CELLS;
        for (uint32_t n = node; n > 0; n = (n - 1) / 4, size /= 2) {
            x = x / 2 + (n - 1) % 2 * HALF;
            z = z / 2 + (n - 1) / 2 % 2 * HALF;
        }
        const cairn_simd4 low = {(float)x - HALF, -1, (float)z - HALF};
        if (!cairn_bvh_iterator_overlaps(iterator, low,
                                         low + (cairn_simd4){(float)size, 2, (float)size})) {
            continue;
        }
        for (uint32_t child = 1; node < FIRST_CELL && child <= 4; child++) {
            iterator->stack[iterator->depth++] = 4 * node + child;
        }
        iterator->next_item = 2 * (z * CELLS + x);
        iterator->end_item = iterator->next_item + (node < FIRST_CELL ? 0 : 2);
    }
    *index = iterator->next_item;
    iterator->next_item += *index < iterator->end_item;
    return *index < iterator->end_item;
}

/* The cells around the origin, as a mesh. */
static cairn_shape *make_patch(void)
{
    enum {
        WIDTH = 12,
        COUNT = 2 * WIDTH * WIDTH
    };
    cairn_vec3 points[3 * COUNT];
    cairn_triangle triangles[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t cell =
            (HALF - WIDTH / 2) * (CELLS + 1) + i / 2 / WIDTH * CELLS + i / 2 % WIDTH;
        for (uint32_t k = 0; k < 3; k++) {
            points[3 * i + k] = grid_triangle(NULL, 2 * cell + i % 2).vertices[k];
        }
        triangles[i] = (cairn_triangle){3 * i, 3 * i + 1, 3 * i + 2};
    }
    return make_shape((cairn_shape_def){.type = CAIRN_SHAPE_MESH,
                                        .points = points,
                                        .point_count = 3 * COUNT,
                                        .triangles = triangles,
                                        .triangle_count = COUNT});
}

Test(triangle_source, a_computed_grid_gives_the_casts_and_contacts_of_its_mesh)
{
    static const cairn_triangle_source_ops OPS = {grid_triangle, grid_next};
    const cairn_triangle_source source = {&OPS, {{{-HALF, -1, -HALF}, {HALF, 1, HALF}}}};
    const cairn_shape grid = {.type = CAIRN_SHAPE_MESH,
                              .source = &source,
                              .measures = {.is_surface = true, .outer_radius = CELLS}};
    cairn_shape *mesh = make_patch();
    const cairn_collider ground[2] = {collider_at(&grid, 0, 0, 0), collider_at(mesh, 0, 0, 0)};
    cr_assert_eq(cairn_shape_bounds(&grid, CAIRN_QUAT_IDENTITY).high.x, HALF);
    cairn_random random = {3};
    for (uint32_t i = 0; i < 300; i++) {
        cairn_shape *shape = random_shape(&random, i % CONVEX_TYPES);
        const cairn_vec3 at = random_direction(&random);
        const cairn_ray down = {{3 * at.x, 5, 3 * at.z}, {0, -1, 0}, 10};
        cairn_cast_hit hits[2];
        float depths[2];
        for (uint32_t k = 0; k < 2; k++) {
            const cairn_placed_shape target = {ground[k].shape, ground[k].pose};
            cr_assert(cairn_cast_shape(&target, shape, CAIRN_QUAT_IDENTITY, &down, &hits[k], NULL));
            const cairn_collider body =
                collider_at(shape, down.origin.x, 4.998 - hits[0].distance, down.origin.z);
            const cairn_collision collision = collide_afresh(&ground[k], &body, 0.02f);
            cr_assert_gt(collision.count, 0);
            depths[k] = least_separation(&collision);
        }
        cr_assert_float_eq(hits[0].distance, hits[1].distance, 1e-5);
        cr_assert_float_eq(depths[0], depths[1], 1e-5, "trial %u", i);
        cairn_shape_release(shape);
    }
    cairn_shape_release(mesh);
}
