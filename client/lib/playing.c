/* The calls of a player. */
#include "client/lib/instance.h"
#include "client/lib/messages/values.h"

void cairn_client_send_inputs(cairn_client *client, double now)
{
    if (client->source == CAIRN_SOURCE_SERVER) {
        cairn_client_connection_steer(&client->connection, now);
        cairn_client_update_poller(client);
    }
}

/* Any finite numbers will do: they are brought into the range of the wire's floats. */
static bool read_input(const cairn_client_input *given, cairn_input *input)
{
    cairn_client_input own = CAIRN_CLIENT_INPUT_INIT;
    if (!cairn_copy_sized(&own, sizeof own, given)) {
        return false;
    }
    const double length = hypot(own.direction.x, own.direction.z);
    const double facing = own.has_facing ? own.facing : 0;
    if (!isfinite(length) || !isfinite(facing)) {
        return false;
    }
    const double scale = 1 / fmax(length, 1);
    *input = (cairn_input){
        .body = own.body,
        .direction = {(float)(own.direction.x * scale), 0, (float)(own.direction.z * scale)},
        .facing = (float)remainder(facing, 2 * M_PI),
        .has_facing = own.has_facing,
        .jump = own.jump};
    return true;
}

/* The ticks that have already passed get the input that held during them. */
cairn_client_code cairn_client_set_input(cairn_client *client, const cairn_client_input *input)
{
    cairn_controller *controller = &client->connection.controller;
    cairn_input checked;
    if (client->source != CAIRN_SOURCE_SERVER || cairn_client_health_is_final(&client->health)) {
        return cairn_client_code_without_server(client);
    }
    if (!read_input(input, &checked)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    if (client->health.state == CAIRN_CLIENT_CONNECTED && !controller->history.ring) {
        return CAIRN_CLIENT_FORBIDDEN;
    }
    cairn_client_send_inputs(client, cairn_clock_now(client->clock));
    cairn_controller_hold(controller, checked);
    cairn_client_update_poller(client);
    return CAIRN_CLIENT_OK;
}

const cairn_client_play *cairn_client_get_play(cairn_client *client)
{
    const cairn_controller *controller = &client->connection.controller;
    const cairn_predictor *predictor = &controller->predictor;
    const cairn_own *own = &controller->own;
    const cairn_vec3 velocity = predictor->is_active ? predictor->state.velocity : own->velocity;
    client->play = (cairn_client_play){
        .body = controller->has_own ? own->body : client->receiver.position.welcome.avatar,
        .predicted = controller->drawn != CAIRN_NO_ID,
        .server_position = cairn_vector_of_position(own->pose.position),
        .server_rotation =
            cairn_rotation_of_quat(controller->has_own ? own->pose.rotation : CAIRN_QUAT_IDENTITY),
        .velocity = {velocity.x, velocity.y, velocity.z},
        .ground = predictor->is_active ? predictor->state.ground : own->ground,
        .inputs = controller->figures.inputs,
        .late_inputs = controller->figures.late_ticks,
        .input_latency = controller->figures.mean_latency,
        .buffered = controller->pacer.depth,
        .corrections = controller->figures.corrections,
        .correction = controller->figures.correction,
        .largest_correction = controller->figures.largest_correction};
    return &client->play;
}
