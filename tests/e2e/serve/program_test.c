#include "tests/e2e/serve/serving.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

static void assert_fails(const char *first, const char *second, int status, const char *cause)
{
    cairn_test_process server =
        cairn_test_run(CAIRN_ARGV("cairn-server", "--listen=127.0.0.1:0", first, second));
    cr_assert_eq(server.status, status, "%s: %s", first, server.err);
    cr_assert_not_null(strstr(server.err, cause), "%s", server.err);
    cr_assert_eq(strchr(server.err, '\n')[1], '\0', "more than a line: %s", server.err);
    cr_assert_str_eq(server.out, "");
    cairn_test_process_free(&server);
}

Test(program, wrong_usage_gets_one_line_and_status_2)
{
    assert_fails("--max-dt", "0.02", 2, "jitter");
    assert_fails("--tick-rate=10", "--max-dt=0.1", 2, "two ticks");
    assert_fails("--tick-rate", "0", 2, "--tick-rate");
    assert_fails("--tick-rate", "nan", 2, "--tick-rate");
    assert_fails("--send-rate", "90", 2, "tick rate");
    assert_fails("--position-precision", "1e-9", 2, "--position-precision");
    assert_fails("--listen", "7447", 2, "--listen");
    assert_fails("tower", "pyramid", 2, "pyramid");
}

Test(program, a_failure_to_start_gets_one_line_and_status_1)
{
    assert_fails("no-such.json", NULL, 1, "no-such.json");
    assert_fails("--control-token-file", "no-such.token", 1, "no-such.token");
    assert_fails("--state", "no/such/folder/world", 1, "no/such/folder/world");
    cairn_test_process first = START_SERVER(SCENE("column"));
    assert_fails("--listen", first.address.text, 1, "in use");
    assert_fails("--http", first.http.text, 1, first.http.text);
    stop_cleanly(&first);
}

Test(program, stops_cleanly_on_sigint_and_frees_its_port_at_once)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    const cairn_address_text address = server.address;
    cr_assert_eq(strstr(server.out, "http on 127.0.0.1:"), server.out);
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    kill(server.pid, SIGINT);
    cr_assert_eq(cairn_test_wait(&server), 0);
    while (cairn_wire_next(wire)) {
    }
    cairn_wire_close(wire);
    cairn_test_process_free(&server);
    server = START_SERVER(SCENE("walker"), "--listen", address.text);
    stop_cleanly(&server);
}

Test(program, lowers_the_send_rate_with_the_tick_rate)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--tick-rate=10");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cr_assert(wire->welcome.tick_rate == 10 && wire->welcome.rate == 10);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(program, lists_the_built_in_scenes)
{
    cairn_test_process server = cairn_test_run(CAIRN_ARGV("cairn-server", "--list-scenes"));
    cr_assert(server.status == 0 && strstr(server.out, "tower") && strstr(server.out, "dominoes"));
    cairn_test_process_free(&server);
}
