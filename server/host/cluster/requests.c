#include "server/host/cluster/requests.h"

#include "proto/schema/fields.h"
#include "proto/stream/moved.h"
#include "server/host/cluster/orders.h"
#include "server/host/state_dir.h"

/* Seconds. */
static const double RETRY_INTERVAL = 0.1;
static const double RETRY_TIMEOUT = 10;
static const double ANSWER_TIMEOUT = 60; /* a large scene takes long to load */
static const double SURVEY_TIMEOUT = 1;  /* a silent server's last figures are listed */

static const char *const NO_VALKEY = "the cluster's Valkey cannot be reached";

typedef enum request_phase {
    REQUEST_CALLING, /* the host or Valkey has it, and will call back */
    REQUEST_WAITING, /* for other servers' answers */
    REQUEST_RESTING, /* until it is tried again */
} request_phase;

typedef struct admin_request {
    cairn_cluster_outcome outcome;
    cairn_list_node node;
    cairn_admin_command *command;
    request_phase phase;
    double began, deadline;
    uint64_t number;
    cairn_server_id server; /* that is to answer; empty in a survey */
    uint32_t awaited;       /* answers to a survey */
} admin_request;

static admin_request *request_of(cairn_list_node *node)
{
    return CAIRN_CONTAINER_OF(node, admin_request, node);
}

static cairn_cluster *cluster_of(const admin_request *request)
{
    return request->outcome.message.cluster;
}

static void finish(admin_request *request, cairn_bytes result, const cairn_error *refusal)
{
    cairn_admin_finish(request->command, result, refusal);
    cairn_list_remove(&request->node);
    free(request);
}

static void finish_with_outcome(admin_request *request)
{
    const cairn_error *error = &request->outcome.error;
    finish(request, (cairn_bytes){0}, error->code == CAIRN_ERROR_NONE ? NULL : error);
}

static void refuse_for_now(admin_request *request, const char *cause, bool was_sent)
{
    cairn_error_set(&request->outcome.error, CAIRN_ERROR_UNAVAILABLE, "%s%s", cause,
                    was_sent && request->command->op != CAIRN_ADMIN_LIST
                        ? ", so the outcome is unknown: `worlds` will tell"
                        : ": try again");
    finish_with_outcome(request);
}

static void refuse_world(admin_request *request, cairn_error_code code, const char *lead)
{
    cairn_error_set(&request->outcome.error, code, "world: %s %s", lead,
                    cairn_quote(cairn_text_of(request->command->world.text)).text);
    finish_with_outcome(request);
}

static void pause_for(admin_request *request, request_phase phase, double seconds)
{
    request->phase = phase;
    request->deadline = cluster_of(request)->now + seconds;
}

static void retry_later(admin_request *request)
{
    if (cluster_of(request)->now - request->began < RETRY_TIMEOUT) {
        pause_for(request, REQUEST_RESTING, RETRY_INTERVAL);
    } else {
        refuse_for_now(request, "the world is between servers", false);
    }
}

/* ---- Listing ---- */

static cairn_world_summary read_summary(const redisReply *row)
{
    cairn_world_summary summary = {cairn_world_name_of(cairn_text_of(cairn_valkey_text(row, 0)))};
    char *next = NULL;
    summary.bodies = (uint32_t)strtoul(cairn_valkey_text(row, 2), &next, 10);
    summary.awake = (uint32_t)strtoul(next, &next, 10);
    summary.clients = (uint32_t)strtoul(next, &next, 10);
    summary.tick = strtoull(next, NULL, 10);
    return summary;
}

/* Puts this server's default world among the directory's, and says how many it wrote. */
static uint32_t write_rows(const admin_request *request, const redisReply *rows, cairn_buffer *out,
                           bool *has_more)
{
    const cairn_cluster *cluster = cluster_of(request);
    const cairn_world_summary own = cairn_host_summarise_default(cluster->host);
    bool owes_own = strcmp(own.name.text, request->command->world.text) > 0;
    uint32_t count = 0;
    for (size_t i = 0; (*has_more = owes_own || i < rows->elements); count++) {
        if (count == CAIRN_WORLDS_PER_PAGE) {
            break;
        }
        const redisReply *row = cairn_valkey_item(rows, i);
        const cairn_world_summary next = read_summary(row);
        const bool is_own =
            owes_own && (i == rows->elements || strcmp(own.name.text, next.name.text) < 0);
        const char *server = is_own ? cluster->id.text : cairn_valkey_text(row, 1);
        cairn_world_summary_write(out, is_own ? &own : &next, cairn_server_id_address(server).text);
        owes_own = owes_own && !is_own;
        i += !is_own;
    }
    return count;
}

static void on_listed(void *context, const redisReply *reply)
{
    admin_request *request = context;
    if (!reply) {
        refuse_for_now(request, NO_VALKEY, false);
        return;
    }
    cairn_buffer rows = {0};
    cairn_buffer page = {0};
    bool has_more = false;
    const uint32_t count = write_rows(request, reply, &rows, &has_more);
    cairn_world_page_write(&page, &rows, count, has_more);
    finish(request, cairn_buffer_bytes(&page), NULL);
    cairn_buffer_free(&rows);
    cairn_buffer_free(&page);
}

