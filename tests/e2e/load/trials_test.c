#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <string.h>

#define LOAD(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-load", __VA_ARGS__))
#define FIGURE(path) cairn_test_json_number(&report, path)

/* Waits for the program's end, and frees it. */
static cairn_json report_of(cairn_test_process load, int status)
{
    cr_assert_eq(cairn_test_wait(&load), status, "%s%s", load.out, load.err);
    cr_assert_eq(cairn_test_count_lines(load.out), 1);
    const cairn_json report = cairn_test_json_line(load.out);
    cairn_test_process_free(&load);
    return report;
}

static void await_ticks(const cairn_test_world *world, double ticks)
{
    const double until = cairn_test_status(world, "tick") + ticks;
    while (cairn_test_status(world, "tick") < until) {
        cairn_sleep_seconds(0.1);
    }
}

Test(trials, every_client_is_connected_counted_and_verified)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--max-clients", "40"));
    cairn_json report = report_of(
        LOAD("--clients", "40", "--seconds", "1", "--rate", "10", "--verify", "25", "--json"), 0);
    cr_assert_eq(FIGURE("connected"), 40);
    cr_assert_eq(FIGURE("failed") + FIGURE("dropped") + FIGURE("mismatches"), 0);
    cr_assert_eq(FIGURE("rate"), 10);
    cr_assert_eq(FIGURE("verifiers"), 10);
    cr_assert_geq(FIGURE("verified"), 10);
    cr_assert_eq(FIGURE("join_ms.count"), 40);
    cr_assert_gt(FIGURE("frames"), 0);
    cr_assert_gt(FIGURE("bytes"), 10 * FIGURE("frames"));
    cr_assert_lt(FIGURE("bytes"), 100 * FIGURE("frames"));
    cr_assert_gt(FIGURE("frame_age_ms.count"), 0);
    cr_assert_leq(FIGURE("frame_age_ms.p50"), FIGURE("frame_age_ms.max"));
    cr_assert_gt(FIGURE("server.tick_lateness_ms.count"), 0);
    cairn_json_free(&report);
    cairn_test_world_free(&world);
}

Test(trials, every_kind_of_client_plays_its_part)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process load =
        LOAD("--clients", "20", "--seconds", "600", "--slow", "10", "--stopped", "10",
             "--reconnecting", "20", "--reconnect-every", "0.2", "--commanders", "3", "--json");
    CAIRN_AWAIT(cairn_test_status(&world, "bodies") == 2 + 3);
    await_ticks(&world, 120);
    cairn_test_stop(&load);
    cairn_json report = report_of(load, 0);
    cr_assert_gt(FIGURE("roles.slow.frames"), 0);
    cr_assert_lt(FIGURE("roles.slow.frames") / 2, FIGURE("roles.steady.frames") / 12);
    cr_assert_eq(FIGURE("roles.stopped.frames"), 0);
    cr_assert_gt(FIGURE("rejoins"), 0);
    cr_assert_gt(FIGURE("command_ms.count"), 0);
    cr_assert_eq(FIGURE("refusals"), 0);
    CAIRN_AWAIT(cairn_test_status(&world, "bodies") == 2);
    cairn_json_free(&report);
    cairn_test_world_free(&world);
}

Test(trials, a_stall_of_the_server_and_one_of_its_own_are_told_apart)
{
    for (int own = 0; own <= 1; own++) {
        cairn_test_world world = cairn_test_world_start(NULL);
        cairn_test_process load = LOAD("--clients", "1", "--seconds", "600", "--json");
        CAIRN_AWAIT(cairn_test_status(&world, "clients") >= 2);
        await_ticks(&world, 45);
        cairn_test_freeze(own ? &load : &world.server, 0.8);
        await_ticks(&world, 15);
        cairn_test_stop(&load);
        cairn_json report = report_of(load, 0);
        cr_assert_geq(FIGURE("gap_ms.max"), 700);
        if (own) {
            cr_assert_geq(FIGURE("frame_age_ms.max"), 500);
            cr_assert(FIGURE("tester.bottleneck"));
        } else {
            cr_assert_geq(FIGURE("server.stalls"), 1);
            cr_assert_geq(FIGURE("server.dropped_seconds"), 0.6);
        }
        cairn_json_free(&report);
        cairn_test_world_free(&world);
    }
}

