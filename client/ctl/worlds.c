/* Lists the worlds, which the server gives a page at a time, and composes the commands that make
 * and remove them. */
#include "client/ctl/compose.h"
#include "client/ctl/readable.h"
#include "client/ctl/session.h"
#include "common/containers/array.h"
#include "common/os/file.h"
#include "proto/json/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_SCENE_SIZE = 256 * 1024 * 1024 /* bytes of JSON; more than any server takes as a command */
};

static const char *const FIGURES[] = {"bodies", "awake", "clients", "tick"};

static void write_heading(cairn_buffer *out)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(FIGURES); i++) {
        cairn_buffer_printf(out, "%9s  ", FIGURES[i]);
    }
    cairn_buffer_printf(out, "name\n");
}

static void write_row(cairn_buffer *out, const msgpack_object *world, cairn_text name)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(FIGURES); i++) {
        uint64_t figure = 0;
        cairn_value_to_uint(cairn_value_find(world, FIGURES[i]), &figure);
        cairn_buffer_printf(out, "%9" PRIu64 "  ", figure);
    }
    cairn_ctl_write_padded(out, name, 0);
    cairn_text server;
    if (cairn_value_to_text(cairn_value_find(world, "server"), &server)) {
        cairn_buffer_printf(out, "  at ");
        cairn_ctl_write_padded(out, server, 0);
    }
    cairn_buffer_printf(out, "\n");
}

/* Moves `after` on to the page's last name. True if another page follows. */
static bool write_page(cairn_ctl_call *call, const msgpack_object *page,
                       char after[CAIRN_MAX_WORLD_NAME_SIZE + 1])
{
    const msgpack_object *worlds = cairn_value_find(page, "worlds");
    cairn_text name = cairn_text_of(NULL);
    for (uint32_t i = 0; i < cairn_value_length(worlds); i++) {
        const msgpack_object *world = cairn_value_at(worlds, i);
        cairn_value_to_text(cairn_value_find(world, "name"), &name);
        if (call->settings.json) {
            cairn_json_write(&call->out, world, CAIRN_JSON_ONE_LINE);
            cairn_buffer_printf(&call->out, "\n");
        } else {
            write_row(&call->out, world, name);
        }
    }
    bool more = false;
    cairn_value_to_bool(cairn_value_find(page, "more"), &more);
    more = more && name.size > 0 && !cairn_text_equals(name, after);
    snprintf(after, CAIRN_MAX_WORLD_NAME_SIZE + 1, "%.*s", (int)name.size, name.data);
    return more;
}

static bool list_worlds(cairn_ctl_session *session)
{
    cairn_ctl_call *call = session->call;
    char after[CAIRN_MAX_WORLD_NAME_SIZE + 1] = "";
    for (bool more = true; more;) {
        cairn_ctl_builder builder = {0};
        cairn_ctl_builder_text(&builder, "op", "worlds");
        cairn_ctl_builder_text(&builder, "after", after[0] ? after : NULL);
        cairn_document page;
        if (!cairn_ctl_session_ask_for_page(session, &builder, &page)) {
            return false;
        }
        if (!after[0] && !call->settings.json) {
            write_heading(&call->out);
        }
        more = write_page(call, &page.root, after);
        cairn_document_free(&page);
    }
    return true;
}

bool cairn_ctl_run_worlds(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open_to_ask(&session, call)) {
        return false;
    }
    const bool is_listed = list_worlds(&session);
    cairn_ctl_session_close(&session);
    return is_listed;
}

void cairn_ctl_keys_of_world(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_text(builder, "world", call->arguments.operands[0]);
}

/* A word with a slash could only be a file, so a missing one is reported here. */
static bool names_file(const char *word)
{
    struct stat status;
    return strchr(word, '/') || (stat(word, &status) == 0 && !S_ISDIR(status.st_mode));
}

void cairn_ctl_keys_of_create_world(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const char *scene = call->arguments.operands[1];
    cairn_ctl_keys_of_world(builder, call);
    if (!names_file(scene)) {
        cairn_ctl_builder_text(builder, "scene", scene);
        return;
    }
    cairn_buffer text = {0};
    cairn_error error;
    if (!cairn_file_read(scene, MAX_SCENE_SIZE, &text, &error)) {
        cairn_ctl_builder_fail(builder, "%s", error.message);
    } else if (!cairn_json_to_msgpack(cairn_ctl_builder_key(builder, "scene"),
                                      cairn_buffer_bytes(&text), &error)) {
        cairn_ctl_builder_fail(builder, "%s: %s", scene, error.message);
    }
    cairn_buffer_free(&text);
}
