#include "server/serve/desk.h"

#include "common/os/clock.h"
#include "server/serve/publisher.h"

static const double SHARE_OF_A_TICK = 0.5;

/* Seconds that commands get even when a step is overdue, so that an overloaded world answers. */
static const double LEAST_TIME = 0.002;

cairn_desk cairn_desk_open(cairn_stage *stage)
{
    const cairn_allowance allowance = {stage->settings.max_commands_per_tick,
                                       stage->settings.max_work_per_tick};
    cairn_desk desk = {.stage = stage, .queue = cairn_request_queue_create(allowance)};
    cairn_desk_begin_tick(&desk);
    return desk;
}

void cairn_desk_close(cairn_desk *desk)
{
    cairn_request_queue_destroy(desk->queue);
    desk->queue = NULL;
}

void cairn_desk_begin_tick(cairn_desk *desk)
{
    desk->time_left = SHARE_OF_A_TICK / desk->stage->settings.tick_rate;
    cairn_request_queue_next_round(desk->queue);
}

/* The world knows only that the client may not command. The cure depends on the server. */
static void explain_forbidden(const cairn_server_settings *settings, cairn_error *error)
{
    const cairn_error cause = *error;
    cairn_error_set(error, cause.code, "%s (%s)", cause.message,
                    settings->control_token_file
                        ? "its hello did not have the control token"
                        : "a server that is not on loopback needs --control-token-file");
}

static void answer(cairn_desk *desk, cairn_request *request, cairn_command_outcome *outcome,
                   cairn_bytes result, bool is_query)
{
    cairn_stage *stage = desk->stage;
    const uint64_t tick = cairn_world_get_figures(stage->world).tick;
    cairn_vitals_note_command(&stage->vitals, outcome);
    if (outcome->status == CAIRN_COMMAND_DONE) {
        desk->changes += !is_query;
        cairn_service_reply(stage->service, request, tick, result, is_query);
        return;
    }
    if (outcome->error.code == CAIRN_ERROR_FORBIDDEN) {
        explain_forbidden(&stage->settings, &outcome->error);
    }
    cairn_service_refuse(stage->service, request, tick, &outcome->error);
}

static void execute(cairn_desk *desk, cairn_request *request, const msgpack_object *command)
{
    cairn_world *world = desk->stage->world;
    const uint64_t epoch = cairn_world_get_figures(world).epoch;
    cairn_buffer result = {0};
    cairn_command_outcome outcome = cairn_world_execute(
        world, (cairn_caller){request->client, request->can_command}, command, &result);
    if (result.failed) {
        cairn_out_of_memory();
    }
    if (cairn_world_get_figures(world).epoch != epoch) {
        cairn_publish_all(desk->stage); /* so that a new epoch is seen from its tick 0 */
    }
    const bool is_finished = outcome.status != CAIRN_COMMAND_UNFINISHED;
    cairn_request_queue_end_turn(desk->queue, outcome.work, is_finished);
    if (is_finished) {
        answer(desk, request, &outcome, cairn_buffer_bytes(&result),
               cairn_command_is_view_only(command));
    }
    cairn_buffer_free(&result);
}

static void pass_over(cairn_desk *desk, cairn_request *request)
{
    cairn_request_queue_end_turn(desk->queue, 0, true);
    cairn_service_drop(desk->stage->service, request);
}

static void take_turn(cairn_desk *desk, cairn_turn turn)
{
    if (turn.request->is_farewell) {
        cairn_world_client_left(desk->stage->world, turn.request->client);
        desk->changes += turn.request->can_command;
        pass_over(desk, turn.request);
        return;
    }
    cairn_message message;
    const msgpack_object command = cairn_request_parse(turn.request, &message);
    if (turn.client_left && cairn_command_is_view_only(&command)) {
        pass_over(desk, turn.request);
    } else {
        execute(desk, turn.request, &command);
    }
    cairn_message_free(&message);
}

void cairn_desk_serve(cairn_desk *desk, double next_due)
{
    const double began = cairn_monotonic_seconds();
    const double deadline = fmin(began + desk->time_left, fmax(next_due, began + LEAST_TIME));
    double now = began;
    cairn_turn turn;
    while (now < deadline && (turn = cairn_request_queue_begin_turn(desk->queue)).request) {
        take_turn(desk, turn);
        now = cairn_monotonic_seconds();
    }
    desk->time_left -= now - began;
    desk->stage->vitals.deferrals = cairn_request_queue_deferrals(desk->queue);
    cairn_publish_events(desk->stage);
}
