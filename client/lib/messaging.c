/* The calls that send, receive and wait. */
#include "client/lib/instance.h"
#include "client/lib/messages/values.h"
#include "proto/value/writer.h"

cairn_client_state cairn_client_poll(cairn_client *client)
{
    if (client->source == CAIRN_SOURCE_SERVER) {
        cairn_client_connection_poll(&client->connection);
        cairn_client_update_poller(client);
    }
    return client->health.state;
}

/* Blocks for one poll interval at most. False if a signal came. */
static bool block(const cairn_client_connection *connection, double seconds)
{
    return cairn_socket_wait(connection->socket, &connection->follower.output,
                             fmin(seconds, cairn_client_connection_patience(connection)));
}

cairn_client_state cairn_client_wait(cairn_client *client, double seconds)
{
    const double deadline = cairn_monotonic_seconds() + seconds;
    const uint64_t seen = client->connection.change_count;
    for (;;) {
        cairn_client_poll(client);
        const double left = deadline - cairn_monotonic_seconds();
        if (client->connection.change_count != seen || !(left > 0) ||
            !block(&client->connection, left)) {
            return client->health.state;
        }
    }
}

/* Waits a little, with one poll at least. False once the deadline has passed. */
static bool wait_before(cairn_client *client, double deadline)
{
    const double left = deadline - cairn_monotonic_seconds();
    cairn_client_wait(client, left);
    return left > 0;
}

cairn_client_code cairn_client_wait_ready(cairn_client *client, double seconds)
{
    const double deadline = cairn_monotonic_seconds() + seconds;
    for (bool in_time = true; !cairn_client_is_ready(client);
         in_time = wait_before(client, deadline)) {
        if (cairn_client_health_is_final(&client->health)) {
            return client->health.code;
        }
        if (!in_time) {
            return CAIRN_CLIENT_TIMED_OUT;
        }
    }
    return CAIRN_CLIENT_OK;
}

static bool is_command(cairn_client_value command)
{
    cairn_error error;
    return command.data &&
           cairn_document_check(cairn_bytes_of_value(command), CAIRN_DOCUMENT_ANY_SIZE, &error) &&
           cairn_bytes_take_map(&(cairn_bytes){command.data, command.size}, &(uint32_t){0}) &&
           !cairn_encoded_has(command, "request");
}

static bool needs_epoch(const cairn_client *client, cairn_client_value command)
{
    return client->stamps_epoch && client->receiver.position.welcome.version > 0 &&
           !cairn_encoded_has(command, "epoch") &&
           !cairn_encoded_text_is(command, "op", "subscribe") &&
           !cairn_encoded_text_is(command, "op", "unsubscribe");
}

/* The caller's ids come from the frame that it sampled, which may be older than the newest state.
 */
static void write_with_epoch(cairn_buffer *out, const cairn_receiver *receiver, cairn_bytes command)
{
    const cairn_client_frame *frame = &receiver->playout.display.frame;
    uint32_t count = 0;
    cairn_bytes_take_map(&command, &count);
    cairn_write_map(out, count + 1);
    cairn_buffer_append(out, command.data, command.size);
    cairn_write_string(out, "epoch");
    cairn_write_uint(out, frame->ready ? frame->epoch : receiver->position.header.epoch);
}

void cairn_client_set_epoch_stamping(cairn_client *client, bool on)
{
    client->stamps_epoch = on;
}

cairn_client_code cairn_client_send(cairn_client *client, cairn_client_value command,
                                    uint64_t *request)
{
    if (request) {
        *request = 0;
    }
    if (client->source != CAIRN_SOURCE_SERVER) {
        return cairn_client_code_without_server(client);
    }
    if (!is_command(command) || cairn_encoded_has(command, "type")) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    cairn_bytes bytes = cairn_bytes_of_value(command);
    cairn_buffer stamped = {0};
    if (needs_epoch(client, command)) {
        write_with_epoch(&stamped, &client->receiver, bytes);
        bytes = cairn_buffer_bytes(&stamped);
    }
    const cairn_client_code code =
        stamped.failed ? CAIRN_CLIENT_NO_MEMORY
                       : cairn_client_connection_send(&client->connection, bytes, request);
    cairn_buffer_free(&stamped);
    cairn_client_update_poller(client);
    return code;
}

const cairn_client_reply *cairn_client_next_reply(cairn_client *client)
{
    return cairn_requests_take(&client->connection.requests, 0);
}

const cairn_client_reply *cairn_client_wait_reply(cairn_client *client, uint64_t request,
                                                  double seconds)
{
    cairn_requests *requests = &client->connection.requests;
    const double deadline = cairn_monotonic_seconds() + seconds;
    while (cairn_requests_is_pending(requests, request) && wait_before(client, deadline)) {
    }
    return request == 0 ? NULL : cairn_requests_take(requests, request);
}

const cairn_client_event *cairn_client_next_event(cairn_client *client)
{
    return cairn_event_queue_next(&client->receiver.events[0], INFINITY);
}

const cairn_client_event *cairn_client_next_shown_event(cairn_client *client)
{
    const cairn_playout *playout = &client->receiver.playout;
    return cairn_event_queue_next(&client->receiver.events[client->receiver.queue_count - 1],
                                  playout->display.frame.ready ? playout->shown : -INFINITY);
}

void cairn_client_split_event_queues(cairn_client *client)
{
    client->receiver.queue_count = 2;
}

cairn_client_code cairn_client_finish_recording(cairn_client *client)
{
    cairn_error error;
    if (!cairn_recorder_finish(&client->connection.recorder, &error)) {
        cairn_client_connection_fail(&client->connection, CAIRN_CLIENT_IO, error.message);
        cairn_client_update_poller(client);
    }
    return client->health.code == CAIRN_CLIENT_IO ? CAIRN_CLIENT_IO : CAIRN_CLIENT_OK;
}
