#include "tests/support/wire/wire.h"

#include "common/text/number.h"
#include "proto/json/json.h"
#include "tests/support/http.h"
#include "tests/support/wait.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

cairn_wire *cairn_wire_adopt(int socket)
{
    cairn_wire *wire = cairn_allocate(1, sizeof *wire);
    wire->socket = socket;
    wire->transport = (cairn_transport){&CAIRN_TRANSPORT_TCP, socket};
    wire->replica = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
    if (!wire->replica) {
        cairn_out_of_memory();
    }
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return wire;
}

cairn_wire *cairn_wire_open(uint16_t port)
{
    return cairn_wire_adopt(cairn_test_connect(port));
}

cairn_wire *cairn_wire_open_by(uint16_t port, cairn_test_route route)
{
    const cairn_transport transport = cairn_test_dial(port, route);
    cairn_wire *wire = cairn_wire_adopt(transport.socket);
    wire->transport = transport;
    return wire;
}

void cairn_wire_greet(cairn_wire *wire, const char *hello_keys)
{
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, %s}",
                    hello_keys ? hello_keys : "");
    cairn_wire_await(wire, CAIRN_MESSAGE_WELCOME);
}

cairn_wire *cairn_wire_join(uint16_t port, const char *hello_keys)
{
    cairn_wire *wire = cairn_wire_open(port);
    cairn_wire_greet(wire, hello_keys);
    return wire;
}

void cairn_wire_close(cairn_wire *wire)
{
    wire->transport.type->close(&wire->transport);
    cairn_message_free(&wire->message);
    cairn_decoder_destroy(wire->replica);
    cairn_frame_reader_free(&wire->reader);
    free(wire);
}

void cairn_wire_send_bytes(cairn_wire *wire, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        struct iovec rest =
            cairn_piece_of((cairn_bytes){(const uint8_t *)bytes + sent, size - sent});
        const cairn_io_result taken = wire->transport.type->write(&wire->transport, &rest, 1);
        if (taken.status != CAIRN_IO_OK || (taken.size == 0 && errno != EINTR)) {
            return;
        }
        sent += taken.size;
    }
}

static void send_and_free(cairn_wire *wire, cairn_buffer *frame)
{
    cairn_wire_send_bytes(wire, frame->data, frame->size);
    cairn_buffer_free(frame);
}

CAIRN_PRINTF(2, 0)
static void append_json(cairn_buffer *packed, const char *format, va_list arguments)
{
    char *text = NULL;
    const int size = vasprintf(&text, format, arguments);
    if (size < 0) {
        cairn_out_of_memory();
    }
    cairn_error error;
    if (!cairn_json_to_msgpack(packed, (cairn_bytes){(uint8_t *)text, (size_t)size}, &error)) {
        cairn_test_abort("%s in %s", error.message, text);
    }
    free(text);
}

void cairn_wire_send(cairn_wire *wire, const char *json_format, ...)
{
    cairn_buffer frame = {0};
    const size_t start = cairn_frame_begin(&frame);
    va_list arguments;
    va_start(arguments, json_format);
    append_json(&frame, json_format, arguments);
    va_end(arguments);
    cairn_frame_end(&frame, start);
    send_and_free(wire, &frame);
}

/* False once the connection has closed. */
static bool read_payload(cairn_wire *wire, cairn_bytes *payload)
{
    for (;;) {
        cairn_error error;
        const cairn_frame_status status = cairn_frame_next(
            &wire->reader, &wire->unread, CAIRN_MAX_SERVER_MESSAGE, payload, &error);
        if (status == CAIRN_FRAME_READY) {
            return true;
        }
        if (status == CAIRN_FRAME_FAILED) {
            cairn_test_abort("bad frame: %s", error.message);
        }
        const cairn_io_result got =
            wire->transport.type->read(&wire->transport, wire->input, sizeof wire->input);
        if (got.status == CAIRN_IO_EOF || (got.status == CAIRN_IO_FAILED && errno == ECONNRESET)) {
            return false;
        }
        if (got.size == 0 && errno != EINTR) {
            cairn_test_abort("no message came: %s", strerror(errno));
        }
        wire->unread = (cairn_bytes){wire->input, got.size};
    }
}

static void take_state(cairn_wire *wire)
{
    const uint64_t last_seq = wire->state.header.seq;
    cairn_error error;
    if (!cairn_decoder_read(wire->replica, &wire->message, &wire->state, &error)) {
        cairn_test_abort("bad state: %s", error.message);
    }
    if (wire->state.header.seq <= last_seq || wire->state.hash == CAIRN_HASH_MISMATCH) {
        cairn_test_abort("a state is out of order, or does not match its hash");
    }
    if (wire->state.changes) {
        wire->states++;
        wire->full_states += wire->state.changes->full;
    }
    if (!wire->withholds_acks) {
        cairn_buffer frame = {0};
        cairn_ack_write(&frame, wire->state.header.seq);
        send_and_free(wire, &frame);
    }
}

