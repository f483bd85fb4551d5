/* Many worlds in one server: making, joining, keeping and removing them. */
#include "tests/e2e/serve/serving.h"
#include "tests/support/scratch.h"

#include <cairn/client.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define BALL "{\"name\": \"ball\", \"shape\": {\"type\": \"sphere\", \"radius\": 1}"
#define EMPTY "{\"bodies\": []}"
#define CREATE "{\"op\": \"create_world\", \"world\": \"%s\", \"scene\": %s}"
#define REMOVE "{\"op\": \"remove_world\", \"world\": \"%s\"}"
#define CTL(server, ...)                                                                           \
    run_ctl(CAIRN_ARGV("cairn-ctl", "--server", (server).address.text, __VA_ARGS__))

static cairn_wire *join(const cairn_test_process *server, const char *world)
{
    char keys[128];
    snprintf(keys, sizeof keys, "\"world\": \"%s\"", world);
    return cairn_wire_join(server->port, keys);
}

static bool turns_away(const cairn_test_process *server, const char *world, const char *token,
                       const char *code)
{
    cairn_wire *wire = cairn_wire_open(server->port);
    cairn_wire_send(wire,
                    "{\"type\": \"hello\", \"version\": 1, \"world\": \"%s\", \"token\": \"%s\"}",
                    world, token);
    const bool is_refused = is_dismissed(wire, code, "");
    cairn_wire_close(wire);
    return is_refused;
}

static void expect_refusal(const msgpack_object *reply, const char *code, const char *part)
{
    cr_assert(cairn_wire_says(reply, "error.code", code) &&
                  cairn_wire_says(reply, "error.message", part),
              "no refusal with %s and \"%s\"", code, part);
}

static uint32_t count_worlds(cairn_wire *admin)
{
    return cairn_value_length(
        cairn_wire_find(cairn_wire_do(admin, "{\"op\": \"worlds\"}"), "worlds"));
}

/* Of the first world after the default one. */
static double listed(cairn_wire *admin, const char *key)
{
    const msgpack_object *page =
        cairn_wire_do(admin, "{\"op\": \"worlds\", \"after\": \"default\"}");
    return cairn_wire_number(cairn_wire_find(page, "worlds.0"), key);
}

typedef struct printed {
    char text[1024];
} printed;

static printed run_ctl(const char *const argv[])
{
    cairn_test_process ctl = cairn_test_run(argv);
    printed all;
    snprintf(all.text, sizeof all.text, "%s%s", ctl.out, ctl.err);
    all.text[strlen(all.text) - 1] = '\0';
    cairn_test_process_free(&ctl);
    return all;
}

Test(worlds, are_apart_and_a_removal_tells_their_clients)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--io-threads=2");
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    cairn_wire_do(admin, CREATE, "one", EMPTY);
    cairn_wire_do(admin, CREATE, "two", "\"playground\"");
    cairn_wire *one = join(&server, "one");
    cairn_wire *two = cairn_wire_join(server.port, "\"world\": \"two\", \"player\": \"ann\"");
    cr_assert(one->welcome.epoch != two->welcome.epoch && two->welcome.avatar != CAIRN_NO_ID);
    cairn_wire_do(one, "{\"op\": \"spawn\", \"body\": " BALL "}}");
    cairn_wire_do(one, "{\"op\": \"pause\"}");
    cr_assert(status_of(one, "bodies") == 1 && status_of(one, "clients") == 1);
    cr_assert(status_of(admin, "bodies") == WALKER_SCENE_BODIES && status_of(admin, "paused") == 0);
    cr_assert_eq(metric_of(&server, "cairn_world_bodies{world=\"one\"}"), 1);

    cairn_wire_do(admin, REMOVE, "two");
    cr_assert(is_dismissed(two, "not_found", "removed"));
    cairn_wire_do(one, REMOVE, "one");
    cr_assert(is_dismissed(one, "not_found", "removed"), "its own client gets the reply first");
    cr_assert(turns_away(&server, "one", "", "not_found") && count_worlds(admin) == 1);
    cairn_wire_close(one);
    cairn_wire_close(two);
    CAIRN_AWAIT(metric_of(&server, "cairn_buffered_bytes") == 0);
    cairn_wire_close(admin);
    stop_cleanly(&server);
}

