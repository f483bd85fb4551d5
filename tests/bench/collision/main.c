/* The time of one narrow-phase call, for each pair of shapes in touch. */
#include "common/geometry/cast.h"
#include "common/geometry/collide.h"
#include "common/math/random.h"
#include "common/options/options.h"
#include "common/os/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    TYPES = CAIRN_SHAPE_HEIGHTFIELD + 1,
    POSES = 2048, /* too many for the branch predictor to learn */
    ROUNDS = 7,
    HULL_POINTS = 24,
    MESH_SIDE = 17,
};

static const char *const NAMES[TYPES] = {"sphere", "capsule",  "box",  "cylinder",
                                         "hull",   "compound", "mesh", "heights"};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-collision",
    .summary = "measure the narrow phase on each pair of shapes",
    .groups = (const cairn_option_group[]){{0}},
};

typedef struct pair {
    cairn_collider a, b;
    cairn_collide_hint hint;
} pair;

static cairn_vec3 random_direction(cairn_random *random)
{
    const float x = (float)cairn_random_between(random, -1, 1);
    const float y = (float)cairn_random_between(random, -1, 1);
    const float z = (float)cairn_random_between(random, -1, 1);
    return vec3_normalize_or((cairn_vec3){x, y, z}, (cairn_vec3){0, 1, 0});
}

static cairn_quat random_rotation(cairn_random *random)
{
    const cairn_vec3 axis = random_direction(random);
    return quat_from_axis_angle(axis, (float)cairn_random_between(random, 0, 2 * CAIRN_PI));
}

static cairn_shape *create(cairn_shape_def def)
{
    cairn_error error;
    cairn_shape *shape = cairn_shape_create(&def, &error);
    if (!shape) {
        fprintf(stderr, "%s: %s\n", PROGRAM.name, error.message);
        exit(EXIT_FAILURE);
    }
    return shape;
}

static float hill_height(float x, float z)
{
    return 0.3f * sinf(x / 2) * cosf(z / 2);
}

/* Low hills, in cells of a metre. */
static cairn_shape *create_terrain(void)
{
    cairn_vec3 vertices[MESH_SIDE * MESH_SIDE];
    cairn_triangle triangles[2 * MESH_SIDE * MESH_SIDE];
    cairn_shape_def def = {CAIRN_SHAPE_MESH, .points = vertices, .triangles = triangles};
    for (uint32_t row = 0; row < MESH_SIDE; row++) {
        for (uint32_t column = 0; column < MESH_SIDE; column++) {
            const uint32_t v = def.point_count++;
            const float x = (float)row - MESH_SIDE / 2.0f;
            const float z = (float)column - MESH_SIDE / 2.0f;
            vertices[v] = (cairn_vec3){x, hill_height(x, z), z};
            if (row > 0 && column > 0) {
                triangles[def.triangle_count++] = (cairn_triangle){v, v - MESH_SIDE, v - 1};
                triangles[def.triangle_count++] =
                    (cairn_triangle){v - 1, v - MESH_SIDE, v - MESH_SIDE - 1};
            }
        }
    }
    return create(def);
}

/* The same hills. */
static cairn_shape *create_heightfield(void)
{
    uint16_t samples[MESH_SIDE * MESH_SIDE];
    for (uint32_t row = 0; row < MESH_SIDE; row++) {
        for (uint32_t column = 0; column < MESH_SIDE; column++) {
            const float y =
                hill_height((float)column - MESH_SIDE / 2.0f, (float)row - MESH_SIDE / 2.0f);
            samples[row * MESH_SIDE + column] = (uint16_t)((y + 0.5f) * CAIRN_MAX_HEIGHT_SAMPLE);
        }
    }
    return create((cairn_shape_def){CAIRN_SHAPE_HEIGHTFIELD,
                                    .heightfield = {samples, MESH_SIDE, MESH_SIDE, 1, -0.5, 1}});
}

