#include "server/net/io/play.h"

#include <inttypes.h>

/* In intervals between states: long enough for a state that is due to come first. */
static const double OWN_OVERDUE = 1.4;

static bool is_within_rate(cairn_connection *connection)
{
    cairn_io_context *io = connection->io;
    const double rate = io->shared->config.max_input_rate;
    if (cairn_token_bucket_take(&connection->input_quota, rate, rate, io->now)) {
        return true;
    }
    io->shared->counters.inputs_over_rate++;
    cairn_log_limited(io->shared->config.log, &io->input_lines, io->now, CAIRN_LOG_WARN,
                      "dropping inputs of client %" PRIu64
                      ", which sends over %g a second (--max-input-rate)",
                      connection->client, rate);
    return false;
}

bool cairn_connection_take_input(cairn_connection *connection, const cairn_message *message,
                                 cairn_violation *fault)
{
    cairn_input input;
    cairn_text body_name;
    if (!connection->mailbox) {
        return cairn_fail(&fault->error, CAIRN_ERROR_FORBIDDEN,
                          "only a player may send an input, and this client is none");
    }
    if (!cairn_input_read(message, &input, &body_name, &fault->error)) {
        return false;
    }
    if (body_name.size > CAIRN_MAX_NAME_SIZE) {
        return cairn_fail(&fault->error, CAIRN_ERROR_BAD_REQUEST,
                          "input: \"body\" is longer than a name can be");
    }
    connection->io->shared->counters.inputs++;
    if (is_within_rate(connection)) {
        cairn_mailbox_put_input(connection->mailbox, input, body_name);
        connection->newest_input = input.seq;
        cairn_connection_poll_own(connection);
    }
    return true;
}

void cairn_connection_write_own(cairn_connection *connection, cairn_buffer *out)
{
    cairn_own own;
    if (connection->mailbox && cairn_mailbox_take_own(connection->mailbox, &own)) {
        const size_t before = out->size;
        cairn_own_write(out, &own);
        if (connection->flow.view) {
            connection->flow.view->link->own_bytes += out->size - before;
        }
        connection->own_sent_at = connection->io->now;
        connection->confirmed_input = own.inputs.seq;
    }
}

void cairn_connection_poll_own(cairn_connection *connection)
{
    const cairn_io_context *io = connection->io;
    const double rate = connection->flow.fanout->rates.ladder.rates[connection->flow.rate.tier];
    if (connection->newest_input > connection->confirmed_input &&
        (io->now - connection->own_sent_at) * rate > OWN_OVERDUE && connection->queue.size == 0 &&
        !connection->is_blocked && !connection->flow.window.closed) {
        cairn_connection_write_own(connection, &connection->queue);
        cairn_connection_schedule_write(connection);
    }
}
