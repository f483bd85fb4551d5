/* A height field acts as the mesh of its triangles does. */
#include "common/geometry/cast.h"
#include "common/geometry/shapes/piece.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

typedef struct twins {
    cairn_shape *field, *mesh;
    cairn_vec3 size;
} twins;

static twins make_twins(cairn_random *random, uint32_t columns, uint32_t rows)
{
    const uint32_t count = columns * rows;
    const uint32_t triangle_count = 2 * (columns - 1) * (rows - 1);
    uint16_t *samples = calloc(count, sizeof *samples);
    cairn_vec3 *points = calloc(count, sizeof *points);
    cairn_triangle *triangles = calloc(triangle_count, sizeof *triangles);
    const cairn_heightfield field = {samples, columns, rows, 0.7, -1, 3};
    for (uint32_t i = 0; i < count; i++) {
        samples[i] = (uint16_t)(30000 + 20000 * sinf(0.3f * (float)(i % columns)) +
                                4000 * random_direction(random).x);
        points[i] = cairn_heightfield_point(&field, i % columns, i / columns);
    }
    for (uint32_t i = 0; i < triangle_count; i++) {
        const uint32_t column = i / 2 % (columns - 1);
        const uint32_t row = i / 2 / (columns - 1);
        triangles[i] = (cairn_triangle){cairn_cell_corner(columns, column, row, 3 * (i % 2)),
                                        cairn_cell_corner(columns, column, row, 3 * (i % 2) + 1),
                                        cairn_cell_corner(columns, column, row, 3 * (i % 2) + 2)};
    }
    const twins made = {
        make_shape((cairn_shape_def){CAIRN_SHAPE_HEIGHTFIELD, .heightfield = field}),
        make_shape((cairn_shape_def){CAIRN_SHAPE_MESH, .points = points, .point_count = count,
                                     .triangles = triangles, .triangle_count = triangle_count}),
        points[count - 1]};
    free(samples);
    free(points);
    free(triangles);
    return made;
}

static void free_twins(twins ground)
{
    cairn_shape_release(ground.field);
    cairn_shape_release(ground.mesh);
}

/* Over the field, or a little beside it. */
static cairn_position random_place(cairn_random *random, const twins *ground)
{
    const cairn_vec3 at = random_direction(random);
    return (cairn_position){(0.5 + 0.6 * at.x) * ground->size.x, 1 + 3 * at.y,
                            (0.5 + 0.6 * at.z) * ground->size.z};
}

static cairn_placed_shape at_origin(const cairn_shape *shape)
{
    return (cairn_placed_shape){shape, {.rotation = CAIRN_QUAT_IDENTITY}};
}

Test(heightfield, rays_hit_where_they_hit_its_mesh)
{
    static const uint32_t SIZES[][2] = {{2, 2}, {3, 70}, {33, 33}, {50, 19}, {4097, 2}};
    cairn_random random = {1};
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        const twins ground = make_twins(&random, SIZES[i][0], SIZES[i][1]);
        const cairn_placed_shape targets[] = {at_origin(ground.field), at_origin(ground.mesh)};
        uint32_t hit_count = 0;
        for (uint32_t trial = 0; trial < 3000; trial++) {
            cairn_ray ray = {random_place(&random, &ground), random_direction(&random),
                             trial % 2 ? 2 : 1e5f};
            if (trial % 5 == 0) { /* straight down a line of the grid */
                ray.origin.x = (float)(0.7 * floor(ray.origin.x / 0.7));
                ray.direction = (cairn_vec3){0, -1, 0};
            }
            cairn_cast_hit hits[2];
            const bool hit = cairn_cast_ray(&targets[0], &ray, 0, &hits[0], NULL);
            cr_assert_eq(hit, cairn_cast_ray(&targets[1], &ray, 0, &hits[1], NULL));
            cr_assert(!hit || fabsf(hits[0].distance - hits[1].distance) < 1e-5f);
            hit_count += hit;
        }
        cr_assert_gt(hit_count, 100);
        free_twins(ground);
    }
}