static void list(admin_request *request)
{
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_text(&arguments, request->command->world.text);
    cairn_valkey_add_number(&arguments, CAIRN_WORLDS_PER_PAGE + 1);
    request->phase = REQUEST_CALLING;
    cairn_valkey_call(cluster_of(request)->valkey, "list", &arguments, on_listed, request);
}

static void on_surveyed(void *context, const redisReply *reply)
{
    admin_request *request = context;
    request->awaited = reply ? (uint32_t)reply->integer : 0;
    if (request->awaited > 0) {
        pause_for(request, REQUEST_WAITING, SURVEY_TIMEOUT);
    } else {
        list(request);
    }
}

/* ---- Creating and removing ---- */

static void on_ordered(void *context, const redisReply *reply)
{
    admin_request *request = context;
    const char *outcome = reply ? cairn_valkey_text(reply, 0) : "";
    if (!reply) {
        refuse_for_now(request, NO_VALKEY, true);
    } else if (strcmp(outcome, "sent") == 0) {
        request->server = cairn_server_id_of(cairn_valkey_text(reply, 1));
        pause_for(request, REQUEST_WAITING, ANSWER_TIMEOUT);
    } else if (strcmp(outcome, "taken") == 0) {
        refuse_world(request, CAIRN_ERROR_NAME_TAKEN, "there is already a world");
    } else if (strcmp(outcome, "full") == 0) {
        refuse_world(request, CAIRN_ERROR_LIMIT,
                     "every server is at its --max-worlds or is stopping, so none has room for");
    } else if (strcmp(outcome, "unknown") == 0 &&
               !cairn_state_dir_has(cluster_of(request)->config.state_dir,
                                    request->command->world.text)) {
        refuse_world(request, CAIRN_ERROR_NOT_FOUND, "there is no world");
    } else {
        retry_later(request);
    }
}

static void call_directory(admin_request *request)
{
    cairn_cluster *cluster = cluster_of(request);
    const cairn_admin_command *command = request->command;
    if (!cairn_valkey_is_up(cluster->valkey) || cluster->phase == CAIRN_CLUSTER_LEFT) {
        refuse_for_now(request, NO_VALKEY, false);
        return;
    }
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_number(&arguments, request->number = ++cluster->last_number);
    if (command->op == CAIRN_ADMIN_LIST) {
        cairn_valkey_call(cluster->valkey, "survey", &arguments, on_surveyed, request);
        return;
    }
    cairn_valkey_add_text(&arguments, command->world.text);
    cairn_valkey_add_text(&arguments, command->scene.name.text);
    cairn_valkey_add_bytes(&arguments, cairn_buffer_bytes(&command->scene.map));
    cairn_valkey_call(cluster->valkey, command->op == CAIRN_ADMIN_CREATE ? "create" : "remove",
                      &arguments, on_ordered, request);
}

/* A removal by --world-ttl has no client, and is only for a world that is still here. */
static void on_removed_here(cairn_cluster_message *message)
{
    admin_request *request = (admin_request *)message;
    const cairn_error_code code = request->outcome.error.code;
    if ((code == CAIRN_ERROR_NOT_FOUND || code == CAIRN_ERROR_STALE) && request->command->request) {
        call_directory(request);
        return;
    }
    if (code == CAIRN_ERROR_NONE) {
        const cairn_order unasked = {.sender = "", .world = request->command->world.text};
        cairn_orders_answer(message->cluster, &unasked, "", "", true);
    }
    finish_with_outcome(request);
}

static void attempt(admin_request *request)
{
    const cairn_admin_command *command = request->command;
    request->phase = REQUEST_CALLING;
    if (command->op == CAIRN_ADMIN_REMOVE && cluster_of(request)->phase != CAIRN_CLUSTER_LEFT) {
        cairn_host_remove(cluster_of(request)->host, command->world.text,
                          cairn_cluster_then(&request->outcome, on_removed_here));
    } else if (command->op == CAIRN_ADMIN_CREATE &&
               strcmp(command->world.text, CAIRN_DEFAULT_WORLD) == 0) {
        refuse_world(request, CAIRN_ERROR_NAME_TAKEN, "there is already a world");
    } else {
        call_directory(request);
    }
}

static void begin(cairn_cluster_message *message)
{
    admin_request *request = (admin_request *)message;
    request->began = message->cluster->now;
    cairn_list_move_to_back(&message->cluster->requests, &request->node);
    attempt(request);
}

void cairn_cluster_requests_perform(void *context, cairn_admin_command *command)
{
    cairn_cluster *cluster = context;
    admin_request *request = cairn_allocate(1, sizeof *request);
    request->outcome.message = (cairn_cluster_message){.cluster = cluster, .run = begin};
    request->command = command;
    cairn_loop_thread_post(cluster->thread, &request->outcome.message.node);
}

