/* A character's legs are far stronger than its `push_force`, so the solver must not see it walk
 * into a dynamic body. That part of its velocity is withheld, and the body gets a force instead. */
#include "server/physics/bodies/inertia.h"
#include "server/physics/state.h"

/* A walker's contact with a dynamic body. */
typedef struct push {
    uint32_t other;
    cairn_vec3 normal;    /* into the other body */
    cairn_vec3 direction; /* its horizontal part, at unit length */
    cairn_vec3 lever;     /* the torque on the other body for each newton */
    float withheld;       /* m/s along `direction` */
} push;

/* Where a contact has a height, it is pushed as near to its centre of mass as it can be, so that a
 * crate slides rather than tips. */
static cairn_vec3 choose_arm(const cairn_contact *contact, cairn_vec3 arm)
{
    float lowest = 0;
    float highest = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        const float height = cairn_contact_point_offset(contact, i).y;
        lowest = cairn_min(lowest, height);
        highest = cairn_max(highest, height);
    }
    arm.y = cairn_clamp(0, arm.y + lowest, arm.y + highest);
    return arm;
}

/* False unless its own walking would close the contact in this step. */
static bool find_push(const cairn_physics *physics, const cairn_walker *walker,
                      const cairn_pair *pair, const cairn_contact *contact, push *found)
{
    const bool is_b = cairn_pair_side(pair, walker->slot) == 1;
    const cairn_vec3 normal = is_b ? vec3_negate(contact->normal) : contact->normal;
    const cairn_body *body = &physics->bodies.items[walker->slot];
    const float across = sqrtf(normal.x * normal.x + normal.z * normal.z);
    if (-normal.y >= cairn_walkable_cosine(&body->properties.character) || across == 0) {
        return false;
    }
    const uint32_t slot = cairn_pair_other(pair, walker->slot);
    const cairn_body *other = &physics->bodies.items[slot];
    const cairn_vec3 direction = {normal.x / across, 0, normal.z / across};
    const cairn_vec3 arm = choose_arm(contact, is_b ? contact->arm_a : contact->arm_b);
    const cairn_vec3 surface =
        vec3_add(other->velocity.linear, vec3_cross(other->velocity.angular, arm));
    const float closing = vec3_dot(vec3_sub(body->velocity.linear, surface), direction);
    const float own =
        vec3_dot(vec3_sub(body->velocity.linear, walker->state.ground_velocity), direction);
    *found = (push){slot, normal, direction, vec3_cross(arm, normal), cairn_min(own, closing)};
    return found->withheld > 0 && closing * across * physics->dt > cairn_contact_gap(contact);
}

/* The force that gives the body's point the withheld speed, and its bounce, within the step. The
 * effective mass there is 1 / (1/m + (r × n)·I⁻¹ (r × n)). */
static float force_needed(const cairn_physics *physics, const push *found, float restitution)
{
    const cairn_body *other = &physics->bodies.items[found->other];
    const cairn_vec3 turn =
        mat3_apply(cairn_body_inverse_inertia(other, other->rotation), found->lever);
    const float bounce = found->withheld > physics->settings.bounce_threshold ? restitution : 0;
    return (1 + bounce) * found->withheld /
           ((other->inverse_mass + vec3_dot(found->lever, turn)) * physics->dt);
}

/* Until the solver is done. */
static void add_load(cairn_physics *physics, uint32_t slot, cairn_vec3 force, cairn_vec3 torque)
{
    cairn_twist *load = &physics->bodies.items[slot].load;
    cairn_array_push(&physics->characters.pushed, (cairn_saved_load){slot, *load});
    *load = (cairn_twist){vec3_add(load->linear, force), vec3_add(load->angular, torque)};
    physics->nodes.items[slot].flags |= CAIRN_BODY_IS_DRIVEN;
}

/* What a walker's pushes add up to. */
typedef struct effort {
    float left;          /* N of its push force */
    cairn_vec3 withheld; /* from its velocity, by the bodies that it pushes */
} effort;

