#include "server/physics/solver/plan.h"

#include "server/physics/dynamics/state.h"

enum {
    GROUP_BODIES = 512
};

static float reach_of(const cairn_physics *physics, uint32_t body)
{
    const cairn_travel next = physics->motions.items[body].next;
    return vec3_length(next.shift) + next.swing;
}

static void survey_bodies(cairn_plan *plan, cairn_physics *physics)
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
            *island = (cairn_island){island->first, island->last, island->count, island->frayed,
                                     .stamp = stamp};
            cairn_array_push(&plan->islands, physics->seats.items[slot].island);
        }
        island->reach = cairn_max(island->reach, reach_of(physics, slot));
    }
}

/* A lone body's blows need no more than the usual sweeps. */
static bool is_small(const cairn_island *island)
{
    return island->count > 1 && island->count <= CAIRN_SMALL_GROUP;
}

static void survey_touches(cairn_plan *plan, cairn_physics *physics)
{
    cairn_seat *seats = physics->seats.items;
    cairn_array_resize(&plan->homes, physics->touches.count);
    for (uint32_t i = 0; i < physics->touches.count; i++) {
        const cairn_touch *touch = &physics->touches.items[i];
        const uint32_t body = cairn_touch_dynamic_body(touch);
        plan->homes.items[i] = seats[body].island;
        cairn_island *island = &physics->islands.all.items[plan->homes.items[i]];
        if (touch->strain > island->strain) {
            island->strain = touch->strain;
        }
        if ((touch->flags & CAIRN_TOUCH_BOUNCY) ||
            (is_small(island) && (touch->flags & CAIRN_TOUCH_HARD))) {
            island->bouncy = true;
        }
        const uint32_t other = touch->a ^ touch->b ^ body;
        if ((touch->flags & CAIRN_TOUCH_IMMOVABLE) && cairn_is_mover(physics, other)) {
            seats[body].flags |= CAIRN_SEAT_DRIVEN;
            island->reach = cairn_max(island->reach, reach_of(physics, other));
        }
    }
}

static cairn_island *island_of_joint(const cairn_physics *physics, uint32_t place)
{
    return cairn_island_of(physics, physics->joints.awake.items[place].index);
}

static void survey_joints(cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        cairn_island *island = island_of_joint(physics, i);
        island->jointed = true;
        island->strain = cairn_max(island->strain, cairn_awake_joint(physics, i)->strain);
    }
}

static uint32_t count_doublings(const cairn_island *island)
{
    uint32_t doublings = 0;
    float bearable = CAIRN_STRAIN_PER_DOUBLING;
    while ((island->strain > bearable || (island->jointed && doublings == 0)) &&
           doublings < CAIRN_MOST_DOUBLINGS &&
           island->count << (doublings + 1) <= CAIRN_DOUBLING_BUDGET) {
        doublings++;
        bearable *= 4;
    }
    return doublings;
}

static void form_groups(cairn_plan *plan, cairn_physics *physics)
{
    const uint32_t wanted = (uint32_t)ceilf(physics->dt * CAIRN_SUBSTEP_RATE);
    const uint32_t substeps = wanted > CAIRN_FEWEST_SUBSTEPS ? wanted : CAIRN_FEWEST_SUBSTEPS;
    uint32_t filling[CAIRN_MOST_DOUBLINGS + 1][2] = {0}; /* each kind's newest group, plus one */
    plan->groups.count = 0;
    for (uint32_t i = 0; i < plan->islands.count; i++) {
        cairn_island *island = &physics->islands.all.items[plan->islands.items[i]];
        const uint32_t doublings = count_doublings(island);
        uint32_t *newest = &filling[doublings][island->bouncy];
        if (*newest == 0 || plan->groups.items[*newest - 1].bodies.count + island->count >
                                (island->bouncy ? CAIRN_SMALL_GROUP : GROUP_BODIES)) {
            cairn_array_push(&plan->groups, (cairn_group){.substeps = substeps << doublings,
                                                          .bouncy = island->bouncy});
            *newest = plan->groups.count;
        }
        island->group = *newest - 1;
        plan->groups.items[island->group].bodies.count += island->count;
    }
}

/* A contact with no load is left out if nothing in its island moves far enough to close it. */
static void count_constraints(cairn_plan *plan, const cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->touches.count; i++) {
        const cairn_touch *touch = &physics->touches.items[i];
        const cairn_island *island = &physics->islands.all.items[plan->homes.items[i]];
        const bool needed = (touch->point_count > 0) & (touch->leeway < 2 * island->reach);
        plan->homes.items[i] = needed ? island->group : CAIRN_NO_INDEX;
        plan->groups.items[island->group].touches.count += needed;
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        plan->groups.items[island_of_joint(physics, i)->group].joints.count++;
    }
}

/* Gives a span its place at the end of the list, and empties it for filling. */
static void allot(cairn_span *span, cairn_index_array *list)
{
    const uint32_t end = list->count + span->count;
    *span = (cairn_span){.first = list->count};
    cairn_array_resize(list, end);
}

static void append(cairn_span *span, cairn_index_array *list, uint32_t item)
{
    list->items[span->first + span->count++] = item;
}

static void fill_groups(cairn_plan *plan, cairn_physics *physics)
{
    cairn_group *groups = plan->groups.items;
    plan->bodies.count = plan->touches.count = plan->joints.count = 0;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        allot(&groups[i].bodies, &plan->bodies);
        allot(&groups[i].touches, &plan->touches);
        allot(&groups[i].joints, &plan->joints);
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (cairn_is_dynamic(physics, slot)) {
            cairn_span *bodies = &groups[cairn_island_of(physics, slot)->group].bodies;
            append(bodies, &plan->bodies, slot);
            physics->seats.items[slot].in_solver = bodies->count;
        }
    }
    for (uint32_t i = 0; i < physics->touches.count; i++) {
        if (plan->homes.items[i] != CAIRN_NO_INDEX) {
            append(&groups[plan->homes.items[i]].touches, &plan->touches, i);
        }
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        append(&groups[island_of_joint(physics, i)->group].joints, &plan->joints,
               (uint32_t)physics->joints.awake.items[i].key);
    }
}

void cairn_plan_make(cairn_plan *plan, cairn_physics *physics)
{
    survey_bodies(plan, physics);
    survey_touches(plan, physics);
    survey_joints(physics);
    form_groups(plan, physics);
    count_constraints(plan, physics);
    fill_groups(plan, physics);
}

void cairn_plan_free(cairn_plan *plan)
{
    cairn_array_free(&plan->groups);
    cairn_array_free(&plan->bodies);
    cairn_array_free(&plan->touches);
    cairn_array_free(&plan->joints);
    cairn_array_free(&plan->islands);
    cairn_array_free(&plan->homes);
}
