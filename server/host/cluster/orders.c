#include "server/host/cluster/orders.h"

#include "proto/schema/fields.h"
#include "server/host/state_dir.h"

static const double REOPEN_INTERVAL = 30; /* seconds */

typedef struct world_task {
    cairn_cluster_outcome outcome;
    cairn_list_node node;
    cairn_server_id sender;
    uint64_t number;
    uint64_t term; /* of the lease under which it came */
    cairn_world_name world;
    cairn_scene_source scene;
    double reopen_at; /* 0 while the host has it */
} world_task;

static world_task *task_of(cairn_list_node *node)
{
    return CAIRN_CONTAINER_OF(node, world_task, node);
}

static world_task *begin_task(cairn_cluster *cluster, const cairn_order *order)
{
    world_task *task = cairn_allocate(1, sizeof *task);
    task->outcome.message.cluster = cluster;
    task->sender = cairn_server_id_of(order->sender);
    task->number = order->number;
    task->term = cluster->lease.term;
    task->world = cairn_world_name_of(cairn_text_of(order->world));
    cairn_list_move_to_back(&cluster->tasks, &task->node);
    return task;
}

static void end_task(world_task *task)
{
    task->outcome.message.cluster->counters.unopened -= task->reopen_at > 0;
    cairn_list_remove(&task->node);
    cairn_buffer_free(&task->scene.map);
    free(task);
}

void cairn_orders_answer(cairn_cluster *cluster, const cairn_order *order, const char *code,
                         const char *message, bool is_gone)
{
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_text(&arguments, order->sender);
    cairn_valkey_add_number(&arguments, order->number);
    cairn_valkey_add_text(&arguments, order->world);
    cairn_valkey_add_text(&arguments, code);
    cairn_valkey_add_text(&arguments, message);
    cairn_valkey_add_number(&arguments, is_gone);
    cairn_valkey_call(cluster->valkey, "answer", &arguments, NULL, NULL);
}

static void answer(const world_task *task, bool should_retry, bool is_gone)
{
    const cairn_order order = {
        .sender = task->sender.text, .number = task->number, .world = task->world.text};
    const cairn_error *error = &task->outcome.error;
    cairn_orders_answer(task->outcome.message.cluster, &order,
                        should_retry ? "retry" : cairn_error_code_name(error->code), error->message,
                        is_gone);
}

/* The directory finds it a server, if it is still this one's to give. */
static void pass_on(cairn_cluster *cluster, const char *world)
{
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_number(&arguments, 0);
    cairn_valkey_add_text(&arguments, world);
    cairn_valkey_add_text(&arguments, "");
    cairn_valkey_call(cluster->valkey, "pass", &arguments, NULL, NULL);
}

static bool holds_lease(const cairn_cluster *cluster, uint64_t term)
{
    return cairn_monotonic_seconds() < cluster->lease.ends_at && cluster->lease.term == term;
}

static bool is_wanted(void *context)
{
    const world_task *task = context;
    return holds_lease(task->outcome.message.cluster, task->term);
}

static void ask_host_to_open(world_task *task, const cairn_scene_source *scene,
                             void (*on_done)(cairn_cluster_message *))
{
    cairn_host_callback done = cairn_cluster_then(&task->outcome, on_done);
    done.is_wanted = is_wanted;
    cairn_host_open(task->outcome.message.cluster->host, task->world.text, scene, done);
}

static void on_created(cairn_cluster_message *message)
{
    world_task *task = (world_task *)message;
    const cairn_error_code code = task->outcome.error.code;
    answer(task, code == CAIRN_ERROR_STALE, code != CAIRN_ERROR_NONE);
    end_task(task);
}

/* If the name is taken, the world runs here already. */
static void on_opened(cairn_cluster_message *message)
{
    world_task *task = (world_task *)message;
    cairn_cluster *cluster = message->cluster;
    const cairn_error *error = &task->outcome.error;
    const bool is_gone = error->code == CAIRN_ERROR_NOT_FOUND &&
                         !cairn_state_dir_has(cluster->config.state_dir, task->world.text);
    answer(task, false, is_gone);
    cluster->counters.taken += error->code == CAIRN_ERROR_NONE;
    if (error->code == CAIRN_ERROR_STALE) {
        pass_on(cluster, task->world.text);
    }
    if (is_gone || error->code == CAIRN_ERROR_NONE || error->code == CAIRN_ERROR_NAME_TAKEN ||
        error->code == CAIRN_ERROR_STALE) {
        end_task(task);
        return;
    }
    cairn_log_limited(cluster->config.log, &cluster->failure_lines, cluster->now, CAIRN_LOG_ERROR,
                      "world %s: it is not served, and its files are left alone: %s",
                      cairn_quote(cairn_text_of(task->world.text)).text, error->message);
    task->reopen_at = cluster->now + REOPEN_INTERVAL;
    cluster->counters.unopened++;
}

