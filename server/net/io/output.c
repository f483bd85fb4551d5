#include "server/net/io/output.h"

#include "common/transport/websocket.h"
#include "server/net/io/focus.h"
#include "server/net/io/input.h"
#include "server/net/io/play.h"

enum {
    BYTES_PER_WRITE = 256 * 1024,
    STATES_PER_WRITE = 32,
    SMALL_RESULT = 4096, /* bytes: never withheld, since its refusal would save little */
};

static void schedule_bulk_write(cairn_connection *connection)
{
    cairn_list_move_to_back(&connection->io->bulk_writes, &connection->write_node);
}

/* The further behind a client is, the sooner the shared buffers have no room for it. */
static bool lacks_room(const cairn_connection *connection)
{
    const cairn_buffer_watermark mark = !connection->is_blocked ? CAIRN_BUFFERS_FULL
                                        : cairn_connection_is_overdue(connection)
                                            ? CAIRN_BUFFERS_LOW
                                            : CAIRN_BUFFERS_HIGH;
    return cairn_buffers_exceed(connection->io->shared, mark);
}

/* True if the result was refused instead. */
static bool withhold(cairn_connection *connection, const cairn_encoded_reply *reply)
{
    cairn_service_shared *shared = connection->io->shared;
    const size_t size = reply->frame.size;
    cairn_error refusal;
    if (size - CAIRN_FRAME_HEADER_SIZE > CAIRN_MAX_SERVER_MESSAGE) {
        cairn_error_set(&refusal, CAIRN_ERROR_LIMIT,
                        "the result of %zu bytes is over the protocol's limit of %d", size,
                        CAIRN_MAX_SERVER_MESSAGE);
    } else if (cairn_connection_queued(connection) / 2 > shared->config.settings.max_queue_size) {
        cairn_error_set(&refusal, CAIRN_ERROR_LIMIT,
                        "no room for a result of %zu bytes until the earlier replies are read "
                        "(--max-queue-size)",
                        size);
    } else if (lacks_room(connection)) {
        cairn_error_set(&refusal, CAIRN_ERROR_LIMIT,
                        "no room for a result of %zu bytes (--max-buffered): try again later",
                        size);
    } else {
        return false;
    }
    shared->counters.results_withheld++;
    cairn_refusal_write(&connection->queue, reply->request, reply->tick, &refusal);
    return true;
}

void cairn_connection_queue_reply(cairn_connection *connection, cairn_encoded_reply *reply)
{
    if (connection->is_cut_off) {
        return;
    }
    if (reply->focus) {
        cairn_connection_set_focus(connection, reply->focus);
    }
    connection->pending_commands--;
    connection->pending_bytes -= reply->request_footprint;
    if (connection->is_turned_away ||
        (reply->may_withhold && reply->frame.size > SMALL_RESULT && withhold(connection, reply))) {
        /* A refusal stands in its place. */
    } else if (connection->queue.data) {
        cairn_buffer_append(&connection->queue, reply->frame.data, reply->frame.size);
    } else {
        connection->queue = reply->frame;
        reply->frame = (cairn_buffer){0};
    }
    cairn_connection_schedule_write(connection);
    cairn_connection_update(connection);
}

void cairn_connection_queue_events(cairn_connection *connection, const cairn_event_batch *events)
{
    cairn_service_shared *shared = connection->io->shared;
    const size_t queued = cairn_connection_queued(connection);
    if (connection->phase != CAIRN_PHASE_SERVING) {
        return;
    }
    if (queued >= shared->config.settings.max_queue_size ||
        (connection->is_blocked && lacks_room(connection))) {
        connection->events_lost += events->count;
        connection->events_lost_tick = events->tick;
        shared->counters.events_lost += events->count;
    } else {
        cairn_events_message_write(&connection->queue, events->tick, connection->events_lost,
                                   cairn_buffer_bytes(&events->items), events->count);
        connection->events_lost = 0;
    }
    cairn_connection_schedule_write(connection);
    cairn_connection_update(connection);
}

/* Gives the bytes that were taken. After a short write the connection is blocked, or closed. */
static size_t transmit(cairn_connection *connection, struct iovec *pieces, size_t count,
                       size_t size)
{
    cairn_transport *transport = &connection->transport;
    const cairn_io_result sent = transport->type->write(transport, pieces, count);
    connection->io->writes++;
    connection->io->bytes_sent += sent.size;
    if (connection->flow.fanout) {
        _Atomic uint64_t *total = &cairn_connection_fanout(connection)->bytes_sent;
        atomic_store_explicit(total, *total + sent.size, memory_order_relaxed);
    }
    if (sent.status != CAIRN_IO_OK) {
        cairn_connection_fail(connection);
    } else if (sent.size < size || transport->type->has_pending_output(transport)) {
        connection->is_blocked = connection->flow.was_blocked = true;
        cairn_connection_update(connection);
    }
    return sent.size;
}

