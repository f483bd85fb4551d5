#include "server/net/request.h"

#include "common/os/memory.h"

void cairn_request_free(cairn_backend_request *request)
{
    if (request->kind == CAIRN_REQUEST_DISCONNECT) {
        cairn_mailbox_destroy(request->mailbox);
    }
    free(request);
}

msgpack_object cairn_request_parse(const cairn_backend_request *request, cairn_message *message)
{
    const cairn_bytes payload = {request->message, request->size};
    cairn_error error;
    uint64_t number = 0;
    msgpack_object command;
    /* The worker parsed these bytes before, so only memory can be lacking. */
    if (!cairn_message_parse(payload, CAIRN_DOCUMENT_ANY_SIZE, message, &error) ||
        !cairn_command_message_read(message, &number, &command, &error)) {
        cairn_out_of_memory();
    }
    return command;
}
