#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#define CTL(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", __VA_ARGS__))

static void await_lines(cairn_test_process *process, uint32_t count)
{
    CAIRN_AWAIT(!cairn_test_poll(process) || cairn_test_count_lines(process->out) >= count);
    cr_assert_not(process->ended, "%s", process->err);
}

Test(watch, prints_interpolated_frames_on_the_monotonic_clock)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--send-rate", "10"));
    double wall = cairn_monotonic_seconds();
    cairn_test_process watcher = CTL("watch", "--fps", "60");
    await_lines(&watcher, 45);
    cr_assert_eq(cairn_test_stop(&watcher), 0);
    cr_assert_str_empty(watcher.err);

    double time = 0;
    uint32_t between_states = 0;
    for (const char *line = watcher.out; *line; line = strchr(line, '\n') + 1) {
        cairn_json frame = cairn_test_json_line(line);
        cr_assert_gt(cairn_test_json_number(&frame, "wall"), wall);
        cr_assert_geq(cairn_test_json_number(&frame, "time"), time);
        wall = cairn_test_json_number(&frame, "wall");
        time = cairn_test_json_number(&frame, "time");
        cr_assert_float_eq(cairn_test_json_number(&frame, "bodies.0.position.0"), time, 0.002);
        cr_assert(cairn_test_json_number(&frame, "bodies.1.asleep"));
        between_states += fabs(time * 60 - round(time * 60)) > 0.01;
        cairn_json_free(&frame);
    }
    cr_assert_leq(wall, cairn_monotonic_seconds());
    cr_assert_gt(between_states, 0);
    cairn_test_process_free(&watcher);

    cairn_test_expect_output(CTL("watch", "--seconds", "0.1", "--body", "crate"),
                             "\"bodies\": [{\"id\": 2, \"name\": \"crate\", \"position\": [0, 10, "
                             "0], \"rotation\": [0, 0, 0, 1], \"asleep\": true}]}\n");
    cairn_test_expect_failure(CTL("watch", "--seconds", "0.1", "--body", "crat"), 0,
                              "cannot find \"crat\"");
    cairn_test_world_free(&world);
}

Test(watch, outlives_a_restart_of_the_server)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process watcher = CTL("watch");
    await_lines(&watcher, 1);
    const cairn_address_text address = world.server.address;
    cairn_test_process_free(&world.server);
    cr_assert(cairn_test_await_output(&watcher, "reconnecting"));

    world.server =
        cairn_test_start_server(CAIRN_ARGV("cairn-server", world.scene, "--listen", address.text));
    cairn_test_expect_output(CTL("spawn", "box", "--name", "new", "--position", "9,9,9"), "id");
    cr_assert(cairn_test_await_output(&watcher, "\"new\""));
    cr_assert_eq(cairn_test_stop(&watcher), 0);
    cr_assert_not_null(strstr(watcher.err, "again"));
    cairn_test_process_free(&watcher);
    cairn_test_world_free(&world);
}

Test(events, are_printed_as_text_or_json_until_the_count)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process text = CTL("events", "wake", "--count", "1");
    cairn_test_process json = CTL("events", "sleep", "--body", "crate", "--count", "1", "--json");
    cr_assert(cairn_test_await_output(&text, "following"));
    cr_assert(cairn_test_await_output(&json, "following"));
    cairn_test_expect_output(CTL("wake", "crate"), "woken");
    cairn_test_expect_output(text, "  wake  body crate (2)\n");
    cairn_test_expect_output(json, "\"type\": \"sleep\"");
    cairn_test_world_free(&world);
}

Test(top, prints_plain_lines_when_stdout_is_no_terminal)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process top = CTL("top", "--interval", "0.05");
    await_lines(&top, 3);
    kill(top.pid, SIGINT);
    cr_assert_eq(cairn_test_wait(&top), 0);
    cr_assert_null(strchr(top.out, '\x1b'));
    cairn_test_expect_output(top, "bodies 2  awake 1  asleep 1  clients 1");

    top = CTL("top", "--json");
    await_lines(&top, 1);
    cairn_json status = cairn_test_json_line(top.out);
    cr_assert_eq(cairn_test_json_number(&status, "bodies"), 2);
    cairn_json_free(&status);
    cairn_test_process_free(&top);
    cairn_test_world_free(&world);
}

Test(top, redraws_a_terminal_and_tells_a_relay_from_its_server)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process relay = cairn_test_start_server(CAIRN_ARGV_AT(&world, "cairn-relay"));
    cairn_test_terminal terminal = cairn_test_terminal_open();
    cairn_test_process top = cairn_test_start_with(
        (cairn_test_launch){.argv = CAIRN_ARGV("cairn-ctl", "top", "--interval", "0.05", "--server",
                                               relay.address.text),
                            .environment = CAIRN_ARGV("TERM=xterm"),
                            .out = terminal.device});
    CAIRN_AWAIT(cairn_test_terminal_has_shown(&terminal, "\nRelay"));
    CAIRN_AWAIT(cairn_test_terminal_has_shown(&terminal, "\r\x1b[21A"));
    cr_assert_eq(cairn_test_stop(&top), 0);
    cairn_test_process_free(&top);
    cairn_test_terminal_close(&terminal);
    cairn_test_process_free(&relay);
    cairn_test_world_free(&world);
}
