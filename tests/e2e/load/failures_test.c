#include "common/os/file.h"
#include "proto/stream/encoder.h"
#include "proto/stream/frame.h"
#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LOAD(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-load", __VA_ARGS__))

/* Checks one figure of the JSON report, and the line on stderr. */
static void expect_failure(cairn_test_process load, const char *key, double value,
                           const char *words)
{
    cairn_test_wait(&load);
    cairn_json report = cairn_test_json_line(load.out);
    cr_assert_eq(cairn_test_json_number(&report, key), value, "%s", load.out);
    cr_assert_not(cairn_test_json_number(&report, "passed"));
    cairn_json_free(&report);
    cairn_test_expect_failure(load, 1, words);
}

Test(failures, a_full_server_fails_the_clients_beyond_its_limit)
{
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--max-clients", "5"));
    expect_failure(LOAD("--clients", "8", "--seconds", "0.1", "--json"), "failed", 3,
                   "3 clients failed to join");
    cairn_test_world_free(&world);
}

Test(failures, a_server_that_dies_drops_every_client_and_is_then_absent)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process load =
        LOAD("--clients", "4", "--commanders", "4", "--seconds=600", "--json");
    CAIRN_AWAIT(cairn_test_status(&world, "bodies") == 2 + 4);
    kill(world.server.pid, SIGKILL);
    expect_failure(load, "dropped", 4, "4 clients were dropped");
    cairn_test_wait(&world.server);
    expect_failure(LOAD("--clients", "4", "--json"), "failed", 4, world.server.address.text);
    cairn_test_expect_failure(LOAD("--find-max"), 1, "connection refused");
    cairn_test_world_free(&world);
}

Test(failures, a_silent_server_times_out)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    kill(world.server.pid, SIGSTOP);
    expect_failure(LOAD("--timeout", "0.2", "--json"), "connected", 0, "sent nothing for 0.2 s");
    cairn_test_world_free(&world);
}

Test(failures, rights_limits_and_wrong_usage_are_explained_before_any_load)
{
    cairn_scratch tokens = {0};
    const char *control = cairn_scratch_text(&tokens, "control", "control-0123456789");
    cairn_test_world world = cairn_test_world_start(CAIRN_ARGV("--control-token-file", control));
    cairn_test_expect_failure(LOAD("--commanders", "1"), 1, "view-only");
    cairn_test_expect_output(
        LOAD("--commanders", "1", "--clients", "1", "--seconds", "0.1", "--token-file", control),
        "Passed");

    cairn_test_expect_failure(LOAD("--slow", "60", "--stopped", "60"), 2, "more than 100");
    cairn_test_expect_failure(LOAD("--clients", "0"), 2, "--clients");
    cairn_test_expect_failure(LOAD("--commanders", "101"), 2, "more than --clients (100)");
    cairn_test_expect_failure(LOAD("--max-command", "5"), 2, "needs --commanders");
    cairn_test_expect_failure(LOAD("--commanders", "1", "--command", "[]"), 2, "--command");

    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128}), 0);
    cairn_test_expect_failure(LOAD("--clients", "200"), 1, "ulimit -n 216");
    cairn_test_world_free(&world);
    cairn_scratch_free(&tokens);
}

/* Plays a server that sends these bytes to its one client. Returns cairn-load, ended. */
static cairn_test_process run_against(cairn_bytes bytes)
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(listener, (struct sockaddr *)&place, size), 0);
    cr_assert_eq(listen(listener, 1), 0);
    cr_assert_eq(getsockname(listener, (struct sockaddr *)&place, &size), 0);
    const cairn_address address = cairn_address_of((struct sockaddr *)&place);

    cairn_test_process load =
        cairn_test_start(CAIRN_ARGV("cairn-load", "--server", cairn_address_format(&address).text,
                                    "--clients=1", "--seconds=0.1", "--encoding=plain", "--json"));
    const int client = accept(listener, NULL, NULL);
    cr_assert(cairn_write_all(client, bytes.data, bytes.size));
    cairn_test_wait(&load);
    close(client);
    close(listener);
    return load;
}

Test(failures, a_wrong_hash_is_a_mismatch)
{
    cairn_buffer stream = {0};
    cairn_welcome_write(&stream, &(cairn_welcome){.version = 1, .tick_rate = 60, .rate = 30}, NULL,
                        0);
    cairn_encoder *encoder =
        cairn_encoder_create((cairn_stream_format){60, CAIRN_DEFAULT_PRECISION});
    cairn_tier *tier = cairn_tier_create(encoder, 30, CAIRN_ENCODING_PLAIN, 0);
    cairn_encoded_state state;
    cairn_error error;
    cr_assert(cairn_tier_encode_full(tier, &stream, &state, &error));
    cairn_test_expect_output(run_against(cairn_buffer_bytes(&stream)),
                             "\"verified\": 1, \"mismatches\": 0");

    uint8_t *key = memmem(stream.data, stream.size, "\xa4hash", 5);
    cr_assert_not_null(key);
    uint8_t *value = key + 5;
    value[value[0] < 0x80 ? 0 : 1] ^= 1; /* a small integer has no tag in front */
    expect_failure(run_against(cairn_buffer_bytes(&stream)), "mismatches", 1, "did not match");
    cairn_encoder_destroy(encoder);
    cairn_buffer_free(&stream);
}

Test(failures, another_kind_of_server_is_told_from_cairns)
{
    static const char ANSWER[] = "HTTP/1.1 400 Bad Request\r\n\r\n";
    expect_failure(run_against((cairn_bytes){(const uint8_t *)ANSWER, sizeof ANSWER - 1}), "failed",
                   1, "does not speak Cairn's protocol");
}
