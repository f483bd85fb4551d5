/* The subcommands that send one command and print its result. */
#include "proto/json/command.h"
#include "client/ctl/compose.h"
#include "client/ctl/readable.h"
#include "client/ctl/session.h"
#include "common/os/file.h"
#include "proto/json/json.h"
#include "proto/value/document.h"
#include "proto/value/value.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_INPUT_SIZE = 256 * 1024 * 1024 /* bytes of JSON; more than any server takes as a command */
};

typedef enum presentation {
    AS_TEXT,
    AS_JSON_LINE,
    AS_INDENTED_JSON,
} presentation;

static void write_readable(cairn_ctl_call *call, const msgpack_object *result, uint64_t tick)
{
    const cairn_ctl_action *action = call->arguments.subcommand->action;
    if (action->done) {
        cairn_buffer_printf(&call->out, "%s at tick %" PRIu64, action->done, tick);
    }
    if (action->write_result) {
        action->write_result(&call->out, result);
    } else if (action->done) {
        cairn_buffer_printf(&call->out, "\n");
    } else {
        cairn_ctl_write_table(&call->out, result);
    }
}

static bool write_result(cairn_ctl_call *call, const cairn_client_reply *reply, presentation style)
{
    cairn_document result = {.root.type = MSGPACK_OBJECT_MAP};
    const cairn_bytes encoded = {reply->result.data, reply->result.size};
    if (encoded.size > 0 &&
        !cairn_document_parse(encoded, CAIRN_DOCUMENT_ANY_SIZE, &result, &call->error)) {
        return false;
    }
    if (style == AS_TEXT) {
        write_readable(call, &result.root, reply->tick);
    } else {
        cairn_json_write(&call->out, &result.root,
                         style == AS_JSON_LINE ? CAIRN_JSON_ONE_LINE : CAIRN_JSON_INDENTED);
        cairn_buffer_printf(&call->out, "\n");
    }
    cairn_document_free(&result);
    return true;
}

static bool ask(cairn_ctl_call *call, cairn_bytes command, presentation style)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open_to_ask(&session, call)) {
        return false;
    }
    const cairn_client_reply *reply = cairn_ctl_session_ask(&session, command);
    const bool ok = reply && write_result(call, reply, style);
    cairn_ctl_session_close(&session);
    return ok;
}

static bool compose_and_ask(cairn_ctl_call *call, presentation style)
{
    cairn_buffer command = {0};
    const bool ok =
        cairn_ctl_compose(call, &command) && ask(call, cairn_buffer_bytes(&command), style);
    cairn_buffer_free(&command);
    return ok;
}

bool cairn_ctl_run_command(cairn_ctl_call *call)
{
    return compose_and_ask(call, call->settings.json ? AS_JSON_LINE : AS_TEXT);
}

bool cairn_ctl_run_scene(cairn_ctl_call *call)
{
    return compose_and_ask(call, call->settings.json ? AS_JSON_LINE : AS_INDENTED_JSON);
}

bool cairn_ctl_run_send(cairn_ctl_call *call)
{
    const char *operand = call->arguments.operands[0];
    cairn_buffer text = {0};
    if (strcmp(operand, "-") != 0) {
        cairn_buffer_printf(&text, "%s", operand);
    } else if (!cairn_descriptor_read(STDIN_FILENO, "standard input", MAX_INPUT_SIZE, &text,
                                      &call->error)) {
        return false;
    }
    cairn_buffer command = {0};
    call->misused = !cairn_json_to_command(cairn_buffer_bytes(&text), &command, &call->error);
    if (call->misused) {
        cairn_error_prefix(&call->error, "the command's JSON: ");
    }
    const bool indented = isatty(STDOUT_FILENO) && !call->settings.json;
    const bool ok = !call->misused && ask(call, cairn_buffer_bytes(&command),
                                          indented ? AS_INDENTED_JSON : AS_JSON_LINE);
    cairn_buffer_free(&command);
    cairn_buffer_free(&text);
    return ok;
}
