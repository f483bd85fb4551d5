#include "server/physics/broadphase/crowding.h"

#include "common/containers/hash.h"
#include "server/physics/state.h"

#include <string.h>

/* The pairing of one kind in one step. */
typedef struct pass {
    cairn_physics *physics;
    cairn_crowding *memory;
    cairn_pair_kind kind;
    uint32_t first_new; /* in the active list: the pairs from here on have no contacts yet */
    uint32_t counted;   /* of the active list */
    uint64_t crowding;  /* of those */
    uint64_t hits;
} pass;

/* INFINITY for a pair that is not in contact. */
static float known_gap(const cairn_pairs *pairs, const cairn_pair *pair)
{
    float gap = pair->flags & CAIRN_PAIR_TOUCHING ? CAIRN_END_TOUCH_GAP : INFINITY;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        gap = cairn_min(gap, cairn_contact_gap(&pairs->contacts.items[index]));
    }
    return gap;
}

static float measure_gap(const cairn_body *a, const cairn_body *b)
{
    cairn_collision collision;
    cairn_collide(&(cairn_collider){.shape = a->properties.shape, .pose = cairn_body_pose(a)},
                  &(cairn_collider){.shape = b->properties.shape, .pose = cairn_body_pose(b)},
                  CAIRN_CONTACT_MARGIN, &(cairn_collide_hint){0}, &collision);
    float gap = INFINITY;
    for (uint32_t i = 0; i < collision.count; i++) {
        gap = cairn_min(gap, cairn_manifold_separation(&collision.manifolds[i]));
    }
    return gap;
}

static void charge(pass *self, uint32_t slot, uint32_t weight)
{
    uint32_t *count = &self->memory->counts.items[slot];
    const uint32_t free_up_to = *count > CAIRN_CONTACT_ALLOWANCE ? *count : CAIRN_CONTACT_ALLOWANCE;
    *count += weight;
    self->crowding += *count > free_up_to ? *count - free_up_to : 0;
}

static void count_pair(pass *self, uint32_t place)
{
    const cairn_physics *physics = self->physics;
    const cairn_pair *pair = &physics->pairs.all.items[physics->pairs.active.items[place].index];
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    if ((pair->flags & (CAIRN_PAIR_DEAD | CAIRN_PAIR_JOINTED)) ||
        cairn_pair_kind_of(&proxies[pair->bodies[0]], &proxies[pair->bodies[1]]) != self->kind) {
        return;
    }
    const cairn_body *a = &physics->bodies.items[pair->bodies[0]];
    const cairn_body *b = &physics->bodies.items[pair->bodies[1]];
    const float gap =
        place < self->first_new ? known_gap(&physics->pairs, pair) : measure_gap(a, b);
    if (gap == INFINITY) {
        return;
    }
    const float deep = CAIRN_DEEP_FRACTION * b->measures->inner_radius + 2 * CAIRN_SLOP;
    const uint32_t weight = gap < -deep ? CAIRN_DEEP_CONTACT_WEIGHT : 1;
    charge(self, pair->bodies[1], weight);
    /* A floor may rightly carry any number of smaller bodies. */
    if (a->measures->outer_radius < 2 * b->measures->outer_radius) {
        charge(self, pair->bodies[0], weight);
    }
}

/* Counts contacts only if the answer could depend on them. */
static bool has_room(pass *self)
{
    const cairn_physics *physics = self->physics;
    const uint64_t limit = physics->max_crowding;
    const uint64_t max_pairs =
        CAIRN_PAIRS_PER_BODY * (uint64_t)physics->stats.bodies + CAIRN_PAIRS_PER_CROWDING * limit;
    if (physics->pairs.count > (self->kind == CAIRN_PAIRS_STATIC ? 2 : 1) * max_pairs ||
        self->hits > 2 * max_pairs) {
        return false;
    }
    const uint32_t end = physics->pairs.active.count;
    while (self->crowding <= limit &&
           self->crowding + 2 * (uint64_t)CAIRN_DEEP_CONTACT_WEIGHT * (end - self->counted) >
               limit) {
        if (self->counted == 0) {
            cairn_index_array *counts = &self->memory->counts;
            cairn_array_resize(counts, physics->bodies.count);
            memset(counts->items, 0, counts->count * sizeof *counts->items);
        }
        count_pair(self, self->counted++);
    }
    return self->crowding <= limit;
}

static void mark_partners(const pass *self, uint32_t slot, bool mark)
{
    const cairn_pairs *pairs = &self->physics->pairs;
    bool *is_partner = self->memory->is_partner.items;
    is_partner[slot] = mark;
    for (uint32_t index = self->physics->bodies.items[slot].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(pairs, index, slot)) {
        is_partner[cairn_pair_other(&pairs->all.items[index], slot)] = mark;
    }
}

/* Gives a body all of its pairs, in order, so that nothing depends on the shape of the tree. */
static void pair_body(pass *self, uint32_t slot)
{
    const cairn_broadphase *broadphase = &self->physics->broadphase;
    const cairn_proxy *proxies = broadphase->proxies.items;
    cairn_crowding *memory = self->memory;
    memory->hits.count = 0;
    cairn_tree_search(cairn_broadphase_tree_for(broadphase, &proxies[slot], self->kind),
                      proxies[slot].box, &memory->hits, UINT32_MAX);
    self->hits += memory->hits.count;
    cairn_sorted_list_clear(&memory->new_partners);
    mark_partners(self, slot, true);
    for (uint32_t i = 0; i < memory->hits.count; i++) {
        const uint32_t hit = memory->hits.items[i];
        if (!memory->is_partner.items[hit] && cairn_proxies_match(&proxies[slot], &proxies[hit])) {
            cairn_array_push(&memory->new_partners, (cairn_sorted_entry){.key = hit});
        }
    }
    mark_partners(self, slot, false);
    cairn_sorted_list_sort(&memory->new_partners);
    for (uint32_t i = 0; i < memory->new_partners.count; i++) {
        const uint64_t key = cairn_pair_key(slot, (uint32_t)memory->new_partners.items[i].key);
        cairn_pair_create(self->physics, cairn_pair_key_low(key), cairn_pair_key_high(key));
    }
}

void cairn_crowding_pair(cairn_physics *physics, cairn_crowding *crowding)
{
    while (crowding->is_partner.count < physics->bodies.count) {
        cairn_array_push(&crowding->is_partner, false);
    }
    for (cairn_pair_kind kind = 0; kind < CAIRN_PAIR_KINDS; kind++) {
        const cairn_sorted_list *crowded = &physics->broadphase.crowded[kind];
        pass self = {physics, crowding, kind, .first_new = physics->pairs.active.count};
        /* Each step starts elsewhere, so that no body waits for ever. */
        const uint64_t start = cairn_hash_mix(physics->steps) >> 32;
        for (uint32_t i = 0; i < crowded->count; i++) {
            const uint32_t slot = (uint32_t)crowded->items[(start + i) % crowded->count].key;
            if (has_room(&self)) {
                pair_body(&self, slot);
            } else {
                physics->stats.crowded += cairn_broadphase_defer(&physics->broadphase, slot);
            }
        }
    }
}

void cairn_crowding_free(cairn_crowding *crowding)
{
    cairn_array_free(&crowding->counts);
    cairn_array_free(&crowding->is_partner);
    cairn_array_free(&crowding->hits);
    cairn_array_free(&crowding->new_partners);
}
