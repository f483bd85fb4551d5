/* TLS between the real programs. */
#include "tests/e2e/serve/serving.h"

#include "tests/support/certificate.h"

#include <cairn/client.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define LOOPBACK "IP:127.0.0.1"
#define SHOWING(certificate) "--tls-cert", (certificate).path, "--tls-key", (certificate).key_path

static cairn_address_text url_of(const cairn_test_process *process)
{
    return cairn_url_format(&(cairn_url){{"127.0.0.1", process->port}, true});
}

static cairn_wire *join(const cairn_test_process *process, const char *trusted, bool is_websocket)
{
    const cairn_test_route route = {is_websocket, cairn_test_trust(trusted)};
    cairn_wire *wire = cairn_wire_open_by(process->port, route);
    cairn_tls_context_release(route.tls);
    cairn_wire_greet(wire, NULL);
    return wire;
}

static void expect(const char *const argv[], int status, const char *part)
{
    cairn_test_process done = cairn_test_run(argv);
    cr_assert(done.status == status && (strstr(done.err, part) || strstr(done.out, part)),
              "%s gave %d, without \"%s\": %s%s", argv[0], done.status, part, done.out, done.err);
    cairn_test_process_free(&done);
}

static void hang_up(cairn_test_process *process, const char *log_line)
{
    kill(process->pid, SIGHUP);
    cr_assert(cairn_test_await_output(process, log_line), "%s", process->err);
}

Test(tls, carries_a_large_world_through_a_relay_to_every_kind_of_client)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", LOOPBACK, 1);
    cairn_test_process server = START_SERVER(SCENE("field"), SHOWING(own));
    cairn_test_process relay =
        START_RELAY("--server", url_of(&server).text, "--ca-file", own.path, SHOWING(own));
    cairn_wire *wires[] = {join(&relay, own.path, false), join(&relay, own.path, true),
                           join(&server, own.path, true)};
    cairn_wire_do(wires[2], "{\"op\": \"pause\"}");
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        follow_to_pause(wires[i]);
        cr_assert(cairn_wire_replicas_match(wires[0], wires[i]));
    }
    const cairn_address_text url = url_of(&relay);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = url.text;
    options.plain = true;
    cairn_client *client = cairn_client_connect(&options);
    cr_assert_eq(cairn_client_set_ca_file(client, own.path), CAIRN_CLIENT_OK);
    cr_assert_eq(cairn_client_wait_ready(client, CAIRN_TEST_PATIENCE_SECONDS), CAIRN_CLIENT_OK);
    cr_assert_eq(cairn_client_sample(client)->body_count, FIELD_SCENE_BODIES);
    cairn_client_destroy(client);
    expect(CAIRN_ARGV("cairn-load", "--server", url.text, "--ca-file", own.path, "--clients=10",
                      "--seconds=0.3"),
           0, "10 connected");
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        cairn_wire_close(wires[i]);
    }
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(tls, each_mistake_gets_a_message_that_names_it)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", "DNS:a.example", 1);
    cairn_test_process secure = START_SERVER(SCENE("column"), SHOWING(own));
    cairn_test_process plain = START_SERVER(SCENE("column"));
    const cairn_address_text urls[] = {url_of(&secure), url_of(&plain)};
    const char *const cases[][3] = {
        {secure.address.text, NULL, "speaks only TLS"},
        {urls[1].text, NULL, "does not speak TLS"},
        {urls[0].text, NULL, "self-signed certificate"},
        {urls[0].text, own.path, "IP address mismatch"},
        {urls[0].text, own.key_path, "holds no usable certificate"},
        {plain.address.text, own.path, "must be tls://"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        const char *flag = cases[i][1] ? "--ca-file" : NULL;
        expect(CAIRN_ARGV("cairn-ctl", "status", "--server", cases[i][0], flag, cases[i][1]), 1,
               cases[i][2]);
        expect(CAIRN_ARGV("cairn-load", "--clients=1", "--server", cases[i][0], flag, cases[i][1]),
               1, cases[i][2]);
    }
    cairn_buffer page = {0};
    cr_assert_eq(cairn_test_http_get(secure.port, "/", &page), 400);
    cr_assert(strstr(cairn_buffer_text(&page), "https://"));
    cairn_buffer_free(&page);
    cr_assert(cairn_test_await_output(&plain, "has no --tls-cert"));
    cr_assert_eq(refusals_of(&plain, "tls"), 2);
    expect(CAIRN_ARGV("cairn-ctl", "status", "--server=wss://a.example:1"), 2, "tls://");
    expect(CAIRN_ARGV("cairn-server", "--tls-cert", own.path), 2, "go together");
    expect(CAIRN_ARGV("cairn-server", "--allow-origin=a.example"), 2, "https://game.example");
    stop_cleanly(&secure);
    stop_cleanly(&plain);
    cairn_scratch_free(&scratch);
}

Test(tls, sighup_renews_the_certificate_unless_it_is_bad_and_drops_nobody)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate live = cairn_test_certify(&scratch, "live", LOOPBACK, 1);
    cairn_test_process server = START_SERVER(SCENE("walker"), SHOWING(live));
    cairn_wire *early = join(&server, live.path, true);
    const char *first = cairn_scratch_path(&scratch, "first.pem");
    cr_assert_eq(rename(live.path, first), 0);
    hang_up(&server, "No such file");
    cairn_test_certify(&scratch, "live", LOOPBACK, -1);
    hang_up(&server, "has expired");
    cairn_wire_close(join(&server, first, false));

    cairn_test_certify(&scratch, "live", LOOPBACK, 1);
    hang_up(&server, "reloaded");
    cairn_wire_close(join(&server, live.path, false));
    cairn_wire_do(early, "{\"op\": \"pause\"}");
    cairn_wire_close(early);

    cairn_test_process relay = START_RELAY("--server", url_of(&server).text, "--ca-file", first);
    cr_assert(cairn_test_await_output(&relay, "certificate is not trusted"));
    cr_assert_eq(rename(live.path, first), 0);
    hang_up(&relay, "reloaded");
    CAIRN_AWAIT(metric_of(&relay, "cairn_upstream_live") == 1);
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(tls, takes_versions_1_2_and_1_3_and_no_older)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", LOOPBACK, 1);
    cairn_test_process server = START_SERVER(SCENE("column"), SHOWING(own));
    const char *const versions[][2] = {
        {"-tls1_1", "protocol version"}, {"-tls1_2", "New, TLSv1.2"}, {"-tls1_3", "New, TLSv1.3"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(versions); i++) {
        expect(CAIRN_ARGV("openssl", "s_client", "-connect", server.address.text, versions[i][0],
                          "-cipher", "DEFAULT@SECLEVEL=0"),
               i == 0, versions[i][1]);
    }
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(tls, unfinished_handshakes_are_closed_in_time_and_do_not_hold_up_a_stop)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", LOOPBACK, 1);
    cairn_test_process server = START_SERVER(SCENE("column"), SHOWING(own), "--hello-timeout=0.3");
    cairn_wire *wires[40];
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        wires[i] = cairn_wire_open(server.port);
        cairn_wire_send_bytes(wires[i], "\x16\x03\x01", i == 0 ? 0 : 3);
        if (i < 2) {
            CAIRN_AWAIT(refusals_of(&server, "hello_timeout") == (double)i + 1);
        }
    }
    stop_cleanly(&server);
    for (size_t i = 0; i < CAIRN_COUNT_OF(wires); i++) {
        cairn_wire_close(wires[i]);
    }
    cairn_scratch_free(&scratch);
}
