/* What a step keeps from earlier ones: boxes, sleep timers, islands, contacts and warm starts.
 * Raise CAIRN_CACHES_VERSION to change a record. */
#include "server/physics/broadphase/bounds.h"
#include "server/physics/islands/awake_set.h"
#include "server/physics/snapshot/sections.h"
#include "server/physics/state.h"

#include <stddef.h>

/* Metres: well beyond any body's box, and small enough for the tree's arithmetic. */
#define FARTHEST_BOX 1e6f

typedef struct body_cache {
    cairn_proxy proxy;
    cairn_sleep_timer timer;
    cairn_motion_bound last;
    uint32_t island_root; /* the first body of its island */
    bool may_split;
    bool constrained;
} body_cache;

typedef struct pair_cache {
    cairn_pair pair;
    float clearance;
    uint32_t contact_count;
    cairn_contact contacts[CAIRN_MAX_MANIFOLDS];
} pair_cache;

static void archive_body(cairn_archive *archive, body_cache *body)
{
    CAIRN_ARCHIVE_FLOATS(archive, body->proxy.box);
    CAIRN_ARCHIVE_FLOATS(archive, body->proxy.searched);
    cairn_archive_flag(archive, &body->proxy.moved);
    cairn_archive_flag(archive, &body->proxy.deferred);
    CAIRN_ARCHIVE_FLOATS(archive, body->timer.oscillation);
    CAIRN_ARCHIVE_FLOATS(archive, body->timer.time);
    if (body->timer.time != 0) {
        CAIRN_ARCHIVE(archive, body->timer.change);
        CAIRN_ARCHIVE_FLOATS(archive, body->timer.start);
        CAIRN_ARCHIVE_FLOATS(archive, body->timer.travel);
        cairn_archive_flag(archive, &body->timer.steady);
    }
    CAIRN_ARCHIVE_FLOATS(archive, body->last);
    CAIRN_ARCHIVE(archive, body->island_root);
    cairn_archive_flag(archive, &body->may_split);
    cairn_archive_flag(archive, &body->constrained);
}

static void archive_joint(cairn_archive *archive, cairn_joint *joint)
{
    CAIRN_ARCHIVE_FLOATS(archive, joint->solved);
    cairn_archive_flag(archive, &joint->settled);
    cairn_archive_flag(archive, &joint->was_direct);
    cairn_archive_flag(archive, &joint->loaded);
    cairn_archive_flag(archive, &joint->motor_runs);
}

static void archive_contact(cairn_archive *archive, cairn_contact *contact)
{
    const size_t geometry = offsetof(cairn_contact, mean_radius);
    cairn_archive_floats(archive, contact, offsetof(cairn_contact, next));
    cairn_archive_floats(archive, (char *)contact + geometry, sizeof *contact - geometry);
    CAIRN_ARCHIVE(archive, contact->part_a);
    CAIRN_ARCHIVE(archive, contact->part_b);
    CAIRN_ARCHIVE(archive, contact->point_count);
    cairn_archive_flag(archive, &contact->swept);
    cairn_archive_flag(archive, &contact->solved);
    cairn_archive_flag(archive, &contact->current);
    cairn_archive_require(
        archive, contact->point_count >= 1 && contact->point_count <= CAIRN_MAX_MANIFOLD_POINTS &&
                     contact->roles >= 0 && contact->roles <= CAIRN_CONTACT_ALL_ROLES);
}

static void archive_pair(cairn_archive *archive, pair_cache *cache)
{
    CAIRN_ARCHIVE(archive, cache->pair.bodies);
    cache->pair.flags = cairn_archive_choice(archive, cache->pair.flags, 2 * CAIRN_PAIR_BREAKABLE);
    CAIRN_ARCHIVE_FLOATS(archive, cache->pair.reuse_distance);
    CAIRN_ARCHIVE_FLOATS(archive, cache->pair.gap_error);
    CAIRN_ARCHIVE(archive, cache->pair.hint);
    CAIRN_ARCHIVE_FLOATS(archive, cache->clearance);
    cache->contact_count =
        cairn_archive_choice(archive, cache->contact_count, CAIRN_MAX_MANIFOLDS + 1);
    for (uint32_t i = 0; i < cache->contact_count; i++) {
        archive_contact(archive, &cache->contacts[i]);
    }
}

static void save_body(const cairn_physics *physics, uint32_t slot, cairn_archive *archive)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const bool dynamic = cairn_is_dynamic(physics, slot);
    archive_body(archive, &(body_cache){physics->broadphase.proxies.items[slot], body->timer,
                                        physics->motions.items[slot].last,
                                        dynamic ? cairn_island_of(physics, slot)->first : slot,
                                        dynamic && cairn_island_of(physics, slot)->may_split,
                                        body->constrained});
}

static void save_pair(const cairn_pairs *pairs, const cairn_pair *pair, float clearance,
                      cairn_archive *archive)
{
    pair_cache cache;
    cache.pair = *pair;
    cache.clearance = clearance;
    cache.contact_count = 0;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        cache.contacts[cache.contact_count++] = pairs->contacts.items[index];
    }
    archive_pair(archive, &cache);
}