/* Characters block each other, but do not push. */
static void push_pair(cairn_physics *physics, const cairn_walker *walker, cairn_pair *pair,
                      effort *total)
{
    cairn_vec3 *velocity = &physics->bodies.items[walker->slot].velocity.linear;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = physics->pairs.contacts.items[index].next) {
        cairn_contact *contact = &physics->pairs.contacts.items[index];
        contact->impulse = 0; /* in case the solver leaves it out */
        push found;
        if (!find_push(physics, walker, pair, contact, &found)) {
            continue;
        }
        *velocity = vec3_add_scaled(*velocity, found.direction, -found.withheld);
        const float force =
            physics->bodies.items[found.other].character
                ? 0
                : cairn_min(force_needed(physics, &found, contact->restitution), total->left);
        if (force > 0) {
            add_load(physics, found.other, vec3_scale(found.direction, force),
                     vec3_scale(found.lever, force));
            total->left -= force;
            total->withheld = vec3_add_scaled(total->withheld, found.direction, found.withheld);
        }
        if (!(pair->flags & CAIRN_PAIR_TOUCHING)) {
            contact->impulse = force * physics->dt;
            cairn_pair_begin_touch(physics, pair);
            contact->impulse = 0;
        }
    }
}

/* A light body may have others behind it. So the rest of the force acts on the character, without
 * friction from a fixed ground, and the solver passes it on as far as it is resisted. */
static void lean(cairn_physics *physics, const cairn_walker *walker, effort total)
{
    const cairn_body *body = &physics->bodies.items[walker->slot];
    const cairn_vec3 force = vec3_scale(total.withheld, 1 / (body->inverse_mass * physics->dt));
    add_load(physics, walker->slot, vec3_limit(force, total.left), (cairn_vec3){0});
    const cairn_body_handle ground = body->character->ground;
    if (!cairn_body_exists(physics, ground) || cairn_is_dynamic(physics, ground.slot)) {
        return;
    }
    const uint32_t pair = cairn_pair_find(physics, walker->slot, ground.slot);
    uint32_t index = pair != CAIRN_NO_INDEX ? physics->pairs.all.items[pair].first_contact : pair;
    for (; index != CAIRN_NO_INDEX; index = physics->pairs.contacts.items[index].next) {
        physics->pairs.contacts.items[index].friction = 0;
    }
}

static void push_neighbours(cairn_physics *physics, const cairn_walker *walker)
{
    cairn_body *body = &physics->bodies.items[walker->slot];
    const cairn_body_handle ground = body->character->ground;
    const bool on_dynamic =
        cairn_body_exists(physics, ground) && cairn_is_dynamic(physics, ground.slot);
    effort total = {body->properties.character.push_force};
    const cairn_sorted_list *neighbours =
        cairn_character_list_neighbours(physics, walker->slot, true);
    for (uint32_t i = 0; i < neighbours->count; i++) {
        if (!on_dynamic || neighbours->items[i].key != ground.slot) {
            push_pair(physics, walker, &physics->pairs.all.items[neighbours->items[i].index],
                      &total);
        }
    }
    if (!vec3_is_zero(total.withheld)) {
        lean(physics, walker, total);
    }
    /* Feet do not skid, so to the solver it stands still on a ground that friction could drag. */
    if (on_dynamic && body->first_joint == CAIRN_NO_INDEX) {
        body->velocity.linear = walker->state.ground_velocity;
    }
}

void cairn_characters_push(cairn_physics *physics)
{
    cairn_characters *characters = &physics->characters;
    characters->walkers.count = 0;
    for (uint32_t i = 0; characters->count > 0 && i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        const cairn_body *body = &physics->bodies.items[slot];
        if (body->character) {
            cairn_array_push(
                &characters->walkers,
                (cairn_walker){slot, cairn_character_load_state(body), body->timer.time});
        }
    }
    for (uint32_t i = 0; i < characters->walkers.count; i++) {
        push_neighbours(physics, &characters->walkers.items[i]);
    }
}