Test(worlds, commands_behind_a_creation_wait_for_it_even_if_their_client_leaves)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    for (uint32_t i = 0; i < 20; i++) {
        cairn_wire_command(admin, CREATE, "w", "\"tower\"");
        cairn_wire_command(admin, "{\"op\": \"status\"}");
        cairn_wire_command(admin, REMOVE, "w");
    }
    for (uint32_t request = 1; request <= 60; request++) {
        const msgpack_object *reply = cairn_wire_await(admin, CAIRN_MESSAGE_REPLY);
        cr_assert(cairn_wire_number(reply, "request") == request &&
                  cairn_wire_number(reply, "ok") == 1);
    }
    cairn_wire_command(admin, CREATE, "x", "\"tower\"");
    cairn_wire_command(admin, CREATE, "y", "\"tower\"");
    cairn_wire_close(admin);
    CAIRN_AWAIT(metric_of(&server, "cairn_worlds_opened_total") == 23);
    stop_cleanly(&server);
}

Test(worlds, refusals_name_their_cause_and_change_nothing)
{
    static const char *const CASES[][4] = {
        {"default", EMPTY, "name_taken", "default"},
        {"../w", EMPTY, "bad_request", "slash"},
        {"", EMPTY, "bad_request", "bytes"},
        {"a\\nb", EMPTY, "bad_request", "control"},
        {"w", "\"../walker.json\"", "bad_request", "no folder"},
        {"w", "\"castle\"", "not_found", "--scene-dir"},
        {"w", "7", "bad_request", "scene: must be"},
        {"w", "{\"bodies\": [{\"shape\": {\"type\": \"mesh\", \"file\": \"m.obj\"}}]}",
         "unsupported", "file"},
        {"w",
         "{\"bodies\": [" BALL ", \"repeat\": {\"count\": [20, 20, 20], \"step\": [2, 2, 2]}}]}",
         "limit", "--max-command-work"},
        {"w",
         "{\"bodies\": [], \"script\": [{\"at\": 0, \"every\": 0.001, \"op\": \"spawn\", "
         "\"body\": " BALL ", \"repeat\": {\"count\": [5, 5, 5], \"step\": [2, 2, 2]}}}]}",
         "limit", "script[0].every"},
        {"w", "{\"bodies\": [], \"script\": [{\"at\": 0, \"op\": \"worlds\"}]}", "unsupported",
         "script"},
    };
    cairn_test_process server = START_SERVER(SCENE("walker"), "--max-worlds=2",
                                             "--max-command-work=2000", "--max-world-metrics=1");
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        expect_refusal(cairn_wire_ask(admin, CREATE, CASES[i][0], CASES[i][1]), CASES[i][2],
                       CASES[i][3]);
    }
    expect_refusal(cairn_wire_ask(admin, REMOVE, "w"), "not_found", "no world");
    expect_refusal(cairn_wire_ask(admin, REMOVE, "default"), "forbidden", "default");
    expect_refusal(cairn_wire_ask(admin, "{\"op\": \"worlds\", \"epoch\": 1}"), "stale", "epoch");
    cairn_wire_do(admin, CREATE, "w", EMPTY);
    expect_refusal(cairn_wire_ask(admin, CREATE, "x", EMPTY), "limit", "--max-worlds");
    cr_assert(count_worlds(admin) == 2 && metric_of(&server, "cairn_worlds_refused_total") == 1);
    cr_assert_eq(metric_of(&server, "cairn_worlds_unlabelled"), 1);
    cairn_wire_close(admin);
    stop_cleanly(&server);
}

