/* A server that breaks the protocol costs the connection, and nothing else. */
#include "common/math/random.h"
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

#include <sys/socket.h>

#define SMALL ((cairn_client_options){.memory_limit = 1 << 20})
#define BYTES(text) ((cairn_bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define NEXT "{'type': 'state', 'seq': 99, 'tick': 62, "
#define SHAPED(shape)                                                                              \
    NEXT "'added': [{'id': 2, 'shape': " shape "}], 'bodies': [[2, 0, 0, 0, 0, 0, 0, 1, 0]]}"
#define NESTED(shape) "{'type': 'compound', 'children': [{'shape': " shape "}]}"
#define NESTED_THRICE(shape) NESTED(NESTED(NESTED(shape)))

static void open_with_ball(cairn_mock *mock)
{
    cairn_mock_open_welcomed(mock, SMALL);
    cairn_mock_send_ball(mock, 60, 1);
}

/* The display stands, and the next connection works. */
static void assert_recovers(cairn_mock *mock)
{
    const cairn_client_frame *frame = cairn_client_sample(mock->client);
    cr_assert(frame->body_count == 1 && frame->bodies[0].position.x == 1);
    cairn_mock_accept_retry(mock);
    cairn_mock_welcome(mock);
    cairn_mock_send_ball(mock, 120, 2);
    frame = cairn_client_sample(mock->client);
    cr_assert(frame->body_count == 1 && frame->bodies[0].position.x == 2);
    cairn_mock_close(mock);
}

Test(bad_server, another_kind_of_server_is_named_as_such)
{
    const cairn_bytes greetings[] = {BYTES("HTTP/1.1 400 Bad Request\r\n\r\n"),
                                     BYTES("SSH-2.0-server\r\n"), BYTES("\0\0\0\1\xc0")};
    for (size_t i = 0; i < CAIRN_COUNT_OF(greetings); i++) {
        cairn_mock mock;
        cairn_mock_open(&mock, SMALL);
        cairn_mock_accept(&mock);
        cairn_buffer_append(&mock.out, greetings[i].data, greetings[i].size);
        cairn_mock_deliver(&mock);
        cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_BAD_STREAM,
                           "not a Cairn server");
        cairn_mock_close(&mock);
    }
}

Test(bad_server, a_senseless_welcome_is_not_accepted)
{
    const char *const welcomes[] = {"'version': 2, 'tick_rate': 60, 'rate': 30",
                                    "'version': 1, 'tick_rate': 0, 'rate': 30",
                                    "'version': 1, 'tick_rate': 60, 'rate': 1e-300",
                                    "'version': 1, 'tick_rate': 1e300, 'rate': 30"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(welcomes); i++) {
        cairn_mock mock;
        cairn_mock_open(&mock, SMALL);
        cairn_mock_accept(&mock);
        cairn_mock_send(&mock, "{'type': 'welcome', %s}", welcomes[i]);
        cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_BAD_STREAM, "");
        cairn_mock_close(&mock);
    }
}

Test(bad_server, malformed_bytes_end_the_connection)
{
    const cairn_bytes frames[] = {
        BYTES("\xff\xff\xff\xff"),
        BYTES("\0\0\0\0"),
        BYTES("\0\0\0\1\xc1"),
        BYTES("\0\0\0\5\xdd\xff\xff\xff\xff"),
        BYTES("\0\0\0\x0f\xdd\x10\0\0\0\xdd\x10\0\0\0\xdd\x10\0\0\0"),
        BYTES("\0\0\0\x08\x81\xa4type\xa1\xff"),
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(frames); i++) {
        cairn_mock mock;
        open_with_ball(&mock);
        cairn_buffer_append(&mock.out, frames[i].data, frames[i].size);
        cairn_mock_deliver(&mock);
        cairn_assert_has(cairn_mock_info(&mock)->reason, "cannot follow the stream");
        assert_recovers(&mock);
    }
}

