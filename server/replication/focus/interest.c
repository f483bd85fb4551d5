#include "server/replication/focus/interest.h"

enum {
    EMPTY_CELL_SECONDS = 3 /* for which one is kept, in case a body is bouncing in and out */
};

static double unit_of(const cairn_interest *interest)
{
    return interest->tier->index->cells.unit;
}

static double distance_outside(const cairn_cell *cell, cairn_region region)
{
    return isinf(region.radius) ? -region.radius
                                : cairn_cell_distance(cell, region.centre) - region.radius;
}

/* In the margin's units. */
static double excess(const cairn_interest *interest, const cairn_cell *cell)
{
    return fmax(distance_outside(cell, interest->focus), distance_outside(cell, interest->limit)) /
           unit_of(interest);
}

static bool is_far(const cairn_interest *interest, const cairn_cell *cell)
{
    return excess(interest, cell) > CAIRN_CELL_RESCAN + CAIRN_CELL_KEEP;
}

const cairn_watch *cairn_interest_find(const cairn_interest *interest, const cairn_cell *cell)
{
    const uint32_t slot = cairn_index_map_get(&interest->slot_of_cell, (uintptr_t)cell);
    return slot != CAIRN_NO_INDEX ? &interest->slots.items[slot] : NULL;
}

static void drop(cairn_interest *interest, uint32_t slot)
{
    cairn_cell_channel *channel = interest->slots.items[slot].channel;
    if (!interest->tier->is_chunked) {
        cairn_ids_append(&interest->dropped, &channel->cell->members);
        cairn_ids_append(&interest->dropped, &channel->touched);
    }
    cairn_index_map_remove(&interest->slot_of_cell, (uintptr_t)channel->cell);
    cairn_cell_channel_release(channel);
    interest->slots.items[slot] = (cairn_watch){.is_new = true};
    cairn_array_push(&interest->free_slots, slot);
}

static void find_if_near(void *context, cairn_cell *cell)
{
    cairn_interest *interest = context;
    if (cell->members.count > 0 && cairn_layers_show(interest->layers, cell->layers) &&
        excess(interest, cell) <= CAIRN_CELL_RESCAN && !cairn_interest_find(interest, cell)) {
        cairn_array_push(&interest->found, cell);
    }
}

static void reconsider(void *context, cairn_cell *cell)
{
    cairn_interest *interest = context;
    const cairn_watch *watch = cairn_interest_find(interest, cell);
    if (!watch) {
        find_if_near(interest, cell);
    } else if (is_far(interest, cell)) {
        drop(interest, (uint32_t)(watch - interest->slots.items));
    }
}

static bool has_moved(const cairn_interest *interest, cairn_region from, cairn_region to)
{
    return from.radius != to.radius ||
           (isfinite(to.radius) && vec3_length(position_sub(to.centre, from.centre)) >
                                       CAIRN_CELL_RESCAN * unit_of(interest));
}

bool cairn_interest_is_stale(const cairn_interest *interest, cairn_region focus, cairn_region limit)
{
    return !interest->is_scanned || has_moved(interest, interest->focus, focus) ||
           has_moved(interest, interest->limit, limit);
}

static bool is_long_empty(const cairn_cell *cell, const cairn_quantised_world *world)
{
    return cell->members.count == 0 &&
           (double)(world->tick - cell->emptied_at) > EMPTY_CELL_SECONDS * world->format.tick_rate;
}

void cairn_interest_update(cairn_interest *interest, cairn_region focus, cairn_region limit)
{
    const cairn_body_index *index = interest->tier->index;
    const bool is_stale = cairn_interest_is_stale(interest, focus, limit);
    if (is_stale) {
        interest->focus = focus;
        interest->limit = limit;
        interest->is_scanned = true;
    }
    for (uint32_t slot = 0; slot < interest->slots.count; slot++) {
        const cairn_cell_channel *channel = interest->slots.items[slot].channel;
        if (channel && ((!channel->has_moves && is_long_empty(channel->cell, index->world)) ||
                        (is_stale && is_far(interest, channel->cell)))) {
            drop(interest, slot);
        }
    }
    const cairn_region smaller = focus.radius < limit.radius ? focus : limit;
    interest->found.count = 0;
    if (!is_stale) {
        cairn_cell_map_visit_newer(&index->cells, interest->serial, reconsider, interest);
    } else if (smaller.radius > 0) {
        cairn_cell_map_visit_near(&index->cells, smaller.centre,
                                  smaller.radius + CAIRN_CELL_RESCAN * unit_of(interest),
                                  find_if_near, interest);
    }
    interest->serial = index->cells.serial;
}

void cairn_interest_watch(cairn_interest *interest, cairn_cell *cell, uint8_t level, float cost)
{
    if (interest->free_slots.count == 0) {
        cairn_array_push(&interest->free_slots, interest->slots.count);
        cairn_array_push(&interest->slots, (cairn_watch){0});
    }
    const uint32_t slot = cairn_array_pop(&interest->free_slots);
    interest->slots.items[slot] =
        (cairn_watch){cairn_cell_channel_acquire(interest->tier, cell, level, cost), .is_new = true,
                      .wanted_level = level, .switched_at = -INFINITY};
    cairn_index_map_put(&interest->slot_of_cell, (uintptr_t)cell, slot);
}

bool cairn_interest_switch(cairn_interest *interest, cairn_watch *watch, float cost)
{
    cairn_cell_channel *old = watch->channel;
    const cairn_cell_channel *next =
        cairn_cell_channel_find(interest->tier, old->cell, watch->wanted_level);
    if (next && !next->is_current) {
        return false;
    }
    if (!interest->tier->is_chunked) {
        cairn_ids_append(&interest->dropped, &old->touched);
    }
    watch->channel =
        cairn_cell_channel_acquire(interest->tier, old->cell, watch->wanted_level, cost);
    watch->is_new = true;
    cairn_cell_channel_release(old);
    return true;
}

void cairn_interest_clear(cairn_interest *interest)
{
    for (uint32_t slot = 0; slot < interest->slots.count; slot++) {
        if (interest->slots.items[slot].channel) {
            cairn_cell_channel_release(interest->slots.items[slot].channel);
        }
    }
    cairn_array_free(&interest->slots);
    cairn_array_free(&interest->free_slots);
    cairn_array_free(&interest->found);
    cairn_array_free(&interest->dropped);
    cairn_index_map_free(&interest->slot_of_cell);
    *interest = (cairn_interest){interest->tier, interest->layers};
}
