#include "server/physics/solver/plan.h"

#include "server/physics/state.h"

enum {
    GROUP_BODIES = 512
};

/* The farthest that any point of the body is expected to move in this step. */
static float reach_of(const cairn_physics *physics, uint32_t body)
{
    const cairn_motion_bound next = physics->motions.items[body].next;
    return vec3_length(next.shift) + next.swing;
}

static void scan_bodies(cairn_solver_plan *plan, cairn_physics *physics)
{
    const uint32_t stamp = (uint32_t)physics->steps | 1U << 31;
    plan->islands.count = 0;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (!cairn_is_dynamic(physics, slot)) {
            continue;
        }
        cairn_island *island = cairn_island_of(physics, slot);
        if (island->stamp != stamp) {
            *island = (cairn_island){island->first, island->last, island->count, island->may_split,
                                     .stamp = stamp};
            cairn_array_push(&plan->islands, physics->nodes.items[slot].island);
        }
        island->reach = cairn_max(island->reach, reach_of(physics, slot));
    }
}

/* Gives whether the contact's load counts only as a joint's. A sag tilts a stack, but does no harm
 * under a wheel or a limb, whose joints keep it in place, unless a far heavier body rests on that
 * and would bounce. A blow to one must be passed on in time, and a tight grip must not chatter. */
static bool scan_jointed_contact(const cairn_physics *physics, const cairn_active_contact *active,
                                 cairn_island *island)
{
    const cairn_body *a = &physics->bodies.items[active->a];
    const cairn_body *b = &physics->bodies.items[active->b];
    if (a->first_joint == CAIRN_NO_INDEX && b->first_joint == CAIRN_NO_INDEX) {
        return false;
    }
    if (active->flags & CAIRN_CONTACT_IS_IMPACT) {
        const cairn_vec3 normal = physics->pairs.contacts.items[active->contact].normal;
        const float closing = vec3_dot(vec3_sub(a->velocity.linear, b->velocity.linear), normal);
        island->joint_impact = cairn_max(island->joint_impact, closing);
    }
    island->joint_load = cairn_max(island->joint_load, active->specific_load);
    return (a->inverse_mass > b->inverse_mass ? a : b)->first_joint != CAIRN_NO_INDEX &&
           !(active->roles & CAIRN_CONTACT_IS_UNEQUAL);
}

static void scan_contacts(cairn_solver_plan *plan, cairn_physics *physics)
{
    cairn_body_node *nodes = physics->nodes.items;
    cairn_array_resize(&plan->contact_groups, physics->active_contacts.count);
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        const uint32_t body = cairn_dynamic_body_of(active);
        plan->contact_groups.items[i] = nodes[body].island;
        cairn_island *island = &physics->islands.all.items[plan->contact_groups.items[i]];
        island->flags |= active->flags;
        if (physics->joints.awake.count == 0 || !scan_jointed_contact(physics, active, island)) {
            island->contact_load = cairn_max(island->contact_load, active->specific_load);
            cairn_effort_note_extreme_load(physics, island, active);
        }
        island->impacts += (active->flags & CAIRN_CONTACT_IS_IMPACT) != 0;
        if (active->unweighted_load > CAIRN_LIGHT_LOAD) {
            island->is_crushing |= (active->roles & CAIRN_CONTACT_IS_UNEQUAL) &&
                                   active->unweighted_load > CAIRN_LOAD_PER_DOUBLING;
            cairn_load_sums_add(&island->loads, active);
            if (active->flags & CAIRN_CONTACT_ONE_IMMOVABLE) {
                cairn_load_sums_add(&island->supports, active);
            }
        }
        const uint32_t other = active->a ^ active->b ^ body;
        if ((active->flags & CAIRN_CONTACT_ONE_IMMOVABLE) &&
            cairn_is_moving_kinematic(physics, other)) {
            nodes[body].flags |= CAIRN_BODY_IS_DRIVEN;
            island->reach = cairn_max(island->reach, reach_of(physics, other));
        }
    }
}

static cairn_vec3 surface_velocity_of(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    return quat_rotate(body->rotation, body->properties.surface_velocity);
}

/* A conveyor keeps awake whatever presses on it. */
static void scan_conveyors(cairn_solver_plan *plan, cairn_physics *physics)
{
    cairn_array_resize(&plan->surface_velocities, physics->pairs.contacts.count);
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        const cairn_contact *contact = &physics->pairs.contacts.items[active->contact];
        const cairn_vec3 velocity = vec3_sub(surface_velocity_of(physics, active->b),
                                             surface_velocity_of(physics, active->a));
        plan->surface_velocities.items[active->contact] = velocity;
        if (contact->friction * cairn_loads_sum(contact->loads) > 0 &&
            !vec3_is_zero(vec3_cross(velocity, contact->normal))) {
            physics->nodes.items[cairn_dynamic_body_of(active)].flags |= CAIRN_BODY_IS_DRIVEN;
        }
    }
}

static cairn_island *island_of_joint(const cairn_physics *physics, uint32_t place)
{
    return cairn_island_of(physics, physics->joints.awake.items[place].index);
}

/* A new joint has measured nothing yet, and its first step matters as much as any. */
static float spin_of(const cairn_physics *physics, const cairn_joint *joint)
{
    float spin = joint->solved.spin;
    for (int side = 0; !joint->settled && side < 2 && joint->bodies[side] != CAIRN_NO_INDEX;
         side++) {
        const cairn_body *body = &physics->bodies.items[joint->bodies[side]];
        spin = cairn_max(spin, vec3_length(body->velocity.angular));
    }
    return spin;
}

