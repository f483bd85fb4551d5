/* The examples, run as their comments say. */
#include "tests/e2e/client/live.h"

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

Test(examples, the_python_client_follows_its_ball_to_rest)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_FLOOR);
    const char *script = CAIRN_SOURCE_DIR "/client/examples/client.py";
    assert_printed(cairn_test_run(CAIRN_ARGV(CAIRN_PYTHON, script, live.server.address.text)),
                   "asleep, among 2 bodies");
    cairn_live_stop(&live);
}
