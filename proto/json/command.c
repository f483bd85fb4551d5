#include "proto/json/command.h"

#include "proto/json/json.h"
#include "proto/value/value.h"
#include "proto/value/writer.h"

static bool check_form(const msgpack_object *command, cairn_error *error)
{
    if (command->type != MSGPACK_OBJECT_MAP) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "must be an object such as {\"op\": \"status\"}, not %s",
                          cairn_value_kind(command));
    }
    if (cairn_value_find(command, "type") || cairn_value_find(command, "request")) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "leave out \"type\" and \"request\", which the connection adds");
    }
    return cairn_value_find(command, "op") ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it has no \"op\"");
}

bool cairn_json_to_command(cairn_bytes text, cairn_buffer *command, cairn_error *error)
{
    cairn_json json = {0};
    const bool ok = cairn_json_parse(&json, text, error) && check_form(&json.root, error);
    if (ok) {
        cairn_write_value(command, &json.root);
    }
    cairn_json_free(&json);
    return ok;
}
