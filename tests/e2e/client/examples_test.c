/* The examples, run as their comments say. */
#include "tests/e2e/client/live.h"

#include <stdio.h>

#define EXAMPLE(name) CAIRN_BIN_DIR "/../examples/cairn-example-" name

static void assert_printed(cairn_test_process process, const char *text)
{
    cr_assert_eq(process.status, 0, "%s", process.err);
    cairn_assert_has(process.out, text);
    cairn_test_process_free(&process);
}

Test(examples, the_viewer_draws_the_world)
{
    cairn_live live;
    cairn_live_start(&live, "{\"bodies\": [{\"position\": [0, 3, 0], \"asleep\": true,"
                            " \"shape\": {\"type\": \"sphere\", \"radius\": 0.5}}]}");
    const char *viewer = EXAMPLE("viewer");
    cairn_test_process run = cairn_test_run(CAIRN_ARGV(viewer, live.server.address.text, "3"));
    cairn_assert_has(run.out, "   .   ");
    assert_printed(run, "0 awake, 1 asleep");
    cairn_live_stop(&live);
}

Test(examples, the_game_is_won_by_rolling_ahead_and_leaves_nothing_behind)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_FLOOR);
    const char *game = EXAMPLE("game");
    assert_printed(cairn_test_run(CAIRN_ARGV("sh", "-c", "echo w | \"$0\" \"$1\" 2", game,
                                             live.server.address.text)),
                   "goal! score: 1\ngoal! score: 2\nyou win\n");
    uint64_t request = 0;
    CAIRN_AWAIT(CAIRN_LIVE_DO(cairn_client_status, live.client)->status->bodies == 1);
    cairn_live_stop(&live);
}

/* As a click in cairn-view does. */
static void kick_toward(cairn_client *player, int x)
{
    char command[128];
    snprintf(command, sizeof command,
             "{\"op\": \"message\", \"data\": {\"direction\": [%d, 0, 0]}}", x);
    uint64_t request = 0;
    CAIRN_LIVE_DO(cairn_client_send_json, player, command);
}

static void put_player(const cairn_live *live, const char *name, double x, double z)
{
    uint64_t request = 0;
    const uint64_t id = CAIRN_LIVE_DO(cairn_client_get_named, live->client, name)->motion->id;
    const cairn_client_vector place = {x, 0.9, z};
    CAIRN_LIVE_DO(cairn_client_teleport, live->client, id, &place, NULL);
}

static void await_call(cairn_test_process *referee, const char *text)
{
    cr_assert(cairn_test_await_output(referee, text), "%s%s", referee->out, referee->err);
}

static bool has_heard(cairn_client *player, const char *wanted)
{
    cairn_client_poll(player);
    const cairn_client_event *event = cairn_client_next_event(player);
    size_t size = 0;
    const char *text = event ? cairn_client_value_text(event->data, &size) : NULL;
    return text && size == strlen(wanted) && memcmp(text, wanted, size) == 0;
}

Test(examples, two_play_football_under_a_referee_and_a_third_is_turned_away)
{
    const char *pitch = CAIRN_SOURCE_DIR "/client/examples/football.json";
    const char *program = EXAMPLE("referee");
    cairn_live live = {.server = cairn_test_start_server(CAIRN_ARGV("cairn-server", pitch))};
    live.client = cairn_live_join(&live, (cairn_client_options){.no_states = true});
    cairn_test_process referee =
        cairn_test_start(CAIRN_ARGV(program, live.server.address.text, "1"));
    await_call(&referee, "The referee is ready");
    cairn_client *ann = cairn_live_join(&live, (cairn_client_options){.player = "ann"});
    cairn_client *bob = cairn_live_join(&live, (cairn_client_options){.player = "bob"});
    await_call(&referee, "Kick-off: ann against bob");
    cairn_test_process third = cairn_test_run(
        CAIRN_ARGV("cairn-ctl", "play", "--player=cat", "--server", live.server.address.text));
    cairn_assert_has(third.err, "kicked");
    cairn_test_process_free(&third);

    uint64_t request = 0;
    CAIRN_LIVE_DO(cairn_client_subscribe, bob, CAIRN_CLIENT_EVENT_MESSAGE);
    put_player(&live, "player.bob", 5, 5);
    put_player(&live, "player.ann", -1, 1);
    kick_toward(ann, 1);
    kick_toward(bob, -1); /* from too far away */
    CAIRN_AWAIT(has_heard(bob, "ann wins! ann 1, bob 0"));
    cairn_test_wait(&referee);
    assert_printed(referee, "ann wins!");
    cairn_client_destroy(ann);
    cairn_client_destroy(bob);
    cairn_live_stop(&live);
}

Test(examples, the_python_client_follows_its_ball_to_rest)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_FLOOR);
    const char *script = CAIRN_SOURCE_DIR "/client/examples/client.py";
    assert_printed(cairn_test_run(CAIRN_ARGV(CAIRN_PYTHON, script, live.server.address.text)),
                   "asleep, among 2 bodies");
    cairn_live_stop(&live);
}