Test(heightfield, every_shape_lands_and_rests_as_on_its_mesh)
{
    cairn_random random = {2};
    const twins ground = make_twins(&random, 21, 14);
    const cairn_collider bodies[] = {collider_at(ground.field, 0, 0, 0),
                                     collider_at(ground.mesh, 0, 0, 0)};
    for (uint32_t trial = 0; trial < 200; trial++) {
        cairn_shape *shape = random_shape(&random, trial % CONVEX_TYPES);
        const cairn_vec3 at = random_direction(&random);
        const cairn_ray down = {{7 + 7 * at.x, 6, 4.5 + 4.5 * at.z}, {0, -1, 0}, 10};
        cairn_cast_hit hits[2];
        float depths[2];
        for (uint32_t k = 0; k < 2; k++) {
            const cairn_placed_shape target = at_origin(bodies[k].shape);
            cr_assert(cairn_cast_shape(&target, shape, CAIRN_QUAT_IDENTITY, &down, &hits[k], NULL));
            const cairn_collider body =
                collider_at(shape, down.origin.x, 5.998 - hits[0].distance, down.origin.z);
            const cairn_collision collision = collide_afresh(&bodies[k], &body, 0.02f);
            cr_assert_gt(collision.count, 0);
            depths[k] = least_separation(&collision);
        }
        cr_assert_float_eq(hits[0].distance, hits[1].distance, 1e-5);
        cr_assert_float_eq(depths[0], depths[1], 1e-3, "trial %u", trial);
        cairn_shape_release(shape);
    }
    free_twins(ground);
}

Test(heightfield, clearance_is_never_more_than_the_way_to_a_culled_vertex)
{
    cairn_random random = {3};
    const twins ground = make_twins(&random, 40, 40);
    const cairn_shape_def mesh = cairn_shape_describe(ground.mesh);
    for (uint32_t trial = 0; trial < 300; trial++) {
        const cairn_position place = random_place(&random, &ground);
        cairn_piece_iterator iterator;
        cairn_piece piece;
        cairn_piece_iterator_start(
            &iterator, ground.field, at_origin(NULL).pose,
            &(cairn_swept_bounds){.pose = {place, CAIRN_QUAT_IDENTITY}, .padding = 0.01f});
        if (cairn_piece_iterator_next(&iterator, &piece)) {
            continue;
        }
        float nearest = INFINITY;
        for (uint32_t i = 0; i < mesh.point_count; i++) {
            nearest =
                fminf(nearest, vec3_length(vec3_sub(mesh.points[i], position_to_vec3(place))));
        }
        cr_assert(iterator.tree.clearance > 0 && iterator.tree.clearance <= nearest);
    }
    free_twins(ground);
}

Test(heightfield, a_ray_over_the_largest_pays_for_few_of_its_cells)
{
    const uint32_t side = CAIRN_MAX_HEIGHTFIELD_SIDE;
    uint16_t *samples = calloc((size_t)side * side, sizeof *samples);
    samples[(size_t)side * side - 1] = UINT16_MAX;
    cairn_shape *field = make_shape(
        (cairn_shape_def){CAIRN_SHAPE_HEIGHTFIELD, .heightfield = {samples, side, side, 1, 0, 10}});
    const cairn_placed_shape target = at_origin(field);
    const cairn_ray ray = {{0, 5, 0}, {sqrtf(0.5f), 0, sqrtf(0.5f)}, 1e4f};
    cairn_query_budget budget = {.limit = 200};
    cairn_cast_hit hit;
    cr_assert(cairn_cast_ray(&target, &ray, 0, &hit, &budget));
    cr_assert_float_eq(hit.point.x, 4095.75, 1e-2);
    cairn_shape_release(field);
    free(samples);
}
