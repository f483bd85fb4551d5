/* A file of its own, so that a static link needs jansson only if it makes this call. */
#include "client/lib/instance.h"
#include "proto/json/command.h"

cairn_client_code cairn_client_send_json(cairn_client *client, const char *text, uint64_t *request)
{
    const cairn_text json = cairn_text_of(text);
    cairn_buffer command = {0};
    cairn_client_code code = CAIRN_CLIENT_BAD_REQUEST;
    if (request) {
        *request = 0;
    }
    if (cairn_json_to_command((cairn_bytes){(const uint8_t *)json.data, json.size}, &command,
                              &client->json_error)) {
        client->json_error = (cairn_error){0};
        code = command.failed
                   ? CAIRN_CLIENT_NO_MEMORY
                   : cairn_client_send(client, (cairn_client_value){command.data, command.size},
                                       request);
    }
    cairn_buffer_free(&command);
    return code;
}
