/* Lists the bodies of the newest state. */
#include "client/ctl/frames.h"
#include "client/ctl/readable.h"
#include "client/ctl/session.h"
#include "common/os/clock.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    WIDEST_NAME = 32,   /* columns that a long name may push the rest along by */
    QUIET_INTERVALS = 3 /* between states, after which there is nothing new to wait for */
};

/* In the definition's own words, so that a later server's shapes have names too. */
static cairn_text text_at(cairn_client_value map, const char *key)
{
    size_t size = 0;
    const char *text = cairn_client_value_text(cairn_client_value_get(map, key), &size);
    return (cairn_text){text ? text : "", size};
}

/* A height field comes inside a mesh of it. */
static cairn_client_value shape_of(const cairn_client_definition *definition)
{
    const cairn_client_value shape = cairn_client_value_get(definition->encoded, "shape");
    return definition->shape->heightfield ? cairn_client_value_get(shape, "heightfield") : shape;
}

static void write_json_line(cairn_buffer *out, const cairn_client_body *body)
{
    const cairn_client_value definition = body->definition->encoded;
    const cairn_text type = text_at(definition, "type");
    const cairn_text shape = text_at(shape_of(body->definition), "type");
    cairn_buffer_printf(out, "{");
    cairn_ctl_write_body_keys(out, body);
    cairn_buffer_printf(out, ", \"type\": ");
    cairn_text_append_json(out, type.data, type.size);
    cairn_buffer_printf(out, ", \"shape\": ");
    cairn_text_append_json(out, shape.data, shape.size);
    cairn_buffer_printf(out, "}\n");
}

static void write_cell(cairn_buffer *out, cairn_client_value map, const char *key, size_t width)
{
    cairn_ctl_write_padded(out, text_at(map, key), width);
    cairn_buffer_printf(out, "  ");
}

static void write_row(cairn_buffer *out, const cairn_client_body *body, size_t name_width,
                      size_t shape_width)
{
    const cairn_client_value definition = body->definition->encoded;
    cairn_buffer_printf(out, "%7" PRIu64 "  ", body->id);
    write_cell(out, definition, "name", name_width);
    write_cell(out, definition, "type", 9);
    write_cell(out, shape_of(body->definition), "type", shape_width);
    cairn_buffer_printf(out, "%9.3f %9.3f %9.3f", body->position.x, body->position.y,
                        body->position.z);
    if (body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        cairn_buffer_printf(out, "  %s", body->asleep ? "asleep" : "awake");
    }
    cairn_buffer_printf(out, "\n");
}

static void write_table(cairn_buffer *out, const cairn_ctl_selection *selection)
{
    size_t name_width = strlen("name");
    size_t shape_width = strlen("cylinder");
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        const char *name = selection->bodies.items[i]->definition->name;
        const size_t width = cairn_ctl_printed_width(cairn_text_of(name));
        name_width = width > name_width && width <= WIDEST_NAME ? width : name_width;
        if (selection->bodies.items[i]->definition->shape->heightfield) {
            shape_width = strlen("heightfield");
        }
    }
    cairn_buffer_printf(out, "%7s  %-*s  %-9s  %-*s  %9s %9s %9s  state\n", "id", (int)name_width,
                        "name", "type", (int)shape_width, "shape", "x", "y", "z");
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        write_row(out, selection->bodies.items[i], name_width, shape_width);
    }
}

static bool ask_tick(cairn_ctl_session *session, uint64_t *tick)
{
    cairn_ctl_builder builder = {0};
    cairn_ctl_builder_text(&builder, "op", "status");
    const cairn_client_reply *reply = cairn_ctl_session_ask_builder(session, &builder);
    *tick = reply ? reply->tick : 0;
    return reply;
}

/* The first state may be one that the server had at hand, from before the user's last command. So
 * wait for a later one, or until the server has let an interval pass without one. */
static bool catch_up(cairn_ctl_session *session)
{
    uint64_t present = 0;
    if (!ask_tick(session, &present)) {
        return false;
    }
    const double deadline = cairn_monotonic_seconds() +
                            QUIET_INTERVALS / cairn_client_get_info(session->client)->send_rate;
    while (cairn_client_get_info(session->client)->tick <= present) {
        if (cairn_monotonic_seconds() >= deadline) {
            return ask_tick(session, &present); /* in case it was only held up */
        }
        if (!cairn_ctl_session_wait(session, deadline)) {
            return false;
        }
    }
    return true;
}

static void write_newest(cairn_ctl_session *session)
{
    cairn_ctl_call *call = session->call;
    cairn_client_set_interpolation(session->client, CAIRN_CLIENT_NEWEST);
    cairn_ctl_selection selection = {0};
    cairn_ctl_select(&selection, cairn_client_sample(session->client));
    if (call->settings.json) {
        for (uint32_t i = 0; i < selection.bodies.count; i++) {
            write_json_line(&call->out, selection.bodies.items[i]);
        }
    } else {
        write_table(&call->out, &selection);
    }
    cairn_ctl_selection_free(&selection);
}

bool cairn_ctl_run_list(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open(&session, call, (cairn_client_options){.no_reconnect = true})) {
        return false;
    }
    const bool ok = catch_up(&session);
    if (ok) {
        write_newest(&session);
    }
    cairn_ctl_session_close(&session);
    return ok;
}
