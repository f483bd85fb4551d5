#include "tests/e2e/serve/serving.h"

#include "proto/json/json.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

Test(monitor, metrics_follow_the_world_and_its_clients)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_next_state(wire);
    CAIRN_AWAIT(metric_of(&server, "cairn_bodies{state=\"asleep\"}") == 3);
    cr_assert_eq(metric_of(&server, "cairn_bodies{state=\"awake\"}"), 0);
    cr_assert_eq(metric_of(&server, "cairn_clients"), 1);
    cr_assert_gt(metric_of(&server, "cairn_step_seconds_count"), 5);
    cr_assert_gt(metric_of(&server, "cairn_tick_lateness_seconds_sum"), 0);
    CAIRN_AWAIT(metric_of(&server, "cairn_sent_bytes_total") > 500);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(monitor, a_paused_world_is_healthy_and_ready)
{
    cairn_test_process server = START_SERVER(SCENE("column"));
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cairn_wire_do(wire, "{\"op\": \"pause\"}");
    follow_to_pause(wire);
    cr_assert_eq(metric_of(&server, "cairn_paused"), 1);
    cr_assert_eq(http_status_of(&server, "/healthz"), 200);
    cr_assert_eq(http_status_of(&server, "/readyz"), 200);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(monitor, health_fails_while_a_tick_is_overdue)
{
    cairn_test_process server =
        START_SERVER(SCENE("field"), "--no-sleep", "--tick-rate=1000", "--health-timeout=1e-6");
    CAIRN_AWAIT(http_status_of(&server, "/healthz") == 503);
    CAIRN_AWAIT(http_status_of(&server, "/readyz") == 503);
    stop_cleanly(&server);
}

Test(monitor, logs_are_json_lines_on_request_whatever_a_name_holds)
{
    cairn_scratch scratch = {0};
    const char *scene = cairn_scratch_text(
        &scratch, "scene.json",
        "{\"bodies\": [], \"script\": [{\"at\": 0, \"op\": \"wake\", \"body\": \"a\\\"\\nb\"}]}");
    cairn_test_process server = START_SERVER(scene, "--log-format=json");
    cr_assert(cairn_test_await_output(&server, "script[0]"));
    cr_assert_eq(cairn_test_stop(&server), 0);
    for (const char *line = server.err; *line; line += strcspn(line, "\n") + 1) {
        cairn_json json;
        cairn_error error;
        cr_assert(cairn_json_parse(&json, (cairn_bytes){(const uint8_t *)line, strcspn(line, "\n")},
                                   &error),
                  "%s", line);
        cr_assert(cairn_wire_says(&json.root, "level", ""));
        cairn_json_free(&json);
    }
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(monitor, a_blocked_log_pipe_holds_up_neither_the_world_nor_its_stop)
{
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC | O_NONBLOCK), 0);
    const char filler[512] = {0};
    while (write(ends[1], filler, sizeof filler) > 0) {
    }
    fcntl(ends[1], F_SETFL, 0);
    cairn_test_process server = cairn_test_start_with((cairn_test_launch){
        .argv = CAIRN_ARGV("cairn-server", SCENE("walker"), "--listen=127.0.0.1:0",
                           "--log-level=debug", "--log-move=0.001"),
        .err = ends[1]});
    cairn_test_await_listening(&server);
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    follow_to_tick(wire, 30);
    cairn_wire_close(wire);
    stop_cleanly(&server);
    close(ends[0]);
    close(ends[1]);
}
