/* HTTP and WebSockets on the clients' port. */
#include "tests/e2e/serve/serving.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define BYTES(literal) ((cairn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static const cairn_test_route WEBSOCKET = {.is_websocket = true};

static cairn_wire *join(const cairn_test_process *process)
{
    cairn_wire *wire = cairn_wire_open_by(process->port, WEBSOCKET);
    cairn_wire_greet(wire, NULL);
    return wire;
}

static cairn_test_websocket *websocket_of(const cairn_wire *wire)
{
    return wire->transport.state;
}

Test(web, a_websocket_gets_the_same_large_world_from_a_server_and_a_relay)
{
    cairn_test_process server = START_SERVER(SCENE("field"));
    cairn_test_process relay = START_RELAY("--server", server.address.text);
    cairn_wire *wires[] = {cairn_wire_join(server.port, NULL), join(&server), join(&relay)};
    cairn_wire_do(wires[1], "{\"op\": \"pause\"}");
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        follow_to_pause(wires[i]);
        cr_assert_eq(cairn_decoder_body_count(wires[i]->replica), FIELD_SCENE_BODIES);
        cr_assert(cairn_wire_replicas_match(wires[0], wires[i]));
    }
    cr_assert_eq(metric_of(&server, "cairn_websockets_total"), 1);
    stop_cleanly(&relay);
    while (cairn_wire_next(wires[2])) {
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        cairn_wire_close(wires[i]);
    }
    stop_cleanly(&server);
}

Test(web, fragments_pings_and_a_close_are_answered)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *wire = cairn_wire_open_by(server.port, WEBSOCKET);
    cairn_test_websocket *websocket = websocket_of(wire);
    cairn_test_send_frame(websocket, 0x02, BYTES("\x82\xa4type\xa5hel"));
    cairn_test_send_frame(websocket, 0x89, BYTES("?"));
    cairn_test_send_frame(websocket, 0x80, BYTES("lo\xa7version\x01"));
    cairn_wire_await(wire, CAIRN_MESSAGE_WELCOME);
    cr_assert(websocket->pongs.size == 1 && websocket->pongs.data[0] == '?');

    cairn_wire_command(wire, "{\"op\": \"status\"}");
    cairn_test_send_frame(websocket, 0x88, BYTES("\x0f\xa0"));
    cairn_wire_await(wire, CAIRN_MESSAGE_REPLY);
    while (cairn_wire_next(wire)) {
    }
    cr_assert_eq(websocket->close_code, 4000);
    cr_assert_eq(metric_of(&server, "cairn_clients"), 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

static void expect_dismissal(cairn_wire *wire, const char *code, const char *part, int close_code)
{
    cr_assert(is_dismissed(wire, code, part), "%s", part);
    cr_assert_eq(websocket_of(wire)->close_code, close_code);
    cairn_wire_close(wire);
}

Test(web, a_websocket_meets_the_same_limits_and_is_told_in_its_own_frames)
{
    static const uint8_t FRAGMENT[50 * 1000];
    cairn_test_process server =
        START_SERVER(SCENE("column"), "--max-clients=1", "--max-buffered=64K");
    cairn_wire *wire = join(&server);
    expect_dismissal(cairn_wire_open_by(server.port, WEBSOCKET), "limit", "--max-clients", 1008);
    cairn_buffer page = {0};
    cr_assert_eq(cairn_test_http_get(server.port, "/", &page), 503);
    cr_assert(strstr(cairn_buffer_text(&page), "the server is full"));
    cairn_buffer_free(&page);

    cairn_test_send_frame(websocket_of(wire), 0x81, BYTES("{}"));
    expect_dismissal(wire, "bad_request", "must be binary", 1003);

    wire = cairn_wire_open_by(server.port, WEBSOCKET);
    cairn_test_send_frame(websocket_of(wire), 0x02, (cairn_bytes){FRAGMENT, sizeof FRAGMENT});
    expect_dismissal(wire, "limit", "16384", 1009);

    wire = join(&server);
    for (uint8_t i = 0; i < 4; i++) {
        cairn_test_send_frame(websocket_of(wire), i == 0 ? 0x02 : 0x00,
                              (cairn_bytes){FRAGMENT, sizeof FRAGMENT});
    }
    expect_dismissal(wire, "limit", "--max-buffered", 1008);
    CAIRN_AWAIT(metric_of(&server, "cairn_buffered_bytes") == 0);
    stop_cleanly(&server);
}

Test(web, the_page_is_served_but_neither_metrics_nor_foreign_pages)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--allow-origin=https://a.example",
                                             "--allow-origin=https://b.example");
    cairn_buffer page = {0};
    cr_assert_eq(cairn_test_http_get(server.port, "/?player=ann", &page), 200);
    cr_assert(strstr(cairn_buffer_text(&page), "</html>"));
    cr_assert_eq(cairn_test_http_get(server.port, "/metrics", &page), 404);
    static const char *const PAGES[][2] = {
        {"Host: localhost\r\nOrigin: https://a.example", "Key"}, /* let in, but it has none */
        {"Host: localhost\r\nOrigin: https://b.example", "Key"},
        {"Host: localhost\r\nOrigin: https://c.example", "--allow-origin"},
        {"Host: c.example\r\nOrigin: http://c.example", "--control-token-file"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(PAGES); i++) {
        char request[256];
        snprintf(request, sizeof request,
                 "GET /stream HTTP/1.1\r\n%s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                 "Sec-WebSocket-Version: 13\r\n\r\n",
                 PAGES[i][0]);
        cr_assert_eq(cairn_test_http_send(server.port, request, &page), i < 2 ? 400 : 403);
        cr_assert(strstr(cairn_buffer_text(&page), PAGES[i][1]), "%s", cairn_buffer_text(&page));
    }
    cr_assert_eq(refusals_of(&server, "origin"), 2);
    cairn_buffer_free(&page);
    stop_cleanly(&server);
}

Test(web, an_unfinished_request_is_closed_in_time)
{
    cairn_test_process server = START_SERVER(SCENE("column"), "--hello-timeout=0.3");
    cairn_buffer page = {0};
    cr_assert_eq(cairn_test_http_send(server.port, "GET / HTTP/1.1\r\nHost: local", &page), 0);
    cr_assert_eq(refusals_of(&server, "hello_timeout"), 1);
    cairn_buffer_free(&page);
    stop_cleanly(&server);
}
