#include "server/replication/focus/cell_channel.h"

#include "common/containers/hash.h"
#include "proto/stream/model/schedule.h"

enum {
    WARM_UP_UPDATES = 3
};

/* Seconds over which a channel's cost is averaged. */
static const double COST_TIME = 0.5;

cairn_cell_channel *cairn_cell_channel_find(const cairn_cell_tier *tier, const cairn_cell *cell,
                                            uint8_t level)
{
    for (cairn_list_node *node = cell->watchers.next; node != &cell->watchers; node = node->next) {
        cairn_cell_channel *channel = CAIRN_CONTAINER_OF(node, cairn_cell_channel, changes.node);
        if (channel->tier == tier && channel->level == level) {
            return channel;
        }
    }
    return NULL;
}

uint32_t cairn_cell_channel_period(const cairn_cell_channel *channel)
{
    const cairn_cell_tier *tier = channel->tier;
    const double ticks = ldexp(tier->index->world->format.tick_rate / tier->rate, channel->level);
    return channel->level > 0 ? (uint32_t)fmin(round(ticks), UINT32_MAX) : 0;
}

static bool is_member(void *context, cairn_id id)
{
    const cairn_cell_channel *channel = context;
    if (!channel->changes.has_departures) {
        return true;
    }
    const cairn_indexed_body *body = cairn_body_index_find(channel->tier->index, id);
    return body && body->cell == channel->cell;
}

static void update_baseline(cairn_cell_channel *channel, cairn_id_array *candidates)
{
    const cairn_cell_tier *tier = channel->tier;
    const cairn_baseline_source source = {tier->index->world, tier->previous, !channel->is_current,
                                          is_member, channel};
    cairn_baseline_update(&channel->stream.baseline, &source, candidates, &tier->scratch->delta);
}

static uint64_t update_number(const cairn_cell_channel *channel)
{
    return (channel->tier->interval + channel->phase) >> channel->level;
}

cairn_cell_channel *cairn_cell_channel_acquire(cairn_cell_tier *tier, cairn_cell *cell,
                                               uint8_t level, float cost)
{
    cairn_cell_channel *channel = cairn_cell_channel_find(tier, cell, level);
    if (channel) {
        channel->viewers++;
        return channel;
    }
    channel = cairn_allocate(1, sizeof *channel);
    *channel = (cairn_cell_channel){.is_current = true,
                                    .level = level,
                                    .warm_up = tier->is_chunked ? WARM_UP_UPDATES : 0,
                                    .cost = cost,
                                    .cell = cell,
                                    .tier = tier,
                                    .changes.moves_taken = tier->index->world->revision,
                                    .viewers = 1,
                                    .phase = cairn_hash_mix(cell->key) % UINT16_MAX};
    channel->update = update_number(channel);
    cairn_list_move_to_back(&cell->watchers, &channel->changes.node);
    cairn_list_move_to_back(&tier->channels, &channel->in_tier);
    if (tier->is_chunked) {
        cairn_id_array members = {0};
        cairn_ids_append(&members, &cell->members);
        update_baseline(channel, &members);
        cairn_array_free(&members);
    }
    return channel;
}

void cairn_cell_channel_release(cairn_cell_channel *channel)
{
    if (--channel->viewers > 0) {
        return;
    }
    cairn_list_remove(&channel->changes.node);
    cairn_list_remove(&channel->in_tier);
    cairn_cell_map_release(&channel->tier->index->cells, channel->cell);
    cairn_chunk_stream_free(&channel->stream);
    cairn_array_free(&channel->touched);
    cairn_array_free(&channel->changes.roster);
    cairn_array_free(&channel->changes.moved);
    free(channel);
}

/* Gives the cost of its moves. */
static float encode(cairn_cell_channel *channel, cairn_id_array *candidates)
{
    const cairn_cell_tier *tier = channel->tier;
    const uint64_t tick = tier->index->world->tick;
    const uint32_t period = cairn_cell_channel_period(channel);
    update_baseline(channel, candidates);
    cairn_chunk_stream_encode(&channel->stream, tier->index,
                              period > 0 && period <= tick ? tick - period : tier->since,
                              tier->scratch);
    channel->has_moves = tier->scratch->delta.moves > 0;
    return channel->has_moves ? (float)channel->stream.chunk.record.size : 0;
}

static float list_touched(cairn_cell_channel *channel, const cairn_id_array *candidates)
{
    cairn_ids_append(&channel->touched, candidates);
    channel->has_moves = channel->is_current;
    return (float)candidates->count;
}

static void note_cost(cairn_cell_channel *channel, float cost)
{
    if (channel->warm_up > 0 && cost > 0) {
        channel->warm_up--;
        return;
    }
    const double seconds = (double)(1U << channel->level) / channel->tier->rate;
    channel->cost += (cost - channel->cost) * (float)(seconds / (seconds + COST_TIME));
}

static void advance(cairn_cell_channel *channel)
{
    const cairn_quantised_world *world = channel->tier->index->world;
    cairn_cell_changes *changes = &channel->changes;
    const uint64_t update = update_number(channel);
    channel->is_current = channel->level == 0 || update != channel->update || world->paused;
    channel->update = update;
    channel->has_moves = false;
    channel->touched.count = 0;
    cairn_chunk_stream_clear(&channel->stream);

    cairn_id_array *candidates = channel->is_current ? &changes->moved : &changes->roster;
    float cost = 0;
    if (candidates->count > 0 || channel->stream.baseline.flagged.count > 0) {
        cost = channel->tier->is_chunked ? encode(channel, candidates)
                                         : list_touched(channel, candidates);
    }
    changes->roster.count = 0;
    if (channel->is_current) {
        changes->moved.count = 0;
        changes->has_departures = false;
        changes->moves_taken = world->revision;
    }
    if (channel->is_current && !world->paused) {
        note_cost(channel, cost);
    }
}

void cairn_cell_tier_advance(cairn_cell_tier *tier)
{
    tier->interval = cairn_send_interval(tier->rate, tier->index->world, tier->index->world->tick);
    for (cairn_list_node *node = tier->channels.next; node != &tier->channels; node = node->next) {
        advance(CAIRN_CONTAINER_OF(node, cairn_cell_channel, in_tier));
    }
}