/* Joints that the direct solver takes need no more sub-steps, whatever they bear. */
static void scan_joints(cairn_physics *physics)
{
    physics->stats.direct_joints = 0;
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        cairn_island *island = island_of_joint(physics, i);
        const cairn_joint *joint = cairn_awake_joint(physics, i);
        physics->stats.direct_joints += joint->was_direct;
        island->joint_spin = cairn_max(island->joint_spin, spin_of(physics, joint));
        if (!joint->was_direct) {
            island->joint_load = cairn_max(island->joint_load, joint->solved.specific_load);
            island->joint_gap = cairn_max(island->joint_gap, joint->solved.gap);
        }
    }
}

/* Islands share a group only if they are solved in the same way. */
static void form_groups(cairn_solver_plan *plan, cairn_physics *physics, uint32_t substeps)
{
    /* Each kind's newest group, plus one. */
    uint32_t filling[CAIRN_MAX_DOUBLINGS + 1][CAIRN_IMPACT_MODES] = {0};
    plan->groups.count = 0;
    for (uint32_t i = 0; i < plan->islands.count; i++) {
        cairn_island *island = &physics->islands.all.items[plan->islands.items[i]];
        const cairn_impact_mode impacts = cairn_effort_choose_impacts(physics, island);
        uint32_t *newest = &filling[island->doublings][impacts];
        if (*newest == 0 ||
            plan->groups.items[*newest - 1].bodies.count + island->count > GROUP_BODIES) {
            cairn_array_push(
                &plan->groups,
                (cairn_solver_group){.substeps = substeps << island->doublings,
                                     .has_impacts = impacts != CAIRN_NO_IMPACTS,
                                     .has_inelastic_impacts = impacts == CAIRN_ALL_IMPACTS});
            *newest = plan->groups.count;
        }
        island->group = *newest - 1;
        plan->groups.items[island->group].bodies.count += island->count;
    }
}

/* A contact with no load is left out if nothing in its island moves far enough to close it. One
 * with an immovable body never is, since the undoing of an overlap could push that far. */
static void count_constraints(cairn_solver_plan *plan, const cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        const cairn_island *island = &physics->islands.all.items[plan->contact_groups.items[i]];
        const bool needed =
            (active->point_count > 0) & ((active->clearance < 2 * island->reach) |
                                         ((active->flags & CAIRN_CONTACT_ONE_IMMOVABLE) != 0));
        plan->contact_groups.items[i] = needed ? island->group : CAIRN_NO_INDEX;
        plan->groups.items[island->group].active_contacts.count += needed;
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        plan->groups.items[island_of_joint(physics, i)->group].joints.count++;
    }
}

static uint32_t impact_constraints(const cairn_solver_group *group)
{
    return group->has_impacts ? group->active_contacts.count + group->joints.count : 0;
}

/* By constraints, in advance, so that no group's share depends on which thread is quicker. */
static void share_impact_work(cairn_solver_plan *plan, uint64_t limit)
{
    uint64_t total = 1;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        total += impact_constraints(&plan->groups.items[i]);
    }
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        cairn_solver_group *group = &plan->groups.items[i];
        group->impact_work = limit / total * impact_constraints(group);
    }
}

/* Reserves `span->count` items at the end of the list, and empties the span for filling. */
static void allocate_span(cairn_index_span *span, cairn_index_array *list)
{
    const uint32_t end = list->count + span->count;
    *span = (cairn_index_span){.first = list->count};
    cairn_array_resize(list, end);
}

static void append(cairn_index_span *span, cairn_index_array *list, uint32_t item)
{
    list->items[span->first + span->count++] = item;
}

static void fill_groups(cairn_solver_plan *plan, cairn_physics *physics)
{
    cairn_solver_group *groups = plan->groups.items;
    plan->bodies.count = plan->active_contacts.count = plan->joints.count = 0;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        allocate_span(&groups[i].bodies, &plan->bodies);
        allocate_span(&groups[i].active_contacts, &plan->active_contacts);
        allocate_span(&groups[i].joints, &plan->joints);
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (cairn_is_dynamic(physics, slot)) {
            cairn_index_span *bodies = &groups[cairn_island_of(physics, slot)->group].bodies;
            append(bodies, &plan->bodies, slot);
            physics->nodes.items[slot].solver_index = bodies->count;
        }
    }
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        if (plan->contact_groups.items[i] != CAIRN_NO_INDEX) {
            append(&groups[plan->contact_groups.items[i]].active_contacts, &plan->active_contacts,
                   i);
        }
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        append(&groups[island_of_joint(physics, i)->group].joints, &plan->joints,
               (uint32_t)physics->joints.awake.items[i].key);
    }
}

void cairn_plan_make(cairn_solver_plan *plan, cairn_physics *physics)
{
    scan_bodies(plan, physics);
    scan_contacts(plan, physics);
    scan_joints(physics);
    if (physics->has_conveyors) {
        scan_conveyors(plan, physics);
    }
    const uint32_t wanted = (uint32_t)ceilf(physics->dt * CAIRN_SUBSTEP_RATE);
    const uint32_t substeps = wanted > CAIRN_MIN_SUBSTEPS ? wanted : CAIRN_MIN_SUBSTEPS;
    plan->throttled =
        cairn_effort_choose_doublings(&plan->effort, physics, &plan->islands, substeps);
    form_groups(plan, physics, substeps);
    count_constraints(plan, physics);
    share_impact_work(plan, physics->max_solver_work);
    fill_groups(plan, physics);
}

void cairn_plan_free(cairn_solver_plan *plan)
{
    cairn_array_free(&plan->groups);
    cairn_array_free(&plan->bodies);
    cairn_array_free(&plan->active_contacts);
    cairn_array_free(&plan->joints);
    cairn_array_free(&plan->islands);
    cairn_array_free(&plan->contact_groups);
    cairn_array_free(&plan->surface_velocities);
    cairn_effort_free(&plan->effort);
}
