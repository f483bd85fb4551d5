#include "server/physics/dynamics/island.h"

#include "server/physics/dynamics/state.h"

void cairn_islands_add(cairn_physics *physics, uint32_t body)
{
    const uint32_t index = cairn_pool_take(&physics->islands.all, &physics->islands.spare);
    physics->islands.all.items[index] = (cairn_island){.first = body, .last = body, .count = 1};
    cairn_seat *seat = &physics->seats.items[body];
    seat->island = index;
    seat->next_in_island = CAIRN_NO_INDEX;
    seat->previous_in_island = CAIRN_NO_INDEX;
}

void cairn_islands_remove(cairn_physics *physics, uint32_t body)
{
    cairn_seat *seats = physics->seats.items;
    cairn_island *island = cairn_island_of(physics, body);
    const uint32_t previous = seats[body].previous_in_island;
    const uint32_t next = seats[body].next_in_island;
    *(previous == CAIRN_NO_INDEX ? &island->first : &seats[previous].next_in_island) = next;
    *(next == CAIRN_NO_INDEX ? &island->last : &seats[next].previous_in_island) = previous;
    island->frayed = true;
    if (--island->count == 0) {
        cairn_array_push(&physics->islands.spare, seats[body].island);
    }
    seats[body].island = CAIRN_NO_INDEX;
}

/* The smaller island's bodies move, so none moves more often than the logarithm of their number. */
static void merge(cairn_physics *physics, uint32_t first, uint32_t second)
{
    cairn_island *islands = physics->islands.all.items;
    cairn_seat *seats = physics->seats.items;
    const uint32_t kept = islands[first].count >= islands[second].count ? first : second;
    const uint32_t lost = kept == first ? second : first;
    for (uint32_t body = islands[lost].first; body != CAIRN_NO_INDEX;
         body = seats[body].next_in_island) {
        seats[body].island = kept;
    }
    seats[islands[kept].last].next_in_island = islands[lost].first;
    seats[islands[lost].first].previous_in_island = islands[kept].last;
    islands[kept].last = islands[lost].last;
    islands[kept].count += islands[lost].count;
    islands[kept].frayed |= islands[lost].frayed;
    cairn_array_push(&physics->islands.spare, lost);
}

static bool are_apart(const cairn_seat *a, const cairn_seat *b)
{
    return a->island != b->island && (a->flags & b->flags & CAIRN_SEAT_DYNAMIC);
}

void cairn_islands_link(cairn_physics *physics, uint32_t a, uint32_t b)
{
    const cairn_seat *seats = physics->seats.items;
    if (!are_apart(&seats[a], &seats[b])) {
        return;
    }
    if ((seats[a].flags ^ seats[b].flags) & CAIRN_SEAT_AWAKE) {
        cairn_islands_wake(physics, seats[a].flags & CAIRN_SEAT_AWAKE ? b : a);
    }
    merge(physics, seats[a].island, seats[b].island);
}

void cairn_islands_unlink(cairn_physics *physics, uint32_t a, uint32_t b)
{
    if (physics->seats.items[a].flags & physics->seats.items[b].flags & CAIRN_SEAT_DYNAMIC) {
        cairn_island_of(physics, a)->frayed = true;
    }
}

static void dissolve(cairn_physics *physics, uint32_t index)
{
    uint32_t body = physics->islands.all.items[index].first;
    cairn_array_push(&physics->islands.spare, index);
    while (body != CAIRN_NO_INDEX) {
        const uint32_t next = physics->seats.items[body].next_in_island;
        cairn_islands_add(physics, body);
        body = next;
    }
}

void cairn_islands_split(cairn_physics *physics)
{
    const cairn_seat *seats = physics->seats.items;
    bool any_dissolved = false;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t island = seats[cairn_awake_slot(physics, i)].island;
        if (island != CAIRN_NO_INDEX && physics->islands.all.items[island].frayed) {
            dissolve(physics, island);
            any_dissolved = true;
        }
    }
    if (!any_dissolved) {
        return;
    }
    for (uint32_t i = 0; i < physics->touches.count; i++) {
        cairn_islands_link(physics, physics->touches.items[i].a, physics->touches.items[i].b);
    }
    for (uint32_t i = 0; i < physics->joints.awake.count; i++) {
        const cairn_joint *joint = cairn_awake_joint(physics, i);
        if (cairn_joint_in_use(joint) && joint->bodies[1] != CAIRN_NO_INDEX) {
            cairn_islands_link(physics, joint->bodies[0], joint->bodies[1]);
        }
    }
}

void cairn_body_rouse(cairn_physics *physics, uint32_t body)
{
    cairn_ticket *roused = &physics->tickets.items[body];
    physics->seats.items[body].flags |= CAIRN_SEAT_AWAKE;
    if (!roused->on_roster) {
        roused->on_roster = true;
        cairn_array_push(&physics->awake, (cairn_roster_entry){.key = body});
    }
    cairn_pairs_list_all_of(physics, body);
}

void cairn_islands_wake(cairn_physics *physics, uint32_t body)
{
    const cairn_seat *seats = physics->seats.items;
    if ((seats[body].flags & CAIRN_SEAT_LASTING) != CAIRN_SEAT_DYNAMIC) {
        return;
    }
    const cairn_island *island = cairn_island_of(physics, body);
    for (uint32_t slot = island->first; slot != CAIRN_NO_INDEX; slot = seats[slot].next_in_island) {
        cairn_body *member = &physics->bodies.items[slot];
        member->rest = (cairn_rest){0};
        cairn_body_rouse(physics, slot);
        cairn_note_change(physics, slot);
        cairn_news_tell(&physics->news,
                        (cairn_event){.type = CAIRN_EVENT_WAKE, .a = member->properties.tag});
    }
    physics->stats.awake_bodies += island->count;
}
