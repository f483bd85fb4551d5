#include "proto/stream/message.h"

#include "common/containers/array.h"
#include "proto/json/json.h"
#include "proto/stream/frame.h"
#include "proto/stream/play.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* One message at a time, from its writer to its reader. */
typedef struct wire {
    cairn_buffer out;
    cairn_buffer payload;
    cairn_message message;
    cairn_error error;
} wire;

static void free_wire(wire *w)
{
    cairn_message_free(&w->message);
    cairn_buffer_free(&w->out);
    cairn_buffer_free(&w->payload);
}

static bool receive_json(wire *w, const char *json)
{
    free_wire(w);
    cr_assert(cairn_json_to_msgpack(&w->payload, (cairn_bytes){(const uint8_t *)json, strlen(json)},
                                    &w->error));
    return cairn_message_parse(cairn_buffer_bytes(&w->payload), CAIRN_DOCUMENT_ANY_SIZE,
                               &w->message, &w->error);
}

static void assert_json(const msgpack_object *value, const char *expected)
{
    cairn_buffer text = {0};
    cairn_json_write(&text, value, CAIRN_JSON_ONE_LINE);
    for (size_t i = 0; i < text.size; i++) {
        text.data[i] = text.data[i] == '"' ? '\'' : text.data[i];
    }
    cr_assert_str_eq(cairn_buffer_text(&text), expected);
    cairn_buffer_free(&text);
}

/* `expected` is JSON with single quotes. */
static cairn_message *receive(wire *w, cairn_message_type type, const char *expected)
{
    cairn_message_free(&w->message);
    cairn_bytes input = cairn_buffer_bytes(&w->out);
    cairn_bytes payload;
    cr_assert_eq(cairn_frame_next(&(cairn_frame_reader){0}, &input, SIZE_MAX, &payload, &w->error),
                 CAIRN_FRAME_READY);
    cr_assert_eq(input.size, 0);
    cr_assert(cairn_message_parse(payload, CAIRN_DOCUMENT_ANY_SIZE, &w->message, &w->error));
    cr_assert_eq(w->message.type, type);
    assert_json(&w->message.document.root, expected);
    cairn_buffer_clear(&w->out);
    return &w->message;
}

Test(message, needs_a_type_but_it_may_be_a_later_versions)
{
    wire w = {0};
    cr_assert_not(receive_json(&w, "[1, 2]"));
    cr_assert_not(receive_json(&w, "{\"type\": 3}"));
    cr_assert_eq(w.error.code, CAIRN_ERROR_BAD_REQUEST);
    cr_assert(receive_json(&w, "{\"type\": \"region\"}"));
    cr_assert_eq(w.message.type, CAIRN_MESSAGE_UNKNOWN);
    free_wire(&w);
}

Test(message, hello_comes_back)
{
    wire w = {0};
    cairn_hello hello = {1, CAIRN_ENCODING_PACKED, 7.5, cairn_text_of("key")};
    cairn_hello_write(&w.out, &hello);
    receive(&w, CAIRN_MESSAGE_HELLO,
            "{'type': 'hello', 'version': 1, 'encoding': 'packed', 'rate': 7.5, 'token': 'key'}");
    cr_assert(cairn_hello_read(&w.message, &hello, &w.error));
    cr_assert(hello.encoding == CAIRN_ENCODING_PACKED && hello.rate == 7.5);
    cr_assert(cairn_text_equals(hello.token, "key"));
    free_wire(&w);
}

Test(message, a_newer_hello_gets_our_version_and_its_extras_are_ignored)
{
    wire w = {0};
    cairn_hello hello;
    cr_assert(receive_json(&w, "{\"type\": \"hello\", \"version\": 4294967296, \"region\": [1], "
                               "\"rate\": null, \"token\": null}"));
    cr_assert(cairn_hello_read(&w.message, &hello, &w.error));
    cr_assert_eq(hello.version, CAIRN_PROTOCOL_VERSION);
    cr_assert(hello.encoding == CAIRN_ENCODING_PLAIN && hello.rate == 0 && hello.token.size == 0);
    free_wire(&w);
}

