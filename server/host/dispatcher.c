#include "server/host/dispatcher.h"

#include "common/os/clock.h"
#include "server/host/players.h"
#include "server/host/publisher.h"

static const double SHARE_OF_A_TICK = 0.5;

/* Seconds that commands get even when a step is overdue, so that an overloaded world answers. */
static const double MIN_TIME = 0.002;

cairn_dispatcher cairn_dispatcher_init(cairn_hosted_world *hosted)
{
    const cairn_host_settings *settings = hosted->settings;
    const cairn_quota quota = {settings->max_commands_per_tick, settings->max_work_per_tick};
    cairn_dispatcher dispatcher = {.hosted = hosted, .queue = cairn_request_queue_create(quota)};
    cairn_dispatcher_begin_tick(&dispatcher);
    return dispatcher;
}

static void discard(const cairn_dispatcher *dispatcher, cairn_backend_request *request)
{
    if (dispatcher->hosted->service) {
        cairn_service_drop(dispatcher->hosted->service, request);
    } else {
        cairn_request_free(request);
    }
}

void cairn_dispatcher_free(cairn_dispatcher *dispatcher)
{
    for (cairn_backend_request *request;
         (request = cairn_request_queue_take_any(dispatcher->queue));) {
        discard(dispatcher, request);
    }
    cairn_request_queue_destroy(dispatcher->queue);
}

void cairn_dispatcher_push(cairn_dispatcher *dispatcher, cairn_backend_request *request)
{
    dispatcher->requests++;
    if (request->kind == CAIRN_REQUEST_RESUME) {
        dispatcher->hosted->stats.commands[request->backend_flags]++;
        cairn_request_queue_resume(dispatcher->queue, request->client);
        discard(dispatcher, request);
    } else {
        cairn_request_queue_push(dispatcher->queue, request);
    }
}

void cairn_dispatcher_begin_tick(cairn_dispatcher *dispatcher)
{
    dispatcher->time_left = SHARE_OF_A_TICK / dispatcher->hosted->settings->tick_rate;
    cairn_request_queue_next_round(dispatcher->queue);
}

/* Adds the cause to a `forbidden` error. It lies in the server's flags, which the world lacks. */
static void explain_forbidden(const cairn_host_settings *settings, cairn_error *error)
{
    const cairn_error cause = *error;
    cairn_error_set(error, cause.code, "%s (%s)", cause.message, settings->why_no_control);
}

static void send_reply(cairn_dispatcher *dispatcher, cairn_backend_request *request,
                       cairn_command_outcome *outcome, cairn_bytes result, bool is_query)
{
    cairn_hosted_world *hosted = dispatcher->hosted;
    const uint64_t tick = cairn_world_get_figures(hosted->world).tick;
    if (!cairn_publish_confirm(hosted)) {
        discard(dispatcher, request);
        return;
    }
    cairn_stats_record_command(&hosted->stats, outcome);
    if (outcome->status == CAIRN_COMMAND_DONE) {
        cairn_service_reply(hosted->service, request, tick, result, is_query);
        return;
    }
    if (outcome->limit) {
        cairn_log_limited(hosted->log, &dispatcher->limit_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_WARN, "refused a command: %s", outcome->error.message);
    }
    if (outcome->error.code == CAIRN_ERROR_FORBIDDEN && request->role == CAIRN_ROLE_VIEW) {
        explain_forbidden(hosted->settings, &outcome->error);
    }
    cairn_service_refuse(hosted->service, request, tick, &outcome->error);
}

