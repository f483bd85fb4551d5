#include "server/replication/focus/detail.h"

enum {
    NEAR = 16, /* in the margin's units. It is added to each distance, so that none is 0. */
    /* Past a period of a second, a level takes this many steps of rank. */
    STEPS_PER_LATE_LEVEL = 4,
    /* As the start falls this far below 0, the levels rise ever more steeply with distance. Only
     * then do the nearest cells slow down, and far ones wait for over two seconds. */
    STEEPENING = 8,
    BISECTIONS = 10,
};

/* Shares of the room. Above the first, cells are slowed to fit the second. They are sped up only
 * as far as fits the third. */
static const double TOO_FULL = 0.92;
static const double SLOWED_TO = 0.84;
static const double RAISED_TO = 0.74;

static const double PLAN_INTERVAL = 0.25; /* seconds */
static const double LEAST_STAY = 1.5;     /* seconds at a level before a faster one */
static const double STILL_BYTES = 0.25;   /* an update; such a cell's level does not matter */

/* About what a key takes. */
static const double KEY_MODEL_BYTES = 200;
static const double KEY_BYTES_PER_BODY = 8;

typedef struct detail_plan {
    cairn_detail *detail;
    cairn_interest *interest;
    uint8_t second_level; /* the first whose period is about a second */
    double room;          /* bytes a second for moves */
} detail_plan;

static uint8_t level_at(const detail_plan *plan, double rank, double start)
{
    const double shortfall = fmax(-start - STEEPENING, 0);
    const double steps =
        start >= 0 ? fmax(rank - start, 0) : rank * (1 + fmin(-start, STEEPENING) / 2) + shortfall;
    const double late = (steps - plan->second_level) / STEPS_PER_LATE_LEVEL;
    return (uint8_t)(late < 0 ? steps : plan->second_level + fmin(late, shortfall > 0 ? 2 : 1));
}

/* Of bytes a second, against level 0. */
static double share_at(const cairn_detail *detail, uint8_t level)
{
    double share = 1;
    for (uint8_t i = 0; i < level; i++) {
        share *= detail->model.growth / 2;
    }
    return share;
}

static double total_from(const detail_plan *plan, double start)
{
    double total = 0;
    for (uint32_t i = 0; i < plan->detail->demands.count; i++) {
        const cairn_cell_demand *demand = &plan->detail->demands.items[i];
        total += demand->bytes * share_at(plan->detail, level_at(plan, demand->rank, start));
    }
    return total;
}

/* The highest start of the levels at which the cells fit that share of the room. */
static double find_start(const detail_plan *plan, double share)
{
    double low = -(STEEPENING + plan->second_level + 2 * STEPS_PER_LATE_LEVEL);
    double high = 0;
    for (uint32_t i = 0; i < plan->detail->demands.count; i++) {
        high = fmax(high, plan->detail->demands.items[i].rank);
    }
    if (total_from(plan, high) <= share * plan->room) {
        return INFINITY;
    }
    for (uint32_t i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(total_from(plan, middle) <= share * plan->room ? &low : &high) = middle;
    }
    return low;
}

/* The cost of an update at one level, from that at another. */
static float cost_at(const cairn_detail *detail, float cost, uint8_t from, uint8_t to)
{
    return cost * (float)pow(detail->model.growth, to - from);
}

/* At level 0. */
static float guess_cost(const cairn_detail *detail, const cairn_cell_tier *tier,
                        const cairn_cell *cell)
{
    const cairn_cell_channel *channel = cairn_cell_channel_find(tier, cell, 0);
    if (channel) {
        return channel->cost;
    }
    uint32_t awake = 0;
    for (uint32_t i = 0; i < cell->members.count; i++) {
        const cairn_id id = cell->members.items[i];
        awake += !cairn_quantised_world_find(tier->index->world, id)->asleep &&
                 !cairn_body_index_find(tier->index, id)->profile->is_static;
    }
    return (float)(awake * detail->model.units_per_body);
}

static void add_demand(const detail_plan *plan, const cairn_cell *cell, float cost,
                       cairn_position centre)
{
    const cairn_cell_tier *tier = plan->interest->tier;
    const double distance = fmax(cairn_cell_distance(cell, centre), 0) / tier->index->cells.unit;
    cairn_array_push(&plan->detail->demands,
                     (cairn_cell_demand){2 * log2(1 + distance / NEAR),
                                         cost * plan->detail->model.bytes_per_unit * tier->rate});
}

