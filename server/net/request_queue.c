#include "server/net/request_queue.h"

#include "common/containers/array.h"
#include "common/containers/index_map.h"
#include "server/net/list.h"

/* One client's requests. It lasts until the farewell, so that a debt outlives an empty queue. */
typedef struct lane {
    cairn_link link; /* in one of the queue's lists while it has requests */
    cairn_id client;
    cairn_letter *first, *last;
    uint64_t round;
    cairn_allowance spent; /* as of `round` */
    bool client_left;
} lane;

struct cairn_request_queue {
    cairn_allowance allowance;
    CAIRN_ARRAY(lane *) lanes;
    cairn_index_map lane_of_client;
    /* Turns alternate between these two, so an occasional command is not kept behind every one of
     * a crowd of busy clients. */
    cairn_link occasional, busy;
    bool occasional_had_turn;
    cairn_link resting; /* out of allowance */
    lane *current;
    uint64_t round;
    uint64_t deferrals;
};

cairn_request_queue *cairn_request_queue_create(cairn_allowance per_round)
{
    cairn_request_queue *queue = cairn_allocate(1, sizeof *queue);
    queue->allowance = per_round;
    cairn_list_init(&queue->occasional);
    cairn_list_init(&queue->busy);
    cairn_list_init(&queue->resting);
    return queue;
}

void cairn_request_queue_destroy(cairn_request_queue *queue)
{
    if (!queue) {
        return;
    }
    for (uint32_t i = 0; i < queue->lanes.count; i++) {
        for (cairn_letter *letter = queue->lanes.items[i]->first, *next; letter; letter = next) {
            next = letter->next;
            free(letter);
        }
        free(queue->lanes.items[i]);
    }
    cairn_array_free(&queue->lanes);
    cairn_index_map_free(&queue->lane_of_client);
    free(queue);
}

static lane *lane_of(cairn_request_queue *queue, cairn_id client)
{
    const uint32_t index = cairn_index_map_get(&queue->lane_of_client, client);
    if (index != CAIRN_NO_INDEX) {
        return queue->lanes.items[index];
    }
    lane *added = cairn_allocate(1, sizeof *added);
    added->client = client;
    cairn_index_map_put(&queue->lane_of_client, client, queue->lanes.count);
    cairn_array_push(&queue->lanes, added);
    return added;
}

static void remove_lane(cairn_request_queue *queue, lane *removed)
{
    const uint32_t index = cairn_index_map_get(&queue->lane_of_client, removed->client);
    const lane *last = queue->lanes.items[queue->lanes.count - 1];
    cairn_index_map_put(&queue->lane_of_client, last->client, index);
    cairn_index_map_remove(&queue->lane_of_client, removed->client);
    cairn_array_swap_remove(&queue->lanes, index);
    free(removed);
}

static void renew_allowance(const cairn_request_queue *queue, lane *own)
{
    const uint64_t rounds = queue->round - own->round;
    if (rounds > 0) {
        const bool is_repaid = own->spent.work / queue->allowance.work < rounds;
        own->spent.work = is_repaid ? 0 : own->spent.work - rounds * queue->allowance.work;
        own->spent.commands = 0;
        own->round = queue->round;
    }
}

static void line_up(cairn_request_queue *queue, lane *own, bool was_idle)
{
    renew_allowance(queue, own);
    const cairn_allowance spent = own->spent;
    if (spent.commands >= queue->allowance.commands || spent.work >= queue->allowance.work) {
        queue->deferrals++;
        cairn_list_move_to_back(&queue->resting, &own->link);
    } else if (was_idle && spent.commands == 0 && spent.work == 0) {
        cairn_list_move_to_back(&queue->occasional, &own->link);
    } else {
        cairn_list_move_to_back(&queue->busy, &own->link);
    }
}

void cairn_request_queue_push(cairn_request_queue *queue, cairn_request *request)
{
    lane *own = lane_of(queue, request->client);
    const bool was_idle = !own->first;
    request->letter.next = NULL;
    *(was_idle ? &own->first : &own->last->next) = &request->letter;
    own->last = &request->letter;
    own->client_left = request->is_farewell;
    if (was_idle) {
        line_up(queue, own, true);
    }
}

void cairn_request_queue_next_round(cairn_request_queue *queue)
{
    queue->round++;
    for (cairn_link *link = queue->resting.next, *next; link != &queue->resting; link = next) {
        next = link->next;
        lane *own = CAIRN_ITEM_OF(link, lane, link);
        renew_allowance(queue, own);
        if (own->spent.work < queue->allowance.work) {
            cairn_list_move_to_back(&queue->busy, link);
        }
    }
}

cairn_turn cairn_request_queue_begin_turn(cairn_request_queue *queue)
{
    const bool has_occasional = !cairn_list_is_empty(&queue->occasional);
    const bool has_busy = !cairn_list_is_empty(&queue->busy);
    if (!has_occasional && !has_busy) {
        return (cairn_turn){0};
    }
    queue->occasional_had_turn = has_occasional && !(has_busy && queue->occasional_had_turn);
    cairn_link *link = queue->occasional_had_turn ? queue->occasional.next : queue->busy.next;
    cairn_link_remove(link);
    queue->current = CAIRN_ITEM_OF(link, lane, link);
    return (cairn_turn){(cairn_request *)queue->current->first, queue->current->client_left};
}

void cairn_request_queue_end_turn(cairn_request_queue *queue, uint64_t work, bool finished)
{
    lane *own = queue->current;
    renew_allowance(queue, own);
    own->spent.work += work;
    if (finished) {
        own->spent.commands++;
        own->first = own->first->next;
    }
    if (own->first) {
        line_up(queue, own, false);
    } else if (own->client_left) {
        remove_lane(queue, own);
    }
}

uint64_t cairn_request_queue_deferrals(const cairn_request_queue *queue)
{
    return queue->deferrals;
}
