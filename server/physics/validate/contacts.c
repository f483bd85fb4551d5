/* The invariants of pairs, their contacts, and the lists that hold them. */
#include "server/physics/validate/validate.h"

static bool is_finite_contact(const cairn_contact *contact)
{
    const cairn_vec3 arms = vec3_add(contact->arm_a, contact->arm_b);
    float sum = contact->specific_load + contact->impulse + contact->twist +
                vec3_length_squared(arms) + contact->friction_force[0] +
                contact->friction_force[1] + contact->rolling_torque[0] +
                contact->rolling_torque[1];
    for (uint32_t i = 0; i < CAIRN_MAX_MANIFOLD_POINTS; i++) {
        sum += contact->gaps[i] + contact->loads[i] + contact->mean_loads[i] + contact->along[i] +
               contact->across[i];
    }
    return isfinite(sum);
}

/* Adds the pair's contacts to `total`. */
static bool validate_contacts_of(const cairn_pairs *pairs, uint32_t pair, uint32_t *total,
                                 cairn_error *error)
{
    uint32_t count = 0;
    for (uint32_t index = pairs->all.items[pair].first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        REQUIRE(index < pairs->contacts.count && count < CAIRN_MAX_MANIFOLDS,
                "pair %u: its contact list is broken", pair);
        const cairn_contact *contact = &pairs->contacts.items[index];
        REQUIRE(contact->point_count >= 1 && contact->point_count <= CAIRN_MAX_MANIFOLD_POINTS,
                "contact %u: has %u points", index, contact->point_count);
        REQUIRE(is_finite_contact(contact), "contact %u: is not finite", index);
        REQUIRE(fabsf(vec3_length_squared(contact->normal) - 1) < CAIRN_UNIT_TOLERANCE,
                "contact %u: its normal is not of unit length", index);
        for (uint32_t i = 0; i < contact->point_count; i++) {
            REQUIRE(contact->loads[i] >= 0, "contact %u: pulls", index);
        }
        count++;
    }
    *total += count;
    return true;
}

static bool validate_pair(const cairn_physics *physics, uint32_t index, cairn_error *error)
{
    const cairn_pair *pair = &physics->pairs.all.items[index];
    const uint32_t a = pair->bodies[0];
    const uint32_t b = pair->bodies[1];
    REQUIRE(a != b && cairn_body_is_live(physics, a) && cairn_body_is_live(physics, b),
            "pair %u: does not have two live bodies", index);
    REQUIRE(cairn_pair_find(physics, a, b) == index, "pair %u: is not the only one of its bodies",
            index);
    const uint32_t flags = physics->nodes.items[a].flags | physics->nodes.items[b].flags;
    REQUIRE((pair->flags & CAIRN_PAIR_ACTIVE) || !(flags & CAIRN_BODY_IS_AWAKE),
            "pair %u: has an awake body but is not active", index);
    if (pair->first_contact == CAIRN_NO_INDEX) {
        REQUIRE(!(pair->flags & CAIRN_PAIR_LINKED), "pair %u: is linked with no contact", index);
    } else {
        REQUIRE(
            ((flags & CAIRN_BODY_IS_DYNAMIC) || cairn_reports_kinematic_contacts(physics, a, b)) &&
                !(pair->flags & (CAIRN_PAIR_JOINTED | CAIRN_PAIR_SENSOR)),
            "pair %u: has contacts but cannot collide", index);
    }
    return true;
}

/* Checking each entry's back link also rules out a loop. */
static bool validate_body_lists(const cairn_physics *physics, cairn_error *error)
{
    const cairn_pairs *pairs = &physics->pairs;
    uint32_t ends = 0;
    for (uint32_t body = 0; body < physics->bodies.count; body++) {
        uint32_t previous = CAIRN_NO_INDEX;
        uint32_t immovable = 0;
        for (uint32_t index = physics->bodies.items[body].first_pair; index != CAIRN_NO_INDEX;
             index = cairn_pair_next(pairs, index, body)) {
            REQUIRE(index < pairs->all.count, "body %u: its pair list is broken", body);
            const cairn_pair *pair = &pairs->all.items[index];
            const uint32_t side = cairn_pair_side(pair, body);
            REQUIRE(!(pair->flags & CAIRN_PAIR_DEAD) && pair->bodies[side] == body &&
                        pair->previous[side] == previous,
                    "pair %u: is out of place in the list of body %u", index, body);
            previous = index;
            ends++;
            immovable += !cairn_is_dynamic(physics, pair->bodies[!side]);
        }
        REQUIRE(immovable == physics->nodes.items[body].immovable_pairs,
                "body %u: miscounts its pairs with immovable bodies", body);
    }
    REQUIRE(ends == 2 * pairs->count, "pairs: the bodies' lists hold %u ends of %u", ends,
            pairs->count);
    return true;
}

static bool validate_active_list(const cairn_pairs *pairs, uint32_t flagged, cairn_error *error)
{
    REQUIRE(pairs->active.count == flagged, "active pairs: %u are listed, not %u",
            pairs->active.count, flagged);
    for (uint32_t i = 0; i < pairs->active.count; i++) {
        const cairn_sorted_entry entry = pairs->active.items[i];
        REQUIRE(entry.index < pairs->all.count, "active pairs: entry %u is of no pair", i);
        const cairn_pair *pair = &pairs->all.items[entry.index];
        REQUIRE((pair->flags & CAIRN_PAIR_ACTIVE) &&
                    entry.key == cairn_pair_key(pair->bodies[0], pair->bodies[1]),
                "active pairs: entry %u does not match its pair", i);
    }
    return true;
}

bool cairn_validate_contacts(const cairn_physics *physics, cairn_error *error)
{
    const cairn_pairs *pairs = &physics->pairs;
    uint32_t contacts = 0;
    uint32_t active = 0;
    uint32_t unused = 0;
    if (!validate_body_lists(physics, error)) {
        return false;
    }
    for (uint32_t index = 0; index < pairs->all.count; index++) {
        const uint32_t flags = pairs->all.items[index].flags;
        active += (flags & CAIRN_PAIR_ACTIVE) != 0;
        unused += (flags & (CAIRN_PAIR_ACTIVE | CAIRN_PAIR_DEAD)) == CAIRN_PAIR_DEAD;
        if (!(flags & CAIRN_PAIR_DEAD) && !(validate_pair(physics, index, error) &&
                                            validate_contacts_of(pairs, index, &contacts, error))) {
            return false;
        }
    }
    REQUIRE(unused == pairs->free_list.count, "pairs: %u are unused but %u are free", unused,
            pairs->free_list.count);
    REQUIRE(contacts + pairs->free_contacts.count == pairs->contacts.count,
            "contacts: some are neither in a pair nor free");
    return validate_active_list(pairs, active, error);
}
