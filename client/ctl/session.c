#include "client/ctl/session.h"

#include "client/cli/stop.h"
#include "common/os/clock.h"
#include "common/os/file.h"
#include "common/os/memory.h"
#include "common/text/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void cairn_ctl_note(const cairn_ctl_call *call, const char *format, ...)
{
    char message[CAIRN_ERROR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    cairn_buffer line = {0};
    cairn_buffer_printf(&line, "%s: ", call->program->name);
    cairn_text_append_printable(&line, message, strlen(message));
    cairn_buffer_printf(&line, "\n");
    cairn_write_all(STDERR_FILENO, line.data, line.size);
    cairn_buffer_free(&line);
}

static bool fail_with_reason(cairn_ctl_session *session)
{
    return cairn_fail(&session->call->error, CAIRN_ERROR_IO, "%s",
                      cairn_client_get_info(session->client)->reason);
}

/* A large world may take long to arrive, so only silence, which the client times, is a failure. */
static bool await_ready(cairn_ctl_session *session)
{
    while (cairn_client_wait_ready(session->client, CAIRN_CTL_LONGEST_WAIT) != CAIRN_CLIENT_OK) {
        if (cairn_client_get_info(session->client)->code != CAIRN_CLIENT_OK) {
            return fail_with_reason(session);
        }
    }
    return true;
}

/* A hello waits for a body that is not there, but a command says so. */
static bool check_focus(cairn_ctl_session *session, const cairn_client_focus *focus)
{
    uint64_t request = 0;
    if ((focus->body == 0 && !focus->body_name) ||
        cairn_client_set_focus(session->client, focus, &request) != CAIRN_CLIENT_OK) {
        return true;
    }
    const cairn_client_reply *reply =
        cairn_client_wait_reply(session->client, request, session->call->settings.timeout);
    return !reply || reply->code == CAIRN_CLIENT_OK ||
           cairn_fail(&session->call->error, CAIRN_ERROR_NOT_FOUND, "--focus: %s", reply->message);
}

bool cairn_ctl_session_open(cairn_ctl_session *session, cairn_ctl_call *call,
                            cairn_client_options options)
{
    const cairn_ctl_settings *settings = &call->settings;
    cairn_token token;
    if (!cairn_target_token(&settings->target, &token, &call->error)) {
        return false;
    }
    cairn_client_focus focus;
    if (!cairn_focus_flags_read(&settings->focus_flags, &focus, &call->error)) {
        call->misused = true;
        return false;
    }
    focus.on_avatar = !settings->focus_flags.centre && (options.predict || settings->target.player);
    const cairn_address_text server = cairn_url_format(&settings->target.server);
    options.struct_size = sizeof options;
    options.server = server.text;
    options.token = token.size > 0 ? token.text : NULL;
    options.world = settings->target.world;
    options.player = settings->target.player;
    options.max_delay = settings->max_delay;
    options.timeout = settings->timeout;
    options.rate = settings->rate;
    options.focus = focus.radius > 0 ? &focus : NULL;
    options.budget = (double)settings->focus_flags.budget;

    *session = (cairn_ctl_session){.call = call, .client = cairn_client_connect(&options)};
    if (!session->client) {
        cairn_out_of_memory();
    }
    if (settings->target.ca_file) { /* a failure shows in the client's state */
        cairn_client_set_ca_file(session->client, settings->target.ca_file);
    }
    if (!await_ready(session) || !check_focus(session, &focus)) {
        cairn_ctl_session_close(session);
        return false;
    }
    session->ends_at =
        settings->seconds > 0 ? cairn_monotonic_seconds() + settings->seconds : INFINITY;
    return true;
}

bool cairn_ctl_session_open_to_ask(cairn_ctl_session *session, cairn_ctl_call *call)
{
    const cairn_client_options options = {.no_reconnect = true, .no_states = true};
    return cairn_ctl_session_open(session, call, options);
}

void cairn_ctl_session_close(cairn_ctl_session *session)
{
    cairn_client_destroy(session->client);
    session->client = NULL;
}

const cairn_client_reply *cairn_ctl_session_ask(cairn_ctl_session *session, cairn_bytes command)
{
    cairn_error *error = &session->call->error;
    uint64_t request = 0;
    const cairn_client_code code = cairn_client_send(
        session->client, (cairn_client_value){command.data, command.size}, &request);
    if (code != CAIRN_CLIENT_OK) {
        cairn_error_set(error, CAIRN_ERROR_IO, "the command could not be sent: %s",
                        code == CAIRN_CLIENT_LIMIT ? "it is larger than the server allows"
                                                   : cairn_client_code_name(code));
        return NULL;
    }
    const cairn_client_reply *reply = NULL;
    while (!reply) {
        reply = cairn_client_wait_reply(session->client, request, 1);
    }
    if (reply->code == CAIRN_CLIENT_OK) {
        return reply;
    }
    if (reply->encoded.size > 0) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "refused (%s): %s",
                        cairn_client_code_name(reply->code), reply->message);
    } else {
        cairn_error_set(error, CAIRN_ERROR_IO, "no reply, so the outcome is unknown: %s",
                        reply->message);
    }
    return NULL;
}

const cairn_client_reply *cairn_ctl_session_ask_builder(cairn_ctl_session *session,
                                                        cairn_ctl_builder *builder)
{
    cairn_buffer command = {0};
    const cairn_client_reply *reply =
        cairn_ctl_builder_finish(builder, &command, &session->call->error)
            ? cairn_ctl_session_ask(session, cairn_buffer_bytes(&command))
            : NULL;
    cairn_buffer_free(&command);
    return reply;
}

bool cairn_ctl_session_ask_for_page(cairn_ctl_session *session, cairn_ctl_builder *builder,
                                    cairn_document *page)
{
    const cairn_client_reply *reply = cairn_ctl_session_ask_builder(session, builder);
    return reply && cairn_document_parse((cairn_bytes){reply->result.data, reply->result.size},
                                         CAIRN_DOCUMENT_ANY_SIZE, page, &session->call->error);
}

bool cairn_ctl_session_goes_on(const cairn_ctl_session *session)
{
    return !cairn_stop_requested() && cairn_monotonic_seconds() < session->ends_at;
}

bool cairn_ctl_session_wait(cairn_ctl_session *session, double deadline)
{
    const double left = fmin(deadline, session->ends_at) - cairn_monotonic_seconds();
    const cairn_client_state state =
        cairn_client_wait(session->client, fmax(0, fmin(left, CAIRN_CTL_LONGEST_WAIT)));
    if (state == CAIRN_CLIENT_REFUSED || state == CAIRN_CLIENT_FAILED) {
        return fail_with_reason(session);
    }
    const bool lost = state != CAIRN_CLIENT_CONNECTED;
    if (lost != session->lost && !session->quiet) {
        const cairn_client_info *info = cairn_client_get_info(session->client);
        if (lost) {
            cairn_ctl_note(session->call, "%s; reconnecting", info->reason);
        } else {
            cairn_ctl_note(session->call, "connected to %s again", info->source);
        }
    }
    session->lost = lost;
    return true;
}

bool cairn_ctl_session_ended_well(cairn_ctl_session *session)
{
    return !session->lost || cairn_stop_requested() || fail_with_reason(session);
}
