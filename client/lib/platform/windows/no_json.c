/* JSON in a build without jansson. */
#include "proto/json/command.h"

bool cairn_json_to_command(cairn_bytes text, cairn_buffer *command, cairn_error *error)
{
    (void)text, (void)command;
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "cairn-client.dll reads no JSON: give cairn_client_send a msgpack map");
}