static void create_shapes(cairn_random *random, cairn_shape *shapes[TYPES])
{
    cairn_vec3 points[HULL_POINTS];
    for (uint32_t i = 0; i < HULL_POINTS; i++) {
        points[i] = vec3_scale(random_direction(random), 0.6f);
    }
    for (uint32_t type = 0; type < CAIRN_SHAPE_COMPOUND; type++) {
        shapes[type] = create(
            (cairn_shape_def){(cairn_shape_type)type, 0.4f, 0.8f, {1, 1, 1}, points, HULL_POINTS});
    }
    const cairn_shape_child children[] = {
        {shapes[CAIRN_SHAPE_BOX], {{0, 0, 0}, CAIRN_QUAT_IDENTITY}},
        {shapes[CAIRN_SHAPE_CAPSULE], {{0, 1, 0}, CAIRN_QUAT_IDENTITY}}};
    shapes[CAIRN_SHAPE_COMPOUND] =
        create((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = children, .child_count = 2});
    shapes[CAIRN_SHAPE_MESH] = create_terrain();
    shapes[CAIRN_SHAPE_HEIGHTFIELD] = create_heightfield();
}

/* b comes at a from a random side, and stops just inside it, as in a pile. */
static pair random_pair(cairn_random *random, const cairn_shape *a, const cairn_shape *b)
{
    pair made = {{a, {{0}, random_rotation(random)}}, {b}};
    if (cairn_shape_describe(a).type == CAIRN_SHAPE_HEIGHTFIELD) { /* its origin is a corner */
        const cairn_vec3 corner = {-MESH_SIDE / 2.0f, 0, -MESH_SIDE / 2.0f};
        made.a.pose.position =
            position_add(made.a.pose.position, quat_rotate(made.a.pose.rotation, corner));
    }
    made.b.pose.rotation = random_rotation(random);
    const cairn_vec3 direction = random_direction(random);
    const cairn_ray path = {position_add((cairn_position){0}, vec3_scale(direction, -5)), direction,
                            5};
    cairn_cast_hit hit = {0};
    cairn_cast_shape(&(cairn_placed_shape){a, made.a.pose}, b, made.b.pose.rotation, &path, &hit,
                     NULL);
    made.b.pose.position = position_add(path.origin, vec3_scale(direction, hit.distance + 5e-4f));
    return made;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Nanoseconds a call, in the fastest round. */
static double time_pairs(pair *pairs)
{
    double least = INFINITY;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const double start = cpu_seconds();
        for (uint32_t i = 0; i < POSES; i++) {
            cairn_collision collision;
            cairn_collide(&pairs[i].a, &pairs[i].b, 0.02f, &pairs[i].hint, &collision);
        }
        least = fmin(least, cpu_seconds() - start);
    }
    return least * 1e9 / POSES;
}

int main(int argc, char **argv)
{
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, NULL, &arguments)) {
        return arguments.exit_status;
    }
    cairn_random random = {1};
    cairn_shape *shapes[TYPES];
    create_shapes(&random, shapes);
    pair *pairs = cairn_allocate(POSES, sizeof *pairs);
    printf("Nanoseconds a call, and times that of two spheres, for shapes in touch at random "
           "angles\n\n%-8s",
           "");
    for (uint32_t b = 0; b < CAIRN_SHAPE_MESH; b++) {
        printf("%14s", NAMES[b]);
    }
    double baseline = 0;
    for (uint32_t a = 0; a < TYPES; a++) {
        printf("\n%-8s", NAMES[a]);
        for (uint32_t b = 0; b <= a && b < CAIRN_SHAPE_MESH; b++) {
            for (uint32_t i = 0; i < POSES; i++) {
                pairs[i] = random_pair(&random, shapes[a], shapes[b]);
            }
            const double time = time_pairs(pairs);
            baseline = a == 0 ? time : baseline;
            printf("%7.0f %5.1fx", time, time / baseline);
        }
    }
    putchar('\n');
    for (uint32_t type = 0; type < TYPES; type++) {
        cairn_shape_release(shapes[type]);
    }
    free(pairs);
    return EXIT_SUCCESS;
}
