#include "server/serve/dispatcher.h"

#include "common/os/clock.h"
#include "server/serve/players.h"
#include "server/serve/publisher.h"

static const double SHARE_OF_A_TICK = 0.5;

/* Seconds that commands get even when a step is overdue, so that an overloaded world answers. */
static const double MIN_TIME = 0.002;

cairn_dispatcher cairn_dispatcher_init(cairn_server_context *server)
{
    const cairn_server_settings *settings = &server->settings;
    const cairn_quota quota = {settings->max_commands_per_tick, settings->max_work_per_tick};
    cairn_dispatcher dispatcher = {.server = server, .queue = cairn_request_queue_create(quota)};
    cairn_dispatcher_begin_tick(&dispatcher);
    return dispatcher;
}

void cairn_dispatcher_free(cairn_dispatcher *dispatcher)
{
    cairn_request_queue_destroy(dispatcher->queue);
}

void cairn_dispatcher_begin_tick(cairn_dispatcher *dispatcher)
{
    dispatcher->time_left = SHARE_OF_A_TICK / dispatcher->server->settings.tick_rate;
    cairn_request_queue_next_round(dispatcher->queue);
}

/* Adds the cause to a `forbidden` error. It lies in the server's flags, which the world lacks. */
static void explain_forbidden(const cairn_server_settings *settings, cairn_error *error)
{
    const cairn_error cause = *error;
    cairn_error_set(error, cause.code, "%s (%s)", cause.message,
                    settings->service.token_key_file
                        ? "its token does not have the role \"control\""
                    : settings->control_token_file
                        ? "its hello did not have the control token"
                        : "a server that is not on loopback needs --control-token-file");
}

static void send_reply(cairn_dispatcher *dispatcher, cairn_backend_request *request,
                       cairn_command_outcome *outcome, cairn_bytes result, bool is_query)
{
    cairn_server_context *server = dispatcher->server;
    const uint64_t tick = cairn_world_get_figures(server->world).tick;
    cairn_stats_record_command(&server->stats, outcome);
    if (outcome->status == CAIRN_COMMAND_DONE) {
        dispatcher->changes += !is_query;
        cairn_service_reply(server->service, request, tick, result, is_query);
        return;
    }
    if (outcome->limit) {
        cairn_log_limited(server->log, &dispatcher->limit_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_WARN, "refused a command: %s", outcome->error.message);
    }
    if (outcome->error.code == CAIRN_ERROR_FORBIDDEN && request->role == CAIRN_ROLE_VIEW) {
        explain_forbidden(&server->settings, &outcome->error);
    }
    cairn_service_refuse(server->service, request, tick, &outcome->error);
}

static void execute(cairn_dispatcher *dispatcher, cairn_backend_request *request,
                    const msgpack_object *command)
{
    cairn_world *world = dispatcher->server->world;
    const uint64_t epoch = cairn_world_get_figures(world).epoch;
    cairn_buffer result = {0};
    cairn_command_outcome outcome = cairn_world_execute(
        world, (cairn_caller){request->client, request->role == CAIRN_ROLE_CONTROL}, command,
        &result);
    if (result.failed) {
        cairn_out_of_memory();
    }
    if (cairn_world_get_figures(world).epoch != epoch) {
        cairn_publish_all(dispatcher->server); /* so that a new epoch is seen from its tick 0 */
    }
    const bool is_finished = outcome.status != CAIRN_COMMAND_UNFINISHED;
    cairn_request_queue_end_turn(dispatcher->queue, outcome.work, is_finished);
    if (is_finished) {
        send_reply(dispatcher, request, &outcome, cairn_buffer_bytes(&result),
                   cairn_command_is_view_only(command));
    }
    cairn_buffer_free(&result);
}

static void drop_request(cairn_dispatcher *dispatcher, cairn_backend_request *request)
{
    cairn_request_queue_end_turn(dispatcher->queue, 0, true);
    cairn_service_drop(dispatcher->server->service, request);
}

static void dispatch(cairn_dispatcher *dispatcher, cairn_turn turn)
{
    if (turn.request->kind != CAIRN_REQUEST_COMMAND) {
        if (turn.request->kind == CAIRN_REQUEST_JOIN) {
            cairn_players_join(dispatcher->server, turn.request);
        } else {
            cairn_players_leave(dispatcher->server, turn.request);
        }
        dispatcher->changes += turn.request->role != CAIRN_ROLE_VIEW;
        drop_request(dispatcher, turn.request);
        return;
    }
    cairn_message message;
    const msgpack_object command = cairn_request_parse(turn.request, &message);
    if (turn.client_left && cairn_command_is_view_only(&command)) {
        drop_request(dispatcher, turn.request);
    } else {
        execute(dispatcher, turn.request, &command);
    }
    cairn_message_free(&message);
}

void cairn_dispatcher_run(cairn_dispatcher *dispatcher, double next_due)
{
    const double began = cairn_monotonic_seconds();
    const double deadline = fmin(began + dispatcher->time_left, fmax(next_due, began + MIN_TIME));
    double now = began;
    cairn_turn turn;
    while (now < deadline && (turn = cairn_request_queue_begin_turn(dispatcher->queue)).request) {
        dispatch(dispatcher, turn);
        now = cairn_monotonic_seconds();
    }
    dispatcher->time_left -= now - began;
    dispatcher->server->stats.deferrals = cairn_request_queue_deferrals(dispatcher->queue);
    cairn_publish_events(dispatcher->server);
}
