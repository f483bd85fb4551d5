#include "common/transport/websocket_reader.h"

#include "common/text/text.h"

enum {
    SHORTEST_HEADER = 2,
    MASK_SIZE = 4,
    RESERVED_BITS = 0x70,
    OPCODE_BITS = 0x0f,
    MASKED = 0x80,
    LENGTH_BITS = 0x7f,
};

static cairn_websocket_opcode opcode_of(const cairn_websocket_reader *reader)
{
    return reader->header[0] & OPCODE_BITS;
}

static bool is_control(const cairn_websocket_reader *reader)
{
    return opcode_of(reader) >= CAIRN_OPCODE_CLOSE;
}

/* The bytes of the length that follow the first two. */
static size_t length_size(const cairn_websocket_reader *reader)
{
    const uint8_t length = reader->header[1] & LENGTH_BITS;
    return length == CAIRN_WEBSOCKET_LENGTH_64 ? 8 : length == CAIRN_WEBSOCKET_LENGTH_16 ? 2 : 0;
}

/* True once the header has `size` bytes. */
static bool gather_header(cairn_websocket_reader *reader, cairn_bytes *input, size_t size)
{
    for (; reader->header_size < size && input->size > 0; input->size--) {
        reader->header[reader->header_size++] = *input->data++;
    }
    return reader->header_size >= size;
}

static cairn_websocket_event failure(uint16_t close_code, const char *cause, cairn_error *error)
{
    cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "bad WebSocket frame: %s", cause);
    return (cairn_websocket_event){CAIRN_WEBSOCKET_FAILED, .close_code = close_code};
}

/* NULL, or the rule that the first two bytes break. */
static const char *broken_rule(const cairn_websocket_reader *reader)
{
    const cairn_websocket_opcode opcode = opcode_of(reader);
    if (reader->header[0] & RESERVED_BITS) {
        return "a reserved bit is set, but no extension was agreed";
    }
    if (!(reader->header[1] & MASKED)) {
        return "a client must mask its frames";
    }
    if (opcode > CAIRN_OPCODE_PONG || (opcode > CAIRN_OPCODE_BINARY && !is_control(reader))) {
        return "its opcode is reserved";
    }
    if (is_control(reader)) {
        return reader->header[0] & CAIRN_WEBSOCKET_FIN && length_size(reader) == 0
                   ? NULL
                   : "a control frame must be whole, and of at most 125 bytes";
    }
    if (reader->is_in_message != (opcode == CAIRN_OPCODE_CONTINUATION)) {
        return reader->is_in_message ? "a message began inside another"
                                     : "it continues a message, but none has begun";
    }
    return NULL;
}

/* Gives WAITING or FAILED, and sets `is_in_payload` once the header is whole. */
static cairn_websocket_event read_header(cairn_websocket_reader *reader, cairn_bytes *input,
                                         size_t held, size_t max_size, cairn_error *error)
{
    const cairn_websocket_event waiting = {CAIRN_WEBSOCKET_WAITING};
    if (!gather_header(reader, input, SHORTEST_HEADER)) {
        return waiting;
    }
    const char *rule = broken_rule(reader);
    if (rule) {
        return failure(CAIRN_CLOSE_PROTOCOL_ERROR, rule, error);
    }
    if (opcode_of(reader) == CAIRN_OPCODE_TEXT) {
        return failure(CAIRN_CLOSE_UNSUPPORTED_DATA,
                       "it is text, but each message must be binary: one msgpack map", error);
    }
    if (!gather_header(reader, input, SHORTEST_HEADER + length_size(reader) + MASK_SIZE)) {
        return waiting;
    }
    uint64_t size = length_size(reader) == 0 ? reader->header[1] & LENGTH_BITS : 0;
    for (size_t i = 0; i < length_size(reader); i++) {
        size = size << 8 | reader->header[SHORTEST_HEADER + i];
    }
    if (!is_control(reader) && (size > max_size || held > max_size - size)) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, "a message is over the limit of %zu bytes",
                        max_size);
        return (cairn_websocket_event){CAIRN_WEBSOCKET_FAILED, .close_code = CAIRN_CLOSE_TOO_BIG};
    }
    reader->payload_size = size;
    reader->payload_read = 0;
    reader->is_in_payload = true;
    return waiting;
}

