#include "server/host/cluster/lease.h"

#include "common/os/clock.h"
#include "proto/schema/fields.h"
#include "server/host/cluster/handover.h"
#include "server/host/cluster/orders.h"
#include "server/host/cluster/requests.h"
#include "server/host/cluster/volume.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

/* Seconds. */
static const double RENEW_INTERVAL = 0.25;
static const double REPORT_INTERVAL = 1;
static const double CPU_TIME_CONSTANT = 10;

/* For placement, a tenth of a core in use weighs as much as one more world. */
static const double WORLDS_PER_CORE = 10;

/* The items of the reply to `sync`. */
enum {
    IS_NEW,
    SHOULD_SCAN,
    ORDERS,
    SERVERS,
    ADDRESSES
};

static void take_order(cairn_cluster *cluster, const redisReply *fields)
{
    const char *body = cairn_valkey_text(fields, 5);
    const cairn_order order = {
        .kind = cairn_valkey_text(fields, 0),
        .sender = cairn_valkey_text(fields, 1),
        .number = strtoull(cairn_valkey_text(fields, 2), NULL, 10),
        .world = cairn_valkey_text(fields, 3),
        .word = cairn_valkey_text(fields, 4),
        .body = {(const uint8_t *)body, cairn_valkey_item(fields, 5)->len},
    };
    if (strcmp(order.kind, "answer") == 0) {
        cairn_cluster_requests_take_answer(cluster, &order);
        cairn_handover_take_answer(cluster, &order);
    } else if (strcmp(order.kind, "report") == 0) {
        cairn_array_push(&cluster->lease.reports_owed,
                         (cairn_report_request){cairn_server_id_of(order.sender), order.number});
    } else {
        cairn_orders_take(cluster, &order);
    }
}

/* Of ids or addresses, leaving out this server's. */
static cairn_addresses read_addresses(const cairn_cluster *cluster, const redisReply *list)
{
    const cairn_address_text own = cairn_server_id_address(cluster->id.text);
    cairn_addresses addresses = {0};
    for (size_t i = 0; i < list->elements; i++) {
        const cairn_address_text text = cairn_server_id_address(cairn_valkey_text(list, i));
        cairn_address address;
        cairn_error ignored;
        if (strcmp(text.text, own.text) != 0 &&
            cairn_address_parse(text.text, &address, &ignored)) {
            cairn_array_push(&addresses, address);
        }
    }
    return addresses;
}

static void note_membership(cairn_cluster *cluster, const redisReply *reply)
{
    cairn_log *log = cluster->config.log;
    const redisReply *servers = cairn_valkey_item(reply, SERVERS);
    const bool was_connected = atomic_exchange(&cluster->counters.is_connected, true);
    const uint32_t count = (uint32_t)servers->elements;
    const bool is_new = cairn_valkey_item(reply, IS_NEW)->integer != 0;
    cairn_service_set_peers(cluster->service, read_addresses(cluster, servers),
                            read_addresses(cluster, cairn_valkey_item(reply, ADDRESSES)));
    if (cluster->phase == CAIRN_CLUSTER_JOINING) {
        cairn_log_info(log, "cluster: joined as %s",
                       cairn_server_id_address(cluster->id.text).text);
        cairn_cluster_end_phase(cluster, CAIRN_CLUSTER_MEMBER);
    } else if (is_new) {
        cairn_log_warn(log, "cluster: joined again, since this server's lease had ended (--lease) "
                            "or Valkey had lost it");
        cluster->lease.report_due = 0;
        cluster->lease.is_wanted = true;
    } else if (!was_connected) {
        cairn_log_info(log, "cluster: Valkey is back");
    }
    if (atomic_exchange(&cluster->counters.servers, count) != count) {
        cairn_log_info(log, "cluster: it has %u server%s", count, count == 1 ? "" : "s");
    }
    cairn_cluster_requests_check_servers(cluster, is_new ? NULL : servers);
}

static void on_renewed(void *context, const redisReply *reply)
{
    cairn_cluster *cluster = context;
    cluster->lease.is_renewing = false;
    if (!reply || cluster->phase == CAIRN_CLUSTER_LEFT) {
        return;
    }
    cluster->lease.term += cairn_valkey_item(reply, IS_NEW)->integer != 0;
    cluster->lease.ends_at = cluster->lease.sent_at + cluster->config.settings.lease;
    const redisReply *orders = cairn_valkey_item(reply, ORDERS);
    for (size_t i = 0; i < orders->elements; i++) {
        take_order(cluster, orders->element[i]);
    }
    note_membership(cluster, reply);
    if (cairn_valkey_item(reply, SHOULD_SCAN)->integer != 0) {
        cairn_volume_scan(cluster);
    }
    cairn_loop_thread_wake(cluster->thread);
}

