#include "server/host/cluster/handover.h"

#include "proto/schema/fields.h"
#include "proto/stream/moved.h"
#include "server/host/cluster/orders.h"

enum {
    MAX_TRANSFERS = 4
};

static const double OPEN_TIMEOUT = 2; /* seconds; then the next transfer begins anyway */

typedef struct world_transfer {
    cairn_cluster_outcome outcome;
    cairn_list_node node;
    cairn_world_name world;
    cairn_server_id successor;
    uint64_t number; /* 0 until the world has been passed on */
    double deadline; /* 0 while the host or Valkey has it */
} world_transfer;

static world_transfer *transfer_of(cairn_list_node *node)
{
    return CAIRN_CONTAINER_OF(node, world_transfer, node);
}

static void end_transfer(world_transfer *transfer)
{
    cairn_list_remove(&transfer->node);
    free(transfer);
}

static void on_passed(void *context, const redisReply *reply)
{
    world_transfer *transfer = context;
    cairn_cluster *cluster = transfer->outcome.message.cluster;
    if (reply && reply->integer == 1) {
        transfer->deadline = cluster->now + OPEN_TIMEOUT;
        cluster->counters.handed_over++;
    } else {
        end_transfer(transfer);
    }
}

/* Even if it could not be saved, its journal has everything. */
static void on_closed(cairn_cluster_message *message)
{
    world_transfer *transfer = (world_transfer *)message;
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_number(&arguments, transfer->number = ++message->cluster->last_number);
    cairn_valkey_add_text(&arguments, transfer->world.text);
    cairn_valkey_add_text(&arguments, transfer->successor.text);
    cairn_valkey_call(message->cluster->valkey, "pass", &arguments, on_passed, transfer);
}

static void on_chosen(void *context, const redisReply *reply)
{
    world_transfer *transfer = context;
    cairn_cluster *cluster = transfer->outcome.message.cluster;
    if (!reply || reply->type != REDIS_REPLY_STRING) {
        cluster->phase_deadline = 0; /* nobody can take the rest */
        end_transfer(transfer);
        return;
    }
    transfer->successor = cairn_server_id_of(reply->str);
    cairn_error cause;
    cairn_moved_set(&cause, cairn_server_id_address(reply->str).text);
    cairn_host_close(cluster->host, transfer->world.text, CAIRN_CLOSE_AND_SAVE, &cause,
                     cairn_cluster_then(&transfer->outcome, on_closed));
}

static void begin_transfer(cairn_cluster *cluster, const cairn_world_name *world)
{
    world_transfer *transfer = cairn_allocate(1, sizeof *transfer);
    transfer->outcome.message.cluster = cluster;
    transfer->world = *world;
    cairn_list_move_to_back(&cluster->transfers, &transfer->node);
    cairn_valkey_call(cluster->valkey, "choose", NULL, on_chosen, transfer);
}

static bool needs_transfer(const cairn_cluster *cluster, const char *world)
{
    cairn_list_node *node = cluster->transfers.next;
    while (node != &cluster->transfers && strcmp(transfer_of(node)->world.text, world) != 0) {
        node = node->next;
    }
    return node == &cluster->transfers && strcmp(world, CAIRN_DEFAULT_WORLD) != 0;
}

/* Says how many are left. */
static uint32_t end_overdue(cairn_cluster *cluster)
{
    uint32_t count = 0;
    const cairn_list_node *all = &cluster->transfers;
    for (cairn_list_node *node = all->next, *next; node != all; node = next) {
        next = node->next;
        world_transfer *transfer = transfer_of(node);
        if (transfer->deadline > 0 && cluster->now > transfer->deadline) {
            end_transfer(transfer);
        } else {
            count++;
        }
    }
    return count;
}

void cairn_handover_advance(cairn_cluster *cluster)
{
    if (cluster->phase != CAIRN_CLUSTER_HANDING_OVER) {
        return;
    }
    uint32_t count = end_overdue(cluster);
    cairn_world_summaries worlds = {0};
    cairn_host_list(cluster->host, "", MAX_TRANSFERS + 1, &worlds);
    for (uint32_t i = 0; i < worlds.count && count < MAX_TRANSFERS; i++) {
        if (cluster->now < cluster->phase_deadline &&
            needs_transfer(cluster, worlds.items[i].name.text)) {
            begin_transfer(cluster, &worlds.items[i].name);
            count++;
        }
    }
    cairn_array_free(&worlds);
    if (count == 0 &&
        (cluster->now >= cluster->phase_deadline || !cairn_orders_are_pending(cluster))) {
        cairn_cluster_end_phase(cluster, CAIRN_CLUSTER_HANDED_OVER);
    }
}

void cairn_handover_take_answer(cairn_cluster *cluster, const cairn_order *answer)
{
    const cairn_list_node *all = &cluster->transfers;
    for (cairn_list_node *node = all->next; node != all; node = node->next) {
        if (transfer_of(node)->deadline > 0 && transfer_of(node)->number == answer->number) {
            end_transfer(transfer_of(node));
            return;
        }
    }
}

void cairn_handover_report(const cairn_cluster *cluster, cairn_valkey_arguments *report)
{
    const cairn_list_node *all = &cluster->transfers;
    for (cairn_list_node *node = all->next; node != all; node = node->next) {
        if (transfer_of(node)->number == 0) {
            cairn_valkey_add_text(report, transfer_of(node)->world.text);
            cairn_valkey_add_text(report, "");
        }
    }
}