Test(bad_server, a_senseless_message_ends_the_connection_with_its_cause)
{
    const char *const cases[][2] = {
        {"{'type': 'welcome', 'version': 1, 'tick_rate': 60, 'rate': 30}", "out of turn"},
        {"{'type': 'reply', 'request': 5, 'ok': true, 'tick': 0, 'result': {}}", "out of turn"},
        {"{'type': 'state', 'seq': 99, 'tick': 59}", "cannot follow tick"},
        {"{'type': 'state', 'seq': 99, 'tick': 9000000000000000000}", "absurd"},
        {NEXT "'bodies': [[2, 0, 0, 0, 0, 0, 0, 1, 0]]}", "never added"},
        {NEXT "'bodies': [[1, 1e300, 0, 0, 0, 0, 0, 1, 0]]}", "a row"},
        {NEXT "'bodies': [[1, 0, 0, 0, 0, 0, 0, 0, 0]]}", "a row"},
        {NEXT "'hash': 1}", "does not match its hash"},
        {SHAPED("{'type': 'sphere', 'radius': -1}"), "body 2: shape: has a size below 0"},
        {SHAPED("{'type': 'box', 'size': [1, 1e30, 1]}"), "reaches beyond"},
        {SHAPED("{'type': 'mesh', 'vertices': [[0, 0, 0]], 'triangles': [[0, 0, 1]]}"),
         "shape.triangles[0]: "},
        {SHAPED("{'type': 'compound', 'children': [{'rotation': [0, 0, 0, 0]}]}"),
         "shape.children[0].rotation: "},
        {SHAPED(NESTED_THRICE(NESTED_THRICE(NESTED_THRICE("1")))), "deeper than the limit of 8"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_mock mock;
        open_with_ball(&mock);
        cairn_mock_send(&mock, "%s", cases[i][0]);
        cairn_assert_has(cairn_mock_info(&mock)->reason, cases[i][1]);
        assert_recovers(&mock);
    }
}

Test(bad_server, what_a_later_server_may_add_is_passed_over)
{
    cairn_mock mock;
    open_with_ball(&mock);
    cairn_mock_send(&mock, "{'type': 'weather', 'rain': true}");
    cairn_mock_send(&mock, NEXT "'wind': 3, 'added': [{'id': 2, 'shape': {'type': 'torus'}}],"
                                " 'bodies': [[2, 0, 0, 0, 0, 0, 0, 1, 65]]}");
    cairn_client_set_interpolation(mock.client, CAIRN_CLIENT_NEWEST);
    cairn_client_sample(mock.client);
    const cairn_client_body *body = cairn_client_find(mock.client, 2);
    cr_assert(body && body->asleep);
    cr_assert_eq(body->definition->shape->type, CAIRN_CLIENT_SHAPE_UNKNOWN);
    cairn_mock_close(&mock);
}

Test(bad_server, the_servers_words_cannot_drive_a_terminal)
{
    cairn_mock mock;
    open_with_ball(&mock);
    cairn_mock_send(&mock, "{'type': 'error', 'code': 'limit', 'message': 'a\\u001b[2J\\nb'}");
    const char *reason = cairn_mock_info(&mock)->reason;
    cairn_assert_has(reason, "disconnected by");
    cr_assert_null(strpbrk(reason, "\033\n"));
    cairn_mock_close(&mock);
}

Test(bad_server, a_world_beyond_the_memory_limit_is_refused)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, SMALL);
    cairn_model_world world = {.count = 5000};
    cairn_model_world_start(&world);
    cairn_model_world_join(&world, &mock.out);
    cairn_mock_deliver(&mock);
    cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_LIMIT, "bodies");
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);
}

Test(bad_server, states_that_nobody_takes_are_merged)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, SMALL);
    cairn_model_world world = {.count = 100};
    cairn_model_world_start(&world);
    cairn_model_world_join(&world, &mock.out);
    for (int i = 0; i < 200; i++) {
        cairn_model_world_step(&world, 2, 0, &mock.out);
    }
    cairn_mock_deliver(&mock);
    int kept = 0;
    double x = 0;
    for (const cairn_client_frame *frame; (frame = cairn_client_next_state(mock.client)); kept++) {
        cr_assert_eq(frame->body_count, 100);
        x = frame->bodies[0].position.x;
    }
    cr_assert_lt(kept, 20);
    cr_assert_float_eq(x, 400 / 60.0, 0.001);
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);
}

Test(bad_server, a_server_that_does_not_read_cannot_make_commands_pile_up)
{
    cairn_mock mock;
    open_with_ball(&mock);
    int taken = 0;
    while (taken <= 65536 && cairn_client_wake(mock.client, 1, NULL) == CAIRN_CLIENT_OK) {
        taken++;
    }
    cr_assert_eq(taken, 65536);
    cr_assert_eq(cairn_client_wake(mock.client, 1, NULL), CAIRN_CLIENT_LIMIT);
    cairn_mock_close(&mock);
}

Test(bad_server, a_flood_leaves_the_caller_time_to_draw)
{
    cairn_mock mock;
    open_with_ball(&mock);
    const uint64_t before = cairn_mock_info(&mock)->bytes_received;
    const cairn_bytes chatter = BYTES("\0\0\0\x08\x81\xa4type\xa1?");
    for (int i = 0; i < 4000; i++) {
        cairn_buffer_append(&mock.out, chatter.data, chatter.size);
    }
    cr_assert_gt(send(mock.peer, mock.out.data, mock.out.size, 0), 0);
    mock.reading_cost = 0.1;
    cr_assert_eq(cairn_client_poll(mock.client), CAIRN_CLIENT_CONNECTED);
    cr_assert_lt(cairn_mock_info(&mock)->bytes_received - before, mock.out.size);
    cairn_mock_close(&mock);
}

static void assert_finite(const cairn_client_frame *frame)
{
    bool finite = isfinite(frame->time);
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        finite &= isfinite(body->position.x + body->position.y + body->position.z) &&
                  isfinite(body->rotation.w) && body->definition->shape;
    }
    cr_assert(finite);
}

Test(bad_server, random_damage_to_a_packed_stream_leaves_every_frame_sound)
{
    int noticed = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        cairn_random random = {seed};
        cairn_mock mock;
        cairn_mock_open_welcomed(&mock, SMALL);
        cairn_model_world world = {.count = 8};
        cairn_model_world_start(&world);
        cairn_model_world_join(&world, &mock.out);
        for (int i = 0; i < 40; i++) {
            cairn_model_world_step(&world, 2, i / 30.0, &mock.out);
        }
        mock.out.data[cairn_random_below(&random, (uint32_t)mock.out.size)] ^=
            (uint8_t)(1 + cairn_random_below(&random, 255));
        cairn_mock_deliver(&mock);
        noticed += cairn_mock_info(&mock)->code != CAIRN_CLIENT_OK;
        for (int i = 0; i < 20; i++) {
            mock.now += 0.02;
            assert_finite(cairn_client_sample(mock.client));
        }
        cairn_model_world_free(&world);
        cairn_mock_close(&mock);
    }
    cr_assert_gt(noticed, 100);
}
