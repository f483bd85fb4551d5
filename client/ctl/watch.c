#include "client/ctl/watch.h"

#include "client/cli/output.h"
#include "client/cli/stop.h"
#include "client/ctl/frames.h"
#include "common/os/clock.h"
#include "common/text/number.h"

#include <math.h>

static bool print_frame(cairn_ctl_session *session, cairn_ctl_selection *selection)
{
    const cairn_client_frame *frame = cairn_client_sample(session->client);
    if (!frame->ready) {
        return true;
    }
    cairn_buffer *out = &session->call->out;
    cairn_buffer_printf(out, "{\"wall\": %.6f, \"time\": %s, \"bodies\": ", frame->wall,
                        cairn_format_double(frame->time).text);
    cairn_ctl_select(selection, frame);
    cairn_ctl_write_bodies(out, selection);
    cairn_buffer_printf(out, "}\n");
    return cairn_output_flush(out, &session->call->error);
}

/* No failure, since it may be spawned later. But a mistyped name would only show as empty frames.
 */
bool cairn_ctl_find_body(cairn_ctl_session *session)
{
    const char *body = session->call->settings.body;
    if (!body) {
        return false;
    }
    cairn_ctl_builder builder = {0};
    cairn_ctl_builder_text(&builder, "op", "get");
    cairn_ctl_builder_key(&builder, "body");
    cairn_ctl_builder_write_body(&builder, body);
    const bool exists = cairn_ctl_session_ask_builder(session, &builder) != NULL;
    if (!exists) {
        cairn_ctl_note(session->call, "cannot find \"%s\" yet; watching for it", body);
    }
    return exists;
}

static bool follow(cairn_ctl_session *session, cairn_ctl_selection *selection,
                   const cairn_ctl_task *task)
{
    const double period = 1 / session->call->settings.fps;
    double due = cairn_monotonic_seconds();
    do {
        const double wake = task ? fmin(due, cairn_monotonic_seconds() + task->interval) : due;
        if (!cairn_ctl_session_wait(session, wake) ||
            (task && !task->run(session, task->context))) {
            return false;
        }
        const double now = cairn_monotonic_seconds();
        if (now >= due) {
            if (!print_frame(session, selection)) {
                return false;
            }
            /* As on a display, frames that were missed are not made up for. */
            due += period * (floor((now - due) / period) + 1);
        }
    } while (cairn_ctl_session_goes_on(session));
    return cairn_ctl_session_ended_well(session);
}

bool cairn_ctl_print_frames(cairn_ctl_session *session, const cairn_ctl_task *task)
{
    cairn_ctl_selection selection = {.body = session->call->settings.body};
    cairn_stop_catch_signals();
    const bool ok = follow(session, &selection, task);
    cairn_ctl_selection_free(&selection);
    return ok;
}

bool cairn_ctl_run_watch(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open(&session, call, (cairn_client_options){0})) {
        return false;
    }
    cairn_ctl_find_body(&session);
    const bool ok = cairn_ctl_print_frames(&session, NULL);
    cairn_ctl_session_close(&session);
    return ok;
}
