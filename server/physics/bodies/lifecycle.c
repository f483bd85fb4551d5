#include "server/physics/bodies/lifecycle.h"

#include "server/physics/bodies/inertia.h"
#include "server/physics/islands/awake_set.h"
#include "server/physics/state.h"

/* Gives a body with new properties its cairn_character, or takes it away. */
static void assign_character(cairn_body *body)
{
    if (!body->properties.is_character) {
        free(body->character);
        body->character = NULL;
        return;
    }
    body->properties.locks = CAIRN_CHARACTER_LOCKS;
    if (!body->character) {
        body->character = cairn_allocate(1, sizeof *body->character);
    }
}

void cairn_bodies_add_slot(cairn_physics *physics)
{
    cairn_array_push(&physics->bodies,
                     (cairn_body){.first_pair = CAIRN_NO_INDEX, .first_joint = CAIRN_NO_INDEX});
    cairn_array_push(&physics->slots, (cairn_body_slot){0});
    cairn_array_push(&physics->motions, (cairn_body_motion){0});
    cairn_array_push(&physics->nodes, (cairn_body_node){.island = CAIRN_NO_INDEX});
}

static void assign_measures(cairn_body *body)
{
    const cairn_body_properties *properties = &body->properties;
    free(body->own_measures);
    body->own_measures = NULL;
    body->measures = cairn_shape_measure(properties->shape);
    if (properties->distribution.has_center || properties->distribution.has_inertia) {
        const cairn_shape_measures own = cairn_measures_of(properties);
        body->measures = body->own_measures = cairn_duplicate(&own, sizeof own);
    }
}

void cairn_body_assign_properties(cairn_physics *physics, cairn_body *body,
                                  const cairn_body_properties *properties)
{
    cairn_shape_retain(properties->shape);
    cairn_shape_release(body->properties.shape);
    body->properties = *properties;
    physics->has_conveyors |= !vec3_is_zero(properties->surface_velocity);
    assign_character(body);
    assign_measures(body);
    body->inverse_mass = properties->type == CAIRN_BODY_DYNAMIC ? 1 / cairn_mass_of(properties) : 0;
    body->isotropic = cairn_is_isotropic(&body->measures->inertia);
    body->principal = cairn_principal_inertia_of(&body->measures->inertia);
}

void cairn_body_attach(cairn_physics *physics, uint32_t slot, bool awake)
{
    physics->nodes.items[slot] = (cairn_body_node){.island = CAIRN_NO_INDEX};
    physics->motions.items[slot].next = (cairn_motion_bound){0};
    physics->stats.bodies++;
    physics->characters.count += physics->bodies.items[slot].character != NULL;
    if (physics->bodies.items[slot].properties.type == CAIRN_BODY_DYNAMIC) {
        physics->nodes.items[slot].flags = CAIRN_BODY_IS_DYNAMIC;
        cairn_islands_add(physics, slot);
        physics->stats.dynamic_bodies++;
        physics->stats.awake_bodies += awake;
    }
    if (awake) {
        cairn_awake_set_add(physics, slot);
    }
}

void cairn_body_detach(cairn_physics *physics, uint32_t slot)
{
    while (physics->bodies.items[slot].first_pair != CAIRN_NO_INDEX) {
        cairn_pair_destroy(physics, physics->bodies.items[slot].first_pair);
    }
    if (cairn_is_dynamic(physics, slot)) {
        cairn_islands_remove(physics, slot);
        physics->stats.dynamic_bodies--;
        physics->stats.awake_bodies--;
    }
    physics->stats.bodies--;
    physics->characters.count -= physics->bodies.items[slot].character != NULL;
    physics->nodes.items[slot].flags = 0;
    cairn_broadphase_remove(&physics->broadphase, slot);
    /* So that the next step visits its dead pairs, and frees them. */
    cairn_body_invalidate_contacts(physics, slot);
}