/* True for lockstep, which no quota holds back: a paused world has no step to save time for. */
static bool execute(cairn_dispatcher *dispatcher, cairn_backend_request *request,
                    const msgpack_object *command)
{
    cairn_world *world = dispatcher->hosted->world;
    const uint64_t epoch = cairn_world_get_figures(world).epoch;
    cairn_buffer result = {0};
    cairn_command_outcome outcome = cairn_world_execute(
        world,
        (cairn_caller){request->client, request->role == CAIRN_ROLE_CONTROL, &request->sight},
        command, &result);
    if (result.failed) {
        cairn_out_of_memory();
    }
    if (cairn_world_get_figures(world).epoch != epoch) {
        cairn_publish_all(dispatcher->hosted); /* so that a new epoch is seen from its tick 0 */
    }
    const bool is_finished = outcome.status != CAIRN_COMMAND_UNFINISHED;
    cairn_request_queue_end_turn(dispatcher->queue, outcome.is_lockstep ? 0 : outcome.work,
                                 is_finished);
    if (is_finished) {
        send_reply(dispatcher, request, &outcome, cairn_buffer_bytes(&result),
                   cairn_command_is_view_only(command));
    }
    cairn_buffer_free(&result);
    return outcome.is_lockstep;
}

/* The client's later commands wait for the directory's answer, whose code comes back in the
 * backend_flags of a request to resume. */
static void hand_to_directory(cairn_dispatcher *dispatcher, cairn_backend_request *request,
                              const msgpack_object *command)
{
    const cairn_hosted_world *hosted = dispatcher->hosted;
    const cairn_world_figures figures = cairn_world_get_figures(hosted->world);
    cairn_command_outcome outcome = {.status = CAIRN_COMMAND_REFUSED};
    cairn_admin_command *admin = cairn_admin_read(request, command, figures.epoch, &outcome.error);
    if (!admin) {
        cairn_request_queue_end_turn(dispatcher->queue, 1, true);
        send_reply(dispatcher, request, &outcome, (cairn_bytes){0}, true);
        return;
    }
    admin->service = hosted->service;
    admin->route = cairn_route_retain(hosted->route);
    admin->request = request;
    admin->tick = figures.tick;
    cairn_request_queue_suspend_turn(dispatcher->queue, 1);
    hosted->directory->perform(hosted->directory->context, admin);
}

static void drop_request(cairn_dispatcher *dispatcher, cairn_backend_request *request)
{
    cairn_request_queue_end_turn(dispatcher->queue, 0, true);
    cairn_service_drop(dispatcher->hosted->service, request);
}

/* True for lockstep. */
static bool dispatch(cairn_dispatcher *dispatcher, cairn_turn turn)
{
    if (turn.request->kind != CAIRN_REQUEST_COMMAND) {
        if (turn.request->kind == CAIRN_REQUEST_JOIN) {
            cairn_players_join(dispatcher->hosted, turn.request);
        } else {
            cairn_players_leave(dispatcher->hosted, turn.request);
        }
        drop_request(dispatcher, turn.request);
        return false;
    }
    bool is_lockstep = false;
    cairn_message message;
    const msgpack_object command = cairn_request_parse(turn.request, &message);
    if (cairn_admin_op_of(&command) != CAIRN_ADMIN_OP_COUNT) {
        hand_to_directory(dispatcher, turn.request, &command);
    } else if (turn.client_left && cairn_command_is_view_only(&command)) {
        drop_request(dispatcher, turn.request);
    } else {
        is_lockstep = execute(dispatcher, turn.request, &command);
    }
    cairn_message_free(&message);
    return is_lockstep;
}

void cairn_dispatcher_run(cairn_dispatcher *dispatcher, double next_due)
{
    double now = cairn_monotonic_seconds();
    const double deadline = fmax(next_due, now + MIN_TIME);
    cairn_turn turn;
    while (now < deadline && dispatcher->time_left > 0 && !dispatcher->hosted->is_lost &&
           (turn = cairn_request_queue_begin_turn(dispatcher->queue)).request) {
        const double began = now;
        const bool is_lockstep = dispatch(dispatcher, turn);
        now = cairn_monotonic_seconds();
        dispatcher->time_left -= is_lockstep ? 0 : now - began;
    }
    dispatcher->hosted->stats.deferrals = cairn_request_queue_deferrals(dispatcher->queue);
    cairn_publish_events(dispatcher->hosted);
}
