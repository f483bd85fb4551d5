/* Joining a cluster, and making, finding, listing and removing its worlds. */
#include "tests/e2e/cluster/support.h"

#include <stdio.h>
#include <sys/resource.h>

static bool is_refused(const msgpack_object *reply, const char *code)
{
    return cairn_wire_says(reply, "error.code", code);
}

Test(placement, a_burst_of_worlds_spreads_and_any_server_finds_lists_and_removes_them)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process one = START_MEMBER(cluster);
    cairn_test_process two = START_MEMBER(cluster);
    const char *const names[] = {"a", "b", "c", "e", "f é", "g"};
    cairn_wire *admins[CAIRN_COUNT_OF(names)];
    for (size_t i = 0; i < CAIRN_COUNT_OF(names); i++) {
        admins[i] = cairn_wire_join(one.port, NULL);
        cairn_wire_command(admins[i], CREATE, names[i], MATCH);
    }
    uint32_t on_two = 0;
    const char *far = NULL;
    for (size_t i = 0; i < CAIRN_COUNT_OF(names); i++) {
        cr_assert(cairn_wire_number(cairn_wire_await(admins[i], CAIRN_MESSAGE_REPLY), "ok") == 1);
        cairn_wire_close(admins[i]);
        if (answers(&two, names[i], "welcome")) {
            on_two++;
            far = names[i];
        }
    }
    cr_assert(on_two >= 2 && on_two <= 4 && redirects(&one, far, &two));

    cairn_wire *there = join_world(&two, far);
    cairn_wire_do(there, SPAWN, "mark");
    cairn_wire *admin = cairn_wire_join(one.port, NULL);
    const msgpack_object *list = cairn_wire_find(cairn_wire_do(admin, LIST), "worlds");
    cr_assert(cairn_value_length(list) == 7 && cairn_wire_says(list, "3.name", "default") &&
              cairn_wire_says(list, "3.server", one.address.text));
    for (uint32_t i = 0; i < 7; i++) {
        const msgpack_object *row = cairn_value_at(list, i);
        cr_assert(!cairn_value_is_string(cairn_value_find(row, "name"), far) ||
                  (cairn_wire_says(row, "server", two.address.text) &&
                   cairn_wire_number(row, "bodies") >= 1));
    }
    list = cairn_wire_do(admin, "{\"op\": \"worlds\", \"after\": \"e\"}");
    cr_assert(cairn_wire_says(list, "worlds.0.name", "f é") &&
              cairn_wire_number(list, "more") == 0);

    cr_assert(is_refused(cairn_wire_ask(admin, CREATE, far, MATCH), "name_taken"));
    cr_assert(is_refused(cairn_wire_ask(admin, CREATE, "default", MATCH), "name_taken"));
    cr_assert(is_refused(cairn_wire_ask(admin, CREATE, "x", "\"no-such\""), "not_found"));
    cr_assert(is_refused(cairn_wire_ask(admin, REMOVE, "x"), "not_found"));
    cr_assert(is_refused(cairn_wire_ask(admin, REMOVE, "default"), "forbidden"));
    cairn_wire_do(admin, REMOVE, far);
    cr_assert(is_dismissed(there, "not_found", "removed") && answers(&one, far, "not_found"));
    cairn_wire_do(admin, CREATE, far, "\"playground\"");
    cairn_wire_close(there);
    cairn_wire_close(admin);
    stop_cleanly(&two);
    stop_cleanly(&one);
    close_cluster(&cluster);
}

Test(placement, a_full_server_is_passed_over_and_a_full_cluster_refuses)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process gate = START_MEMBER_WITH(cluster, "--max-worlds=1");
    cairn_test_process small =
        START_MEMBER_WITH(cluster, "--max-worlds=3", "--advertise=small.example:7447");
    cairn_wire *admin = cairn_wire_join(gate.port, NULL);
    cairn_wire_do(admin, CREATE, "a", MATCH);
    cairn_wire_do(admin, CREATE, "b", MATCH);
    cr_assert(is_refused(cairn_wire_ask(admin, CREATE, "c", MATCH), "limit"));
    cr_assert(answers(&gate, "b", "moved small.example:7447"));
    cairn_wire_close(admin);
    stop_cleanly(&gate);
    stop_cleanly(&small);
    close_cluster(&cluster);
}

Test(placement, a_server_with_no_descriptor_to_spare_is_passed_over)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process roomy = START_MEMBER(cluster);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){140, 140}),
                 0); /* the next inherits it */
    cairn_test_process tight = START_MEMBER_WITH(cluster, "--io-threads=1");
    cairn_wire *admin = cairn_wire_join(roomy.port, NULL);
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "w%d", i);
        cairn_wire_do(admin, CREATE, name, MATCH);
    }
    cairn_wire_close(admin);
    stop_cleanly(&tight);
    stop_cleanly(&roomy);
    close_cluster(&cluster);
}

static void expect_failure(const char *const argv[], const char *variable, const char *part)
{
    cairn_test_process server =
        cairn_test_run_with((cairn_test_launch){.argv = argv, .environment = CAIRN_ARGV(variable)});
    cr_assert(server.status != 0 && strstr(server.err, part) && !strstr(server.out, "listening"),
              "%s", server.err);
    cr_assert_null(strstr(server.err, "sesame"));
    cairn_test_process_free(&server);
}

Test(placement, a_server_joins_with_the_password_and_the_shared_folder_and_logs_no_password)
{
    cairn_test_cluster cluster = {.valkey.password = "open sesame"};
    open_cluster(&cluster);
    const char *const none = "CAIRN_CLUSTER_PASSWORD";
    const char *const right = "CAIRN_CLUSTER_PASSWORD=open sesame";
    const char *const any_port = "--listen=127.0.0.1:0";
    expect_failure(MEMBER_ARGV(cluster, any_port), none, "needs a password");
    expect_failure(MEMBER_ARGV(cluster, any_port), "CAIRN_CLUSTER_PASSWORD=shut sesame",
                   "refused the password");
    expect_failure(MEMBER_ARGV(cluster, "--cluster=redis://:sesame@127.0.0.1:1"), none,
                   "takes no user or password");
    expect_failure(CAIRN_ARGV("cairn-server", "--cluster", cluster.valkey.url), none,
                   "needs the --state-dir");
    cairn_test_process server =
        START_MEMBER_WITH(cluster, "--log-level=debug", "--cluster-password-file",
                          cairn_scratch_text(&cluster.scratch, "password", "open sesame\r\n"));
    expect_failure(MEMBER_ARGV(cluster, any_port, "--state-dir",
                               cairn_scratch_path(&cluster.scratch, "other")),
                   right, "another --state-dir");
    create_match(&server, "a");
    cr_assert(cairn_test_stop(&server) == 0 && !strstr(server.err, "sesame"));
    cairn_test_process_free(&server);
    close_cluster(&cluster);
}
