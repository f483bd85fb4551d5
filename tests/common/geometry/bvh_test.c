#include "common/geometry/shapes/bvh.h"

#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

enum {
    MAX_BOXES = 700
};

/* Flat, like a floor's triangles, or solid. A few are a hundred times the others' size. */
static cairn_aabb random_box(cairn_random *random, float place, float scale, bool flat)
{
    const cairn_vec3 keep = {1, flat ? 0 : 1, 1};
    const float spread = scale * (float)cairn_random_between(random, 0, 10);
    const cairn_vec3 one = vec3_add_scaled((cairn_vec3){place, place, place},
                                           vec3_mul(random_direction(random), keep), spread);
    const float size = scale * (cairn_random_below(random, 100) == 0 ? 100.0f : 1.0f);
    const cairn_vec3 other = vec3_add_scaled(one, vec3_mul(random_direction(random), keep), size);
    return (cairn_aabb){vec3_min(one, other), vec3_max(one, other)};
}

/* The widest gap along an axis, after that fraction of the move. */
static double gap_between(cairn_aabb still, cairn_aabb moving, cairn_vec3 move, double fraction)
{
    const cairn_dvec3 shift = dvec3_scale(dvec3_from(move), fraction);
    const cairn_dvec3 ahead =
        dvec3_sub(dvec3_from(still.low), dvec3_add(dvec3_from(moving.high), shift));
    const cairn_dvec3 behind =
        dvec3_sub(dvec3_add(dvec3_from(moving.low), shift), dvec3_from(still.high));
    return fmax(fmax(fmax(ahead.x, ahead.y), ahead.z), fmax(fmax(behind.x, behind.y), behind.z));
}

/* Gives the count of the boxes found. */
static uint32_t check_search(const cairn_bvh *bvh, const cairn_aabb *boxes, uint32_t count,
                             cairn_aabb moving, cairn_vec3 move)
{
    bool found[MAX_BOXES] = {0};
    uint32_t total = 0;
    cairn_bvh_iterator iterator;
    cairn_bvh_iterator_start(&iterator, bvh, moving, move, 0);
    for (uint32_t item = 0; cairn_bvh_iterator_next(&iterator, &item); total++) {
        cr_assert(item < count && !found[item]);
        found[item] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool rightly_culled = iterator.clearance <= gap_between(boxes[i], moving, move, 0);
        for (int k = 0; k <= 8 && !found[i]; k++) {
            rightly_culled &= gap_between(boxes[i], moving, move, k / 8.0) > 0;
        }
        if (!found[i] && !rightly_culled) {
            cr_assert_fail("box %u of %u", i, count);
        }
    }
    return total;
}

Test(bvh, finds_each_box_that_a_sweep_touches_once_and_few_others)
{
    static const uint32_t COUNTS[] = {1, 2, 4, 5, 9, 100, MAX_BOXES};
    static const float PLACES[] = {0, 0, 9000, -300};
    static const float SCALES[] = {1, 0.001f, 1, 50};
    cairn_random random = {17};
    uint32_t found = 0;
    uint32_t offered = 0;
    for (uint32_t trial = 0; trial < 56; trial++) {
        const uint32_t count = COUNTS[trial % 7];
        const float scale = SCALES[trial % 4];
        cairn_aabb boxes[MAX_BOXES];
        for (uint32_t i = 0; i < count; i++) {
            boxes[i] = random_box(&random, PLACES[trial % 4], scale, trial < 28);
        }
        cairn_bvh bvh = {.items = boxes, .item_size = sizeof *boxes};
        cr_assert(cairn_bvh_build(&bvh, boxes, count));
        for (uint32_t i = 0; i < 40; i++) {
            /* From a corner, so that the sweep only just touches a box. */
            const cairn_aabb target = boxes[cairn_random_below(&random, count)];
            const cairn_vec3 corner = i % 2 ? target.low : target.high;
            const cairn_vec3 moves[] = {
                {0}, {scale, 0, 0}, vec3_scale(random_direction(&random), 5 * scale)};
            found += check_search(&bvh, boxes, count, (cairn_aabb){corner, corner}, moves[i % 3]);
            offered += count;
        }
        cairn_bvh_free(&bvh);
    }
    cr_assert_lt(found, offered / 10);
}
