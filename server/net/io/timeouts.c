#include "server/net/io/timeouts.h"

#include "server/net/io/opening.h"
#include "server/net/io/output.h"
#include "server/net/io/play.h"

enum {
    /* Seconds without progress after which a draining connection is closed. */
    DRAIN_TIMEOUT = 2,
    /* Above this many bytes of shared states, a stalled client must release its half-sent one. */
    PINNED_STATE_LIMIT = 64 * 1024 * 1024,
};

static void check_handshake(cairn_connection *connection, double waited)
{
    const double limit = connection->io->settings->hello_timeout;
    if (waited <= limit) {
        return;
    }
    cairn_error error;
    if (!connection->io->has_world) {
        cairn_error_set(&error, CAIRN_ERROR_IO, "there is no world to serve yet: try again later");
        cairn_connection_refuse(connection, CAIRN_REFUSAL_NO_WORLD, &error);
    } else {
        cairn_error_set(&error, CAIRN_ERROR_LIMIT, "no hello came within %g s (--hello-timeout)",
                        limit);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_HELLO_TIMEOUT, &error);
    }
}

static void check_progress(cairn_connection *connection, double waited)
{
    const cairn_io_context *io = connection->io;
    const cairn_service_settings *settings = io->settings;
    const bool is_all_acked = connection->flow.window.acked == connection->flow.window.sent;
    if (!connection->is_blocked && (is_all_acked || connection->is_throttled)) {
        connection->progress_at = io->now;
    } else if (waited > settings->client_timeout) {
        cairn_error error;
        cairn_error_set(&error, CAIRN_ERROR_LIMIT,
                        "too slow: no progress in reading and acknowledging for %g s "
                        "(--client-timeout)",
                        settings->client_timeout);
        cairn_connection_refuse(connection, CAIRN_REFUSAL_CLIENT_TIMEOUT, &error);
        return;
    } else if (connection->is_blocked && connection->current && !connection->flow.view &&
               waited > settings->ack_window &&
               connection->route->stream.state_bytes > PINNED_STATE_LIMIT) {
        cairn_connection_abandon_state(connection);
    }
    cairn_connection_poll_own(connection);
    if (cairn_flow_poll(&connection->flow, connection->is_blocked, io->now)) {
        cairn_connection_schedule_write(connection);
    }
}

void cairn_connection_check_timeouts(cairn_connection *connection)
{
    if (connection->opening) {
        cairn_opening_check_timeout(connection);
        cairn_connection_update(connection);
        return;
    }
    const double waited = connection->io->now - connection->progress_at;
    const double drain_timeout =
        connection->body.size > 0 ? connection->io->settings->client_timeout : DRAIN_TIMEOUT;
    if (connection->phase == CAIRN_PHASE_HANDSHAKE) {
        check_handshake(connection, waited);
    } else if (connection->phase == CAIRN_PHASE_SERVING) {
        check_progress(connection, waited);
    } else if (connection->pending_commands > 0 && !connection->is_blocked) {
        connection->progress_at = connection->io->now; /* it waits for the backend */
    } else if (waited > drain_timeout) {
        cairn_connection_close(connection);
    }
    if (connection->is_throttled || connection->phase != CAIRN_PHASE_SERVING) {
        cairn_connection_update(connection);
    }
}
