#include "server/net/request_queue.h"

#include "common/containers/array.h"
#include "common/containers/index_map.h"
#include "common/containers/list.h"

/* One client's requests. It lasts until the disconnect, so overdrawn work is remembered. */
typedef struct client_queue {
    cairn_list_node node; /* in one of the queue's lists while it has requests */
    cairn_id client;
    cairn_queue_node *first, *last;
    uint64_t round;
    cairn_quota spent; /* as of `round` */
    bool client_left;
    bool is_suspended;
} client_queue;

struct cairn_request_queue {
    cairn_quota quota;
    CAIRN_ARRAY(client_queue *) clients;
    cairn_index_map index_of_client;
    /* Turns alternate between clients that were idle and busy ones, like the sparse flows of
     * FQ-CoDel. */
    cairn_list_node sparse, busy;
    bool sparse_had_turn;
    cairn_list_node deferred; /* out of quota */
    client_queue *current;
    uint64_t round;
    uint64_t deferrals;
};

cairn_request_queue *cairn_request_queue_create(cairn_quota per_round)
{
    cairn_request_queue *queue = cairn_allocate(1, sizeof *queue);
    queue->quota = per_round;
    cairn_list_init(&queue->sparse);
    cairn_list_init(&queue->busy);
    cairn_list_init(&queue->deferred);
    return queue;
}

void cairn_request_queue_destroy(cairn_request_queue *queue)
{
    if (!queue) {
        return;
    }
    for (uint32_t i = 0; i < queue->clients.count; i++) {
        for (cairn_queue_node *node = queue->clients.items[i]->first, *next; node; node = next) {
            next = node->next;
            cairn_request_free((cairn_backend_request *)node);
        }
        free(queue->clients.items[i]);
    }
    cairn_array_free(&queue->clients);
    cairn_index_map_free(&queue->index_of_client);
    free(queue);
}

static client_queue *queue_of(cairn_request_queue *queue, cairn_id client)
{
    const uint32_t index = cairn_index_map_get(&queue->index_of_client, client);
    if (index != CAIRN_NO_INDEX) {
        return queue->clients.items[index];
    }
    client_queue *added = cairn_allocate(1, sizeof *added);
    added->client = client;
    cairn_index_map_put(&queue->index_of_client, client, queue->clients.count);
    cairn_array_push(&queue->clients, added);
    return added;
}

static void remove_client(cairn_request_queue *queue, client_queue *removed)
{
    const uint32_t index = cairn_index_map_get(&queue->index_of_client, removed->client);
    const client_queue *last = queue->clients.items[queue->clients.count - 1];
    cairn_index_map_put(&queue->index_of_client, last->client, index);
    cairn_index_map_remove(&queue->index_of_client, removed->client);
    cairn_array_swap_remove(&queue->clients, index);
    free(removed);
}

static void renew_quota(const cairn_request_queue *queue, client_queue *own)
{
    const uint64_t rounds = queue->round - own->round;
    if (rounds > 0) {
        const bool is_repaid = own->spent.work / queue->quota.work < rounds;
        own->spent.work = is_repaid ? 0 : own->spent.work - rounds * queue->quota.work;
        own->spent.commands = 0;
        own->round = queue->round;
    }
}

static void schedule(cairn_request_queue *queue, client_queue *own, bool was_idle)
{
    renew_quota(queue, own);
    const cairn_quota spent = own->spent;
    if (spent.commands >= queue->quota.commands || spent.work >= queue->quota.work) {
        queue->deferrals++;
        cairn_list_move_to_back(&queue->deferred, &own->node);
    } else if (was_idle && spent.commands == 0 && spent.work == 0) {
        cairn_list_move_to_back(&queue->sparse, &own->node);
    } else {
        cairn_list_move_to_back(&queue->busy, &own->node);
    }
}

void cairn_request_queue_push(cairn_request_queue *queue, cairn_backend_request *request)
{
    client_queue *own = queue_of(queue, request->client);
    const bool was_idle = !own->first;
    request->node.next = NULL;
    *(was_idle ? &own->first : &own->last->next) = &request->node;
    own->last = &request->node;
    own->client_left = request->kind == CAIRN_REQUEST_DISCONNECT;
    if (was_idle && !own->is_suspended) {
        schedule(queue, own, true);
    }
}

void cairn_request_queue_next_round(cairn_request_queue *queue)
{
    queue->round++;
    for (cairn_list_node *node = queue->deferred.next, *next; node != &queue->deferred;
         node = next) {
        next = node->next;
        client_queue *own = CAIRN_CONTAINER_OF(node, client_queue, node);
        renew_quota(queue, own);
        if (own->spent.work < queue->quota.work) {
            cairn_list_move_to_back(&queue->busy, node);
        }
    }
}

cairn_turn cairn_request_queue_begin_turn(cairn_request_queue *queue)
{
    const bool has_sparse = !cairn_list_is_empty(&queue->sparse);
    const bool has_busy = !cairn_list_is_empty(&queue->busy);
    if (!has_sparse && !has_busy) {
        return (cairn_turn){0};
    }
    queue->sparse_had_turn = has_sparse && !(has_busy && queue->sparse_had_turn);
    cairn_list_node *node = queue->sparse_had_turn ? queue->sparse.next : queue->busy.next;
    cairn_list_remove(node);
    queue->current = CAIRN_CONTAINER_OF(node, client_queue, node);
    return (cairn_turn){(cairn_backend_request *)queue->current->first,
                        queue->current->client_left};
}

void cairn_request_queue_end_turn(cairn_request_queue *queue, uint64_t work, bool finished)
{
    client_queue *own = queue->current;
    renew_quota(queue, own);
    own->spent.work += work;
    if (finished) {
        own->spent.commands++;
        own->first = own->first->next;
    }
    if (own->first && !own->is_suspended) {
        schedule(queue, own, false);
    } else if (!own->first && own->client_left) {
        remove_client(queue, own);
    }
}

void cairn_request_queue_defer_turn(cairn_request_queue *queue)
{
    cairn_list_move_to_back(&queue->deferred, &queue->current->node);
}

void cairn_request_queue_suspend_turn(cairn_request_queue *queue, uint64_t work)
{
    queue->current->is_suspended = true;
    cairn_request_queue_end_turn(queue, work, true);
}

void cairn_request_queue_resume(cairn_request_queue *queue, cairn_id client)
{
    client_queue *own = queue_of(queue, client);
    own->is_suspended = false;
    if (own->first) {
        schedule(queue, own, false);
    }
}

bool cairn_request_queue_has_clients(const cairn_request_queue *queue)
{
    return queue->clients.count > 0;
}

cairn_backend_request *cairn_request_queue_take_any(cairn_request_queue *queue)
{
    while (queue->clients.count > 0) {
        client_queue *own = queue->clients.items[queue->clients.count - 1];
        cairn_queue_node *first = own->first;
        if (first) {
            own->first = first->next;
            return (cairn_backend_request *)first;
        }
        remove_client(queue, own);
    }
    return NULL;
}

uint64_t cairn_request_queue_deferrals(const cairn_request_queue *queue)
{
    return queue->deferrals;
}