void cairn_body_remove(cairn_physics *physics, uint32_t slot)
{
    cairn_body *body = &physics->bodies.items[slot];
    cairn_body_wake_with_neighbours(physics, slot);
    while (body->first_joint != CAIRN_NO_INDEX) {
        const cairn_joint *joint = &physics->joints.all.items[body->first_joint];
        cairn_change_log_add_event(&physics->changes,
                                   cairn_joint_event(physics, joint, CAIRN_EVENT_JOINT_REMOVED));
        cairn_joint_remove(physics, body->first_joint);
    }
    cairn_body_detach(physics, slot);
    cairn_shape_release(body->properties.shape);
    free(body->character);
    free(body->own_measures);
    physics->slots.items[slot].generation++;
    physics->slots.items[slot].in_change_log = false;
    *body = (cairn_body){.first_pair = CAIRN_NO_INDEX, .first_joint = CAIRN_NO_INDEX};
    cairn_array_push(&physics->free_bodies, slot);
}

void cairn_body_reset_sleep(cairn_physics *physics, uint32_t slot)
{
    cairn_islands_wake(physics, slot);
    physics->bodies.items[slot].timer = (cairn_sleep_timer){0};
}

static bool is_unsearched(const cairn_proxy *proxy)
{
    return proxy->searched.low.x > proxy->searched.high.x;
}

/* A new body has no pairs until its first step, so sleeping neighbours are found in the tree. */
static void wake_unpaired_neighbours(cairn_physics *physics, uint32_t slot)
{
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    cairn_index_array near = {0};
    cairn_tree_search(&physics->broadphase.moving_tree, proxies[slot].box, &near, UINT32_MAX);
    for (uint32_t i = 0; i < near.count; i++) {
        if (is_unsearched(&proxies[slot]) || is_unsearched(&proxies[near.items[i]])) {
            cairn_islands_wake(physics, near.items[i]);
        }
    }
    cairn_array_free(&near);
}

void cairn_body_wake_with_neighbours(cairn_physics *physics, uint32_t slot)
{
    if (physics->broadphase.moved.count > 0 &&
        physics->stats.awake_bodies < physics->stats.dynamic_bodies) {
        wake_unpaired_neighbours(physics, slot);
    }
    const cairn_body *body = &physics->bodies.items[slot];
    cairn_body_reset_sleep(physics, slot);
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        const cairn_pair *pair = &physics->pairs.all.items[index];
        if (pair->flags & CAIRN_PAIR_LINKED) {
            cairn_body_reset_sleep(physics, cairn_pair_other(pair, slot));
        }
    }
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        cairn_joint_wake_bodies(physics, &physics->joints.all.items[index]);
    }
}

void cairn_body_invalidate_contacts(cairn_physics *physics, uint32_t slot)
{
    physics->motions.items[slot].last = (cairn_motion_bound){.swing = CAIRN_TELEPORT_SWING};
    cairn_array_push(&physics->motion_resets, slot);
    cairn_pairs_activate_all_of(physics, slot);
}

static void scale_pair_warm_start(cairn_pairs *pairs, uint32_t pair, float fraction)
{
    for (uint32_t index = pairs->all.items[pair].first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        cairn_contact_scale_warm_start(&pairs->contacts.items[index], fraction);
        pairs->contacts.items[index].solved = false;
    }
}

void cairn_body_scale_warm_start(cairn_physics *physics, uint32_t slot, float fraction)
{
    const cairn_body *body = &physics->bodies.items[slot];
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        scale_pair_warm_start(&physics->pairs, index, fraction);
    }
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        cairn_joint_scale_warm_start(&physics->joints.all.items[index], fraction);
    }
}

void cairn_bodies_scale_warm_start(cairn_physics *physics, float fraction)
{
    for (uint32_t index = 0; index < physics->pairs.all.count; index++) {
        scale_pair_warm_start(&physics->pairs, index, fraction);
    }
    for (uint32_t index = 0; index < physics->joints.all.count; index++) {
        cairn_joint_scale_warm_start(&physics->joints.all.items[index], fraction);
    }
}
