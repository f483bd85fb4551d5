/* Each kind of client, at a server that does not have its world. */
#include "tests/e2e/cluster/support.h"
#include "tests/support/certificate.h"

#include <stdio.h>

static void expect_run(const char *const argv[], int status, const char *part)
{
    cairn_test_process client = cairn_test_run(argv);
    cr_assert(client.status == status && (strstr(client.out, part) || strstr(client.err, part)),
              "%s%s", client.out, client.err);
    cairn_test_process_free(&client);
}

Test(clients, the_programs_and_a_relay_follow_a_world_from_server_to_server)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process gate = START_MEMBER_WITH(cluster, "--max-worlds=1");
    cairn_test_process first = START_MEMBER(cluster);
    create_match(&gate, "match");
    const char *const server = gate.address.text;
    expect_run(CAIRN_ARGV("cairn-ctl", "spawn", "box", "--world=match", "--server", server), 0, "");
    expect_run(CAIRN_ARGV("cairn-load", "--world=match", "--clients=3", "--players=2",
                          "--seconds=0.3", "--timeout=50", "--server", server),
               0, "");
    cairn_test_process relay = START_RELAY("--world=match", "--server", server);
    cairn_wire *viewer = cairn_wire_join(relay.port, NULL);
    cairn_wire_next_state(viewer);

    cairn_test_process second = START_MEMBER(cluster);
    stop_cleanly(&first);
    cairn_wire *admin = join_world(&second, "match");
    const uint32_t bodies = (uint32_t)status_of(admin, "bodies");
    cairn_wire_do(admin, SPAWN, "later");
    CAIRN_AWAIT(
        (cairn_wire_next_state(viewer), cairn_decoder_body_count(viewer->replica) > bodies));
    cairn_wire_close(admin);
    cairn_wire_close(viewer);
    stop_cleanly(&relay);
    stop_cleanly(&gate);
    stop_cleanly(&second);
    close_cluster(&cluster);
}

Test(clients, a_command_sent_before_the_welcome_reaches_the_world)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process gate = START_MEMBER_WITH(cluster, "--max-worlds=1");
    cairn_test_process home = START_MEMBER(cluster);
    create_match(&gate, "match");
    cairn_client *client = cairn_client_connect(&(cairn_client_options){
        sizeof(cairn_client_options), gate.address.text, .timeout = CAIRN_TEST_PATIENCE_SECONDS,
        .no_reconnect = true, .world = "match"});
    uint64_t request = 0;
    cairn_client_send_json(client, "{\"op\": \"pause\"}", &request);
    cr_assert_eq(cairn_client_wait_reply(client, request, CAIRN_TEST_PATIENCE_SECONDS)->code,
                 CAIRN_CLIENT_OK);
    cairn_wire *there = join_world(&home, "match");
    cr_assert(status_of(there, "paused") == 1 && metric_of(&gate, "cairn_paused") == 0);
    cairn_wire_close(there);
    cairn_client_destroy(client);
    stop_cleanly(&gate);
    stop_cleanly(&home);
    close_cluster(&cluster);
}

Test(clients, a_redirect_keeps_tls_and_the_next_servers_certificate_is_checked)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    const cairn_test_certificate good =
        cairn_test_certify(&cluster.scratch, "good", "IP:127.0.0.1", 1);
    const cairn_test_certificate bad =
        cairn_test_certify(&cluster.scratch, "bad", "IP:127.0.0.1", 1);
    cairn_test_process gate = START_MEMBER_WITH(cluster, "--max-worlds=1", "--tls-cert", good.path,
                                                "--tls-key", good.key_path);
    cairn_test_process home =
        START_MEMBER_WITH(cluster, "--tls-cert", good.path, "--tls-key", good.key_path);
    char url[sizeof gate.address + sizeof "tls://"];
    snprintf(url, sizeof url, "tls://%s", gate.address.text);
#define CTL(...) CAIRN_ARGV("cairn-ctl", "--server", url, "--ca-file", good.path, __VA_ARGS__)
    expect_run(CTL("create-world", "match", "playground"), 0, "created");
    expect_run(CTL("status", "--world=match"), 0, "bodies");
    cairn_test_process untrusted =
        START_MEMBER_WITH(cluster, "--tls-cert", bad.path, "--tls-key", bad.key_path);
    stop_cleanly(&home);
    expect_run(CTL("status", "--world=match"), 1, "certificate");
    stop_cleanly(&gate);
    stop_cleanly(&untrusted);
    close_cluster(&cluster);
}

Test(clients, one_in_a_servers_default_world_is_told_of_no_other_server)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process server = START_MEMBER(cluster);
    create_match(&server, "match");
    cairn_test_process other = START_MEMBER(cluster);
    await_members(&server, 2);
    cairn_wire *in_match = join_world(&server, "match");
    cairn_wire *in_default = join_world(&server, "default");
    cr_assert(cairn_wire_says(&in_match->message.document.root, "servers.0", other.address.text));
    cr_assert_null(cairn_wire_find(&in_default->message.document.root, "servers.0"));
    cairn_wire_close(in_match);
    cairn_wire_close(in_default);
    stop_cleanly(&other);
    stop_cleanly(&server);
    close_cluster(&cluster);
}

static int fetch_from_page(const cairn_test_process *server, const char *scheme, const char *host)
{
    char request[1024];
    snprintf(request, sizeof request,
             "GET /stream HTTP/1.1\r\nHost: %s\r\nOrigin: %s://%s\r\nConnection: Upgrade\r\n"
             "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
             "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
             server->address.text, scheme, host);
    cairn_wire *wire = cairn_wire_open(server->port);
    cairn_wire_send_bytes(wire, request, strlen(request));
    char line[sizeof "HTTP/1.1 101"] = "";
    cr_assert(recv(wire->socket, line, sizeof line - 1, MSG_WAITALL) > 0);
    cairn_wire_close(wire);
    return (int)strtol(line + strlen("HTTP/1.1 "), NULL, 10);
}

Test(clients, a_page_of_another_member_may_connect_even_after_that_has_gone)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process server = START_MEMBER(cluster);
    cairn_test_process other = START_MEMBER(cluster);
    const cairn_address_text page = other.address;
    await_members(&server, 2);
    cr_assert_eq(fetch_from_page(&server, "http", page.text), 101);
    cr_assert_eq(fetch_from_page(&server, "ftp", page.text), 403);
    cr_assert_eq(fetch_from_page(&server, "http", "127.0.0.1:1"), 403);
    stop_cleanly(&other);
    await_members(&server, 1);
    cr_assert_eq(fetch_from_page(&server, "http", page.text), 101);
    stop_cleanly(&server);
    close_cluster(&cluster);
}