/* True if the transport holds no more output of its own. */
static bool flush(cairn_connection *connection)
{
    if (connection->transport.type->has_pending_output(&connection->transport)) {
        transmit(connection, NULL, 0, 0);
    }
    return !connection->is_blocked && connection->phase != CAIRN_PHASE_CLOSED;
}

/* True if all up to `end` is written. Otherwise it is blocked, closed or scheduled again. */
static bool write_range(cairn_connection *connection, const uint8_t *bytes, size_t *offset,
                        size_t end)
{
    const size_t size = end - *offset < BYTES_PER_WRITE ? end - *offset : BYTES_PER_WRITE;
    if (size > 0) {
        struct iovec piece = cairn_piece_of((cairn_bytes){bytes + *offset, size});
        const size_t taken = transmit(connection, &piece, 1, size);
        *offset += taken;
        if (taken == size && *offset < end) {
            schedule_bulk_write(connection);
        }
    }
    return *offset == end;
}

static void release_current(cairn_connection *connection)
{
    cairn_shared_state_release(connection->current);
    connection->current = NULL;
    connection->current_offset = 0;
}

/* Writes the current state, or only to the end of a part if the queue waits. True if it got there.
 */
static bool write_current(cairn_connection *connection)
{
    const cairn_shared_state *state = connection->current;
    const bool is_draining = connection->phase != CAIRN_PHASE_SERVING;
    const size_t end = is_draining || cairn_connection_queued(connection) > 0
                           ? cairn_shared_state_boundary(state, connection->current_offset)
                           : state->frames.size;
    if (!write_range(connection, state->frames.data, &connection->current_offset, end)) {
        return false;
    }
    if (is_draining || end == state->frames.size) {
        release_current(connection);
    }
    return true;
}

void cairn_connection_abandon_state(cairn_connection *connection)
{
    const cairn_shared_state *state = connection->current;
    const size_t offset = connection->current_offset;
    const size_t boundary = cairn_shared_state_boundary(state, offset);
    /* Half a part and half a queued message are never both on the wire, so this order is safe. */
    cairn_buffer queue = {0};
    cairn_buffer_append(&queue, state->frames.data + offset, boundary - offset);
    if (cairn_connection_queued(connection) > 0) {
        cairn_buffer_append(&queue, connection->queue.data + connection->queue_offset,
                            cairn_connection_queued(connection));
    }
    cairn_buffer_free(&connection->queue);
    connection->queue = queue;
    connection->queue_offset = 0;
    if (boundary < state->frames.size) {
        connection->flow.next_state = CAIRN_NO_STATE;
    }
    release_current(connection);
    cairn_connection_update(connection);
}

/* Queues the count of lost events once there is room, and the closing error after the last reply.
 */
static void queue_notices(cairn_connection *connection)
{
    if (connection->events_lost > 0 && cairn_connection_queued(connection) == 0) {
        cairn_events_message_write(&connection->queue, connection->events_lost_tick,
                                   connection->events_lost, (cairn_bytes){0}, 0);
        connection->events_lost = 0;
    }
    if (connection->close_error && connection->pending_commands == 0) {
        cairn_error_message_write(&connection->queue, connection->close_error);
        cairn_websocket_set_close_code(&connection->transport, CAIRN_CLOSE_POLICY_VIOLATION);
        free(connection->close_error);
        connection->close_error = NULL;
        connection->events_lost = 0;
    }
}

/* True if it is empty. */
static bool write_queue(cairn_connection *connection)
{
    cairn_buffer *queue = &connection->queue;
    for (queue_notices(connection); queue->size > 0; queue_notices(connection)) {
        const bool is_empty =
            write_range(connection, queue->data, &connection->queue_offset, queue->size);
        if (is_empty) {
            cairn_buffer_free(queue);
            connection->queue_offset = 0;
        } else if (connection->queue_offset > queue->size / 2) {
            cairn_buffer_consume(queue, connection->queue_offset);
            connection->queue_offset = 0;
        }
        cairn_connection_update(connection);
        if (!is_empty) {
            return false;
        }
    }
    return true;
}

