/* Connecting, keeping in touch and reconnecting. */
#include "client/lib/link/connection.h"
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"
#include "tests/support/wait.h"

#include <sys/socket.h>

Test(connection, the_hello_carries_the_options)
{
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){.token = "sesame", .rate = 10, .plain = true});
    cr_assert_eq(cairn_mock_info(&mock)->state, CAIRN_CLIENT_CONNECTING);
    cr_assert_not(cairn_client_sample(mock.client)->ready);
    const char *hello = cairn_mock_accept(&mock);
    cairn_assert_has(hello, "'encoding': 'plain'");
    cairn_assert_has(hello, "'rate': 10");
    cairn_assert_has(hello, "'token': 'sesame'");
    cairn_mock_close(&mock);
}

Test(connection, it_is_ready_after_the_last_part_of_the_first_state)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){.server = "localhost"});
    const cairn_client_info *info = cairn_mock_info(&mock);
    cr_assert(info->state == CAIRN_CLIENT_CONNECTED && info->can_command && info->client_id == 7);
    cr_assert(info->tick_rate == 60 && info->send_rate == 30);

    cairn_mock_send(&mock, "{'type': 'state', 'seq': 1, 'tick': 6, 'full': true, 'more': true}");
    cr_assert_eq(cairn_client_wait_ready(mock.client, 0), CAIRN_CLIENT_TIMED_OUT);
    cr_assert_not(cairn_client_sample(mock.client)->ready);
    cairn_mock_send(&mock, "{'type': 'state', 'seq': 2, 'tick': 6}");
    cr_assert_eq(cairn_client_wait_ready(mock.client, 0), CAIRN_CLIENT_OK);
    cr_assert_eq(cairn_client_sample(mock.client)->tick, 6);
    cairn_mock_close(&mock);
}

Test(connection, without_states_it_asks_for_few_and_keeps_none)
{
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){.no_states = true});
    cairn_assert_has(cairn_mock_accept(&mock), "'rate': 1");
    cairn_mock_welcome(&mock);
    cr_assert_eq(cairn_client_wait_ready(mock.client, 0), CAIRN_CLIENT_OK);
    cairn_mock_send_ball(&mock, 4, 0);
    cairn_assert_has(cairn_mock_expect(&mock, "ack"), "'seq': 5");
    cr_assert_eq(cairn_client_sample(mock.client)->body_count, 0);
    cairn_mock_close(&mock);
}

Test(connection, bad_options_fail_with_their_cause)
{
    const size_t size = sizeof(cairn_client_options);
    const struct {
        const char *cause;
        cairn_client_options options;
    } cases[] = {
        {"CAIRN_CLIENT_OPTIONS_INIT", {0}},
        {"bad server address", {size, .server = "127.0.0.1:99999"}},
        {"the rate", {size, .rate = NAN}},
        {"the timeout", {size, .timeout = -1}},
        {"memory limit", {size, .memory_limit = 1}},
        {"UTF-8", {size, .token = "\xff"}},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_client *client = cairn_client_connect(&cases[i].options);
        cairn_assert_state(client, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_BAD_REQUEST, cases[i].cause);
        cr_assert_eq(cairn_client_wait_ready(client, 60), CAIRN_CLIENT_BAD_REQUEST);
        cr_assert_eq(cairn_client_pause(client, NULL), CAIRN_CLIENT_DISCONNECTED);
        cr_assert_not(cairn_client_sample(client)->ready);
        cairn_client_destroy(client);
    }
}

Test(connection, acknowledgements_are_few_and_name_the_newest_state)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_mock_send_ball(&mock, 0, 0);
    cairn_assert_has(cairn_mock_expect(&mock, "ack"), "'seq': 1}");
    for (int tick = 2; tick <= 6; tick += 2) {
        cairn_mock_send(&mock, "{'type': 'state', 'seq': %d, 'tick': %d}", tick, tick);
    }
    mock.now += 0.25;
    cairn_assert_has(cairn_mock_expect(&mock, "ack"), "'seq': 6}");
    cairn_mock_close(&mock);
}

Test(connection, the_round_trip_is_measured_by_a_ping)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    const char *stamp = strstr(cairn_mock_expect(&mock, "ping"), "'stamp'");
    mock.now += 0.08;
    cairn_mock_send(&mock, "{'type': 'pong', 'stamp': 999}");
    cr_assert_eq(cairn_mock_info(&mock)->round_trip, 0);
    cairn_mock_send(&mock, "{'type': 'pong', %s", stamp);
    cr_assert_float_eq(cairn_mock_info(&mock)->round_trip, 0.08, 1e-9);
    cairn_mock_close(&mock);
}

Test(connection, an_absent_server_is_tried_less_and_less_often)
{
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){0});
    shutdown(mock.listener, SHUT_RDWR);
    double ceiling = CAIRN_FIRST_RETRY_SECONDS;
    for (uint32_t attempt = 1; attempt <= 8; attempt++) {
        CAIRN_AWAIT((cairn_client_poll(mock.client), cairn_mock_info(&mock)->attempts == attempt));
        cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_UNREACHABLE,
                           mock.address);
        const double wait = cairn_mock_info(&mock)->retry_in;
        cr_assert(wait >= ceiling / 2 - 1e-9 && wait <= ceiling, "attempt %u: %g", attempt, wait);
        ceiling = fmin(2 * ceiling, CAIRN_LONGEST_RETRY_SECONDS);
        mock.now += wait + 1e-6;
    }
    cairn_mock_close(&mock);
}