static world_task *find_unopened(const cairn_cluster *cluster, const char *world)
{
    for (cairn_list_node *node = cluster->tasks.next; node != &cluster->tasks; node = node->next) {
        if (task_of(node)->reopen_at > 0 && strcmp(task_of(node)->world.text, world) == 0) {
            return task_of(node);
        }
    }
    return NULL;
}

bool cairn_orders_has_unopened(const cairn_cluster *cluster, const char *world)
{
    return find_unopened(cluster, world) != NULL;
}

static void on_removed(cairn_cluster_message *message)
{
    world_task *task = (world_task *)message;
    cairn_error *error = &task->outcome.error;
    world_task *unopened = find_unopened(message->cluster, task->world.text);
    if (unopened && error->code == CAIRN_ERROR_NOT_FOUND &&
        cairn_state_dir_remove(message->cluster->config.state_dir, task->world.text, error)) {
        error->code = CAIRN_ERROR_NONE;
        end_task(unopened);
    }
    const bool is_elsewhere = error->code == CAIRN_ERROR_NOT_FOUND ||
                              error->code == CAIRN_ERROR_STALE ||
                              error->code == CAIRN_ERROR_UNAVAILABLE;
    answer(task, is_elsewhere, error->code == CAIRN_ERROR_NONE);
    end_task(task);
}

static void create_world(cairn_cluster *cluster, const cairn_order *order)
{
    world_task *task = begin_task(cluster, order);
    task->scene.name = cairn_world_name_of(cairn_text_of(order->word));
    cairn_buffer_append(&task->scene.map, order->body.data, order->body.size);
    if (task->scene.map.failed) {
        cairn_out_of_memory();
    }
    ask_host_to_open(task, &task->scene, on_created);
}

static void open_world(cairn_cluster *cluster, const cairn_order *order)
{
    ask_host_to_open(begin_task(cluster, order), NULL, on_opened);
}

static void remove_world(cairn_cluster *cluster, const cairn_order *order)
{
    world_task *task = begin_task(cluster, order);
    cairn_host_remove(cluster->host, task->world.text,
                      cairn_cluster_then(&task->outcome, on_removed));
}

/* Names become paths, so those from Valkey are checked like a client's. */
static bool has_sound_names(const cairn_order *order)
{
    cairn_error ignored;
    return cairn_world_name_check(cairn_text_of(order->world), &ignored) &&
           (!order->word[0] || cairn_world_name_check(cairn_text_of(order->word), &ignored));
}

void cairn_orders_take(cairn_cluster *cluster, const cairn_order *order)
{
    const bool declines =
        !holds_lease(cluster, cluster->lease.term) || cluster->phase > CAIRN_CLUSTER_MEMBER;
    const bool is_create = strcmp(order->kind, "create") == 0;
    const bool is_open = strcmp(order->kind, "open") == 0;
    if (!has_sound_names(order) || !(is_create || is_open || strcmp(order->kind, "remove") == 0)) {
        cairn_orders_answer(cluster, order, cairn_error_code_name(CAIRN_ERROR_UNSUPPORTED),
                            "the server that was asked does not understand the order", false);
    } else if (declines) {
        if (is_open) {
            pass_on(cluster, order->world);
        }
        cairn_orders_answer(cluster, order, "retry", "", is_create);
    } else {
        (is_create ? create_world : is_open ? open_world : remove_world)(cluster, order);
    }
}

void cairn_orders_report(const cairn_cluster *cluster, cairn_valkey_arguments *report)
{
    for (cairn_list_node *node = cluster->tasks.next; node != &cluster->tasks; node = node->next) {
        cairn_valkey_add_text(report, task_of(node)->world.text);
        cairn_valkey_add_text(report, "");
    }
}

bool cairn_orders_are_pending(const cairn_cluster *cluster)
{
    cairn_list_node *node = cluster->tasks.next;
    while (node != &cluster->tasks && task_of(node)->reopen_at > 0) {
        node = node->next;
    }
    return node != &cluster->tasks;
}

void cairn_orders_tick(cairn_cluster *cluster)
{
    for (cairn_list_node *node = cluster->tasks.next, *next; node != &cluster->tasks; node = next) {
        next = node->next;
        world_task *task = task_of(node);
        if (task->reopen_at > 0 && cluster->now >= task->reopen_at) {
            pass_on(cluster, task->world.text);
            end_task(task);
        }
    }
}

void cairn_orders_free(cairn_cluster *cluster)
{
    for (cairn_list_node *node = cluster->tasks.next, *next; node != &cluster->tasks; node = next) {
        next = node->next;
        end_task(task_of(node));
    }
}