Test(message, whole_floats_and_words_in_any_case_are_understood)
{
    wire w = {0};
    cairn_hello hello;
    uint64_t number = 0;
    msgpack_object command;
    cr_assert(
        receive_json(&w, "{\"type\": \"Hello\", \"version\": 1.0, \"encoding\": \" PACKED\"}"));
    cr_assert(w.message.type == CAIRN_MESSAGE_HELLO &&
              cairn_hello_read(&w.message, &hello, &w.error));
    cr_assert(hello.version == 1 && hello.encoding == CAIRN_ENCODING_PACKED);
    cr_assert(receive_json(&w, "{\"type\": \"command\", \"request\": 1798176162871.0}"));
    cr_assert(cairn_command_message_read(&w.message, &number, &command, &w.error) &&
              number == 1798176162871);
    cr_assert(receive_json(&w, "{\"type\": \"ack\", \"seq\": 7.0, \"stamp\": 1e19}"));
    cr_assert(cairn_ack_read(&w.message, &number, &w.error) && number == 7);
    cr_assert(cairn_stamp_read(&w.message, &number, &w.error) && number == 10000000000000000000U);
    cr_assert(receive_json(&w, "{\"type\": \"ack\", \"seq\": 7.5, \"stamp\": 2e19}"));
    cr_assert_not(cairn_ack_read(&w.message, &number, &w.error));
    cr_assert_not(cairn_stamp_read(&w.message, &number, &w.error));
    free_wire(&w);
}

Test(message, a_bad_hello_is_refused_by_key)
{
    static const struct {
        const char *keys;
        cairn_error_code code;
        const char *words;
    } CASES[] = {
        {"", CAIRN_ERROR_BAD_REQUEST, "\"version\" must be"},
        {"\"version\": -1", CAIRN_ERROR_BAD_REQUEST, "a negative integer"},
        {"\"version\": 0", CAIRN_ERROR_UNSUPPORTED, "version 0"},
        {"\"version\": 1, \"encoding\": \"zip\"", CAIRN_ERROR_UNSUPPORTED, "\"zip\""},
        {"\"version\": 1, \"encoding\": 1", CAIRN_ERROR_BAD_REQUEST, "\"encoding\""},
        {"\"version\": 1, \"rate\": 0", CAIRN_ERROR_BAD_REQUEST, "\"rate\""},
        {"\"version\": 1, \"token\": 5", CAIRN_ERROR_BAD_REQUEST, "\"token\""},
    };
    wire w = {0};
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        char json[100];
        snprintf(json, sizeof json, "{\"type\": \"hello\", %s}", CASES[i].keys);
        cr_assert(receive_json(&w, json));
        cr_assert_not(cairn_hello_read(&w.message, &(cairn_hello){0}, &w.error), "%s", json);
        cr_assert_eq(w.error.code, CASES[i].code, "%s", json);
        cr_assert(strstr(w.error.message, CASES[i].words), "%s", w.error.message);
    }
    free_wire(&w);
}

Test(message, welcome_comes_back)
{
    wire w = {0};
    const uint32_t features = CAIRN_FEATURE_PACKED | CAIRN_FEATURE_RELAY;
    cairn_welcome welcome = {1,        CAIRN_ENCODING_PLAIN,      60, 30, true, 4, 99,
                             features, .role = CAIRN_ROLE_CONTROL};
    cairn_welcome_write(&w.out, &welcome, &(cairn_named_limit){"bodies", 5}, 1);
    receive(&w, CAIRN_MESSAGE_WELCOME,
            "{'type': 'welcome', 'version': 1, 'encoding': 'plain', 'tick_rate': 60, 'rate': 30, "
            "'can_command': true, 'role': 'control', 'client': 4, 'epoch': 99, 'features': "
            "['packed', 'relay'], "
            "'limits': {'bodies': 5}}");
    cr_assert(cairn_welcome_read(&w.message, &welcome, &w.error));
    cr_assert(welcome.tick_rate == 60 && welcome.rate == 30 && welcome.can_command);
    cr_assert(welcome.client == 4 && welcome.epoch == 99 && welcome.features == features);

    cr_assert(receive_json(&w, "{\"type\": \"welcome\", \"version\": 2}"));
    cr_assert_not(cairn_welcome_read(&w.message, &welcome, &w.error));
    cr_assert_eq(w.error.code, CAIRN_ERROR_UNSUPPORTED);
    free_wire(&w);
}

