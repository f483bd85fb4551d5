/* Turns a recording into JSON lines or CSV. */
#include "client/cli/output.h"
#include "client/ctl/frames.h"
#include "client/ctl/session.h"
#include "common/text/number.h"

#include <inttypes.h>

static void write_json_line(cairn_buffer *out, const cairn_client_frame *state,
                            const cairn_ctl_selection *selection)
{
    cairn_buffer_printf(
        out, "{\"epoch\": %" PRIu64 ", \"tick\": %" PRIu64 ", \"time\": %s, \"paused\": %s, ",
        state->epoch, state->tick, cairn_format_double(state->time).text,
        state->paused ? "true" : "false");
    cairn_buffer_printf(out, "\"bodies\": ");
    cairn_ctl_write_bodies(out, selection);
    cairn_buffer_printf(out, "}\n");
}

static bool check_open(cairn_ctl_call *call, cairn_client *player)
{
    const cairn_client_info *info = cairn_client_get_info(player);
    return info->state == CAIRN_CLIENT_PLAYING ||
           cairn_fail(&call->error, CAIRN_ERROR_IO, "%s", info->reason);
}

static bool print_states(cairn_ctl_call *call, cairn_client *player, cairn_ctl_selection *selection)
{
    const bool csv = call->settings.format == CAIRN_CTL_CSV;
    if (csv) {
        cairn_buffer_printf(&call->out, CAIRN_CTL_CSV_HEADER);
    }
    bool any_body = false;
    for (const cairn_client_frame *state; (state = cairn_client_next_state(player));) {
        cairn_ctl_select(selection, state);
        any_body = any_body || selection->bodies.count > 0;
        (csv ? cairn_ctl_write_csv : write_json_line)(&call->out, state, selection);
        if (!cairn_output_flush(&call->out, &call->error)) {
            return false;
        }
    }
    return any_body || !selection->body ||
           cairn_fail(&call->error, CAIRN_ERROR_NOT_FOUND, "the recording has no body \"%s\"",
                      selection->body);
}

/* Reading a state brings in the events before it, and reaching the end brings in the rest. */
static bool print_events(cairn_ctl_call *call, cairn_client *player)
{
    call->settings.json = true;
    bool any_event = false;
    for (bool more = true; more;) {
        more = cairn_client_next_state(player) != NULL;
        for (const cairn_client_event *event; (event = cairn_client_next_event(player));) {
            any_event = true;
            if (!cairn_ctl_print_event(call, event)) {
                return false;
            }
        }
        if (!cairn_output_flush(&call->out, &call->error)) {
            return false;
        }
    }
    if (!any_event) {
        cairn_ctl_note(call, "the recording has no events; record takes them only with --events");
    }
    return true;
}

static bool check_flags(cairn_ctl_call *call)
{
    const cairn_ctl_settings *settings = &call->settings;
    const bool csv = settings->format == CAIRN_CTL_CSV;
    if (settings->json && csv) {
        return cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST,
                          "give --json or --format csv, not both");
    }
    return !settings->events || !(csv || settings->body || settings->changed_only) ||
           cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST,
                      "--events does not go with --format csv, --body or --changed");
}

bool cairn_ctl_run_export(cairn_ctl_call *call)
{
    if (!check_flags(call)) {
        call->misused = true;
        return false;
    }
    cairn_client *player = cairn_client_open(call->arguments.operands[0], NULL);
    if (!player) {
        cairn_out_of_memory();
    }
    cairn_ctl_selection selection = {.body = call->settings.body,
                                     .changed_only = call->settings.changed_only};
    const bool ok = check_open(call, player) &&
                    (call->settings.events ? print_events(call, player)
                                           : print_states(call, player, &selection)) &&
                    check_open(call, player);
    if (ok && cairn_client_get_info(player)->truncated) {
        cairn_ctl_note(call, "the recording is cut off or damaged, and was exported up to there");
    }
    cairn_ctl_selection_free(&selection);
    cairn_client_destroy(player);
    return ok;
}
