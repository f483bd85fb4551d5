#include "server/host/cluster/cluster.h"

#include "common/os/clock.h"
#include "server/host/cluster/handover.h"
#include "server/host/cluster/lease.h"
#include "server/host/cluster/orders.h"
#include "server/host/cluster/requests.h"
#include "server/host/cluster/volume.h"
#include "server/ops/metrics.h"

#include <math.h>

enum {
    TICK_MS = 50
};

/* Seconds. Kubernetes allows 30 for a stop. */
static const double JOIN_TIMEOUT = 5;
static const double HANDOVER_TIMEOUT = 20;

/* ---- The thread ---- */

static void read_clock(cairn_cluster *cluster)
{
    cluster->now = cairn_clamped_clock_read(&cluster->clock, cairn_monotonic_seconds());
}

static void on_message(void *context, cairn_queue_node *node)
{
    read_clock(context);
    cairn_cluster_message *message = (cairn_cluster_message *)node;
    message->run(message);
}

/* A server that leaves says so before it asks who could take a world. */
static void advance(void *context)
{
    cairn_cluster *cluster = context;
    cairn_lease_advance(cluster);
    if (!cluster->lease.is_wanted || !cairn_valkey_is_up(cluster->valkey)) {
        cairn_handover_advance(cluster);
    }
}

static void on_tick(uv_timer_t *timer)
{
    cairn_cluster *cluster = timer->data;
    read_clock(cluster);
    cairn_valkey_tick(cluster->valkey, cluster->now);
    cairn_cluster_requests_tick(cluster);
    cairn_orders_tick(cluster);
    advance(cluster);
    if (cluster->phase == CAIRN_CLUSTER_JOINING && cluster->now > cluster->phase_deadline) {
        cairn_cluster_end_phase(cluster, CAIRN_CLUSTER_LEFT);
    }
}

static void on_news(void *context)
{
    cairn_cluster *cluster = context;
    cluster->lease.is_wanted = true;
    advance(cluster);
}

static void on_loss(void *context, const cairn_error *cause)
{
    cairn_cluster *cluster = context;
    cluster->lease.report_due = 0;
    cairn_cluster_requests_check_servers(cluster, NULL);
    if (cluster->phase == CAIRN_CLUSTER_JOINING) {
        cluster->phase_deadline =
            cause->code == CAIRN_ERROR_FORBIDDEN ? -INFINITY : cluster->phase_deadline;
    } else if (atomic_exchange(&cluster->counters.is_connected, false)) {
        cluster->counters.outages++;
        cairn_log_warn(cluster->config.log,
                       "cluster: lost Valkey, so worlds stay where they are until it is back: %s",
                       cause->message);
    } else if (cause->code == CAIRN_ERROR_FORBIDDEN && cluster->failure.code != cause->code) {
        cairn_log_error(cluster->config.log, "cluster: cannot use Valkey: %s", cause->message);
    }
    if (cluster->phase != CAIRN_CLUSTER_LEFT) { /* after a failed join, it is the main thread's */
        cluster->failure = *cause;
    }
}

static void on_stop(void *context)
{
    cairn_cluster *cluster = context;
    cairn_valkey_close(cluster->valkey);
    cairn_cluster_requests_check_servers(cluster, NULL);
}

/* Only hellos can come once the host has stopped. */
static void free_message(void *context, cairn_queue_node *node)
{
    (void)context;
    free(node);
}

static void note_lost_world(void *context, const char *world)
{
    (void)world;
    ((cairn_cluster *)context)->counters.lost++;
}

/* ---- Starting and stopping ---- */

cairn_cluster *cairn_cluster_create(const cairn_cluster_config *config, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-cluster", on_message, advance, on_stop,
                                                   free_message};
    cairn_cluster *cluster = cairn_allocate(1, sizeof *cluster);
    const cairn_cluster_settings *settings = &config->settings;
    cairn_valkey_config valkey = {.address = settings->valkey,
                                  .password_file = settings->password_file,
                                  .id = cluster->id.text,
                                  .context = cluster,
                                  .on_news = on_news,
                                  .on_loss = on_loss};
    if (!cairn_cluster_read_password(settings, &valkey.password, error) ||
        !(cluster->thread = cairn_loop_thread_create(&callbacks, cluster, error))) {
        free(cluster);
        return NULL;
    }
    cluster->config = *config;
    snprintf(cluster->id.text, sizeof cluster->id.text, "%s %08x%08x",
             cairn_address_format(&settings->advertise).text, arc4random(), arc4random());
    cairn_list_init(&cluster->requests);
    cairn_list_init(&cluster->tasks);
    cairn_list_init(&cluster->transfers);
    uv_sem_init(&cluster->phase_ended, 0);
    uv_loop_t *loop = cairn_loop_thread_loop(cluster->thread);
    cluster->valkey = cairn_valkey_create(loop, &valkey);
    uv_timer_init(loop, &cluster->timer);
    cluster->timer.data = cluster;
    return cluster;
}