Test(connection, clients_that_are_dropped_together_come_back_apart)
{
    double least = INFINITY;
    double most = 0;
    for (int i = 0; i < 30; i++) {
        cairn_mock mock;
        cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
        cairn_mock_hang_up(&mock);
        least = fmin(least, cairn_mock_info(&mock)->retry_in);
        most = fmax(most, cairn_mock_info(&mock)->retry_in);
        cairn_mock_close(&mock);
    }
    cr_assert_geq(most - least, CAIRN_FIRST_RETRY_SECONDS / 5);
}

Test(connection, only_a_connection_that_lasted_resets_the_backoff)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    for (int i = 0; i < 5; i++) {
        cairn_mock_hang_up(&mock);
        cr_assert(i < 2 || cairn_mock_info(&mock)->retry_in > CAIRN_FIRST_RETRY_SECONDS);
        cairn_mock_accept_retry(&mock);
        cairn_mock_welcome(&mock);
    }
    mock.now += 6;
    cairn_mock_hang_up(&mock);
    cr_assert_leq(cairn_mock_info(&mock)->retry_in, CAIRN_FIRST_RETRY_SECONDS);
    cr_assert_eq(cairn_mock_info(&mock)->reconnects, 5);
    cairn_mock_close(&mock);
}

Test(connection, a_stall_is_sat_out_but_a_dead_link_is_noticed)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    mock.now += 5.7;
    cr_assert_eq(cairn_client_poll(mock.client), CAIRN_CLIENT_CONNECTED);
    cr_assert_float_eq(cairn_mock_info(&mock)->silence, 5.7, 1e-9);
    mock.now += 4.4;
    cairn_client_poll(mock.client);
    cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_TIMED_OUT,
                       "nothing heard for 10 s");
    cairn_mock_close(&mock);
}

Test(connection, a_client_that_was_frozen_does_not_blame_the_link)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    mock.now += 100;
    cairn_mock_send_ball(&mock, 0, 0);
    cr_assert_eq(cairn_client_poll(mock.client), CAIRN_CLIENT_CONNECTED);
    cairn_mock_close(&mock);
}

Test(connection, the_display_holds_through_a_lost_link_and_then_cuts)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_mock_send_ball(&mock, 60, 1);
    cairn_client_sample(mock.client);
    cairn_mock_hang_up(&mock);
    cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_DISCONNECTED,
                       "lost the connection to");
    cairn_mock_accept_retry(&mock);
    cr_assert_eq(cairn_client_sample(mock.client)->bodies[0].position.x, 1);

    cairn_mock_welcome(&mock);
    cairn_mock_send_ball(&mock, 66, 5);
    const cairn_client_frame *frame = cairn_client_sample(mock.client);
    cr_assert(frame->cut && frame->bodies[0].position.x == 5);
    cairn_assert_state(mock.client, CAIRN_CLIENT_CONNECTED, CAIRN_CLIENT_OK, "");
    cr_assert_eq(cairn_mock_info(&mock)->restarts, 0);
    cairn_mock_close(&mock);
}

Test(connection, a_restarted_server_replaces_the_world)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_mock_send_ball(&mock, 600, 1);
    cairn_client_sample(mock.client);
    cairn_mock_hang_up(&mock);
    cairn_mock_accept_retry(&mock);
    cairn_mock_welcome(&mock);
    cairn_mock_send(&mock, "{'type': 'state', 'seq': 1, 'tick': 3, 'epoch': 2, 'full': true}");
    const cairn_client_frame *frame = cairn_client_sample(mock.client);
    cr_assert(frame->cut && frame->epoch == 2 && frame->tick == 3 && frame->body_count == 0);
    cr_assert_eq(cairn_mock_info(&mock)->restarts, 1);
    cairn_mock_close(&mock);
}

Test(connection, only_a_refusal_that_cannot_change_is_final)
{
    const struct {
        const char *name;
        cairn_client_state state;
        cairn_client_code code;
    } cases[] = {
        {"forbidden", CAIRN_CLIENT_REFUSED, CAIRN_CLIENT_FORBIDDEN},
        {"unsupported", CAIRN_CLIENT_REFUSED, CAIRN_CLIENT_UNSUPPORTED},
        {"limit", CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_LIMIT},
        {"a_later_code", CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_SERVER_ERROR},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_mock mock;
        cairn_mock_open(&mock, (cairn_client_options){0});
        cairn_mock_accept(&mock);
        cairn_mock_send(&mock, "{'type': 'error', 'code': '%s', 'message': 'not you'}",
                        cases[i].name);
        cairn_assert_state(mock.client, cases[i].state, cases[i].code, "not you");
        cairn_mock_close(&mock);
    }
}

Test(connection, without_reconnecting_the_first_loss_is_final_and_raises_no_signal)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){.no_reconnect = true});
    shutdown(mock.peer, SHUT_RDWR);
    for (int i = 0; i < 10; i++) {
        cairn_client_pause(mock.client, NULL);
    }
    cairn_mock_hang_up(&mock);
    mock.now += 100;
    cr_assert_eq(cairn_client_poll(mock.client), CAIRN_CLIENT_FAILED);
    cairn_mock_close(&mock);
}
