/* A player's connection, against a server that the test plays. */
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

#define ANN ((cairn_client_options){.player = "ann", .predict = true})
#define OWN(keys)                                                                                  \
    "{'type': 'own', 'body': 1, 'epoch': 1, 'tick': 60, 'rotation': [0, 0, 0, 1], " keys "}"

static void welcome_player(cairn_mock *mock)
{
    cairn_mock_send(mock, "{'type': 'welcome', 'version': 1, 'tick_rate': 60, 'rate': 30,"
                          " 'can_command': false, 'client': 7, 'epoch': 1, 'role': 'play',"
                          " 'player': 'ann', 'avatar': 1, 'features': ['players', 'input']}");
}

static uint64_t inputs_after(cairn_mock *mock, double seconds)
{
    mock->now += seconds;
    cairn_client_poll(mock->client);
    return cairn_client_get_play(mock->client)->inputs;
}

Test(player, inputs_follow_the_clock_and_a_jump_is_sent_once)
{
    cairn_mock mock;
    cairn_mock_open(&mock, ANN);
    cairn_assert_has(cairn_mock_accept(&mock), "'player': 'ann'");
    welcome_player(&mock);
    cairn_assert_has(cairn_mock_expect(&mock, "input"), "'seq': 1, 'direction': [0, 0, 0]}");

    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.jump = true;
    cairn_client_set_input(mock.client, &input);
    input = (cairn_client_input){sizeof input, .direction = {0, 5, -3}};
    for (int i = 0; i < 100; i++) {
        cairn_client_set_input(mock.client, &input);
    }
    cr_assert_eq(inputs_after(&mock, 2.5 / 60), 3);
    cairn_assert_has(cairn_mock_expect(&mock, "input"),
                     "2, 'direction': [0, 0, -1], 'jump': true}");
    cairn_assert_has(cairn_mock_expect(&mock, "input"), "3, 'direction': [0, 0, -1]}");
    cr_assert_eq(inputs_after(&mock, 5), 3 + 7, "a stall is not made up for");

    cairn_mock_hang_up(&mock);
    cairn_mock_accept_retry(&mock);
    welcome_player(&mock);
    cairn_assert_has(cairn_mock_expect(&mock, "input"), "'seq': 1, 'direction': [0, 0, -1]}");
    cairn_mock_close(&mock);
}

Test(player, a_server_without_players_is_named_as_such)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, ANN);
    cairn_assert_state(mock.client, CAIRN_CLIENT_REFUSED, CAIRN_CLIENT_UNSUPPORTED, "no players");
    const cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    cr_assert_eq(cairn_client_cast_rewound(mock.client, &cast, 1, NULL), CAIRN_CLIENT_UNSUPPORTED);
    cairn_mock_close(&mock);
}

Test(player, bad_options_fail_at_once)
{
    const struct {
        cairn_client_options options;
        const char *cause;
    } cases[] = {{{.player = ""}, "from 1 to 128 bytes"},
                 {{.player = "\xff"}, "not UTF-8"},
                 {{.max_delay = -1}, "longest delay"},
                 {{.predict = true, .no_states = true}, "needs the bodies"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cairn_mock mock;
        cairn_mock_open(&mock, cases[i].options);
        cairn_assert_state(mock.client, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_BAD_REQUEST,
                           cases[i].cause);
        cairn_mock_close(&mock);
    }
}

Test(player, a_fresh_token_revives_a_client_whose_token_was_refused)
{
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){.token = "stale", .player = "ann"});
    cairn_mock_accept(&mock);
    cairn_mock_send(&mock, "{'type': 'error', 'code': 'forbidden', 'message': 'it has expired'}");
    cairn_assert_state(mock.client, CAIRN_CLIENT_REFUSED, CAIRN_CLIENT_FORBIDDEN, "expired");
    cr_assert_eq(cairn_client_set_token(mock.client, "\xff"), CAIRN_CLIENT_BAD_REQUEST);
    cr_assert_eq(cairn_client_set_token(mock.client, "fresh"), CAIRN_CLIENT_OK);
    mock.now += 1;
    const char *hello = cairn_mock_accept(&mock);
    cairn_assert_has(hello, "'token': 'fresh'");
    cairn_assert_has(hello, "'player': 'ann'");
    welcome_player(&mock);
    cairn_assert_state(mock.client, CAIRN_CLIENT_CONNECTED, CAIRN_CLIENT_OK, "");
    cairn_mock_close(&mock);
}

Test(player, an_absurd_report_costs_the_connection)
{
    const char *const reports[] = {
        OWN("'seq': 9, 'position': [0, 0, 0], 'velocity': [0, 0, 0]"),
        OWN("'seq': 1, 'position': [1e300, 0, 0], 'velocity': [0, 0, 0]"),
        OWN("'seq': 1, 'position': [0, 0, 0], 'velocity': [1e30, 0, 0]"),
        OWN("'seq': 1, 'position': [0, 0, 0], 'velocity': [0, 0, 0], 'gravity': 'down'")};
    for (size_t i = 0; i < sizeof reports / sizeof *reports; i++) {
        cairn_mock mock;
        cairn_mock_open(&mock, ANN);
        cairn_mock_accept(&mock);
        welcome_player(&mock);
        cairn_mock_send(&mock, "%s", reports[i]);
        cairn_assert_state(mock.client, CAIRN_CLIENT_RECONNECTING, CAIRN_CLIENT_BAD_STREAM, "own");
        cairn_mock_close(&mock);
    }
}

Test(player, a_body_that_is_no_character_is_shown_as_the_stream_has_it)
{
    cairn_mock mock;
    cairn_mock_open(&mock, ANN);
    cairn_mock_accept(&mock);
    welcome_player(&mock);
    cairn_mock_send_ball(&mock, 60, 1);
    cairn_mock_send(&mock, OWN("'seq': 1, 'position': [2, 0, 0], 'velocity': [0, 0, 0]"));
    cr_assert_eq(cairn_client_sample(mock.client)->bodies[0].position.x, 1);
    const cairn_client_play *play = cairn_client_get_play(mock.client);
    cr_assert(!play->predicted && play->body == 1 && play->server_position.x == 2);
    cairn_mock_close(&mock);
}