Test(message, a_player_is_named_in_hello_and_welcome)
{
    wire w = {0};
    cairn_hello hello = {.version = 1, .player = cairn_text_of("Zoë")};
    cairn_hello_write(&w.out, &hello);
    receive(&w, CAIRN_MESSAGE_HELLO,
            "{'type': 'hello', 'version': 1, 'encoding': 'plain', 'player': 'Zoë'}");
    cr_assert(cairn_hello_read(&w.message, &hello, &w.error));
    cr_assert(cairn_text_equals(hello.player, "Zoë"));

    cr_assert(receive_json(&w, "{\"type\": \"hello\", \"version\": 1, \"player\": \"a\\nb\"}"));
    cr_assert_not(cairn_hello_read(&w.message, &hello, &w.error));

    cairn_welcome welcome;
    cr_assert(
        receive_json(&w, "{\"type\": \"welcome\", \"version\": 1, \"tick_rate\": 60, \"rate\": 30, "
                         "\"role\": \"play\", \"player\": \"ann\", \"avatar\": 7}"));
    cr_assert(cairn_welcome_read(&w.message, &welcome, &w.error));
    cr_assert(welcome.role == CAIRN_ROLE_PLAY && welcome.avatar == 7);
    cr_assert_str_eq(welcome.player, "ann");
    free_wire(&w);
}

Test(message, input_comes_back)
{
    wire w = {0};
    cairn_text name;
    cairn_input input = {5, 9, {1, 0, -0.5f}, 0.25f, .has_facing = true, .jump = true};
    cairn_input_write(&w.out, &input);
    receive(&w, CAIRN_MESSAGE_INPUT,
            "{'type': 'input', 'seq': 5, 'direction': [1, 0, -0.5], 'jump': true, 'facing': 0.25, "
            "'body': 9}");
    cr_assert(cairn_input_read(&w.message, &input, &name, &w.error));
    cr_assert(input.seq == 5 && input.body == 9 && input.jump && input.facing == 0.25f);

    static const char *const BAD[][2] = {
        {"\"seq\": 0, \"direction\": [0, 0, 0]", "\"seq\""},
        {"\"seq\": 1", "\"direction\""},
        {"\"seq\": 1, \"direction\": [0, 0, 1e39]", "\"direction\""},
        {"\"seq\": 1, \"direction\": [0, 0, 0], \"facing\": 1e39", "\"facing\""},
        {"\"seq\": 1, \"direction\": [0, 0, 0], \"jump\": 1", "\"jump\""},
        {"\"seq\": 1, \"direction\": [0, 0, 0], \"body\": -1", "\"body\""},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(BAD); i++) {
        char json[128];
        snprintf(json, sizeof json, "{\"type\": \"input\", %s}", BAD[i][0]);
        cr_assert(receive_json(&w, json));
        cr_assert_not(cairn_input_read(&w.message, &input, &name, &w.error), "%s", json);
        cr_assert(strstr(w.error.message, BAD[i][1]), "%s", w.error.message);
    }
    free_wire(&w);
}

Test(message, own_comes_back_exactly)
{
    wire w = {0};
    const cairn_pose pose = {{0.1, 2, 3}, CAIRN_QUAT_IDENTITY};
    cairn_own own = {7, 99, 120, {40, 2, -2}, pose, {5, 0, 0}, 1, .ground = 3, .ground_pose = pose};
    own.gravity.y = -8;
    own.ground_normal.y = 1;
    cairn_own_write(&w.out, &own);
    receive(
        &w, CAIRN_MESSAGE_OWN,
        "{'type': 'own', 'body': 7, 'seq': 40, 'repeats': 2, 'buffered': -2, 'epoch': 99, "
        "'tick': 120, 'position': [0.1, 2, 3], 'rotation': [0, 0, 0, 1], 'velocity': [5, 0, 0], "
        "'teleports': 1, 'ground': 3, 'ground_position': [0.1, 2, 3], "
        "'ground_rotation': [0, 0, 0, 1], 'ground_normal': [0, 1, 0], 'gravity': [0, -8, 0]}");
    cr_assert(cairn_own_read(&w.message, &own, &w.error));
    cr_assert(own.gravity.y == -8 && own.ground_normal.y == 1 && vec3_is_zero(own.ground_velocity));
    cr_assert(own.inputs.seq == 40 && own.inputs.repeats == 2 && own.inputs.buffered == -2);
    cr_assert(own.pose.position.x == 0.1 && own.ground == 3 && own.ground_pose.position.x == 0.1);
    cr_assert(own.teleports == 1 && own.velocity.x == 5 && own.tick == 120 && own.epoch == 99);
    free_wire(&w);
}

