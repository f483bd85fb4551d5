#include "common/transport/transport.h"

cairn_io_status cairn_transport_send(cairn_transport *transport, cairn_buffer *unsent)
{
    if (unsent->size == 0 && !transport->type->has_pending_output(transport)) {
        return CAIRN_IO_OK;
    }
    const cairn_io_result sent = transport->type->write(
        transport, &(struct iovec){unsent->data, unsent->size}, unsent->size > 0);
    cairn_buffer_consume(unsent, sent.size);
    if (unsent->size == 0 && sent.status == CAIRN_IO_OK) {
        cairn_buffer_free(unsent);
    }
    return sent.status;
}
