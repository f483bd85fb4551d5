#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define CTL(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", __VA_ARGS__))

Test(failures, refusals_exit_1_and_wrong_usage_2)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_failure(CTL("send", "{\"op\": \"remove\", \"body\": \"nobody\"}"), 1,
                              "nobody");
    cairn_test_expect_failure(CTL("spawn", "sphere", "-1"), 1, "radius");
    cairn_test_expect_failure(CTL("events", "explosion"), 1, "explosion");

    cairn_test_expect_failure(CTL("send", "{\"op\": "), 2, "line 1");
    cairn_test_expect_failure(CTL("send", "[]"), 2, "must be an object");
    cairn_test_expect_failure(CTL("send", "{\"type\": \"command\"}"), 2, "leave out");
    cairn_test_expect_failure(CTL("send", "{}"), 2, "no \"op\"");
    cairn_test_expect_failure(CTL("gravity", "0", "down", "0"), 2, "\"down\"");
    cairn_test_expect_failure(CTL("watch", "--fps", "0"), 2, "--fps");
    cairn_test_expect_failure(CTL("record", "-"), 2, "to a file");
    cairn_test_expect_failure(CTL("export", "any", "--json", "--format=csv"), 2, "not both");
    cairn_test_expect_failure(CTL("dance"), 2, "dance");
    cr_assert_eq(cairn_test_status(&world, "bodies"), 2);
    cairn_test_world_free(&world);
}

Test(failures, a_silent_or_absent_server_is_named)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *address = world.server.address.text;
    kill(world.server.pid, SIGSTOP);
    cairn_test_expect_failure(CTL("status", "--timeout", "0.2"), 1, address);
    cairn_test_expect_failure(CTL("watch", "--timeout", "0.2"), 1, address);

    kill(world.server.pid, SIGKILL);
    cairn_test_wait(&world.server);
    static const char *const SUBCOMMANDS[] = {"status", "list", "watch", "events", "top"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(SUBCOMMANDS); i++) {
        cairn_test_expect_failure(CTL(SUBCOMMANDS[i]), 1, address);
    }
    const char *path = cairn_scratch_path(&world.scratch, "never.cairn");
    cairn_test_expect_failure(CTL("record", path), 1, address);
    cr_assert_neq(access(path, F_OK), 0);
    cairn_test_world_free(&world);
}

Test(failures, the_token_comes_from_a_file_or_the_environment)
{
    cairn_scratch tokens = {0};
    const char *control = cairn_scratch_text(&tokens, "control", "control-0123456789\r\n");
    const char *view = cairn_scratch_text(&tokens, "view", "view-0123456789abc\n");
    cairn_test_world world = cairn_test_world_start(
        CAIRN_ARGV("--control-token-file", control, "--view-token-file", view));
    cairn_test_expect_failure(CTL("watch"), 1, "token");
    cairn_test_expect_failure(CTL("pause", "--token-file", view), 1, "forbidden");
    cairn_test_expect_failure(CTL("pause", "--token-file", "absent.token"), 1, "absent.token");
    cairn_test_expect_output(CTL("pause", "--token-file", control), "paused");
    cairn_test_expect_output(cairn_test_start_with((cairn_test_launch){
                                 .argv = CAIRN_ARGV_AT(&world, "cairn-ctl", "resume"),
                                 .environment = CAIRN_ARGV("CAIRN_TOKEN=control-0123456789")}),
                             "resumed");
    cairn_test_world_free(&world);
    cairn_scratch_free(&tokens);
}

Test(failures, a_closed_stdout_is_one_line_and_no_signal)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    close(ends[0]);
    static const char *const SUBCOMMANDS[] = {"status", "watch", "top"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(SUBCOMMANDS); i++) {
        const cairn_test_launch launch = {
            .argv = CAIRN_ARGV_AT(&world, "cairn-ctl", SUBCOMMANDS[i]), .out = ends[1]};
        cairn_test_expect_failure(cairn_test_start_with(launch), 1, "standard output");
    }
    close(ends[1]);
    cairn_test_world_free(&world);
}
