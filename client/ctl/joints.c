/* Lists the joints, which the server gives a page at a time. */
#include "client/ctl/readable.h"
#include "client/ctl/session.h"
#include "proto/json/json.h"
#include "proto/value/document.h"
#include "proto/value/value.h"
#include "proto/value/writer.h"

#include <inttypes.h>

static void write_row(cairn_buffer *out, const msgpack_object *joint, uint64_t id)
{
    cairn_text type = {0};
    cairn_text name = {0};
    uint64_t a = 0;
    uint64_t b = 0;
    cairn_value_to_text(cairn_value_find(joint, "type"), &type);
    cairn_value_to_uint(cairn_value_find(joint, "a"), &a);
    cairn_buffer_printf(out, "%7" PRIu64 "  ", id);
    cairn_ctl_write_padded(out, type, 8);
    cairn_buffer_printf(out, "  %7" PRIu64, a);
    if (cairn_value_to_uint(cairn_value_find(joint, "b"), &b)) {
        cairn_buffer_printf(out, "  %7" PRIu64, b);
    } else {
        cairn_buffer_printf(out, "  %7s", "world");
    }
    if (cairn_value_to_text(cairn_value_find(joint, "name"), &name)) {
        cairn_buffer_printf(out, "  ");
        cairn_ctl_write_padded(out, name, 0);
    }
    cairn_buffer_printf(out, "\n");
}

/* Returns the id after which the next page starts, or 0 if there is none. */
static uint64_t write_page(cairn_ctl_call *call, const msgpack_object *page)
{
    const msgpack_object *joints = cairn_value_find(page, "joints");
    uint64_t id = 0;
    for (uint32_t i = 0; i < cairn_value_length(joints); i++) {
        const msgpack_object *joint = cairn_value_at(joints, i);
        cairn_value_to_uint(cairn_value_find(joint, "id"), &id);
        if (call->settings.json) {
            cairn_json_write(&call->out, joint, CAIRN_JSON_ONE_LINE);
            cairn_buffer_printf(&call->out, "\n");
        } else {
            write_row(&call->out, joint, id);
        }
    }
    bool more = false;
    cairn_value_to_bool(cairn_value_find(page, "more"), &more);
    return more ? id : 0;
}

static bool fetch_page(cairn_ctl_session *session, uint64_t after, cairn_document *page)
{
    cairn_ctl_builder builder = {0};
    cairn_ctl_builder_text(&builder, "op", "joints");
    if (after > 0) {
        cairn_write_uint(cairn_ctl_builder_key(&builder, "after"), after);
    }
    return cairn_ctl_session_ask_for_page(session, &builder, page);
}

static bool list_joints(cairn_ctl_session *session)
{
    cairn_ctl_call *call = session->call;
    cairn_document page;
    for (uint64_t after = 0; fetch_page(session, after, &page);) {
        if (after == 0 && !call->settings.json) {
            cairn_buffer_printf(&call->out, "%7s  %-8s  %7s  %7s  name\n", "id", "type", "a", "b");
        }
        const uint64_t next = write_page(call, &page.root);
        cairn_document_free(&page);
        if (next <= after) {
            return true;
        }
        after = next;
    }
    return false;
}

bool cairn_ctl_run_joints(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open_to_ask(&session, call)) {
        return false;
    }
    const bool ok = list_joints(&session);
    cairn_ctl_session_close(&session);
    return ok;
}
