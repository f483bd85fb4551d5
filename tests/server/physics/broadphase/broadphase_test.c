#include "server/physics/broadphase/broadphase.h"

#include "tests/server/physics/fixture.h"

enum {
    SLOTS = 300
};

typedef struct model {
    cairn_broadphase broadphase;
    cairn_aabb boxes[SLOTS];
    bool present[SLOTS];
    bool paired[SLOTS][SLOTS]; /* by the higher slot, then the lower */
} model;

static cairn_aabb random_box(cairn_random *random)
{
    float numbers[3];
    for (size_t i = 0; i < CAIRN_COUNT_OF(numbers); i++) {
        numbers[i] = (float)cairn_random_between(random, -10, 10);
    }
    const cairn_vec3 center = {numbers[0], numbers[1], numbers[2]};
    return aabb_grow((cairn_aabb){center, center}, cairn_random_below(random, 50) == 0 ? 4 : 1);
}

static bool is_fixed(uint32_t slot)
{
    return slot % 5 == 0;
}

static void churn(model *self, cairn_random *random)
{
    const uint32_t slot = cairn_random_below(random, SLOTS);
    const uint32_t way = cairn_random_below(random, 8);
    if (!self->present[slot]) {
        self->boxes[slot] = random_box(random);
        self->present[slot] = true;
        cairn_broadphase_add(&self->broadphase, slot,
                             (cairn_proxy){self->boxes[slot], CAIRN_AABB_EMPTY, 1, 1,
                                           is_fixed(slot), .moved = true});
    } else if (way == 0) {
        self->present[slot] = false;
        cairn_broadphase_remove(&self->broadphase, slot);
        for (uint32_t other = 0; other < SLOTS; other++) {
            self->paired[slot][other] = self->paired[other][slot] = false;
        }
    } else {
        const cairn_vec3 nudge = vec3_scale(aabb_center(random_box(random)), 0.05f);
        self->boxes[slot] = way == 1 ? random_box(random) : aabb_shift(self->boxes[slot], nudge);
        cairn_broadphase_move(&self->broadphase, slot, self->boxes[slot]);
    }
}

static void check_new_pairs(model *self, const cairn_sorted_list *found)
{
    uint32_t next = 0;
    for (uint32_t high = 0; high < SLOTS; high++) {
        for (uint32_t low = 0; low < high; low++) {
            const bool meet = self->present[high] && self->present[low] &&
                              !(is_fixed(high) && is_fixed(low)) &&
                              aabb_overlaps(self->boxes[high], self->boxes[low]);
            if (meet && !self->paired[high][low]) {
                cr_assert(next < found->count &&
                          found->items[next++].key == cairn_pair_key(high, low));
            }
            self->paired[high][low] = meet;
        }
    }
    cr_assert_eq(next, found->count);
}

Test(broadphase, it_reports_just_the_new_ones_among_all_pairs)
{
    cairn_random random = {7};
    model *self = cairn_allocate(1, sizeof *self);
    cairn_sorted_list found = {0};
    cairn_aligned_scratch scratch = {0};
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 150; i++) {
            churn(self, &random);
        }
        if (round >= 50) {
            cairn_broadphase_rebuild_trees(&self->broadphase, &scratch);
        }
        cairn_broadphase_search(&self->broadphase, NULL, 1, &found);
        cr_assert_gt(found.count, 0);
        check_new_pairs(self, &found);
    }
    cr_assert_not_null(scratch.memory, "no tree was rebuilt");
    free(scratch.memory);
    cairn_array_free(&found);
    cairn_broadphase_free(&self->broadphase);
    free(self);
}