/* An exponential moving average: cores += (1 - exp(-dt / tau)) * (cpu / dt - cores). */
static void measure_cpu(cairn_cluster_lease *lease)
{
    const double now = cairn_monotonic_seconds();
    const double cpu_seconds = (double)clock() / CLOCKS_PER_SEC;
    const double dt = now - lease->cpu_read_at;
    if (lease->cpu_read_at > 0 && dt > 0) {
        lease->cores += -expm1(-dt / CPU_TIME_CONSTANT) *
                        ((cpu_seconds - lease->cpu_seconds) / dt - lease->cores);
    }
    lease->cpu_seconds = cpu_seconds;
    lease->cpu_read_at = now;
}

/* Tasks end on this thread, so a world that is opening is among them or in the host's list. */
static void add_report(const cairn_cluster *cluster, cairn_valkey_arguments *report)
{
    cairn_world_summaries worlds = {0};
    cairn_host_list(cluster->host, "", UINT32_MAX, &worlds);
    for (uint32_t i = 0; i < worlds.count; i++) {
        const cairn_world_summary *world = &worlds.items[i];
        if (strcmp(world->name.text, CAIRN_DEFAULT_WORLD) != 0) {
            char figures[64];
            snprintf(figures, sizeof figures, "%u %u %u %" PRIu64, world->bodies, world->awake,
                     world->clients, world->tick);
            cairn_valkey_add_text(report, world->name.text);
            cairn_valkey_add_text(report, figures);
        }
    }
    cairn_array_free(&worlds);
    cairn_orders_report(cluster, report);
    cairn_handover_report(cluster, report);
}

/* Worlds, beside the default one. Each needs a file for its journal. */
static uint32_t capacity_of(const cairn_cluster *cluster)
{
    const uint32_t allowed = cluster->config.max_worlds - 1;
    const uint32_t files = cairn_service_max_files(cluster->service);
    return allowed < files ? allowed : files;
}

static void renew(cairn_cluster *cluster)
{
    cairn_cluster_lease *lease = &cluster->lease;
    const cairn_cluster_config *config = &cluster->config;
    const bool has_report = cluster->now >= lease->report_due || lease->reports_owed.count > 0;
    const bool takes_worlds = cluster->phase <= CAIRN_CLUSTER_MEMBER;
    measure_cpu(lease);
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_bytes(&arguments, cairn_buffer_bytes(&cluster->volume));
    cairn_valkey_add_number(&arguments, (uint64_t)(config->settings.lease * 1000));
    cairn_valkey_add_number(&arguments, takes_worlds ? capacity_of(cluster) : 0);
    cairn_valkey_add_number(&arguments, (uint64_t)(lease->cores * WORLDS_PER_CORE));
    cairn_valkey_add_number(&arguments, has_report);
    if (has_report) {
        add_report(cluster, &arguments);
        lease->report_due = cluster->now + REPORT_INTERVAL;
    }
    lease->is_renewing = true;
    lease->is_wanted = false;
    lease->due = cluster->now + RENEW_INTERVAL;
    lease->sent_at = cairn_monotonic_seconds();
    cairn_valkey_call(cluster->valkey, "sync", &arguments, on_renewed, cluster);
}

void cairn_lease_advance(cairn_cluster *cluster)
{
    cairn_cluster_lease *lease = &cluster->lease;
    if (lease->is_renewing || cluster->phase == CAIRN_CLUSTER_LEFT ||
        !cairn_valkey_is_up(cluster->valkey) ||
        !(lease->is_wanted || lease->reports_owed.count > 0 || cluster->now >= lease->due)) {
        return;
    }
    renew(cluster);
    while (lease->reports_owed.count > 0) {
        const cairn_report_request owed = cairn_array_pop(&lease->reports_owed);
        const cairn_order order = {.sender = owed.sender.text, .number = owed.number, .world = ""};
        cairn_orders_answer(cluster, &order, "", "", false);
    }
}
