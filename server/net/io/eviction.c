#include "server/net/io/eviction.h"

#include <inttypes.h>

typedef struct candidate {
    cairn_connection *connection;
    double byte_seconds;
} candidate;

static int most_first(const void *a, const void *b)
{
    const double first = ((const candidate *)a)->byte_seconds;
    const double second = ((const candidate *)b)->byte_seconds;
    return (first < second) - (first > second);
}

static void evict(cairn_connection *connection)
{
    if (connection->phase < CAIRN_PHASE_DRAINING) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "it has held %zu bytes of messages for %.1f s, and all clients together "
                        "may hold %" PRIu64 " (--max-buffered)",
                        connection->charged_bytes, connection->io->now - connection->backlog_since,
                        connection->io->settings->max_buffered);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_MAX_BUFFERED, &error);
    }
    cairn_frame_reader_free(&connection->reader);
    /* The error would only wait behind what it does not read, or has no form yet. */
    if (connection->queue.size > 0 || connection->opening) {
        cairn_connection_close(connection);
    }
    cairn_connection_update(connection);
}

void cairn_evict_overdue_connections(cairn_io_context *io)
{
    const cairn_service_shared *shared = io->shared;
    if (!cairn_buffers_exceed(shared, CAIRN_BUFFERS_HIGH) || io->connections.count == 0) {
        return;
    }
    /* One that holds less than an equal share is not the cause, which may be on another worker. */
    const uint64_t fair_share = io->settings->max_buffered / 2 / shared->sockets;
    candidate *candidates = cairn_allocate(io->connections.count, sizeof *candidates);
    size_t count = 0;
    for (uint32_t i = 0; i < io->connections.count; i++) {
        cairn_connection *each = io->connections.items[i];
        if (each->charged_bytes > fair_share && cairn_connection_is_overdue(each)) {
            candidates[count++] =
                (candidate){each, (double)each->charged_bytes * (io->now - each->backlog_since)};
        }
    }
    qsort(candidates, count, sizeof *candidates, most_first);
    for (size_t i = 0; i < count && cairn_buffers_exceed(shared, CAIRN_BUFFERS_LOW); i++) {
        evict(candidates[i].connection);
    }
    free(candidates);
}