const msgpack_object *cairn_wire_next(cairn_wire *wire)
{
    cairn_message_free(&wire->message);
    cairn_bytes payload;
    if (!read_payload(wire, &payload)) {
        return NULL;
    }
    cairn_error error;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &wire->message, &error) ||
        (wire->message.type == CAIRN_MESSAGE_WELCOME &&
         !cairn_welcome_read(&wire->message, &wire->welcome, &error))) {
        cairn_test_abort("bad message: %s", error.message);
    }
    if (wire->message.type == CAIRN_MESSAGE_STATE) {
        take_state(wire);
    }
    return &wire->message.document.root;
}

const msgpack_object *cairn_wire_await(cairn_wire *wire, cairn_message_type type)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    cairn_error cause = {.message = "the connection closed, or time ran out"};
    while (cairn_monotonic_seconds() < deadline && cairn_wire_next(wire)) {
        if (wire->message.type == type) {
            return &wire->message.document.root;
        }
        if (wire->message.type == CAIRN_MESSAGE_ERROR) {
            cairn_error_message_read(&wire->message, &cause);
        }
    }
    cairn_test_abort("no %s came: %s", cairn_message_type_name(type), cause.message);
}

const cairn_changes *cairn_wire_next_state(cairn_wire *wire)
{
    do {
        cairn_wire_await(wire, CAIRN_MESSAGE_STATE);
    } while (!wire->state.changes);
    return wire->state.changes;
}

CAIRN_PRINTF(2, 0)
static void send_command(cairn_wire *wire, const char *format, va_list arguments)
{
    cairn_buffer command = {0};
    append_json(&command, format, arguments);
    cairn_buffer frame = {0};
    cairn_command_message_write(&frame, ++wire->requests, cairn_buffer_bytes(&command));
    cairn_buffer_free(&command);
    send_and_free(wire, &frame);
}

static const msgpack_object *await_last_reply(cairn_wire *wire)
{
    const msgpack_object *reply;
    do {
        reply = cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    } while (cairn_wire_number(reply, "request") != (double)wire->requests);
    return reply;
}

void cairn_wire_command(cairn_wire *wire, const char *json_format, ...)
{
    va_list arguments;
    va_start(arguments, json_format);
    send_command(wire, json_format, arguments);
    va_end(arguments);
}

const msgpack_object *cairn_wire_ask(cairn_wire *wire, const char *json_format, ...)
{
    va_list arguments;
    va_start(arguments, json_format);
    send_command(wire, json_format, arguments);
    va_end(arguments);
    return await_last_reply(wire);
}

const msgpack_object *cairn_wire_do(cairn_wire *wire, const char *json_format, ...)
{
    va_list arguments;
    va_start(arguments, json_format);
    send_command(wire, json_format, arguments);
    va_end(arguments);
    await_last_reply(wire);
    cairn_reply reply;
    if (!cairn_reply_read(&wire->message, &reply, &reply.refusal) || !reply.ok) {
        cairn_test_abort("%s was refused: %s", json_format, reply.refusal.message);
    }
    return reply.result;
}

static bool rows_match(const cairn_row *a, const cairn_row *b)
{
    const cairn_quat p = a->pose.rotation;
    const cairn_quat q = b->pose.rotation;
    return a->flags == b->flags && vec3_is_zero(position_sub(a->pose.position, b->pose.position)) &&
           p.x == q.x && p.y == q.y && p.z == q.z && p.w == q.w;
}

bool cairn_wire_replicas_match(const cairn_wire *a, const cairn_wire *b)
{
    const uint32_t count = cairn_decoder_body_count(a->replica);
    for (uint32_t i = 0; i < count; i++) {
        const cairn_row *row = cairn_decoder_body_at(a->replica, i);
        const cairn_row *other = cairn_decoder_find(b->replica, row->id);
        if (!other || !rows_match(row, other)) {
            return false;
        }
    }
    return count == cairn_decoder_body_count(b->replica);
}

const msgpack_object *cairn_wire_find(const msgpack_object *value, const char *path)
{
    while (*path) {
        char step[64];
        const size_t size = strcspn(path, ".");
        snprintf(step, sizeof step, "%.*s", (int)size, path);
        path += size + (path[size] == '.');
        uint64_t index = 0;
        value = cairn_parse_unsigned(step, &index) ? cairn_value_at(value, (uint32_t)index)
                                                   : cairn_value_find(value, step);
    }
    return value;
}

double cairn_wire_number(const msgpack_object *value, const char *path)
{
    const msgpack_object *found = cairn_wire_find(value, path);
    double number = 0;
    bool flag = false;
    if (cairn_value_to_bool(found, &flag)) {
        return flag;
    }
    if (!cairn_value_to_number(found, &number)) {
        cairn_test_abort("%s holds %s, not a number", path, cairn_value_kind(found));
    }
    return number;
}

bool cairn_wire_says(const msgpack_object *value, const char *path, const char *part)
{
    cairn_text text;
    return cairn_value_to_text(cairn_wire_find(value, path), &text) &&
           memmem(text.data, text.size, part, strlen(part)) != NULL;
}
