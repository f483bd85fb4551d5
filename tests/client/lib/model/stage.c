#include "tests/client/lib/model/stage.h"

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
    cairn_stage *stage = context;
    stage->now += stage->reading_cost;
    return stage->now;
}

static void swap_quotes(cairn_buffer *text, uint8_t from, uint8_t to)
{
    for (size_t i = 0; i < text->size; i++) {
        text->data[i] = text->data[i] == from ? to : text->data[i];
    }
}

void cairn_stage_pack(const char *json, cairn_buffer *out)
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
static bool run_client(cairn_stage *stage)
{
    if (stage->loop) {
        uv_run(stage->loop, UV_RUN_NOWAIT);
    } else {
        cairn_client_poll(stage->client);
    }
    return stage->client && cairn_stage_info(stage)->state <= CAIRN_CLIENT_CONNECTED;
}

void cairn_stage_open(cairn_stage *stage, cairn_client_options options)
{
    *stage = (cairn_stage){.now = 1000, .peer = -1, .loop = options.loop};
    stage->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof own;
    if (stage->listener < 0 || bind(stage->listener, (struct sockaddr *)&own, size) != 0 ||
        listen(stage->listener, 8) != 0 ||
        getsockname(stage->listener, (struct sockaddr *)&own, &size) != 0) {
        cairn_test_abort("cannot listen on loopback");
    }
    snprintf(stage->address, sizeof stage->address, "%s:%d",
             options.server ? options.server : "127.0.0.1", ntohs(own.sin_port));
    options.struct_size = sizeof options;
    options.server = stage->address;
    options.clock = read_clock;
    options.user = stage;
    stage->client = cairn_client_connect(&options);
}

static void drop_peer(cairn_stage *stage)
{
    if (stage->peer >= 0) {
        close(stage->peer);
    }
    stage->peer = -1;
    cairn_buffer_clear(&stage->inbox);
}

void cairn_stage_close(cairn_stage *stage)
{
    cairn_client_destroy(stage->client);
    drop_peer(stage);
    close(stage->listener);
    cairn_buffer_free(&stage->inbox);
    cairn_buffer_free(&stage->out);
    cairn_buffer_free(&stage->heard);
}

static bool try_accept(cairn_stage *stage)
{
    run_client(stage);
    stage->peer = accept4(stage->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    return stage->peer >= 0;
}

const char *cairn_stage_accept(cairn_stage *stage)
{
    drop_peer(stage);
    CAIRN_AWAIT(try_accept(stage));
    setsockopt(stage->peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return cairn_stage_hear(stage, "hello");
}

void cairn_stage_accept_retry(cairn_stage *stage)
{
    stage->now += cairn_stage_info(stage)->retry_in + 1e-6;
    cairn_stage_accept(stage);
}

void cairn_stage_hang_up(cairn_stage *stage)
{
    drop_peer(stage);
    CAIRN_AWAIT(!run_client(stage));
}

static bool try_deliver(cairn_stage *stage, uint64_t total)
{
    const ssize_t sent = send(stage->peer, stage->out.data, stage->out.size, MSG_NOSIGNAL);
    cairn_buffer_consume(&stage->out, sent > 0 ? (size_t)sent : 0);
    const uint64_t before = cairn_stage_info(stage)->bytes_received;
    const bool goes_on = run_client(stage);
    if (!stage->client) {
        return true;
    }
    const uint64_t received = cairn_stage_info(stage)->bytes_received;
    return received >= total || (!goes_on && received > before);
}

void cairn_stage_deliver(cairn_stage *stage)
{
    const uint64_t total = cairn_stage_info(stage)->bytes_received + stage->out.size;
    CAIRN_AWAIT(try_deliver(stage, total));
    cairn_buffer_clear(&stage->out);
}

void cairn_stage_say(cairn_stage *stage, const char *format, ...)
{
    char json[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    const size_t start = cairn_frame_begin(&stage->out);
    cairn_stage_pack(json, &stage->out);
    cairn_frame_end(&stage->out, start);
    cairn_stage_deliver(stage);
}

void cairn_stage_welcome(cairn_stage *stage)
{
    cairn_stage_say(stage, "{'type': 'welcome', 'version': 1, 'tick_rate': 60, 'rate': 30,"
                           " 'can_command': true, 'client': 7, 'epoch': 1, 'features': ['ping']}");
}

void cairn_stage_open_welcomed(cairn_stage *stage, cairn_client_options options)
{
    cairn_stage_open(stage, options);
    cairn_stage_accept(stage);
    cairn_stage_welcome(stage);
}

void cairn_stage_say_ball(cairn_stage *stage, int tick, double x)
{
    cairn_stage_say(stage,
                    "{'type': 'state', 'seq': %d, 'tick': %d, 'epoch': 1, 'full': true, 'added':"
                    " [{'id': 1, 'name': 'ball', 'shape': {'type': 'sphere', 'radius': 1}}],"
                    " 'bodies': [[1, %g, 0, 0, 0, 0, 0, 1, 0]]}",
                    tick + 1, tick, x);
}

/* Moves the first whole message of the inbox into `heard`. */
static bool take_message(cairn_stage *stage)
{
    cairn_frame_reader reader = {0};
    cairn_bytes rest = cairn_buffer_bytes(&stage->inbox);
    cairn_bytes payload;
    cairn_error error;
    const bool is_whole =
        cairn_frame_next(&reader, &rest, SIZE_MAX, &payload, &error) == CAIRN_FRAME_READY;
    if (is_whole) {
        cairn_buffer_clear(&stage->heard);
        cairn_json_write_packed(&stage->heard, payload, CAIRN_JSON_ONE_LINE);
        swap_quotes(&stage->heard, '"', '\'');
        cairn_buffer_consume(&stage->inbox, stage->inbox.size - rest.size);
    }
    cairn_frame_reader_free(&reader);
    return is_whole;
}

static bool try_hear(cairn_stage *stage, const char *mark)
{
    run_client(stage);
    uint8_t bytes[4096];
    const ssize_t size = recv(stage->peer, bytes, sizeof bytes, 0);
    cairn_buffer_append(&stage->inbox, bytes, size > 0 ? (size_t)size : 0);
    while (take_message(stage)) {
        if (strstr(cairn_buffer_text(&stage->heard), mark)) {
            return true;
        }
    }
    return false;
}

const char *cairn_stage_hear(cairn_stage *stage, const char *type)
{
    char mark[64];
    snprintf(mark, sizeof mark, "'type': '%s'", type);
    CAIRN_AWAIT(try_hear(stage, mark));
    return cairn_buffer_text(&stage->heard);
}