Test(trials, a_threshold_sets_the_exit_status)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_expect_output(
        LOAD("--clients", "2", "--seconds", "0.5", "--max-join", "60000", "--encoding", "plain"),
        "\nPassed\n");
    cairn_test_process load = LOAD("--clients", "2", "--seconds", "0.1", "--max-join", "0.001");
    cairn_test_wait(&load);
    cr_assert_not_null(strstr(load.out, "FAILED      p99 join time is"), "%s", load.out);
    cairn_test_expect_failure(load, 1, "over 0.001 ms");
    cairn_test_world_free(&world);
}

Test(trials, find_max_stops_at_what_the_server_lets_in)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--max-clients", "6"));
    cairn_json report =
        report_of(LOAD("--find-max", "--clients", "8", "--seconds", "0.3", "--max-age", "60000",
                       "--min-delivered", "0", "--min-speed", "0", "--json"),
                  0);
    cr_assert_eq(FIGURE("capacity"), 6);
    cr_assert_eq(FIGURE("connected"), 6);
    cr_assert(cairn_value_is_string(cairn_test_json_at(&report, "limited_by"), "server"));
    cr_assert_not(FIGURE("steps.0.held"));
    cairn_json_free(&report);
    cairn_test_world_free(&world);
}

Test(trials, a_relays_figures_stand_beside_its_servers)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process relay = cairn_test_start_server(CAIRN_ARGV_AT(&world, "cairn-relay"));
    cairn_json report =
        report_of(cairn_test_start(CAIRN_ARGV("cairn-load", "--server", relay.address.text,
                                              "--clients", "5", "--seconds", "0.5", "--json")),
                  0);
    cr_assert_gt(FIGURE("verified"), 0);
    cr_assert_gt(FIGURE("relay.cpu_percent"), 0);
    cr_assert_eq(FIGURE("server.bodies"), 2);
    cairn_json_free(&report);
    cairn_test_process_free(&relay);
    cairn_test_world_free(&world);
}

Test(trials, progress_goes_to_a_terminal_and_not_into_the_report)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_terminal terminal = cairn_test_terminal_open();
    cairn_test_process load = cairn_test_start_with((cairn_test_launch){
        .argv = CAIRN_ARGV_AT(&world, "cairn-load", "--clients", "3", "--seconds", "600"),
        .environment = CAIRN_ARGV("TERM=xterm"),
        .err = terminal.device});
    CAIRN_AWAIT(cairn_test_terminal_has_shown(&terminal, "of 600 s"));
    cairn_test_stop(&load);
    cr_assert_null(strchr(load.out, '\x1b'));
    cairn_test_expect_output(load, "Stopped early");
    cairn_test_terminal_close(&terminal);
    cairn_test_world_free(&world);
}

static bool has_walked(const cairn_test_world *world, const char *avatar)
{
    const char *const *get = CAIRN_ARGV_AT(world, "cairn-ctl", "get", avatar, "--json");
    return fabs(cairn_test_ask(get, "velocity.0")) + fabs(cairn_test_ask(get, "velocity.2")) > 4;
}

Test(trials, players_walk_and_report_their_latency_and_corrections)
{
    cairn_test_world world = cairn_test_arena_start(NULL);
    cairn_test_process load =
        LOAD("--players", "4", "--clients", "6", "--player", "bot", "--seconds", "600", "--json");
    CAIRN_AWAIT(cairn_test_status(&world, "bodies") == 1 + 4);
    CAIRN_AWAIT(has_walked(&world, "player.bot.4"));
    await_ticks(&world, 90);
    cairn_test_stop(&load);
    cairn_json report = report_of(load, 0);
    cr_assert(FIGURE("connected") == 6 && FIGURE("players") == 4 && FIGURE("predictors") == 1);
    cr_assert_gt(FIGURE("inputs"), FIGURE("input_ms.count"));
    cr_assert_gt(FIGURE("input_ms.p50"), 0);
    cr_assert_gt(FIGURE("correction_mm.count"), 0);
    cairn_json_free(&report);
    cairn_test_world_free(&world);
}

Test(trials, players_sign_their_tokens_and_need_avatars)
{
    cairn_scratch scratch = {0};
    const char *key = cairn_scratch_text(&scratch, "key", "a key of thirty-two bytes or more\n");
    cairn_test_world world = cairn_test_arena_start(CAIRN_ARGV("--token-key-file", key));
    cairn_test_expect_output(LOAD("--players", "2", "--key-file", key, "--seconds", "0.2"),
                             "Playing     2");
    cairn_test_world_free(&world);
    cairn_scratch_free(&scratch);

    world = cairn_test_world_start(NULL);
    cairn_test_expect_failure(LOAD("--players", "2"), 1, "needs a scene with avatars");
    cairn_test_world_free(&world);
}
