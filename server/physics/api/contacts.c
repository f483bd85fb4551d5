/* What a body touches, and how hard. */
#include "common/geometry/math/dvec3.h"
#include "server/physics/state.h"

#include <assert.h>

/* An awake pair's contacts give their mean over the step, which counts a blow. At rest that is
 * their load, which needs no step: a sleeper's last may have had another length. */
static float force_of(const cairn_physics *physics, const cairn_pair *pair,
                      const cairn_contact *contact)
{
    const uint32_t flags =
        physics->nodes.items[pair->bodies[0]].flags | physics->nodes.items[pair->bodies[1]].flags;
    return flags & CAIRN_BODY_IS_AWAKE && physics->dt > 0 ? contact->impulse / physics->dt
                                                          : cairn_loads_sum(contact->loads);
}

/* From b's centre of mass. With no load, it is the middle of the points that touch. */
static cairn_vec3 center_of_pressure(const cairn_contact *contact)
{
    const bool loaded = cairn_loads_sum(contact->loads) > 0;
    const float touching = cairn_contact_gap(contact) + CAIRN_END_TOUCH_GAP;
    cairn_vec3 moment = {0};
    float total = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        const float weight = loaded ? contact->loads[i] : (float)(contact->gaps[i] <= touching);
        moment = vec3_add_scaled(moment, cairn_contact_point_offset(contact, i), weight);
        total += weight;
    }
    return total > 0 ? vec3_add_scaled(contact->arm_b, moment, 1 / total) : contact->arm_b;
}

/* As b feels it. */
static cairn_body_contact sum_contacts(const cairn_physics *physics, const cairn_pair *pair)
{
    const cairn_contact *contacts = physics->pairs.contacts.items;
    const cairn_contact *closest = &contacts[pair->first_contact];
    cairn_vec3 arm = center_of_pressure(closest);
    cairn_dvec3 force = {0}; /* a float could not hold its square */
    float total = 0;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = contacts[index].next) {
        const cairn_contact *contact = &contacts[index];
        const float own = force_of(physics, pair, contact);
        force = dvec3_add(force, dvec3_scale(dvec3_from(contact->normal), own));
        total += own;
        closest = cairn_contact_gap(contact) < cairn_contact_gap(closest) ? contact : closest;
        arm = total > 0 ? vec3_lerp(arm, center_of_pressure(contact), own / total)
                        : center_of_pressure(closest);
    }
    const double size = sqrt(dvec3_dot(force, force));
    return (cairn_body_contact){
        .point = position_add(physics->bodies.items[pair->bodies[1]].center, arm),
        .normal = size > 0 ? dvec3_round(dvec3_scale(force, 1 / size)) : closest->normal,
        .force = (float)size};
}

void cairn_body_visit_contacts(const cairn_physics *physics, cairn_body_handle body,
                               void (*found)(void *context, const cairn_body_contact *contact),
                               void *context)
{
    assert(cairn_body_exists(physics, body));
    for (uint32_t index = physics->bodies.items[body.slot].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, body.slot)) {
        const cairn_pair *pair = &physics->pairs.all.items[index];
        if ((pair->flags & (CAIRN_PAIR_TOUCHING | CAIRN_PAIR_SENSOR)) != CAIRN_PAIR_TOUCHING ||
            pair->first_contact == CAIRN_NO_INDEX) {
            continue;
        }
        cairn_body_contact contact = sum_contacts(physics, pair);
        contact.other = physics->bodies.items[cairn_pair_other(pair, body.slot)].properties.tag;
        if (pair->bodies[0] == body.slot) {
            contact.normal = vec3_sub((cairn_vec3){0}, contact.normal); /* gives no -0 */
        }
        found(context, &contact);
    }
}