Test(message, acks_pings_and_events_come_back)
{
    wire w = {0};
    uint64_t number = 0;
    cairn_ack_write(&w.out, 70000);
    receive(&w, CAIRN_MESSAGE_ACK, "{'type': 'ack', 'seq': 70000}");
    cr_assert(cairn_ack_read(&w.message, &number, &w.error) && number == 70000);

    cairn_ping_write(&w.out, 5);
    receive(&w, CAIRN_MESSAGE_PING, "{'type': 'ping', 'stamp': 5}");
    cr_assert(cairn_stamp_read(&w.message, &number, &w.error) && number == 5);
    cairn_pong_write(&w.out, 5);
    receive(&w, CAIRN_MESSAGE_PONG, "{'type': 'pong', 'stamp': 5}");

    cairn_events_message events;
    cairn_events_message_write(&w.out, 9, 3, BYTES("\x80\x80"), 2);
    receive(&w, CAIRN_MESSAGE_EVENTS,
            "{'type': 'events', 'tick': 9, 'lost': 3, 'events': [{}, {}]}");
    cr_assert(cairn_events_message_read(&w.message, &events, &w.error));
    cr_assert(events.tick == 9 && events.lost == 3 && cairn_value_length(events.items) == 2);
    free_wire(&w);
}

Test(message, a_command_loses_its_envelope_and_keeps_its_order)
{
    wire w = {0};
    uint64_t request = 0;
    msgpack_object command;
    cairn_command_message_write(&w.out, 7, BYTES("\x81\xa2op\xa5reset"));
    receive(&w, CAIRN_MESSAGE_COMMAND, "{'type': 'command', 'request': 7, 'op': 'reset'}");

    cr_assert(receive_json(&w, "{\"op\": \"wake\", \"request\": 8, \"body\": 2, "
                               "\"type\": \"command\", \"x\": 1}"));
    cr_assert(cairn_command_message_read(&w.message, &request, &command, &w.error));
    cr_assert_eq(request, 8);
    assert_json(&command, "{'op': 'wake', 'body': 2, 'x': 1}");

    cairn_command_message_write(&w.out, 9, BYTES("\x90"));
    cr_assert(w.out.failed);
    free_wire(&w);
}

Test(message, replies_and_refusals_come_back)
{
    wire w = {0};
    cairn_reply reply;
    cairn_reply_write(&w.out, 7, 60, (cairn_bytes){0});
    receive(&w, CAIRN_MESSAGE_REPLY,
            "{'type': 'reply', 'request': 7, 'ok': true, 'tick': 60, 'result': {}}");
    cr_assert(cairn_reply_read(&w.message, &reply, &w.error));
    cr_assert(reply.ok && reply.request == 7 && reply.tick == 60 && reply.result);

    cairn_refusal_write(&w.out, 8, 61, &(cairn_error){CAIRN_ERROR_NOT_FOUND, "no body"});
    receive(&w, CAIRN_MESSAGE_REPLY,
            "{'type': 'reply', 'request': 8, 'ok': false, 'tick': 61, "
            "'error': {'code': 'not_found', 'message': 'no body'}}");
    cr_assert(cairn_reply_read(&w.message, &reply, &w.error));
    cr_assert(!reply.ok && reply.refusal.code == CAIRN_ERROR_NOT_FOUND);
    cr_assert_str_eq(reply.refusal.message, "no body");
    free_wire(&w);
}

Test(message, an_errors_words_are_safe_to_send_and_to_print)
{
    wire w = {0};
    cairn_error_message_write(&w.out, &(cairn_error){CAIRN_ERROR_LIMIT, "bad \xff byte"});
    receive(&w, CAIRN_MESSAGE_ERROR, "{'type': 'error', 'code': 'limit', 'message': 'bad ? byte'}");

    cr_assert(receive_json(&w, "{\"type\": \"error\", \"code\": \"later\", "
                               "\"message\": \"a\\nb\\u001b[2J\"}"));
    cairn_error_message_read(&w.message, &w.error);
    cr_assert_eq(w.error.code, CAIRN_ERROR_UNSUPPORTED);
    cr_assert_str_eq(w.error.message, "a b [2J");
    free_wire(&w);
}