/* Gives the bytes a second of the watched cells, at the levels that they are to have. */
static double list_demands(const detail_plan *plan, cairn_position centre)
{
    cairn_detail *detail = plan->detail;
    const cairn_interest *interest = plan->interest;
    double total = 0;
    detail->demands.count = 0;
    for (uint32_t slot = 0; slot < interest->slots.count; slot++) {
        const cairn_watch *watch = &interest->slots.items[slot];
        const cairn_cell_channel *channel = watch->channel;
        if (channel) {
            add_demand(plan, channel->cell, cost_at(detail, channel->cost, channel->level, 0),
                       centre);
            total += detail->demands.items[slot].bytes * share_at(detail, watch->wanted_level);
        } else {
            cairn_array_push(&detail->demands, (cairn_cell_demand){0});
        }
    }
    for (uint32_t i = 0; i < interest->found.count; i++) {
        const cairn_cell *cell = interest->found.items[i];
        add_demand(plan, cell, guess_cost(detail, interest->tier, cell), centre);
    }
    return total;
}

static bool is_still(const cairn_detail *detail, const cairn_cell_channel *channel)
{
    return channel->cost * detail->model.bytes_per_unit < STILL_BYTES;
}

static void slow_down(const detail_plan *plan, double start)
{
    for (uint32_t slot = 0; slot < plan->interest->slots.count; slot++) {
        cairn_watch *watch = &plan->interest->slots.items[slot];
        const uint8_t level = level_at(plan, plan->detail->demands.items[slot].rank, start);
        if (watch->channel && !is_still(plan->detail, watch->channel) &&
            level > watch->wanted_level) {
            watch->wanted_level = level;
        }
    }
}

/* The nearest first, and no more than the balance pays the keys of. */
static void speed_up(const detail_plan *plan, double start, double balance, double now)
{
    const cairn_cell_demand *demands = plan->detail->demands.items;
    while (balance >= 0) {
        cairn_watch *nearest = NULL;
        double rank = INFINITY;
        for (uint32_t slot = 0; slot < plan->interest->slots.count; slot++) {
            cairn_watch *watch = &plan->interest->slots.items[slot];
            if (watch->channel && demands[slot].rank < rank &&
                level_at(plan, demands[slot].rank, start) < watch->wanted_level &&
                !is_still(plan->detail, watch->channel) && now - watch->switched_at >= LEAST_STAY) {
                nearest = watch;
                rank = demands[slot].rank;
            }
        }
        if (!nearest) {
            return;
        }
        nearest->wanted_level = level_at(plan, rank, start);
        balance -= KEY_MODEL_BYTES + KEY_BYTES_PER_BODY * nearest->channel->cell->members.count;
    }
}

static void watch_found(const detail_plan *plan, double start)
{
    cairn_interest *interest = plan->interest;
    const cairn_detail *detail = plan->detail;
    const cairn_cell_demand *demands = detail->demands.items + interest->slots.count;
    for (uint32_t i = 0; i < interest->found.count; i++) {
        const uint8_t level = level_at(plan, demands[i].rank, start);
        const double cost = demands[i].bytes / detail->model.bytes_per_unit / interest->tier->rate;
        cairn_interest_watch(interest, interest->found.items[i], level,
                             cost_at(detail, (float)cost, 0, level));
    }
}

static void plan_levels(cairn_detail *detail, cairn_interest *interest,
                        const cairn_allowance *allowance, cairn_position centre, double now)
{
    const detail_plan plan = {detail, interest, (uint8_t)fmax(round(log2(interest->tier->rate)), 0),
                              allowance->rate - fmin(allowance->overhead, allowance->rate / 2)};
    const double total = list_demands(&plan, centre);
    const double start = find_start(&plan, SLOWED_TO);
    if (total > TOO_FULL * plan.room) {
        slow_down(&plan, start);
    }
    speed_up(&plan, find_start(&plan, RAISED_TO),
             isinf(allowance->rate) ? INFINITY : allowance->balance, now);
    watch_found(&plan, start);
    detail->planned_at = now;
}

static uint32_t switch_levels(cairn_detail *detail, cairn_interest *interest, double now)
{
    uint32_t switches = 0;
    detail->is_limiting = false;
    for (uint32_t slot = 0; slot < interest->slots.count; slot++) {
        cairn_watch *watch = &interest->slots.items[slot];
        const cairn_cell_channel *channel = watch->channel;
        if (channel && channel->level != watch->wanted_level &&
            cairn_interest_switch(
                interest, watch,
                cost_at(detail, channel->cost, channel->level, watch->wanted_level))) {
            watch->switched_at = now;
            switches++;
        }
        detail->is_limiting |= watch->channel && watch->channel->level > 0;
    }
    return switches;
}

uint32_t cairn_detail_update(cairn_detail *detail, cairn_interest *interest,
                             const cairn_allowance *allowance, cairn_position centre, double now)
{
    if (isinf(allowance->rate) && !detail->is_limiting) {
        for (uint32_t i = 0; i < interest->found.count; i++) {
            cairn_interest_watch(interest, interest->found.items[i], 0, 0);
        }
        return 0;
    }
    if (interest->found.count > 0 || now - detail->planned_at >= PLAN_INTERVAL) {
        plan_levels(detail, interest, allowance, centre, now);
    }
    return switch_levels(detail, interest, now);
}

void cairn_detail_free(cairn_detail *detail)
{
    cairn_array_free(&detail->demands);
}