cairn_directory cairn_cluster_directory(cairn_cluster *cluster)
{
    return (cairn_directory){cluster, cairn_cluster_requests_perform, cairn_cluster_requests_locate,
                             note_lost_world};
}

bool cairn_cluster_join(cairn_cluster *cluster, cairn_host *host, cairn_service *service,
                        cairn_error *error)
{
    cluster->host = host;
    cluster->service = service;
    read_clock(cluster);
    cluster->phase_deadline = cluster->now + JOIN_TIMEOUT;
    cairn_error_set(&cluster->failure, CAIRN_ERROR_IO, "it does not answer");
    uv_timer_start(&cluster->timer, on_tick, 0, TICK_MS);
    if (!cairn_volume_identify(cluster->config.state_dir, &cluster->volume, error) ||
        !cairn_loop_thread_start(cluster->thread, error)) {
        cluster->phase = CAIRN_CLUSTER_LEFT;
        return false;
    }
    uv_sem_wait(&cluster->phase_ended);
    return cluster->phase == CAIRN_CLUSTER_MEMBER ||
           cairn_fail(error, cluster->failure.code, "--cluster: cannot join through %s: %s",
                      cairn_address_format(&cluster->config.settings.valkey).text,
                      cluster->failure.message);
}

static void run_phase(cairn_cluster *cluster, void (*begin)(cairn_cluster_message *))
{
    cairn_cluster_message message = {.cluster = cluster, .run = begin};
    cairn_loop_thread_post(cluster->thread, &message.node);
    uv_sem_wait(&cluster->phase_ended);
}

static void begin_handover(cairn_cluster_message *message)
{
    cairn_cluster *cluster = message->cluster;
    cluster->phase = CAIRN_CLUSTER_HANDING_OVER;
    cluster->phase_deadline = cluster->now + HANDOVER_TIMEOUT;
    cluster->lease.is_wanted = true;
}

void cairn_cluster_hand_over(cairn_cluster *cluster)
{
    run_phase(cluster, begin_handover);
    cairn_log_info(cluster->config.log, "cluster: worlds handed over: %llu",
                   (unsigned long long)cluster->counters.handed_over);
}

static void on_left(void *context, const redisReply *reply)
{
    (void)reply;
    cairn_cluster_end_phase(context, CAIRN_CLUSTER_LEFT);
}

static void begin_leaving(cairn_cluster_message *message)
{
    cairn_cluster *cluster = message->cluster;
    cluster->phase = CAIRN_CLUSTER_LEFT;
    cairn_valkey_call(cluster->valkey, "leave", NULL, on_left, cluster);
}

void cairn_cluster_leave(cairn_cluster *cluster)
{
    if (cluster->phase != CAIRN_CLUSTER_LEFT) {
        run_phase(cluster, begin_leaving);
    }
    cairn_loop_thread_stop(cluster->thread);
}

void cairn_cluster_destroy(cairn_cluster *cluster)
{
    if (!cluster) {
        return;
    }
    cairn_loop_thread_destroy(cluster->thread);
    cairn_orders_free(cluster);
    cairn_valkey_destroy(cluster->valkey);
    uv_sem_destroy(&cluster->phase_ended);
    cairn_array_free(&cluster->lease.reports_owed);
    cairn_buffer_free(&cluster->volume);
    free(cluster);
}

/* ---- Watching ---- */

bool cairn_cluster_is_member(const cairn_cluster *cluster)
{
    return cluster->phase == CAIRN_CLUSTER_MEMBER;
}

void cairn_cluster_write_metrics(const cairn_cluster *cluster, cairn_buffer *page)
{
    const cairn_cluster_counters *counters = &cluster->counters;
    cairn_metrics_gauge(page, "cairn_cluster_connected", "1 while Valkey answers.",
                        counters->is_connected);
    cairn_metrics_gauge(page, "cairn_cluster_servers", "Servers with a lease, when last heard.",
                        counters->servers);
    cairn_metrics_gauge(page, "cairn_cluster_worlds_unopened",
                        "Worlds that were given to this server, and will not open.",
                        counters->unopened);
    cairn_metrics_counter(page, "cairn_cluster_outages_total", "Times that Valkey was lost.",
                          (double)counters->outages);
    cairn_metrics_counter(page, "cairn_cluster_redirects_total",
                          "Hellos that were sent on to another server.",
                          (double)counters->redirects);
    cairn_metrics_counter(page, "cairn_cluster_worlds_taken_total",
                          "Worlds that this server opened from the shared volume.",
                          (double)counters->taken);
    cairn_metrics_counter(page, "cairn_cluster_worlds_lost_total",
                          "Worlds that another server took while they ran here.",
                          (double)counters->lost);
}
