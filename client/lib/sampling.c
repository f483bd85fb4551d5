/* The calls that give frames and figures, and that steer a recording. */
#include "client/lib/collision/shown_cast.h"
#include "client/lib/instance.h"

#include <string.h>

static const cairn_client_frame *checked(cairn_client *client, const cairn_client_frame *frame)
{
    if (!client->receiver.playout.out_of_memory || cairn_client_health_is_final(&client->health)) {
        return frame;
    }
    if (client->source == CAIRN_SOURCE_SERVER) {
        cairn_client_connection_fail(&client->connection, CAIRN_CLIENT_NO_MEMORY, "out of memory");
        cairn_client_update_poller(client);
    } else {
        cairn_client_health_set(&client->health, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_NO_MEMORY,
                                "out of memory");
    }
    return frame;
}

const cairn_client_frame *cairn_client_sample(cairn_client *client)
{
    const double wall = cairn_clock_now(client->clock);
    if (client->source == CAIRN_SOURCE_FILE) {
        return checked(client, cairn_player_sample(&client->player, wall));
    }
    cairn_client_send_inputs(client, wall);
    const cairn_client_frame *frame = cairn_playout_sample(&client->receiver.playout, wall);
    cairn_controller_draw(&client->connection.controller);
    return checked(client, frame);
}

const cairn_client_frame *cairn_client_next_state(cairn_client *client)
{
    const double wall = cairn_clock_now(client->clock);
    return checked(client, client->source == CAIRN_SOURCE_FILE
                               ? cairn_player_next_state(&client->player, wall)
                               : cairn_playout_next_state(&client->receiver.playout, wall));
}

const cairn_client_body *cairn_client_find(const cairn_client *client, uint64_t id)
{
    return cairn_playout_find(&client->receiver.playout, id);
}

const cairn_client_body *cairn_client_find_named(const cairn_client *client, const char *name)
{
    const cairn_client_frame *frame = &client->receiver.playout.display.frame;
    for (size_t i = 0; name && i < frame->body_count; i++) {
        const char *own = frame->bodies[i].definition->name;
        if (own && strcmp(own, name) == 0) {
            return &frame->bodies[i];
        }
    }
    return NULL;
}

cairn_client_code cairn_client_cast_shown(cairn_client *client, const cairn_client_cast *cast,
                                          const cairn_client_hit **hit)
{
    const cairn_client_code code =
        cairn_cast_at_frame(&client->receiver.playout.display.frame, cast, &client->hit);
    *hit = code == CAIRN_CLIENT_OK && client->hit.body != CAIRN_NO_ID ? &client->hit : NULL;
    return code;
}

void cairn_client_set_interpolation(cairn_client *client, cairn_client_interpolation mode)
{
    client->receiver.playout.mode = mode;
}

cairn_client_code cairn_client_set_playback_paused(cairn_client *client, bool paused)
{
    if (client->source != CAIRN_SOURCE_FILE) {
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    client->player.running &= paused == client->player.paused;
    client->player.paused = paused;
    return CAIRN_CLIENT_OK;
}

cairn_client_code cairn_client_set_playback_speed(cairn_client *client, double speed)
{
    if (client->source != CAIRN_SOURCE_FILE) {
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    if (!(speed >= 1 / CAIRN_MAX_PLAYBACK_SPEED && speed <= CAIRN_MAX_PLAYBACK_SPEED)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    client->player.speed = speed;
    return CAIRN_CLIENT_OK;
}

cairn_client_code cairn_client_seek(cairn_client *client, double position)
{
    if (client->source != CAIRN_SOURCE_FILE) {
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    if (isnan(position)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    cairn_player_seek(&client->player, position);
    return CAIRN_CLIENT_OK;
}

static void describe_receiver(cairn_client_info *info, const cairn_receiver *receiver)
{
    const cairn_stream_position *position = &receiver->position;
    const cairn_playout_rates rates = cairn_stream_position_rates(position);
    info->client_id = position->welcome.client;
    info->player = position->welcome.player;
    info->avatar = position->welcome.avatar;
    info->tick_rate = rates.ticks;
    info->send_rate = rates.states;
    info->welcome = (cairn_client_value){receiver->welcome.data, receiver->welcome.size};
    info->epoch = position->header.epoch;
    info->tick = position->header.tick;
    info->states_received = receiver->states;
    info->held_frames = receiver->playout.held_frames;
    info->cuts = receiver->playout.cuts;
}

static void describe_playhead(cairn_client_info *info, const cairn_playout *playout)
{
    const cairn_arrivals *arrivals = &playout->playhead.arrivals;
    if (playout->state_rate > 0) {
        info->delay = playout->mode == CAIRN_CLIENT_NEWEST ? 0 : cairn_arrivals_delay(arrivals);
        info->jitter = arrivals->jitter;
        info->buffered = fmax(arrivals->newest.at - playout->playhead.at, 0);
    }
}

static void describe_connection(cairn_client_info *info, const cairn_client_connection *connection,
                                double now)
{
    const cairn_receiver *receiver = connection->receiver;
    const bool is_waiting = info->state == CAIRN_CLIENT_RECONNECTING &&
                            cairn_socket_get_phase(connection->socket) == CAIRN_SOCKET_CLOSED;
    info->retry_in = is_waiting ? fmax(connection->follower.retry_at - now, 0) : 0;
    info->attempts = connection->follower.failures;
    info->reconnects = connection->welcomes > 0 ? connection->welcomes - 1 : 0;
    info->restarts = receiver->restarts;
    info->can_command = receiver->position.welcome.can_command;
    info->silence = connection->received.total > 0 ? now - connection->received.updated : 0;
    info->bytes_received = connection->received.total;
    info->bytes_per_second = cairn_meter_rate(&connection->received, now);
    info->round_trip = connection->round_trip;
    info->stalls = receiver->stalls;
    info->dropped_seconds = receiver->dropped_seconds;
    info->recording = connection->recorder.path != NULL;
    info->recorded_bytes = connection->recorder.size;
    describe_playhead(info, &receiver->playout);
}

static void describe_player(cairn_client_info *info, const cairn_player *player)
{
    info->position = player->position;
    info->duration = player->reader.duration;
    info->speed = player->speed;
    info->playback_paused = player->paused;
    info->truncated = player->reader.truncated;
    info->bytes_received = player->reader.offset;
}

const cairn_client_info *cairn_client_get_info(cairn_client *client)
{
    cairn_client_info *info = &client->info;
    *info = (cairn_client_info){
        .state = client->health.state,
        .code = client->health.code,
        .reason = client->health.reason.message,
        .source = client->source_name,
        .json_error = client->json_error.message,
    };
    describe_receiver(info, &client->receiver);
    if (client->source == CAIRN_SOURCE_SERVER) {
        describe_connection(info, &client->connection, cairn_clock_now(client->clock));
    } else if (client->source == CAIRN_SOURCE_FILE) {
        describe_player(info, &client->player);
    }
    return info;
}