void cairn_caches_save(const cairn_physics *physics, cairn_archive *archive)
{
    for (cairn_body_handle body = {0}; cairn_physics_next_body(physics, &body);) {
        save_body(physics, body.slot, archive);
    }
    for (cairn_joint_handle handle = {0}; cairn_physics_next_joint(physics, &handle);) {
        cairn_joint joint = physics->joints.all.items[handle.slot];
        archive_joint(archive, &joint);
    }
    const cairn_pairs *pairs = &physics->pairs;
    cairn_archive_count(archive, pairs->count);
    for (uint32_t i = 0; i < pairs->active.count; i++) {
        const cairn_pair *pair = &pairs->all.items[pairs->active.items[i].index];
        if (!(pair->flags & CAIRN_PAIR_DEAD)) {
            save_pair(pairs, pair, pairs->active.items[i].value, archive);
        }
    }
    for (uint32_t i = 0; i < pairs->all.count; i++) {
        if (!(pairs->all.items[i].flags & (CAIRN_PAIR_DEAD | CAIRN_PAIR_ACTIVE))) {
            save_pair(pairs, &pairs->all.items[i], 0, archive);
        }
    }
}

static bool is_valid_box(cairn_aabb box)
{
    const cairn_vec3 size = aabb_size(box);
    return aabb_contains(aabb_grow((cairn_aabb){0}, FARTHEST_BOX), box) && size.x >= 0 &&
           size.y >= 0 && size.z >= 0;
}

static void load_body(cairn_physics *physics, uint32_t slot, cairn_archive *archive)
{
    cairn_body *body = &physics->bodies.items[slot];
    body_cache cache = {.proxy = cairn_bounds_make_proxy(body)};
    archive_body(archive, &cache);
    if (!cairn_archive_require(archive, is_valid_box(cache.proxy.box) &&
                                            cairn_body_is_live(physics, cache.island_root))) {
        return;
    }
    body->timer = cache.timer;
    body->constrained = cache.constrained;
    physics->motions.items[slot].last = cache.last;
    cairn_array_push(&physics->motion_resets, slot);
    cairn_broadphase_add(&physics->broadphase, slot, cache.proxy);
    cairn_islands_link(physics, slot, cache.island_root);
    if (cache.may_split) {
        cairn_islands_unlink(physics, slot, slot);
    }
}

static bool is_valid_pair(const cairn_physics *physics, const pair_cache *cache)
{
    const uint32_t a = cache->pair.bodies[0];
    const uint32_t b = cache->pair.bodies[1];
    const uint32_t flags = cache->pair.flags;
    if (!cairn_body_is_live(physics, a) || !cairn_body_is_live(physics, b) || a == b ||
        (flags & CAIRN_PAIR_DEAD)) {
        return false;
    }
    if (cache->contact_count == 0) {
        return !(flags & CAIRN_PAIR_LINKED);
    }
    return !(flags & (CAIRN_PAIR_JOINTED | CAIRN_PAIR_SENSOR)) &&
           (cairn_is_dynamic(physics, a) || cairn_is_dynamic(physics, b) ||
            (cairn_reports_kinematic_contacts(physics, a, b) && !(flags & CAIRN_PAIR_LINKED)));
}

static void load_pair(cairn_physics *physics, pair_cache *cache, cairn_archive *archive)
{
    archive_pair(archive, cache);
    if (!cairn_archive_require(archive, is_valid_pair(physics, cache))) {
        return;
    }
    const uint32_t a = cache->pair.bodies[0];
    const uint32_t b = cache->pair.bodies[1];
    const uint32_t index = cairn_pair_add(physics, a, b, cache->pair.flags);
    cairn_pair *pair = &physics->pairs.all.items[index];
    pair->reuse_distance = cache->pair.reuse_distance;
    pair->gap_error = cache->pair.gap_error;
    pair->hint = cache->pair.hint;
    cairn_pair_set_contacts(&physics->pairs, pair, cache->contacts, cache->contact_count);
    if (pair->flags & CAIRN_PAIR_ACTIVE) {
        cairn_array_push(&physics->pairs.active,
                         (cairn_sorted_entry){cairn_pair_key(a, b), index, cache->clearance});
    }
    if (pair->flags & CAIRN_PAIR_LINKED) {
        cairn_islands_link(physics, a, b);
    }
}

void cairn_caches_load(cairn_physics *physics, cairn_archive *archive)
{
    for (cairn_body_handle body = {0}; cairn_physics_next_body(physics, &body);) {
        load_body(physics, body.slot, archive);
    }
    for (cairn_joint_handle joint = {0}; cairn_physics_next_joint(physics, &joint);) {
        archive_joint(archive, &physics->joints.all.items[joint.slot]);
    }
    pair_cache cache = {0};
    const uint32_t count = cairn_archive_count(archive, 0);
    for (uint32_t i = 0; i < count && !archive->damaged; i++) {
        load_pair(physics, &cache, archive);
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        cairn_pairs_activate_all_of(physics, cairn_awake_slot(physics, i));
    }
}

void cairn_caches_reset(cairn_physics *physics)
{
    for (cairn_body_handle body = {0}; cairn_physics_next_body(physics, &body);) {
        cairn_broadphase_add(&physics->broadphase, body.slot,
                             cairn_bounds_make_proxy(&physics->bodies.items[body.slot]));
    }
}