/* Accounts for `written` bytes of states from `entry` on. One that is cut short becomes current. */
static void advance_past(cairn_connection *connection, const cairn_state_history_entry *entry,
                         size_t written)
{
    for (; written > 0; entry++) {
        cairn_flow_note_sent(&connection->flow, entry->state, connection->io->now);
        connection->io->states_sent++;
        connection->flow.next_state++;
        if (written < entry->state->frames.size) {
            connection->current = cairn_shared_state_retain(entry->state);
            connection->current_offset = written;
            return;
        }
        written -= entry->state->frames.size;
    }
}

/* Queues what a short write left of the `own` at its front. Gives the bytes written after that. */
static size_t advance_past_own(cairn_connection *connection, const cairn_buffer *own,
                               size_t written)
{
    if (written >= own->size) {
        return written - own->size;
    }
    if (written > 0) {
        cairn_buffer_append(&connection->queue, own->data + written, own->size - written);
    }
    return 0;
}

/* Gathers the waiting states into one write, behind a player's `own`. */
static void write_states(cairn_connection *connection, const cairn_state_history_entry *first)
{
    const cairn_state_history *history = cairn_flow_history(&connection->flow);
    const uint64_t waiting = history->end - connection->flow.next_state;
    cairn_buffer *own = &connection->io->own;
    cairn_buffer_clear(own);
    cairn_connection_write_own(connection, own);
    if (own->failed) {
        cairn_out_of_memory();
    }
    struct iovec all[1 + STATES_PER_WRITE];
    struct iovec *pieces = all + (own->size > 0);
    all[0] = (struct iovec){own->data, own->size};
    size_t count = 0;
    size_t size = own->size;
    do {
        const cairn_buffer *frames = &first[count].state->frames;
        const size_t room = BYTES_PER_WRITE - size;
        pieces[count] = (struct iovec){frames->data, frames->size < room ? frames->size : room};
        size += pieces[count++].iov_len;
    } while (count < waiting && count < STATES_PER_WRITE && size < BYTES_PER_WRITE);

    const size_t written = transmit(connection, all, count + (own->size > 0), size);
    if (connection->phase == CAIRN_PHASE_CLOSED) {
        return; /* a view's states have gone with it */
    }
    advance_past(connection, first, advance_past_own(connection, own, written));
    if (written == size && (connection->current || connection->flow.next_state < history->end)) {
        schedule_bulk_write(connection);
    }
}

/* True if none of it is left. */
static bool write_body(cairn_connection *connection)
{
    cairn_bytes *body = &connection->body;
    size_t written = 0;
    if (body->size > 0) {
        write_range(connection, body->data, &written, body->size);
        *body = (cairn_bytes){body->data + written, body->size - written};
    }
    return body->size == 0 && connection->phase != CAIRN_PHASE_CLOSED;
}

static void finish_draining(cairn_connection *connection)
{
    if (connection->pending_commands > 0 || !write_body(connection) || connection->is_blocked) {
        return;
    }
    connection->transport.type->shutdown(&connection->transport);
    if (connection->input_ended) {
        cairn_connection_close(connection);
    } else {
        connection->phase = CAIRN_PHASE_LINGERING;
        connection->progress_at = connection->io->now;
        flush(connection);
    }
}

static void write_stream(cairn_connection *connection)
{
    cairn_flow *flow = &connection->flow;
    const double now = connection->io->now;
    if (connection->is_throttled) {
        /* Its acknowledgements are among the unread input, so only a full socket stops it. */
        cairn_ack_window_note_ack(&flow->window, flow->window.sent, now);
    }
    const cairn_flow_step step = cairn_flow_next(flow, now);
    if (step.states) {
        write_states(connection, step.states);
    } else if (step.keyframe) {
        connection->current = cairn_shared_state_retain(step.keyframe);
        connection->io->states_sent++;
        cairn_flow_note_sent(flow, step.keyframe, now);
        schedule_bulk_write(connection);
    }
}

void cairn_connection_write(cairn_connection *connection)
{
    if (connection->opening || connection->awaits_welcome || !flush(connection) ||
        (connection->current && !write_current(connection)) || !write_queue(connection)) {
        return;
    }
    if (connection->phase == CAIRN_PHASE_DRAINING) {
        finish_draining(connection);
    } else if (connection->phase == CAIRN_PHASE_SERVING && connection->current) {
        schedule_bulk_write(connection);
    } else if (connection->phase == CAIRN_PHASE_SERVING) {
        write_stream(connection);
    }
}