Test(worlds, a_token_or_a_guest_is_kept_to_its_world)
{
    cairn_scratch scratch = {0};
    const char *key = cairn_scratch_text(&scratch, "key", "0123456789abcdef0123456789abcdef");
    cairn_test_process server = START_SERVER(SCENE("walker"), "--token-key-file", key, "--guests");
    const printed any = CTL(server, "token", "--key-file", key, "--role=control", "--seconds=600");
    const printed one =
        CTL(server, "token", "--key-file", key, "--role=control", "--seconds=600", "--world=a");
    const char *any_file = cairn_scratch_text(&scratch, "any", any.text);
    const char *one_file = cairn_scratch_text(&scratch, "one", one.text);
    cr_assert_str_eq(
        CTL(server, "create-world", "a", SCENE("walker"), "--token-file", any_file).text,
        "created");
    cr_assert(strstr(CTL(server, "pause", "--world=a", "--token-file", one_file).text, "paused"));
    cr_assert(
        strstr(CTL(server, "worlds", "--world=a", "--token-file", one_file).text, "forbidden"));
    cr_assert(strstr(CTL(server, "worlds").text, "forbidden"));
    cr_assert(strstr(CTL(server, "worlds", "--token-file", any_file).text, "  a\n"));
    cr_assert(turns_away(&server, "default", one.text, "forbidden"));
    cr_assert(turns_away(&server, "absent", one.text, "forbidden"), "it learns of no other");
    cr_assert(turns_away(&server, "a", "", "forbidden"));
    cr_assert_str_eq(CTL(server, "remove-world", "a", "--token-file", any_file).text, "removed");
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(worlds, one_that_dozes_keeps_time_and_runs_its_script)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--max-dt=60");
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    cairn_wire_do(admin, CREATE, "w",
                  "{\"bodies\": [], \"script\": [{\"at\": 1, \"op\": \"spawn\", \"body\": " BALL
                  ", \"type\": \"static\"}}]}");
    CAIRN_AWAIT(listed(admin, "bodies") == 1);
    CAIRN_AWAIT(metric_of(&server, "cairn_worlds{state=\"dozing\"}") == 1);
    const double tick = listed(admin, "tick") + 10;
    CAIRN_AWAIT(listed(admin, "tick") >= tick);
    cairn_wire *viewer = join(&server, "w");
    const cairn_changes *first = cairn_wire_next_state(viewer);
    cr_assert(first->added.count == 1 && (double)first->tick >= tick &&
              first->dropped_seconds == 0);
    cairn_wire_close(viewer);
    cairn_wire_close(admin);
    stop_cleanly(&server);
}

Test(worlds, the_time_to_live_runs_only_while_there_is_no_client)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--world-ttl=1");
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    cairn_wire_do(admin, CREATE, "busy", "\"fountain\"");
    cairn_wire *viewer = join(&server, "busy");
    cairn_wire_do(admin, CREATE, "idle", EMPTY);
    CAIRN_AWAIT(count_worlds(admin) == 2);
    cr_assert_eq(status_of(viewer, "clients"), 1);
    cairn_wire_close(viewer);
    CAIRN_AWAIT(count_worlds(admin) == 1);
    cr_assert_eq(metric_of(&server, "cairn_worlds_expired_total"), 2);
    cairn_wire_close(admin);
    stop_cleanly(&server);
}

