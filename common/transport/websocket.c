#include "common/transport/websocket.h"

#include <errno.h>
#include <stdlib.h>

enum {
    PREFIX_SIZE = 4,
    MAX_SEGMENTS = 64, /* in one write to the transport below */
    /* Bytes of pongs that may wait. Beyond it only the latest ping is answered (section 5.5.3). */
    MAX_WAITING_CONTROL = 4096,
};

/* A position in the caller's stream of frames. */
typedef struct position {
    uint32_t length;      /* as much of the prefix as has come */
    uint32_t prefix_size; /* below PREFIX_SIZE */
    uint32_t payload_left;
} position;

typedef enum output_phase {
    OUTPUT_OPEN,
    OUTPUT_CLOSING, /* the close frame is waiting */
    OUTPUT_ENDED,
} output_phase;

typedef struct websocket {
    cairn_transport below;
    position at;
    output_phase phase;
    cairn_buffer unsent;  /* goes before anything else, such as the rest of a header */
    cairn_buffer control; /* whole frames, which wait for the end of a message */
    uint16_t close_code;
    cairn_websocket_reader reader;
} websocket;

/* A header, or a run of payload. */
typedef struct segment {
    position after;
    size_t taken; /* of the caller's bytes */
    bool is_header;
    uint8_t header[CAIRN_WEBSOCKET_MAX_HEADER];
} segment;

/* What one write to the transport below holds. */
typedef struct batch {
    struct iovec pieces[MAX_SEGMENTS];
    segment segments[MAX_SEGMENTS];
    size_t count;
} batch;

static size_t write_header(uint8_t *header, cairn_websocket_opcode opcode, uint64_t size)
{
    const size_t extra = size <= CAIRN_WEBSOCKET_MAX_CONTROL ? 0 : size <= UINT16_MAX ? 2 : 8;
    header[0] = (uint8_t)(CAIRN_WEBSOCKET_FIN | opcode);
    header[1] = extra == 0   ? (uint8_t)size
                : extra == 2 ? CAIRN_WEBSOCKET_LENGTH_16
                             : CAIRN_WEBSOCKET_LENGTH_64;
    for (size_t i = 0; i < extra; i++) {
        header[2 + i] = (uint8_t)(size >> 8 * (extra - 1 - i));
    }
    return 2 + extra;
}

static void queue_control(websocket *self, cairn_websocket_opcode opcode, cairn_bytes payload)
{
    uint8_t header[CAIRN_WEBSOCKET_MAX_HEADER];
    cairn_buffer_append(&self->control, header, write_header(header, opcode, payload.size));
    cairn_buffer_append(&self->control, payload.data, payload.size);
}

static bool is_control_due(const websocket *self, position at)
{
    return self->control.size > 0 && at.payload_left == 0;
}

/* Adds the next segment of `input`, and gives the bytes of it that this takes. A prefix that is cut
 * short gives an empty header. */
static size_t add_segment(batch *out, position *at, const uint8_t *input, size_t size)
{
    segment *added = &out->segments[out->count];
    struct iovec *piece = &out->pieces[out->count++];
    size_t taken = 0;
    added->is_header = at->payload_left == 0;
    if (added->is_header) {
        for (; at->prefix_size < PREFIX_SIZE && taken < size; at->prefix_size++) {
            at->length = at->length << 8 | input[taken++];
        }
        *piece = (struct iovec){added->header, 0};
        if (at->prefix_size == PREFIX_SIZE) {
            piece->iov_len = write_header(added->header, CAIRN_OPCODE_BINARY, at->length);
            *at = (position){.payload_left = at->length};
        }
    } else {
        taken = size < at->payload_left ? size : at->payload_left;
        *piece = cairn_piece_of((cairn_bytes){input, taken});
        at->payload_left -= (uint32_t)taken;
    }
    added->after = *at;
    return added->taken = taken;
}

/* Fills the batch from the caller's bytes after the first `skipped`. */
static void plan(const websocket *self, const struct iovec *pieces, size_t count, size_t skipped,
                 batch *out)
{
    position at = self->at;
    out->count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t offset = skipped < pieces[i].iov_len ? skipped : pieces[i].iov_len;
        skipped -= offset;
        while (offset < pieces[i].iov_len) {
            if (out->count == MAX_SEGMENTS || is_control_due(self, at)) {
                return;
            }
            offset += add_segment(out, &at, (uint8_t *)pieces[i].iov_base + offset,
                                  pieces[i].iov_len - offset);
        }
    }
}

/* Moves past the `sent` bytes of the batch, and adds the caller's share of them to `*taken`. True
 * if they were all of it. */
