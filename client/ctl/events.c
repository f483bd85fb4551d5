/* Prints events as they happen. */

#include "client/cli/output.h"
#include "client/cli/stop.h"
#include "client/ctl/compose.h"
#include "client/ctl/readable.h"
#include "client/ctl/session.h"
#include "proto/json/json.h"
#include "proto/value/document.h"

#include <inttypes.h>
#include <math.h>

/* For a gap that the library noticed. It takes the form of the server's own report of one. */
static void write_gap(cairn_ctl_call *call, const cairn_client_event *gap)
{
    if (call->settings.json) {
        cairn_buffer_printf(
            &call->out, "{\"type\": \"overflow\", \"tick\": %" PRIu64 ", \"lost\": %" PRIu64 "}\n",
            gap->tick, gap->lost_count);
    } else if (gap->lost_count > 0) {
        cairn_buffer_printf(&call->out, "tick %" PRIu64 "  overflow  lost %" PRIu64 "\n", gap->tick,
                            gap->lost_count);
    } else {
        cairn_buffer_printf(&call->out, "tick %" PRIu64 "  overflow  lost unknown\n", gap->tick);
    }
}

bool cairn_ctl_print_event(cairn_ctl_call *call, const cairn_client_event *event)
{
    const cairn_bytes encoded = {event->encoded.data, event->encoded.size};
    if (encoded.size == 0) {
        write_gap(call, event);
        return true;
    }
    cairn_document document;
    if (!cairn_document_parse(encoded, CAIRN_DOCUMENT_ANY_SIZE, &document, &call->error)) {
        return false;
    }
    if (call->settings.json) {
        cairn_json_write(&call->out, &document.root, CAIRN_JSON_ONE_LINE);
        cairn_buffer_printf(&call->out, "\n");
    } else {
        cairn_ctl_write_event(&call->out, &document.root);
    }
    cairn_document_free(&document);
    return true;
}

/* Prints what has arrived, and counts it off `left`. */
static bool print_arrivals(cairn_ctl_session *session, uint64_t *left)
{
    cairn_ctl_call *call = session->call;
    for (; *left > 0; --*left) {
        const cairn_client_event *event = cairn_client_next_event(session->client);
        if (!event) {
            break;
        }
        if (!cairn_ctl_print_event(call, event)) {
            return false;
        }
    }
    /* The library renews the subscription on a new link, and that alone can be refused by now. */
    const cairn_client_reply *reply = cairn_client_next_reply(session->client);
    if (reply && reply->code != CAIRN_CLIENT_OK && reply->encoded.size > 0) {
        return cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST,
                          "the subscription could not be renewed: %s", reply->message);
    }
    return cairn_output_flush(&call->out, &call->error);
}

static bool follow(cairn_ctl_session *session)
{
    const uint32_t count = session->call->settings.count;
    uint64_t left = count > 0 ? count : UINT64_MAX;
    cairn_stop_catch_signals();
    cairn_ctl_note(session->call, "following events");
    while (print_arrivals(session, &left)) {
        if (left == 0) {
            return true;
        }
        if (!cairn_ctl_session_goes_on(session)) {
            return cairn_ctl_session_ended_well(session);
        }
        if (!cairn_ctl_session_wait(session, INFINITY)) {
            break;
        }
    }
    return false;
}

bool cairn_ctl_run_events(cairn_ctl_call *call)
{
    cairn_buffer subscribe = {0};
    cairn_ctl_session session;
    bool ok = cairn_ctl_compose(call, &subscribe) &&
              cairn_ctl_session_open(&session, call, (cairn_client_options){.no_states = true});
    if (ok) {
        ok = cairn_ctl_session_ask(&session, cairn_buffer_bytes(&subscribe)) && follow(&session);
        cairn_ctl_session_close(&session);
    }
    cairn_buffer_free(&subscribe);
    return ok;
}