Test(worlds, those_in_the_state_dir_come_back_and_a_damaged_one_holds_none_back)
{
    cairn_scratch scratch = {0};
    const char *dir = cairn_scratch_path(&scratch, "worlds");
    cairn_test_process server = START_SERVER(SCENE("walker"), "--state-dir", dir);
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    const char *const names[] = {"Kept één", "gone", "damaged"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(names); i++) {
        cairn_wire_do(admin, CREATE, names[i], EMPTY);
    }
    cairn_wire_do(admin, REMOVE, "gone");
    cairn_wire_close(admin);
    cairn_test_process_free(&server); /* kills it */

    cairn_scratch_text(&scratch, "worlds/world-damaged/checkpoint", "rubbish");
    server = START_SERVER(SCENE("walker"), "--state-dir", dir);
    cr_assert(cairn_test_await_output(&server, "world-damaged/checkpoint"));
    cr_assert(turns_away(&server, "gone", "", "not_found"));
    cr_assert(turns_away(&server, "damaged", "", "unavailable"));
    cairn_test_process second =
        cairn_test_run(CAIRN_ARGV("cairn-server", "--listen=127.0.0.1:0", "--state-dir", dir));
    cr_assert(second.status == 1 && strstr(second.err, "another process"));
    cairn_test_process_free(&second);
    cairn_wire *kept = join(&server, names[0]);
    expect_refusal(cairn_wire_ask(kept, CREATE, "damaged", EMPTY), "name_taken", "damaged");
    cairn_wire_do(kept, REMOVE, "damaged");
    cairn_wire_do(kept, "{\"op\": \"spawn\", \"body\": " BALL "}}");
    const uint64_t epoch = kept->welcome.epoch;
    cairn_wire_close(kept);
    stop_cleanly(&server);

    server = START_SERVER(SCENE("walker"), "--state-dir", dir);
    kept = join(&server, names[0]);
    cr_assert(kept->welcome.epoch == epoch && status_of(kept, "bodies") == 1);
    cr_assert_eq(count_worlds(kept), 2);
    cairn_wire_close(kept);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(worlds, a_relay_and_the_library_follow_one_until_it_is_removed)
{
    cairn_test_process server =
        START_SERVER("tower", "--scene-dir", (CAIRN_SOURCE_DIR "/tests/e2e/serve/scenes"));
    cr_assert_str_eq(CTL(server, "create-world", "w", "walker").text, "created");
    cairn_test_process relay = START_RELAY("--server", server.address.text, "--world=w");
    cairn_wire *viewer = cairn_wire_join(relay.port, NULL);
    cr_assert_eq(cairn_wire_next_state(viewer)->added.count, WALKER_SCENE_BODIES);
    cr_assert(turns_away(&relay, "default", "", "not_found"));

    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server.address.text;
    options.world = "w";
    cairn_client *client = cairn_client_connect(&options);
    uint64_t request = 0;
    cr_assert_eq(
        cairn_client_send_json(client, "{\"op\": \"remove_world\", \"world\": \"w\"}", &request),
        CAIRN_CLIENT_OK);
    cr_assert_eq(cairn_client_wait_reply(client, request, 60)->code, CAIRN_CLIENT_OK);
    CAIRN_AWAIT(cairn_client_poll(client) == CAIRN_CLIENT_REFUSED);
    cr_assert_eq(cairn_client_get_info(client)->code, CAIRN_CLIENT_NOT_FOUND);
    cairn_client_destroy(client);
    cr_assert(is_dismissed(viewer, "not_found", "removed"));
    cairn_wire_close(viewer);
    cr_assert_eq(cairn_test_wait(&relay), 1);
    cairn_test_process_free(&relay);
    stop_cleanly(&server);
}

Test(worlds, the_load_tester_makes_them_spreads_over_them_and_removes_them)
{
    cairn_test_process server = START_SERVER(SCENE("walker"));
    cairn_test_process load =
        cairn_test_start(CAIRN_ARGV("cairn-load", "--server", server.address.text, "--worlds=3",
                                    "--scene=playground", "--players=6", "--seconds=600"));
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    CAIRN_AWAIT(metric_of(&server, "cairn_players") == 6);
    cr_assert(count_worlds(admin) == 4 && listed(admin, "clients") == 2);
    cairn_test_stop(&load);
    cr_assert_eq(count_worlds(admin), 1);
    cairn_test_process_free(&load);
    cairn_wire_close(admin);
    stop_cleanly(&server);
}

static cairn_test_process start_with_few_descriptors(const char *dir)
{
    cairn_test_process server = cairn_test_start(CAIRN_ARGV(
        "sh", "-c", "ulimit -n 96 && exec \"$0\" \"$@\"", (CAIRN_BIN_DIR "/cairn-server"),
        SCENE("walker"), "--listen=127.0.0.1:0", "--io-threads=1", "--state-dir", dir));
    cairn_test_await_listening(&server);
    return server;
}

static bool creates(cairn_wire *admin, uint32_t number)
{
    char name[16];
    snprintf(name, sizeof name, "w%u", number);
    const msgpack_object *reply = cairn_wire_ask(admin, CREATE, name, EMPTY);
    const bool is_refused = cairn_wire_find(reply, "error") != NULL;
    if (is_refused) {
        expect_refusal(reply, "limit", "ulimit -n");
    }
    return !is_refused;
}

Test(worlds, their_journals_and_the_clients_share_the_descriptors)
{
    cairn_scratch scratch = {0};
    const char *dir = cairn_scratch_path(&scratch, "worlds");
    cairn_test_process server = start_with_few_descriptors(dir);
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    uint32_t made = 0;
    while (creates(admin, made)) {
        made++;
    }
    cr_assert_gt(made, 8);
    cairn_wire *wires[4];
    size_t count = 0;
    do {
        cr_assert_lt(count, CAIRN_COUNT_OF(wires), "the worlds took no room from the clients");
        wires[count] = cairn_wire_open(server.port);
        cairn_wire_send(wires[count], "{\"type\": \"hello\", \"version\": 1}");
    } while (cairn_wire_says(cairn_wire_next(wires[count++]), "type", "welcome"));
    cr_assert(cairn_wire_says(&wires[count - 1]->message.document.root, "message", "ulimit -n"));
    while (count > 0) {
        cairn_wire_close(wires[--count]);
    }
    cairn_wire_do(admin, REMOVE, "w0");
    CAIRN_AWAIT(creates(admin, 0));
    cairn_wire_close(admin);
    cairn_test_process_free(&server); /* kills it */

    server = start_with_few_descriptors(dir);
    admin = cairn_wire_join(server.port, NULL);
    cr_assert_eq(count_worlds(admin), made + 1);
    cairn_wire_close(admin);
    cr_assert_eq(cairn_test_stop(&server), 0, "%s", server.err);
    cr_assert_null(strstr(server.err, "Too many open files"), "%s", server.err);
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}