/* False if memory has run out. */
static bool read_payload(cairn_websocket_reader *reader, cairn_buffer *message, cairn_bytes *input)
{
    const uint64_t missing = reader->payload_size - reader->payload_read;
    const size_t size = missing < input->size ? (size_t)missing : input->size;
    if (size == 0) {
        return true;
    }
    uint8_t *into = NULL;
    if (is_control(reader)) {
        into = reader->control + reader->payload_read;
    } else if (cairn_buffer_reserve(message, size)) {
        into = message->data + message->size;
        message->size += size;
    } else {
        return false;
    }
    const uint8_t *mask = reader->header + reader->header_size - MASK_SIZE;
    for (size_t i = 0; i < size; i++) {
        into[i] = input->data[i] ^ mask[(reader->payload_read + i) % MASK_SIZE];
    }
    reader->payload_read += size;
    *input = (cairn_bytes){input->data + size, input->size - size};
    return true;
}

/* Those that section 7.4 and IANA's registry allow on the wire. */
static bool is_close_code(uint16_t code)
{
    return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
           (code >= 3000 && code <= 4999);
}

static cairn_websocket_event read_close(cairn_bytes payload, cairn_error *error)
{
    if (payload.size == 0) {
        return (cairn_websocket_event){CAIRN_WEBSOCKET_CLOSE, .close_code = CAIRN_CLOSE_NORMAL};
    }
    const uint16_t code = (uint16_t)(payload.size < 2 ? 0 : payload.data[0] << 8 | payload.data[1]);
    if (!is_close_code(code)) {
        return failure(CAIRN_CLOSE_PROTOCOL_ERROR, "its close code is not valid", error);
    }
    if (!cairn_utf8_is_valid((const char *)payload.data + 2, payload.size - 2)) {
        return failure(CAIRN_CLOSE_INVALID_DATA, "its reason for closing is not UTF-8", error);
    }
    return (cairn_websocket_event){CAIRN_WEBSOCKET_CLOSE, .close_code = code};
}

/* WAITING for a pong, or a fragment that is not the last. */
static cairn_websocket_event finish_frame(cairn_websocket_reader *reader, cairn_buffer *message,
                                          cairn_error *error)
{
    reader->header_size = 0;
    reader->is_in_payload = false;
    const cairn_bytes control = {reader->control, (size_t)reader->payload_size};
    if (opcode_of(reader) == CAIRN_OPCODE_CLOSE) {
        return read_close(control, error);
    }
    if (opcode_of(reader) == CAIRN_OPCODE_PING) {
        return (cairn_websocket_event){CAIRN_WEBSOCKET_PING, control};
    }
    if (!is_control(reader)) {
        reader->is_in_message = !(reader->header[0] & CAIRN_WEBSOCKET_FIN);
        if (!reader->is_in_message) {
            const cairn_bytes whole = cairn_buffer_bytes(message);
            message->size = 0; /* the next call frees it */
            return (cairn_websocket_event){CAIRN_WEBSOCKET_MESSAGE, whole};
        }
    }
    return (cairn_websocket_event){CAIRN_WEBSOCKET_WAITING};
}

cairn_websocket_event cairn_websocket_next(cairn_websocket_reader *reader, cairn_buffer *message,
                                           cairn_bytes *input, size_t max_size, cairn_error *error)
{
    if (message->size == 0) {
        cairn_buffer_free(message);
    }
    cairn_websocket_event event = {CAIRN_WEBSOCKET_WAITING};
    while (event.kind == CAIRN_WEBSOCKET_WAITING && input->size > 0) {
        if (!reader->is_in_payload) {
            event = read_header(reader, input, message->size, max_size, error);
        }
        if (!reader->is_in_payload) {
            break;
        }
        if (!read_payload(reader, message, input)) {
            cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "no memory for an incoming message");
            return (cairn_websocket_event){CAIRN_WEBSOCKET_FAILED,
                                           .close_code = CAIRN_CLOSE_TOO_BIG};
        }
        if (reader->payload_read == reader->payload_size) {
            event = finish_frame(reader, message, error);
        }
    }
    return event;
}
