/* Cuts what a WebSocket's client sends into messages and control frames (RFC 6455, section 5). It
 * does no I/O, and takes binary messages only. */
#pragma once

#include "common/containers/buffer.h"

enum {
    CAIRN_WEBSOCKET_MAX_HEADER = 14,
    CAIRN_WEBSOCKET_MAX_CONTROL = 125, /* bytes of payload */
    CAIRN_WEBSOCKET_FIN = 0x80,        /* in a header's first byte */
    /* In its second byte, in place of the length: one of 16 or 64 bits follows. */
    CAIRN_WEBSOCKET_LENGTH_16 = 126,
    CAIRN_WEBSOCKET_LENGTH_64 = 127,
};

typedef enum cairn_websocket_opcode {
    CAIRN_OPCODE_CONTINUATION = 0,
    CAIRN_OPCODE_TEXT = 1,
    CAIRN_OPCODE_BINARY = 2,
    CAIRN_OPCODE_CLOSE = 8,
    CAIRN_OPCODE_PING = 9,
    CAIRN_OPCODE_PONG = 10,
} cairn_websocket_opcode;

/* The status codes of section 7.4.1 that this end gives. */
enum {
    CAIRN_CLOSE_NORMAL = 1000,
    CAIRN_CLOSE_GOING_AWAY = 1001,
    CAIRN_CLOSE_PROTOCOL_ERROR = 1002,
    CAIRN_CLOSE_UNSUPPORTED_DATA = 1003,
    CAIRN_CLOSE_INVALID_DATA = 1007,
    CAIRN_CLOSE_POLICY_VIOLATION = 1008,
    CAIRN_CLOSE_TOO_BIG = 1009,
};

/* A zeroed one is ready. */
typedef struct cairn_websocket_reader {
    uint8_t header[CAIRN_WEBSOCKET_MAX_HEADER];
    uint8_t header_size;
    bool is_in_payload;
    bool is_in_message; /* a fragment without FIN has begun one */
    uint64_t payload_size, payload_read;
    uint8_t control[CAIRN_WEBSOCKET_MAX_CONTROL];
} cairn_websocket_reader;

typedef enum cairn_websocket_event_kind {
    CAIRN_WEBSOCKET_WAITING, /* all of the input is used */
    CAIRN_WEBSOCKET_MESSAGE,
    CAIRN_WEBSOCKET_PING,
    CAIRN_WEBSOCKET_CLOSE,  /* nothing may follow this or the next */
    CAIRN_WEBSOCKET_FAILED, /* the error is set */
} cairn_websocket_event_kind;

typedef struct cairn_websocket_event {
    cairn_websocket_event_kind kind;
    cairn_bytes payload; /* of a message or a ping; it lasts until the next call */
    uint16_t close_code; /* to answer a close or a failure with */
} cairn_websocket_event;

/* Takes the next event off the front of `input`. The caller's `message` gathers the fragments, and
 * holds memory only for bytes that have come. A message over `max_size` fails as soon as a header
 * announces it. */
cairn_websocket_event cairn_websocket_next(cairn_websocket_reader *reader, cairn_buffer *message,
                                           cairn_bytes *input, size_t max_size, cairn_error *error);
