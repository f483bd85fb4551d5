/* What the window says about its connection, read off the screen by the colour of the state's dot.
 */
#include "tests/e2e/view/desktop.h"
#include "tests/support/wait.h"

#include <criterion/criterion.h>
#include <signal.h>

enum {
    GREEN = 0x55d68f,
    AMBER = 0xf6b14e,
    BLUE = 0x8fb6f0,
    RED = 0xff6259
};

static cairn_test_process start_server(cairn_desktop *desktop, const char *token_flag)
{
    const char *scene = cairn_scratch_text(&desktop->scratch, "crate.json", CAIRN_CRATE_SCENE);
    const char *token = cairn_scratch_text(&desktop->scratch, "token", "open-sesame-open-sesame");
    return cairn_test_start_server(CAIRN_ARGV("cairn-server", scene, token_flag, token));
}

Test(states, connecting_then_live_then_reconnecting)
{
    cairn_desktop desktop = {0};
    cairn_test_process server = start_server(&desktop, NULL);
    kill(server.pid, SIGSTOP);
    cairn_desktop_open(&desktop, CAIRN_ARGV("--server", server.address.text));
    CAIRN_AWAIT(cairn_desktop_shows(&desktop, AMBER));
    cr_assert_not(cairn_desktop_shows(&desktop, GREEN));

    kill(server.pid, SIGCONT);
    CAIRN_AWAIT(cairn_desktop_shows(&desktop, GREEN));

    cr_assert_eq(cairn_test_stop(&server), 0);
    cairn_desktop_await_log(&desktop, "trying again");
    CAIRN_AWAIT(cairn_desktop_shows(&desktop, AMBER) && !cairn_desktop_shows(&desktop, GREEN));
    cr_assert_eq(cairn_desktop_close(&desktop), 0);
    cairn_test_process_free(&server);
}

Test(states, view_only_says_why_a_click_does_nothing)
{
    cairn_desktop desktop = {0};
    cairn_test_process server = start_server(&desktop, "--control-token-file");
    cairn_desktop_open(&desktop, CAIRN_ARGV("--server", server.address.text));
    cairn_desktop_await_log(&desktop, "view only");
    CAIRN_AWAIT(cairn_desktop_shows(&desktop, BLUE));
    cr_assert_not(cairn_desktop_shows(&desktop, GREEN));
    cairn_desktop_do(&desktop, "click 1");
    cairn_desktop_await_log(&desktop, "needs its control token");
    cr_assert_eq(cairn_desktop_close(&desktop), 0);
    cairn_test_process_free(&server);
}

Test(states, refused_stays_on_show_and_ends_as_a_failure)
{
    cairn_desktop desktop = {0};
    cairn_test_process server = start_server(&desktop, "--view-token-file");
    cairn_desktop_open(&desktop, CAIRN_ARGV("--server", server.address.text));
    CAIRN_AWAIT(cairn_desktop_shows(&desktop, RED));
    cr_assert_eq(cairn_desktop_close(&desktop), 1);
    cairn_test_process_free(&server);
}
