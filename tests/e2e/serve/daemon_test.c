/* cairn-server and cairn-relay as processes: signals, inherited descriptors and systemd. */
#include "tests/e2e/serve/serving.h"

#include "common/os/usage.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SERVER (CAIRN_BIN_DIR "/cairn-server")

static bool admits(const cairn_test_process *process, const char *token)
{
    cairn_wire *wire = cairn_wire_open(process->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, \"token\": \"%s\"}", token);
    const bool is_welcome = cairn_wire_says(cairn_wire_next(wire), "type", "welcome");
    cairn_wire_close(wire);
    return is_welcome;
}

static void hang_up(cairn_test_process *process, const char *log_line)
{
    kill(process->pid, SIGHUP);
    cr_assert(cairn_test_await_output(process, log_line), "%s", process->err);
}

Test(daemon, sighup_takes_new_tokens_only_if_all_are_good_and_keeps_its_clients)
{
    cairn_scratch scratch = {0};
    cairn_test_process server = START_SERVER(
        SCENE("walker"), "--control-token-file", cairn_scratch_text(&scratch, "control", "c1"),
        "--view-token-file", cairn_scratch_text(&scratch, "view", "v1"));
    cairn_wire *wire = cairn_wire_join(server.port, "\"token\": \"c1\"");
    cairn_scratch_text(&scratch, "control", "c2");
    cairn_scratch_text(&scratch, "view", "");
    hang_up(&server, "view is empty");
    cr_assert(admits(&server, "c1") && admits(&server, "v1"));
    cr_assert_not(admits(&server, "c2") || admits(&server, ""));

    cairn_scratch_text(&scratch, "view", "v2");
    hang_up(&server, "reloaded");
    cr_assert(admits(&server, "c2") && admits(&server, "v2"));
    cr_assert_not(admits(&server, "c1") || admits(&server, "v1"));
    cairn_wire_do(wire, "{\"op\": \"pause\"}");
    cairn_wire_close(wire);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(daemon, sighup_keeps_a_token_that_came_through_a_pipe)
{
    cairn_scratch scratch = {0};
    const char *fifo = cairn_scratch_path(&scratch, "fifo");
    cr_assert_eq(mkfifo(fifo, 0600), 0);
    cairn_test_process writer = cairn_test_start(CAIRN_ARGV("sh", "-c", "echo v1 >\"$0\"", fifo));
    cairn_test_process server = START_SERVER(SCENE("column"), "--view-token-file", fifo);
    hang_up(&server, "reloaded");
    cr_assert(admits(&server, "v1") && !admits(&server, ""));
    stop_cleanly(&server);
    cairn_test_process_free(&writer);
    cairn_scratch_free(&scratch);
}

Test(daemon, sighup_renews_both_tokens_of_a_relay)
{
    cairn_scratch scratch = {0};
    const char *up = cairn_scratch_text(&scratch, "up", "u1");
    cairn_test_process server = START_SERVER(SCENE("walker"), "--view-token-file", up);
    const cairn_address_text address = server.address;
    cairn_test_process relay =
        START_RELAY("--server", address.text, "--token-file", up, "--view-token-file",
                    cairn_scratch_text(&scratch, "view", "v1"));
    cr_assert(admits(&relay, "v1"));
    cairn_scratch_text(&scratch, "view", "v2");
    cr_assert_eq(unlink(up), 0);
    hang_up(&relay, "nothing changes");
    cr_assert(admits(&relay, "v1"));

    cairn_scratch_text(&scratch, "up", "u2");
    hang_up(&relay, "reloaded");
    cr_assert(admits(&relay, "v2") && !admits(&relay, "v1"));
    stop_cleanly(&server);
    server = START_SERVER(SCENE("walker"), "--view-token-file", up, "--listen", address.text);
    CAIRN_AWAIT(metric_of(&relay, "cairn_upstream_links_total") == 2);
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

/* Starts it with no standard streams, and stops it once it has reported readiness. */
static void run_until_ready(const char *program, const char *argument)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    const int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Given only a family, Linux picks a free abstract name. */
    cr_assert_eq(bind(manager, (struct sockaddr *)&address, sizeof address.sun_family), 0);
    cr_assert_eq(getsockname(manager, (struct sockaddr *)&address, &size), 0);
    char variable[sizeof address + 16];
    snprintf(variable, sizeof variable, "NOTIFY_SOCKET=@%s", address.sun_path + 1);
    cairn_test_process process = cairn_test_start_with((cairn_test_launch){
        CAIRN_ARGV("sh", "-c", "exec \"$0\" \"$1\" --listen=127.0.0.1:0 <&- >&- 2>&-", program,
                   argument),
        CAIRN_ARGV(variable)});
    char state[16] = "";
    CAIRN_AWAIT(recv(manager, state, sizeof state - 1, 0) > 0 || !cairn_test_poll(&process));
    cr_assert_str_eq(state, "READY=1");
    stop_cleanly(&process);
    close(manager);
}

Test(daemon, reports_readiness_and_stops_cleanly_with_its_standard_streams_closed)
{
    run_until_ready(SERVER, SCENE("column"));
    cairn_test_process server = START_SERVER(SCENE("column"));
    char flag[sizeof server.address + 16];
    snprintf(flag, sizeof flag, "--server=%s", server.address.text);
    run_until_ready(CAIRN_BIN_DIR "/cairn-relay", flag);
    stop_cleanly(&server);
}

static cairn_test_process start_with_journal(const char *scene)
{
    return cairn_test_start(CAIRN_ARGV(
        "sh", "-c",
        "JOURNAL_STREAM=$(stat -L -c %d:%i /proc/$$/fd/2) exec \"$0\" \"$1\" --listen=127.0.0.1:0",
        SERVER, scene));
}

Test(daemon, lines_for_the_journal_have_their_priority)
{
    cairn_test_process server = start_with_journal(SCENE("column"));
    cr_assert(cairn_test_await_output(&server, "loaded"));
    cr_assert_eq(strstr(server.err, "<6>2"), server.err, "%s", server.err);
    stop_cleanly(&server);
    server = start_with_journal("no-such.json");
    cr_assert_eq(cairn_test_wait(&server), 1);
    cr_assert_eq(strstr(server.err, "<3>cairn-server: "), server.err, "%s", server.err);
    cairn_test_process_free(&server);

    server = cairn_test_run_with(
        (cairn_test_launch){CAIRN_ARGV("cairn-server", "--listen=127.0.0.1:0", "no-such.json"),
                            CAIRN_ARGV("JOURNAL_STREAM=1:1")});
    cr_assert_eq(server.err[0], 'c', "its stderr is not that stream: %s", server.err);
    cairn_test_process_free(&server);
}

/* The inherited descriptors stand for whatever a library may hold. */
Test(daemon, checkpoints_go_on_when_clients_take_every_descriptor_that_they_may)
{
    enum {
        LIMIT = 128
    };
    cairn_scratch scratch = {0};
    cairn_test_process server = cairn_test_start(CAIRN_ARGV(
        "bash", "-c",
        "for i in {1..40}; do exec {fd}</dev/null; done; ulimit -n 128 && exec \"$0\" \"$@\"",
        SERVER, SCENE("walker"), "--listen=127.0.0.1:0", "--io-threads=4", "--log-level=debug",
        "--checkpoint-interval=0.01", "--state", cairn_scratch_path(&scratch, "world")));
    cairn_test_await_listening(&server);
    int sockets[LIMIT];
    for (size_t i = 0; i < LIMIT; i++) {
        sockets[i] = cairn_test_connect(server.port);
    }
    CAIRN_AWAIT(cairn_usage_of(server.pid).descriptors >= LIMIT - 16);
    cairn_test_poll(&server);
    const size_t seen = strlen(server.err);
    CAIRN_AWAIT(cairn_test_poll(&server) && strstr(server.err + seen, "checkpoint"));
    cr_assert_eq(cairn_test_stop(&server), 0, "%s", server.err);
    cr_assert_null(strstr(server.err, "Too many open files"), "%s", server.err);
    for (size_t i = 0; i < LIMIT; i++) {
        close(sockets[i]);
    }
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(daemon, cairn_sim_names_a_file_size_limit_or_a_closed_output)
{
    const char *const scripts[] = {
        "ulimit -f 1; exec \"$0\" tower --seconds=0 >\"$1\"",
        "ulimit -f 1; exec \"$0\" tower --seconds=0 --summary --save-state \"$1.state\"",
        "exec \"$0\" tower --seconds=0 --save-state \"$1.state\" >&-"};
    cairn_scratch scratch = {0};
    for (size_t i = 0; i < CAIRN_COUNT_OF(scripts); i++) {
        cairn_test_process sim =
            cairn_test_run(CAIRN_ARGV("sh", "-c", scripts[i], (CAIRN_BIN_DIR "/cairn-sim"),
                                      cairn_scratch_path(&scratch, "out")));
        cr_assert(sim.status == 1 && strstr(sim.err, "cannot write"), "%s", scripts[i]);
        cairn_test_process_free(&sim);
    }
    cairn_scratch_free(&scratch);
}
