/* Any sizes, poses and speeds give finite answers, and the same ones on every machine. */
#include "common/containers/hash.h"
#include "common/geometry/cast.h"
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

enum {
    TRIALS = 6000,
    TYPES = CAIRN_SHAPE_MESH + 1
};

static float pick(cairn_random *random, const float *values, uint32_t count)
{
    return values[cairn_random_below(random, count)];
}

static cairn_vec3 extreme_size(cairn_random *random)
{
    static const float SIZES[] = {0.001f, 0.1f, 1, 1, 30, 20000};
    cairn_vec3 size;
    size.x = pick(random, SIZES, 6);
    size.y = pick(random, SIZES, 6);
    size.z = pick(random, SIZES, 6);
    return size;
}

static cairn_shape *extreme_shape(cairn_random *random, uint32_t type)
{
    const cairn_vec3 size = extreme_size(random);
    if (type < CAIRN_SHAPE_HULL) {
        return make_shape((cairn_shape_def){(cairn_shape_type)type, size.x, size.y, size});
    }
    if (type != CAIRN_SHAPE_COMPOUND) {
        const cairn_vec3 thick = {size.x * 2, size.x, size.x + size.y / 1000};
        const cairn_vec3 allowed = vec3_min(thick, (cairn_vec3){20000, 20000, 20000});
        return type == CAIRN_SHAPE_HULL ? make_box_hull(allowed) : make_box_mesh(allowed);
    }
    cairn_shape_child parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        parts[i].shape = extreme_shape(random, cairn_random_below(random, CONVEX_TYPES));
        parts[i].placement =
            (cairn_transform){{size.x * (float)i, 0, 0}, random_square_rotation(random)};
    }
    cairn_shape *shape =
        make_shape((cairn_shape_def){CAIRN_SHAPE_COMPOUND, .children = parts, .child_count = 2});
    cairn_shape_release(parts[0].shape);
    cairn_shape_release(parts[1].shape);
    return shape;
}

static cairn_vec3 extreme_vector(cairn_random *random, float most)
{
    const float lengths[] = {0, 0, 1e-20f, 1e-3f, 0.5f, 1, most};
    const float length = pick(random, lengths, 7);
    return vec3_scale(
        cairn_random_below(random, 2) ? random_direction(random) : (cairn_vec3){0, 1, 0}, length);
}

static cairn_collider extreme_collider(cairn_random *random, const cairn_shape *shape)
{
    cairn_collider collider = {shape};
    collider.pose.position = dvec3_from(extreme_vector(random, 10000));
    collider.pose.rotation =
        cairn_random_below(random, 2) ? random_rotation(random) : random_square_rotation(random);
    collider.translation = extreme_vector(random, 66);
    collider.rotation_vector = extreme_vector(random, 33);
    return collider;
}

static void take(uint64_t *hash, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    cr_assert(isfinite(value));
    *hash = cairn_hash_mix(*hash ^ bits);
}

static void take_vector(uint64_t *hash, cairn_vec3 v)
{
    take(hash, v.x);
    take(hash, v.y);
    take(hash, v.z);
}

static void take_answers(uint64_t *hash, const cairn_collider *a, const cairn_collider *b)
{
    const cairn_collision collision = collide_afresh(a, b, 0.02f);
    take(hash, collision.count == 0 ? collision.distance : 0);
    for (uint32_t i = 0; i < collision.count; i++) {
        const cairn_manifold *manifold = &collision.manifolds[i];
        cr_assert(manifold->point_count >= 1 && manifold->point_count <= CAIRN_MAX_MANIFOLD_POINTS);
        cr_assert(fabsf(vec3_length(manifold->normal) - 1) < 1e-4f);
        take_vector(hash, manifold->normal);
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            take_vector(hash, manifold->points[k].offset);
            take(hash, manifold->points[k].separation);
        }
    }
    const cairn_placed_shape target = {a->shape, a->pose};
    const cairn_ray ray = {b->pose.position,
                           vec3_normalize_or(b->translation, (cairn_vec3){1, 0, 0}), 1e5f};
    cairn_cast_hit hit;
    if (cairn_cast_ray(&target, &ray, 0, &hit, NULL) ||
        cairn_cast_shape(&target, b->shape, b->pose.rotation, &ray, &hit, NULL)) {
        take(hash, hit.distance);
        take_vector(hash, hit.normal);
        take_vector(hash, position_to_vec3(hit.point));
    }
}

/* A change to the narrow phase may change the hash. A change of compiler or machine must not. */
Test(extremes, answers_are_finite_and_the_same_everywhere)
{
    cairn_random random = {51};
    uint64_t hash = 0;
    for (uint32_t i = 0; i < TRIALS; i++) {
        cairn_shape *first = extreme_shape(&random, i % TYPES);
        cairn_shape *second = extreme_shape(&random, i / TYPES % CAIRN_SHAPE_MESH);
        const cairn_collider a = extreme_collider(&random, first);
        const cairn_collider b = extreme_collider(&random, second);
        take_answers(&hash, &a, &b);
        cairn_shape_release(first);
        cairn_shape_release(second);
    }
    cr_assert_eq(hash, 0xa054627236b29caeULL, "the hash is %#" PRIx64, hash);
}
