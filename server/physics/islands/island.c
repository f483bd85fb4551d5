#include "server/physics/islands/island.h"

#include "server/physics/islands/awake_set.h"
#include "server/physics/state.h"

void cairn_islands_add(cairn_physics *physics, uint32_t body)
{
    const uint32_t index = cairn_pool_take(&physics->islands.all, &physics->islands.free_list);
    physics->islands.all.items[index] = (cairn_island){.first = body, .last = body, .count = 1};
    cairn_body_node *node = &physics->nodes.items[body];
    node->island = index;
    node->next_in_island = CAIRN_NO_INDEX;
    node->previous_in_island = CAIRN_NO_INDEX;
}

void cairn_islands_remove(cairn_physics *physics, uint32_t body)
{
    cairn_body_node *nodes = physics->nodes.items;
    cairn_island *island = cairn_island_of(physics, body);
    const uint32_t previous = nodes[body].previous_in_island;
    const uint32_t next = nodes[body].next_in_island;
    *(previous == CAIRN_NO_INDEX ? &island->first : &nodes[previous].next_in_island) = next;
    *(next == CAIRN_NO_INDEX ? &island->last : &nodes[next].previous_in_island) = previous;
    island->may_split = true;
    if (--island->count == 0) {
        cairn_array_push(&physics->islands.free_list, nodes[body].island);
    }
    nodes[body].island = CAIRN_NO_INDEX;
}

/* Union by size: the smaller island's bodies move, so each moves O(log n) times. */
static void merge(cairn_physics *physics, uint32_t first, uint32_t second)
{
    cairn_island *islands = physics->islands.all.items;
    cairn_body_node *nodes = physics->nodes.items;
    const uint32_t kept = islands[first].count >= islands[second].count ? first : second;
    const uint32_t lost = kept == first ? second : first;
    for (uint32_t body = islands[lost].first; body != CAIRN_NO_INDEX;
         body = nodes[body].next_in_island) {
        nodes[body].island = kept;
    }
    nodes[islands[kept].last].next_in_island = islands[lost].first;
    nodes[islands[lost].first].previous_in_island = islands[kept].last;
    islands[kept].last = islands[lost].last;
    islands[kept].count += islands[lost].count;
    islands[kept].may_split |= islands[lost].may_split;
    cairn_array_push(&physics->islands.free_list, lost);
}

static bool are_apart(const cairn_body_node *a, const cairn_body_node *b)
{
    return a->island != b->island && (a->flags & b->flags & CAIRN_BODY_IS_DYNAMIC);
}

void cairn_islands_link(cairn_physics *physics, uint32_t a, uint32_t b)
{
    const cairn_body_node *nodes = physics->nodes.items;
    if (!are_apart(&nodes[a], &nodes[b])) {
        return;
    }
    if ((nodes[a].flags ^ nodes[b].flags) & CAIRN_BODY_IS_AWAKE) {
        cairn_islands_wake(physics, nodes[a].flags & CAIRN_BODY_IS_AWAKE ? b : a);
    }
    merge(physics, nodes[a].island, nodes[b].island);
}

void cairn_islands_unlink(cairn_physics *physics, uint32_t a, uint32_t b)
{
    if (physics->nodes.items[a].flags & physics->nodes.items[b].flags & CAIRN_BODY_IS_DYNAMIC) {
        cairn_island_of(physics, a)->may_split = true;
    }
}

static void dissolve(cairn_physics *physics, uint32_t index)
{
    uint32_t body = physics->islands.all.items[index].first;
    cairn_array_push(&physics->islands.free_list, index);
    while (body != CAIRN_NO_INDEX) {
        const uint32_t next = physics->nodes.items[body].next_in_island;
        cairn_islands_add(physics, body);
        body = next;
    }
}

void cairn_islands_split(cairn_physics *physics, bool sleepy_only)
{
    const cairn_body_node *nodes = physics->nodes.items;
    bool any_dissolved = false;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t island = nodes[cairn_awake_slot(physics, i)].island;
        if (island != CAIRN_NO_INDEX && physics->islands.all.items[island].may_split &&
            !(sleepy_only && physics->islands.all.items[island].stays_awake)) {
            dissolve(physics, island);
            any_dissolved = true;
        }
    }
    if (!any_dissolved) {
        return;
    }
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        cairn_islands_link(physics, physics->active_contacts.items[i].a,
                           physics->active_contacts.items[i].b);
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        const cairn_joint *joint = cairn_awake_joint(physics, i);
        if (cairn_joint_in_use(joint) && joint->bodies[1] != CAIRN_NO_INDEX) {
            cairn_islands_link(physics, joint->bodies[0], joint->bodies[1]);
        }
    }
}

void cairn_islands_wake(cairn_physics *physics, uint32_t body)
{
    const cairn_body_node *nodes = physics->nodes.items;
    if ((nodes[body].flags & CAIRN_BODY_PERSISTENT_FLAGS) != CAIRN_BODY_IS_DYNAMIC) {
        return;
    }
    const cairn_island *island = cairn_island_of(physics, body);
    for (uint32_t slot = island->first; slot != CAIRN_NO_INDEX; slot = nodes[slot].next_in_island) {
        cairn_body *member = &physics->bodies.items[slot];
        member->timer = (cairn_sleep_timer){0};
        cairn_awake_set_add(physics, slot);
        cairn_note_change(physics, slot);
        cairn_change_log_add_event(&physics->changes, (cairn_event){.type = CAIRN_EVENT_WAKE,
                                                                    .a = member->properties.tag});
    }
    physics->stats.awake_bodies += island->count;
}
