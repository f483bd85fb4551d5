/* Lists the bodies of the newest state. */
#include "client/ctl/frames.h"
#include "client/ctl/session.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    WIDEST_NAME = 32 /* columns that a long name may push the rest along by */
};

/* In the definition's own words, so that a later server's shapes have names too. */
static void write_word(cairn_buffer *out, cairn_client_value map, const char *key, bool json)
{
    size_t size = 0;
    const char *word = cairn_client_value_text(cairn_client_value_get(map, key), &size);
    (json ? cairn_text_append_json : cairn_text_append_printable)(out, word ? word : "", size);
}

static void write_json_line(cairn_buffer *out, const cairn_client_body *body)
{
    const cairn_client_value definition = body->definition->encoded;
    cairn_buffer_printf(out, "{");
    cairn_ctl_write_body_keys(out, body);
    cairn_buffer_printf(out, ", \"type\": ");
    write_word(out, definition, "type", true);
    cairn_buffer_printf(out, ", \"shape\": ");
    write_word(out, cairn_client_value_get(definition, "shape"), "type", true);
    cairn_buffer_printf(out, "}\n");
}

static void write_cell(cairn_buffer *out, cairn_client_value map, const char *key, int width)
{
    const size_t start = out->size;
    write_word(out, map, key, false);
    for (size_t i = start; i < out->size; i++) {
        const bool starts_character = (out->data[i] & 0xc0) != 0x80;
        width -= starts_character;
    }
    cairn_buffer_printf(out, "%*s  ", width > 0 ? width : 0, "");
}

static void write_row(cairn_buffer *out, const cairn_client_body *body, int name_width)
{
    const cairn_client_value definition = body->definition->encoded;
    cairn_buffer_printf(out, "%7" PRIu64 "  ", body->id);
    write_cell(out, definition, "name", name_width);
    write_cell(out, definition, "type", 9);
    write_cell(out, cairn_client_value_get(definition, "shape"), "type", 8);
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
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        const char *name = selection->bodies.items[i]->definition->name;
        const size_t width = name ? strlen(name) : 0;
        name_width = width > name_width && width <= WIDEST_NAME ? width : name_width;
    }
    cairn_buffer_printf(out, "%7s  %-*s  %-9s  %-8s  %9s %9s %9s  state\n", "id", (int)name_width,
                        "name", "type", "shape", "x", "y", "z");
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        write_row(out, selection->bodies.items[i], (int)name_width);
    }
}

bool cairn_ctl_run_list(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open(&session, call, (cairn_client_options){.no_reconnect = true})) {
        return false;
    }
    cairn_client_set_interpolation(session.client, CAIRN_CLIENT_NEWEST);
    cairn_ctl_selection selection = {0};
    cairn_ctl_select(&selection, cairn_client_sample(session.client));
    if (call->settings.json) {
        for (uint32_t i = 0; i < selection.bodies.count; i++) {
            write_json_line(&call->out, selection.bodies.items[i]);
        }
    } else {
        write_table(&call->out, &selection);
    }
    cairn_ctl_selection_free(&selection);
    cairn_ctl_session_close(&session);
    return true;
}