static void take_answer(admin_request *request, const cairn_order *answer)
{
    if (request->command->op == CAIRN_ADMIN_LIST) {
        if (--request->awaited == 0) {
            list(request);
        }
    } else if (strcmp(answer->word, "retry") == 0) {
        retry_later(request);
    } else {
        cairn_error_code code = CAIRN_ERROR_NONE;
        while (code < CAIRN_ERROR_CODE_COUNT &&
               strcmp(cairn_error_code_name(code), answer->word) != 0) {
            code++;
        }
        cairn_error_set(&request->outcome.error,
                        code < CAIRN_ERROR_CODE_COUNT ? code : CAIRN_ERROR_UNSUPPORTED, "%.*s",
                        (int)answer->body.size, (const char *)answer->body.data);
        finish_with_outcome(request);
    }
}

void cairn_cluster_requests_take_answer(cairn_cluster *cluster, const cairn_order *answer)
{
    const cairn_list_node *all = &cluster->requests;
    for (cairn_list_node *node = all->next; node != all; node = node->next) {
        admin_request *request = request_of(node);
        if (request->phase == REQUEST_WAITING && request->number == answer->number) {
            take_answer(request, answer);
            return;
        }
    }
}

static bool is_among(const cairn_server_id *server, const redisReply *servers)
{
    size_t i = 0;
    while (i < servers->elements && strcmp(cairn_valkey_text(servers, i), server->text) != 0) {
        i++;
    }
    return i < servers->elements;
}

void cairn_cluster_requests_check_servers(cairn_cluster *cluster, const redisReply *servers)
{
    const cairn_list_node *all = &cluster->requests;
    for (cairn_list_node *node = all->next, *next; node != all; node = next) {
        next = node->next;
        admin_request *request = request_of(node);
        const bool is_waiting = request->phase == REQUEST_WAITING;
        if (!servers && request->phase != REQUEST_CALLING) {
            refuse_for_now(request, "this server lost touch with the cluster", is_waiting);
        } else if (servers && is_waiting && request->server.text[0] &&
                   !is_among(&request->server, servers)) {
            refuse_for_now(request, "the server that was asked has gone", true);
        }
    }
}

void cairn_cluster_requests_tick(cairn_cluster *cluster)
{
    const cairn_list_node *all = &cluster->requests;
    for (cairn_list_node *node = all->next, *next; node != all; node = next) {
        next = node->next;
        admin_request *request = request_of(node);
        if (request->phase == REQUEST_CALLING || cluster->now < request->deadline) {
            continue;
        }
        if (request->phase == REQUEST_RESTING) {
            attempt(request);
        } else if (request->command->op == CAIRN_ADMIN_LIST) {
            list(request);
        } else {
            refuse_for_now(request, "the server that was asked has not answered", true);
        }
    }
}

/* ---- Hellos ---- */

typedef struct world_search {
    cairn_cluster_message message;
    cairn_world_name world;
    cairn_id client;
} world_search;

/* The directory may have lost a world, so only the volume can say that there is none. */
static void on_located(void *context, const redisReply *reply)
{
    world_search *search = context;
    cairn_cluster *cluster = search->message.cluster;
    const cairn_quoted world = cairn_quote(cairn_text_of(search->world.text));
    const bool is_listed = reply && reply->type == REDIS_REPLY_STRING;
    const cairn_address_text owner = cairn_server_id_address(is_listed ? reply->str : "");
    cairn_error cause;
    if (owner.text[0] && strcmp(owner.text, cairn_server_id_address(cluster->id.text).text) != 0) {
        cairn_moved_set(&cause, owner.text);
        cluster->counters.redirects++;
    } else if (!is_listed && !cairn_state_dir_has(cluster->config.state_dir, search->world.text)) {
        cairn_error_set(&cause, CAIRN_ERROR_NOT_FOUND, "there is no world %s", world.text);
    } else if (!reply) {
        cairn_error_set(&cause, CAIRN_ERROR_UNAVAILABLE,
                        "the world %s is not on this server, and %s", world.text, NO_VALKEY);
    } else {
        cairn_error_set(&cause, CAIRN_ERROR_UNAVAILABLE, "the world %s %s", world.text,
                        cairn_orders_has_unopened(cluster, search->world.text)
                            ? "will not open: the server's log says why"
                            : "is between servers: try again");
    }
    cairn_service_dismiss(cluster->service, search->client, &cause);
    free(search);
}

static void begin_search(cairn_cluster_message *message)
{
    world_search *search = (world_search *)message;
    cairn_valkey_arguments arguments = {0};
    cairn_valkey_add_text(&arguments, search->world.text);
    cairn_valkey_call(message->cluster->valkey, "locate", &arguments, on_located, search);
}

void cairn_cluster_requests_locate(void *context, const char *world, cairn_id client)
{
    cairn_cluster *cluster = context;
    const world_search search = {{.cluster = cluster, .run = begin_search},
                                 cairn_world_name_of(cairn_text_of(world)),
                                 client};
    cairn_loop_thread_post(cluster->thread, cairn_duplicate(&search, sizeof search));
}