static bool commit(websocket *self, const batch *done, size_t sent, size_t *taken)
{
    for (size_t i = 0; i < done->count; i++) {
        const segment *each = &done->segments[i];
        const size_t size = done->pieces[i].iov_len;
        if (sent < size && (!each->is_header || sent == 0)) {
            self->at.payload_left -= (uint32_t)sent;
            *taken += sent;
            return false;
        }
        self->at = each->after;
        *taken += each->taken;
        if (sent < size) {
            cairn_buffer_append(&self->unsent, each->header + sent, size - sent);
            return false;
        }
        sent -= size;
    }
    return true;
}

/* Sends the bytes of its own that are due. */
static cairn_io_status flush(websocket *self)
{
    if (self->unsent.size == 0 && is_control_due(self, self->at)) {
        self->unsent = self->control;
        self->control = (cairn_buffer){0};
    }
    if (self->unsent.failed || self->control.failed) {
        errno = ENOMEM;
        return CAIRN_IO_FAILED;
    }
    const cairn_io_status status = cairn_transport_send(&self->below, &self->unsent);
    if (self->phase == OUTPUT_CLOSING && self->unsent.size == 0 && self->control.size == 0) {
        self->phase = OUTPUT_ENDED;
        self->below.type->shutdown(&self->below);
    }
    return status;
}

static bool holds_output(const websocket *self)
{
    return self->unsent.size > 0 || is_control_due(self, self->at);
}

static cairn_io_result websocket_write(cairn_transport *transport, struct iovec *pieces,
                                       size_t count)
{
    websocket *self = transport->state;
    cairn_io_result result = {CAIRN_IO_OK, 0};
    batch next;
    for (;;) {
        if ((result.status = flush(self)) != CAIRN_IO_OK || holds_output(self)) {
            return result;
        }
        plan(self, pieces, count, result.size, &next);
        if (next.count == 0) {
            return result;
        }
        const cairn_io_result sent = self->below.type->write(&self->below, next.pieces, next.count);
        result.status = sent.status;
        if (!commit(self, &next, sent.size, &result.size) || sent.status != CAIRN_IO_OK) {
            return result;
        }
    }
}

static cairn_io_result websocket_read(cairn_transport *transport, void *buffer, size_t capacity)
{
    websocket *self = transport->state;
    return self->below.type->read(&self->below, buffer, capacity);
}

static bool has_pending_output(const cairn_transport *transport)
{
    const websocket *self = transport->state;
    return holds_output(self) || self->below.type->has_pending_output(&self->below);
}

static bool has_pending_input(const cairn_transport *transport)
{
    const websocket *self = transport->state;
    return self->below.type->has_pending_input(&self->below);
}

static void websocket_shutdown(cairn_transport *transport)
{
    websocket *self = transport->state;
    if (self->phase == OUTPUT_OPEN) {
        cairn_websocket_set_close_code(transport, CAIRN_CLOSE_NORMAL);
        const uint8_t code[] = {(uint8_t)(self->close_code >> 8), (uint8_t)self->close_code};
        queue_control(self, CAIRN_OPCODE_CLOSE, (cairn_bytes){code, sizeof code});
        self->phase = OUTPUT_CLOSING;
    }
}

/* The close frame gets one try. */
static void websocket_close(cairn_transport *transport)
{
    websocket *self = transport->state;
    cairn_websocket_set_close_code(transport, CAIRN_CLOSE_GOING_AWAY);
    websocket_shutdown(transport);
    flush(self);
    self->below.type->close(&self->below);
    cairn_buffer_free(&self->unsent);
    cairn_buffer_free(&self->control);
    free(self);
}

static const cairn_transport_type WEBSOCKET = {websocket_read,     websocket_write,
                                               has_pending_output, has_pending_input,
                                               websocket_shutdown, websocket_close};

bool cairn_websocket_wrap(cairn_transport *transport, cairn_bytes response)
{
    websocket *self = calloc(1, sizeof *self);
    if (!self) {
        return false;
    }
    self->below = *transport;
    cairn_buffer_append(&self->unsent, response.data, response.size);
    *transport = (cairn_transport){&WEBSOCKET, transport->socket, self};
    return true;
}

cairn_websocket_reader *cairn_websocket_reader_of(const cairn_transport *transport)
{
    return transport->type == &WEBSOCKET ? &((websocket *)transport->state)->reader : NULL;
}

void cairn_websocket_pong(cairn_transport *transport, cairn_bytes payload)
{
    websocket *self = transport->state;
    if (self->phase != OUTPUT_OPEN) {
        return;
    }
    if (self->control.size > MAX_WAITING_CONTROL) {
        cairn_buffer_clear(&self->control);
    }
    queue_control(self, CAIRN_OPCODE_PONG, payload);
}

void cairn_websocket_set_close_code(cairn_transport *transport, uint16_t code)
{
    websocket *self = transport->state;
    if (transport->type == &WEBSOCKET && self->close_code == 0) {
        self->close_code = code;
    }
}
