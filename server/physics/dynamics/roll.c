#include "server/physics/dynamics/roll.h"

#include "server/physics/dynamics/inertia.h"
#include "server/physics/dynamics/state.h"

void cairn_roll_extend(cairn_physics *physics)
{
    cairn_array_push(&physics->bodies,
                     (cairn_body){.first_pair = CAIRN_NO_INDEX, .first_joint = CAIRN_NO_INDEX});
    cairn_array_push(&physics->tickets, (cairn_ticket){0});
    cairn_array_push(&physics->motions, (cairn_body_motion){0});
    cairn_array_push(&physics->seats, (cairn_seat){.island = CAIRN_NO_INDEX});
}

void cairn_body_adopt(cairn_body *body, const cairn_body_properties *properties)
{
    cairn_shape_retain(properties->shape);
    cairn_shape_release(body->properties.shape);
    body->properties = *properties;
    body->measures = cairn_shape_measure(properties->shape);
    body->inverse_mass = properties->type == CAIRN_BODY_DYNAMIC ? 1 / cairn_mass_of(properties) : 0;
    body->isotropic = cairn_is_isotropic(&body->measures->inertia);
}

void cairn_roll_seat(cairn_physics *physics, uint32_t slot, bool awake)
{
    physics->seats.items[slot] = (cairn_seat){.island = CAIRN_NO_INDEX};
    physics->motions.items[slot].next = (cairn_travel){0};
    physics->stats.bodies++;
    if (physics->bodies.items[slot].properties.type == CAIRN_BODY_DYNAMIC) {
        physics->seats.items[slot].flags = CAIRN_SEAT_DYNAMIC;
        cairn_islands_add(physics, slot);
        physics->stats.dynamic_bodies++;
        physics->stats.awake_bodies += awake;
    }
    if (awake) {
        cairn_body_rouse(physics, slot);
    }
}

void cairn_roll_unseat(cairn_physics *physics, uint32_t slot)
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
    physics->seats.items[slot].flags = 0;
    cairn_broadphase_remove(&physics->broadphase, slot);
    /* This brings its dead pairs to the next step's notice. */
    cairn_body_forget_contacts(physics, slot);
}

void cairn_roll_remove(cairn_physics *physics, uint32_t slot)
{
    cairn_body *body = &physics->bodies.items[slot];
    cairn_body_disturb(physics, slot);
    while (body->first_joint != CAIRN_NO_INDEX) {
        const cairn_joint *joint = &physics->joints.all.items[body->first_joint];
        cairn_news_tell(&physics->news,
                        cairn_joint_event(physics, joint, CAIRN_EVENT_JOINT_REMOVED));
        cairn_joint_remove(physics, body->first_joint);
    }
    cairn_roll_unseat(physics, slot);
    cairn_shape_release(body->properties.shape);
    physics->tickets.items[slot].generation++;
    physics->tickets.items[slot].in_news = false;
    *body = (cairn_body){.first_pair = CAIRN_NO_INDEX, .first_joint = CAIRN_NO_INDEX};
    cairn_array_push(&physics->spare_bodies, slot);
}

void cairn_body_stir(cairn_physics *physics, uint32_t slot)
{
    cairn_islands_wake(physics, slot);
    physics->bodies.items[slot].rest = (cairn_rest){0};
}

static bool is_unsearched(const cairn_proxy *proxy)
{
    return proxy->searched.low.x > proxy->searched.high.x;
}

/* A body has no pairs until its first step, and it may have been made asleep. */
static void stir_unpaired_neighbours(cairn_physics *physics, uint32_t slot)
{
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    cairn_index_array near = {0};
    cairn_tree_search(&physics->broadphase.loose, proxies[slot].box, &near, UINT32_MAX);
    for (uint32_t i = 0; i < near.count; i++) {
        if (is_unsearched(&proxies[slot]) || is_unsearched(&proxies[near.items[i]])) {
            cairn_islands_wake(physics, near.items[i]);
        }
    }
    cairn_array_free(&near);
}

void cairn_body_disturb(cairn_physics *physics, uint32_t slot)
{
    if (physics->broadphase.moved.count > 0 &&
        physics->stats.awake_bodies < physics->stats.dynamic_bodies) {
        stir_unpaired_neighbours(physics, slot);
    }
    const cairn_body *body = &physics->bodies.items[slot];
    cairn_body_stir(physics, slot);
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        const cairn_pair *pair = &physics->pairs.all.items[index];
        if (pair->flags & CAIRN_PAIR_LINKED) {
            cairn_body_stir(physics, cairn_pair_other(pair, slot));
        }
    }
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        cairn_joint_wake_bodies(physics, &physics->joints.all.items[index]);
    }
}

void cairn_body_forget_contacts(cairn_physics *physics, uint32_t slot)
{
    physics->motions.items[slot].last = (cairn_travel){.swing = CAIRN_JUMP};
    cairn_array_push(&physics->nudged, slot);
    cairn_pairs_list_all_of(physics, slot);
}

static void relieve_pair(cairn_pairs *pairs, uint32_t pair, float share)
{
    for (uint32_t index = pairs->all.items[pair].first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        cairn_contact_relieve(&pairs->contacts.items[index], share);
        pairs->contacts.items[index].solved = false;
    }
}

static void relieve_joint(cairn_joint *joint, float share)
{
    joint->loads = cairn_joint_loads_scale(joint->loads, share);
    joint->reaction = cairn_twist_scale(joint->reaction, share);
    joint->usual_reaction = cairn_twist_scale(joint->usual_reaction, share);
}

void cairn_body_relieve(cairn_physics *physics, uint32_t slot, float share)
{
    const cairn_body *body = &physics->bodies.items[slot];
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        relieve_pair(&physics->pairs, index, share);
    }
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        relieve_joint(&physics->joints.all.items[index], share);
    }
}

void cairn_bodies_relieve(cairn_physics *physics, float share)
{
    for (uint32_t index = 0; index < physics->pairs.all.count; index++) {
        relieve_pair(&physics->pairs, index, share);
    }
    for (uint32_t index = 0; index < physics->joints.all.count; index++) {
        relieve_joint(&physics->joints.all.items[index], share);
    }
}
