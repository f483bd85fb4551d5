/* Writes the stream to a file. */
#include "client/cli/figures.h"
#include "client/cli/stop.h"
#include "client/ctl/session.h"
#include "common/os/clock.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static bool check_path(cairn_ctl_call *call, const char *path)
{
    if (strcmp(path, "-") == 0) {
        call->misused = true;
        return cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST,
                          "record writes to a file, not to standard output");
    }
    struct stat file;
    if (!call->settings.overwrite && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size > 0) {
        return cairn_fail(&call->error, CAIRN_ERROR_NAME_TAKEN,
                          "%s exists; add --overwrite to replace it", path);
    }
    return true;
}

static bool subscribe(cairn_ctl_session *session)
{
    cairn_ctl_builder builder = {0};
    cairn_ctl_builder_text(&builder, "op", "subscribe");
    return cairn_ctl_session_ask_builder(session, &builder) != NULL;
}

/* On a connection of its own, so that a refusal comes before the file is touched. */
static bool check_events(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open_to_ask(&session, call)) {
        return false;
    }
    const bool ok = subscribe(&session);
    cairn_ctl_session_close(&session);
    return ok;
}

static void write_summary(cairn_ctl_session *session, const char *path, double seconds)
{
    cairn_buffer *out = &session->call->out;
    const cairn_client_info *info = cairn_client_get_info(session->client);
    if (session->call->settings.json) {
        cairn_buffer_printf(out, "{\"file\": ");
        cairn_text_append_json(out, path, strlen(path));
        cairn_buffer_printf(
            out, ", \"seconds\": %.3f, \"states\": %" PRIu64 ", \"bytes\": %" PRIu64 "}\n", seconds,
            info->states_received, info->recorded_bytes);
        return;
    }
    cairn_buffer_printf(out, "recorded %.1f s (%s states, %s) to ", seconds,
                        cairn_figure_count(info->states_received).text,
                        cairn_figure_bytes((double)info->recorded_bytes).text);
    cairn_text_append_printable(out, path, strlen(path));
    cairn_buffer_printf(out, "\n");
}

static bool follow(cairn_ctl_session *session, const char *path)
{
    const double started = cairn_monotonic_seconds();
    cairn_stop_catch_signals();
    if (isinf(session->ends_at)) {
        cairn_ctl_note(session->call, "recording until Ctrl-C");
    }
    while (cairn_ctl_session_goes_on(session)) {
        if (!cairn_ctl_session_wait(session, INFINITY)) {
            return false;
        }
    }
    const cairn_client_code code = cairn_client_finish_recording(session->client);
    if (code != CAIRN_CLIENT_OK) {
        const char *reason = cairn_client_get_info(session->client)->reason;
        return cairn_fail(&session->call->error, CAIRN_ERROR_IO, "%s is incomplete: %s", path,
                          *reason ? reason : cairn_client_code_name(code));
    }
    write_summary(session, path, cairn_monotonic_seconds() - started);
    return cairn_ctl_session_ended_well(session);
}

bool cairn_ctl_run_record(cairn_ctl_call *call)
{
    const char *path = call->arguments.operands[0];
    const cairn_client_options options = {.record_path = path};
    cairn_ctl_session session;
    const bool with_events = call->settings.events;
    if (!check_path(call, path) || (with_events && !check_events(call)) ||
        !cairn_ctl_session_open(&session, call, options)) {
        return false;
    }
    const bool ok = (!with_events || subscribe(&session)) && follow(&session, path);
    cairn_ctl_session_close(&session);
    return ok;
}
