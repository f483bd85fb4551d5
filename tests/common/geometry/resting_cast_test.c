/* A shape that is cast from where it rests meets what stands on the floor, and not the floor. */
#include "common/geometry/cast.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    STRIPS = 12,
    MAX_QUADS = 3 * STRIPS + 3,
    WALL_X = 8,
};

typedef struct quads {
    cairn_vec3 points[4 * MAX_QUADS];
    cairn_triangle triangles[2 * MAX_QUADS];
    uint32_t count;
} quads;

static void add_quad(quads *all, cairn_vec3 corner, cairn_vec3 along, cairn_vec3 across)
{
    const uint32_t first = 4 * all->count;
    all->points[first] = corner;
    all->points[first + 1] = vec3_add(corner, along);
    all->points[first + 2] = vec3_add(corner, across);
    all->points[first + 3] = vec3_add(all->points[first + 1], across);
    all->triangles[2 * all->count] = (cairn_triangle){first, first + 2, first + 1};
    all->triangles[2 * all->count + 1] = (cairn_triangle){first + 1, first + 2, first + 3};
    all->count++;
}

/* Strips of one, two and three quads, which meet in T-junctions. A rib hangs under the floor, and a
 * wall stands on it. The slope is in the vertices, so they are rounded. */
static cairn_shape *make_room(cairn_quat slope, float scale)
{
    quads all = {0};
    for (uint32_t strip = 0; strip < STRIPS; strip++) {
        const float width = 6 / (float)(1 + strip % 3);
        for (uint32_t i = 0; i <= strip % 3; i++) {
            add_quad(&all, (cairn_vec3){(float)strip - 2, 0, width * (float)i - 3},
                     (cairn_vec3){1, 0, 0}, (cairn_vec3){0, 0, width});
        }
    }
    add_quad(&all, (cairn_vec3){4, -1, -3}, (cairn_vec3){0, 1, 0}, (cairn_vec3){0, 0, 6});
    add_quad(&all, (cairn_vec3){WALL_X, 0, -3}, (cairn_vec3){0, 4, 0}, (cairn_vec3){0, 0, 6});
    for (uint32_t i = 0; i < 4 * all.count; i++) {
        all.points[i] = quat_rotate(slope, vec3_scale(all.points[i], scale));
    }
    return make_shape((cairn_shape_def){.type = CAIRN_SHAPE_MESH,
                                        .points = all.points,
                                        .point_count = 4 * all.count,
                                        .triangles = all.triangles,
                                        .triangle_count = 2 * all.count});
}

/* Each is 0.6 wide and, but for the ball, 1.8 tall. */
static cairn_shape *make_upright(cairn_shape_type type, float scale)
{
    switch (type) {
    case CAIRN_SHAPE_SPHERE:
        return make_sphere(0.3f * scale);
    case CAIRN_SHAPE_CAPSULE:
        return make_capsule(0.3f * scale, 1.2f * scale);
    case CAIRN_SHAPE_CYLINDER:
        return make_cylinder(0.3f * scale, 1.8f * scale);
    case CAIRN_SHAPE_BOX:
        return make_box(0.6f * scale, 1.8f * scale, 0.6f * scale);
    default:
        return make_box_hull(vec3_scale((cairn_vec3){0.6f, 1.8f, 0.6f}, scale));
    }
}

static void check_casts(cairn_random *random, cairn_shape_type type, float scale, bool level)
{
    const cairn_quat slope = level ? CAIRN_QUAT_IDENTITY : random_rotation(random);
    const cairn_pose pose = {{level ? 0 : 7000, 0, 0},
                             level ? CAIRN_QUAT_IDENTITY : random_rotation(random)};
    const cairn_quat turn = quat_mul(pose.rotation, slope);
    cairn_shape *room = make_room(slope, scale);
    cairn_shape *shape = make_upright(type, scale);
    const cairn_placed_shape target = {room, pose};
    const float gaps[] = {0, 1e-6f, -1e-6f, -1e-4f, -5e-4f * cairn_min(scale, 1), -0.1f * scale};
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        const float x = i % 2 ? 0.3f : (float)cairn_random_between(random, -1, 1);
        const float y = (type == CAIRN_SHAPE_SPHERE ? 0.3f : 0.9f) + gaps[i] / scale;
        const cairn_vec3 start = quat_rotate(turn, vec3_scale((cairn_vec3){x, y, 0.1f}, scale));
        cairn_ray ray = {position_add(pose.position, start),
                         quat_rotate(turn, (cairn_vec3){1, 0, 0}), 20 * scale};
        cairn_cast_hit hit;
        cr_assert(cairn_cast_shape(&target, shape, turn, &ray, &hit, NULL));
        const float expected = gaps[i] < -1e-3f ? 0 : (WALL_X - 0.3f - x) * scale;
        cr_assert_float_eq(hit.distance, expected, 1e-4 * scale, "type %d, gap %g: %g, not %g",
                           type, gaps[i], hit.distance, expected);

        ray.direction = quat_rotate(turn, (cairn_vec3){0.99995f, -0.01f, 0});
        cr_assert(cairn_cast_shape(&target, shape, turn, &ray, &hit, NULL));
        cr_assert_lt(hit.distance, 2e-3 * cairn_max(scale, 1), "it went into the floor");
    }
    cairn_shape_release(shape);
    cairn_shape_release(room);
}

Test(resting_cast, skims_a_mesh_floor_of_any_slope_place_and_size)
{
    cairn_random random = {5};
    const float scales[] = {1, 0.1f, 10};
    for (uint32_t i = 0; i < 12 * CONVEX_TYPES; i++) {
        check_casts(&random, (cairn_shape_type)(i % CONVEX_TYPES), scales[i % 3],
                    i < 3 * CONVEX_TYPES);
    }
}
