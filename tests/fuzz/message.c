/* Frames, cut into reads of any size, through the reader of every kind of message. */
#include "proto/json/json.h"
#include "proto/stream/decoder.h"
#include "proto/stream/frame.h"
#include "proto/stream/play.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

#define LIMITS ((cairn_document_limits){4096, CAIRN_DOCUMENT_MAX_DEPTH, 4096})

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    const cairn_bytes map = {(const uint8_t *)"\x81\xa2op\xa3get", 8};
    const cairn_error refusal = {CAIRN_ERROR_LIMIT, "too many"};
    cairn_buffer out = {0};
    cairn_hello_write(&out, &(cairn_hello){1, CAIRN_ENCODING_PACKED, 30, {"token", 5}});
    cairn_input_write(&out, &(cairn_input){1, 2, .has_facing = true, .jump = true});
    cairn_own_write(&out, &(cairn_own){2, .ground = 1});
    cairn_ack_write(&out, 7);
    cairn_ping_write(&out, 7);
    cairn_command_message_write(&out, 7, map);
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
    cairn_buffer_clear(&out);
    cairn_reply_write(&out, 7, 60, map);
    cairn_refusal_write(&out, 8, 60, &refusal);
    cairn_events_message_write(&out, 60, 1, map, 1);
    cairn_error_message_write(&out, &refusal);
    cairn_fuzz_sample_stream(&out, CAIRN_ENCODING_PACKED, 2);
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&out));
    cairn_buffer_free(&out);
}

static bool read_message(cairn_message *message, cairn_error *error)
{
    uint64_t number = 0;
    switch (message->type) {
    case CAIRN_MESSAGE_HELLO:
        return cairn_hello_read(message, &(cairn_hello){0}, error);
    case CAIRN_MESSAGE_WELCOME:
        return cairn_welcome_read(message, &(cairn_welcome){0}, error);
    case CAIRN_MESSAGE_STATE:
        return cairn_state_header_read(message, &(cairn_state_header){0}, error);
    case CAIRN_MESSAGE_ACK:
        return cairn_ack_read(message, &number, error);
    case CAIRN_MESSAGE_COMMAND:
        return cairn_command_message_read(message, &number, &(msgpack_object){0}, error);
    case CAIRN_MESSAGE_REPLY:
        return cairn_reply_read(message, &(cairn_reply){0}, error);
    case CAIRN_MESSAGE_EVENTS:
        return cairn_events_message_read(message, &(cairn_events_message){0}, error);
    case CAIRN_MESSAGE_PING:
    case CAIRN_MESSAGE_PONG:
        return cairn_stamp_read(message, &number, error);
    case CAIRN_MESSAGE_INPUT:
        return cairn_input_read(message, &(cairn_input){0}, &(cairn_text){0}, error);
    case CAIRN_MESSAGE_OWN:
        return cairn_own_read(message, &(cairn_own){0}, error);
    case CAIRN_MESSAGE_ERROR:
        cairn_error_message_read(message, error);
        return true;
    default:
        return true;
    }
}

static void read_payload(cairn_bytes payload)
{
    cairn_message message;
    cairn_error error = {0};
    if (!cairn_message_parse(payload, LIMITS, &message, &error)) {
        cairn_fuzz_check_error(&error);
        return;
    }
    cairn_buffer json = {0};
    cairn_json_write(&json, &message.document.root, CAIRN_JSON_INDENTED);
    cairn_buffer_free(&json);
    if (!read_message(&message, &error)) {
        cairn_fuzz_check_error(&error);
    }
    cairn_message_free(&message);
}

void cairn_fuzz_one(cairn_bytes input)
{
    read_payload(input);
    const size_t read_size = 1 + input.size % 97;
    cairn_frame_reader reader = {0};
    cairn_frame_status status = CAIRN_FRAME_WAITING;
    for (size_t at = 0; at < input.size && status != CAIRN_FRAME_FAILED; at += read_size) {
        const size_t left = input.size - at;
        cairn_bytes read = {input.data + at, left < read_size ? left : read_size};
        cairn_bytes payload;
        cairn_error error;
        while ((status = cairn_frame_next(&reader, &read, LIMITS.max_size, &payload, &error)) ==
               CAIRN_FRAME_READY) {
            read_payload(payload);
        }
    }
    cairn_frame_reader_free(&reader);
}
