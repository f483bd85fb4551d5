#include "tests/client/lib/model/mock.h"

#include "proto/json/json.h"
#include "tests/support/wait.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static double read_clock(void *context)
{
    cairn_mock *mock = context;
    mock->now += mock->reading_cost;
    return mock->now;
}

static void swap_quotes(cairn_buffer *text, uint8_t from, uint8_t to)
{
    for (size_t i = 0; i < text->size; i++) {
        text->data[i] = text->data[i] == from ? to : text->data[i];
    }
}

void cairn_mock_pack(const char *json, cairn_buffer *out)
{
    cairn_buffer text = {0};
    cairn_buffer_append_text(&text, json);
    swap_quotes(&text, '\'', '"');
    cairn_error error;
    if (!cairn_json_to_msgpack(out, cairn_buffer_bytes(&text), &error)) {
        cairn_test_abort("%s in %s", error.message, json);
    }
    cairn_buffer_free(&text);
}

/* False unless the client is there, and in conversation. */
static bool run_client(cairn_mock *mock)
{
    if (mock->loop) {
        uv_run(mock->loop, UV_RUN_NOWAIT);
    } else {
        cairn_client_poll(mock->client);
    }
    return mock->client && cairn_mock_info(mock)->state <= CAIRN_CLIENT_CONNECTED;
}

void cairn_mock_open(cairn_mock *mock, cairn_client_options options)
{
    *mock = (cairn_mock){.now = 1000, .peer = -1, .loop = options.loop};
    mock->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof own;
    if (mock->listener < 0 || bind(mock->listener, (struct sockaddr *)&own, size) != 0 ||
        listen(mock->listener, 8) != 0 ||
        getsockname(mock->listener, (struct sockaddr *)&own, &size) != 0) {
        cairn_test_abort("cannot listen on loopback");
    }
    snprintf(mock->address, sizeof mock->address, "%s:%d",
             options.server ? options.server : "127.0.0.1", ntohs(own.sin_port));
    options.struct_size = sizeof options;
    options.server = mock->address;
    options.clock = read_clock;
    options.user = mock;
    mock->client = cairn_client_connect(&options);
}

static void drop_peer(cairn_mock *mock)
{
    if (mock->peer >= 0) {
        close(mock->peer);
    }
    mock->peer = -1;
    cairn_buffer_clear(&mock->inbox);
}

void cairn_mock_close(cairn_mock *mock)
{
    cairn_client_destroy(mock->client);
    drop_peer(mock);
    close(mock->listener);
    cairn_buffer_free(&mock->inbox);
    cairn_buffer_free(&mock->out);
    cairn_buffer_free(&mock->heard);
}

static bool try_accept(cairn_mock *mock)
{
    run_client(mock);
    mock->peer = accept4(mock->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    return mock->peer >= 0;
}

const char *cairn_mock_accept(cairn_mock *mock)
{
    drop_peer(mock);
    CAIRN_AWAIT(try_accept(mock));
    setsockopt(mock->peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return cairn_mock_expect(mock, "hello");
}

void cairn_mock_accept_retry(cairn_mock *mock)
{
    mock->now += cairn_mock_info(mock)->retry_in + 1e-6;
    cairn_mock_accept(mock);
}

void cairn_mock_hang_up(cairn_mock *mock)
{
    drop_peer(mock);
    CAIRN_AWAIT(!run_client(mock));
}

static bool try_deliver(cairn_mock *mock, uint64_t total)
{
    const ssize_t sent = send(mock->peer, mock->out.data, mock->out.size, MSG_NOSIGNAL);
    cairn_buffer_consume(&mock->out, sent > 0 ? (size_t)sent : 0);
    const uint64_t before = cairn_mock_info(mock)->bytes_received;
    const bool goes_on = run_client(mock);
    if (!mock->client) {
        return true;
    }
    const uint64_t received = cairn_mock_info(mock)->bytes_received;
    return received >= total || (!goes_on && received > before);
}

void cairn_mock_deliver(cairn_mock *mock)
{
    const uint64_t total = cairn_mock_info(mock)->bytes_received + mock->out.size;
    CAIRN_AWAIT(try_deliver(mock, total));
    cairn_buffer_clear(&mock->out);
}

void cairn_mock_send(cairn_mock *mock, const char *format, ...)
{
    char json[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    const size_t start = cairn_frame_begin(&mock->out);
    cairn_mock_pack(json, &mock->out);
    cairn_frame_end(&mock->out, start);
    cairn_mock_deliver(mock);
}

void cairn_mock_welcome(cairn_mock *mock)
{
    cairn_mock_send(mock, "{'type': 'welcome', 'version': 1, 'tick_rate': 60, 'rate': 30,"
                          " 'can_command': true, 'client': 7, 'epoch': 1, 'features': ['ping']}");
}

void cairn_mock_open_welcomed(cairn_mock *mock, cairn_client_options options)
{
    cairn_mock_open(mock, options);
    cairn_mock_accept(mock);
    cairn_mock_welcome(mock);
}

void cairn_mock_send_ball(cairn_mock *mock, int tick, double x)
{
    cairn_mock_send(mock,
                    "{'type': 'state', 'seq': %d, 'tick': %d, 'epoch': 1, 'full': true, 'added':"
                    " [{'id': 1, 'name': 'ball', 'shape': {'type': 'sphere', 'radius': 1}}],"
                    " 'bodies': [[1, %g, 0, 0, 0, 0, 0, 1, 0]]}",
                    tick + 1, tick, x);
}

/* Moves the first whole message of the inbox into `heard`. */
static bool take_message(cairn_mock *mock)
{
    cairn_frame_reader reader = {0};
    cairn_bytes rest = cairn_buffer_bytes(&mock->inbox);
    cairn_bytes payload;
    cairn_error error;
    const bool is_whole =
        cairn_frame_next(&reader, &rest, SIZE_MAX, &payload, &error) == CAIRN_FRAME_READY;
    if (is_whole) {
        cairn_buffer_clear(&mock->heard);
        cairn_json_write_packed(&mock->heard, payload, CAIRN_JSON_ONE_LINE);
        swap_quotes(&mock->heard, '"', '\'');
        cairn_buffer_consume(&mock->inbox, mock->inbox.size - rest.size);
    }
    cairn_frame_reader_free(&reader);
    return is_whole;
}

static bool try_hear(cairn_mock *mock, const char *mark)
{
    run_client(mock);
    uint8_t bytes[4096];
    const ssize_t size = recv(mock->peer, bytes, sizeof bytes, 0);
    cairn_buffer_append(&mock->inbox, bytes, size > 0 ? (size_t)size : 0);
    while (take_message(mock)) {
        if (strstr(cairn_buffer_text(&mock->heard), mark)) {
            return true;
        }
    }
    return false;
}

const char *cairn_mock_expect(cairn_mock *mock, const char *type)
{
    char mark[64];
    snprintf(mark, sizeof mark, "'type': '%s'", type);
    CAIRN_AWAIT(try_hear(mock, mark));
    return cairn_buffer_text(&mock->heard);
}
