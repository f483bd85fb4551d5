/* What the window says about its connection, read off the screen by the colour of the state's dot.
 */
#include "tests/e2e/view/desk.h"
#include "tests/support/wait.h"

#include <criterion/criterion.h>
#include <signal.h>

enum {
    GREEN = 0x55d68f,
    AMBER = 0xf6b14e,
    BLUE = 0x8fb6f0,
    RED = 0xff6259
};

static cairn_test_process start_server(cairn_desk *desk, const char *token_flag)
{
    const char *scene = cairn_scratch_text(&desk->scratch, "crate.json", CAIRN_CRATE_SCENE);
    const char *token = cairn_scratch_text(&desk->scratch, "token", "open-sesame-open-sesame");
    return cairn_test_start_server(CAIRN_ARGV("cairn-server", scene, token_flag, token));
}

Test(states, connecting_then_live_then_reconnecting)
{
    cairn_desk desk = {0};
    cairn_test_process server = start_server(&desk, NULL);
    kill(server.pid, SIGSTOP);
    cairn_desk_open(&desk, CAIRN_ARGV("--server", server.address.text));
    CAIRN_AWAIT(cairn_desk_shows(&desk, AMBER));
    cr_assert_not(cairn_desk_shows(&desk, GREEN));

    kill(server.pid, SIGCONT);
    CAIRN_AWAIT(cairn_desk_shows(&desk, GREEN));

    cr_assert_eq(cairn_test_stop(&server), 0);
    cairn_desk_await_log(&desk, "trying again");
    CAIRN_AWAIT(cairn_desk_shows(&desk, AMBER) && !cairn_desk_shows(&desk, GREEN));
    cr_assert_eq(cairn_desk_close(&desk), 0);
    cairn_test_process_free(&server);
}

Test(states, view_only_says_why_a_click_does_nothing)
{
    cairn_desk desk = {0};
    cairn_test_process server = start_server(&desk, "--control-token-file");
    cairn_desk_open(&desk, CAIRN_ARGV("--server", server.address.text));
    cairn_desk_await_log(&desk, "view only");
    CAIRN_AWAIT(cairn_desk_shows(&desk, BLUE));
    cr_assert_not(cairn_desk_shows(&desk, GREEN));
    cairn_desk_do(&desk, "click 1");
    cairn_desk_await_log(&desk, "needs its control token");
    cr_assert_eq(cairn_desk_close(&desk), 0);
    cairn_test_process_free(&server);
}

Test(states, refused_stays_on_show_and_ends_as_a_failure)
{
    cairn_desk desk = {0};
    cairn_test_process server = start_server(&desk, "--view-token-file");
    cairn_desk_open(&desk, CAIRN_ARGV("--server", server.address.text));
    CAIRN_AWAIT(cairn_desk_shows(&desk, RED));
    cr_assert_eq(cairn_desk_close(&desk), 1);
    cairn_test_process_free(&server);
}
