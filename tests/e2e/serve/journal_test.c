#include "tests/e2e/serve/serving.h"

#include "common/math/random.h"
#include "common/os/file.h"
#include "tests/support/scratch.h"

#include <cairn/client.h>
#include <criterion/criterion.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPAWN                                                                                      \
    "{\"op\": \"spawn\", \"body\": {\"name\": \"%s\", \"position\": [%u, 3, 9], "                  \
    "\"shape\": {\"type\": \"sphere\", \"radius\": 0.4}}}"

/* All that clients have been told. */
typedef struct witness {
    uint64_t epoch, tick;
    double avatar;
    uint32_t sent, acknowledged; /* each sets the gravity's x to its number, times 1e-5 */
    double ball;                 /* the id of the last one spawned */
} witness;

static void check_against(const witness *seen, cairn_wire *referee, const cairn_wire *player)
{
    const msgpack_object *status = cairn_wire_do(referee, "{\"op\": \"status\"}");
    cr_assert_eq((uint64_t)cairn_wire_number(status, "epoch"), seen->epoch);
    cr_assert_geq(cairn_wire_number(status, "tick"), (double)seen->tick);
    const double last = round(1e5 * cairn_wire_number(status, "gravity.0"));
    cr_assert(last >= seen->acknowledged && last <= seen->sent, "%g, after %u", last,
              seen->acknowledged);
    cr_assert_eq((double)player->welcome.avatar, seen->avatar);
    cr_assert_eq(
        cairn_wire_number(cairn_wire_do(referee, "{\"op\": \"get\", \"body\": \"ball\"}"), "id"),
        seen->ball);
    cairn_wire_do(referee, "{\"op\": \"remove\", \"body\": \"ball\"}");
}

/* Reads on to the end of the connection, since whatever was sent counts. */
static void hear_out(witness *seen, cairn_wire *wire)
{
    for (const msgpack_object *message; (message = cairn_wire_next(wire));) {
        if (cairn_wire_find(message, "tick")) {
            seen->tick = (uint64_t)fmax((double)seen->tick, cairn_wire_number(message, "tick"));
        }
        seen->acknowledged += cairn_wire_find(message, "ok") != NULL;
    }
    cairn_wire_close(wire);
}

static void load_and_kill(cairn_test_process *server, const char *world, witness *seen,
                          cairn_random *random)
{
    char hello[64];
    snprintf(hello, sizeof hello, "\"world\": \"%s\"", world);
    cairn_wire *referee = cairn_wire_join(server->port, hello);
    snprintf(hello, sizeof hello, "\"world\": \"%s\", \"player\": \"ann\"", world);
    cairn_wire *player = cairn_wire_join(server->port, hello);
    if (seen->epoch != 0) {
        check_against(seen, referee, player);
    }
    seen->epoch = referee->welcome.epoch;
    seen->avatar = (double)player->welcome.avatar;
    seen->ball = cairn_wire_number(cairn_wire_do(referee, SPAWN, "ball", seen->sent % 7), "ids.0");
    seen->acknowledged = seen->sent;
    for (uint32_t seq = 1, last = 1 + cairn_random_below(random, 150); seq <= last; seq++) {
        cairn_wire_send(player, "{\"type\": \"input\", \"seq\": %u, \"direction\": [%d, 0, 0]}",
                        seq, seq % 20 < 10 ? 1 : -1);
        cairn_wire_command(referee, "{\"op\": \"set_gravity\", \"gravity\": [%g, -9.81, 0]}",
                           ++seen->sent / 1e5);
        cairn_sleep_seconds(cairn_random_between(random, 0, 0.0005));
    }
    kill(server->pid, SIGKILL);
    hear_out(seen, referee);
    hear_out(seen, player);
}

/* Every fifth start is killed too, before or during its recovery. */
static void kill_under_load(const char *flag, const char *world)
{
    const char *wanted = getenv("CAIRN_TEST_KILLS");
    const uint32_t kills = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : 5;
    cairn_scratch scratch = {0};
    cairn_random random = {kills};
    const char *const *argv =
        CAIRN_ARGV("cairn-server", SCENE("arena"), flag, cairn_scratch_path(&scratch, "kept"),
                   "--listen=127.0.0.1:0", "--tick-rate=240", "--checkpoint-interval=0.02",
                   "--scene-dir", (CAIRN_SOURCE_DIR "/tests/e2e/serve/scenes"));
    witness seen = {0};
    for (uint32_t i = 0; i <= kills; i++) {
        cairn_test_process server = cairn_test_start_server(argv);
        if (i == 0 && strcmp(world, "default") != 0) {
            cairn_wire *admin = cairn_wire_join(server.port, NULL);
            cairn_wire_do(admin,
                          "{\"op\": \"create_world\", \"world\": \"%s\", \"scene\": \"arena\"}",
                          world);
            cairn_wire_close(admin);
        }
        load_and_kill(&server, world, &seen, &random);
        cairn_test_process_free(&server);
        if (i % 5 == 1) {
            server = cairn_test_start(argv);
            cairn_sleep_seconds(cairn_random_between(&random, 0, 0.02));
            cairn_test_process_free(&server);
        }
    }
    cairn_scratch_free(&scratch);
}

Test(journal, kills_under_load_lose_nothing_that_a_client_was_told)
{
    kill_under_load("--state", "default");
}

Test(journal, nor_in_a_created_world)
{
    kill_under_load("--state-dir", "match");
}

Test(journal, a_full_disk_is_shown_in_status_until_it_is_mended)
{
    cairn_scratch scratch = {0};
    cairn_test_process server =
        START_SERVER(SCENE("column"), "--state", cairn_scratch_path(&scratch, "world"),
                     "--checkpoint-interval=0.05");
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    cr_assert(wire->welcome.features & CAIRN_FEATURE_JOURNAL);
    struct rlimit usual;
    cr_assert_eq(prlimit(server.pid, RLIMIT_FSIZE, NULL, &usual), 0);
    cr_assert_eq(prlimit(server.pid, RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}, NULL), 0);
    cairn_wire_do(wire, SPAWN, "ball", 0U);
    cr_assert(cairn_wire_says(cairn_wire_do(wire, "{\"op\": \"status\"}"), "journal", "broken"));
    cr_assert(status_of(wire, "journal_failures") >= 1 &&
              metric_of(&server, "cairn_journals_broken") == 1);
    cr_assert_eq(prlimit(server.pid, RLIMIT_FSIZE, &usual, NULL), 0);
    CAIRN_AWAIT(cairn_wire_says(cairn_wire_do(wire, "{\"op\": \"status\"}"), "journal", "whole"));
    cairn_wire_close(wire);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

static cairn_test_process run_ok(const char *const argv[])
{
    cairn_test_process run = cairn_test_run(argv);
    cr_assert_eq(run.status, 0, "%s", run.err);
    return run;
}

Test(journal, that_is_kept_replays_a_lockstep_session_by_itself)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    cairn_test_process server = START_SERVER(SCENE("column"), "--paused", "--state", state,
                                             "--keep-journal", "--checkpoint-interval=0.001");
    const char *const *calls[] = {
        CAIRN_ARGV("cairn-ctl", "save", "start", "--server", server.address.text),
        CAIRN_ARGV("cairn-ctl", "step", "7", "--server", server.address.text),
        CAIRN_ARGV("cairn-ctl", "restore", "start", "--server", server.address.text),
        CAIRN_ARGV("cairn-ctl", "step", "20", "--server", server.address.text, "--json",
                   "--observe", "4", "--commands",
                   "[{\"op\": \"set_velocity\", \"body\": 4, \"velocity\": [1, 5, 0]}]")};
    char position[128] = "";
    for (size_t i = 0; i < CAIRN_COUNT_OF(calls); i++) {
        cairn_test_process ctl = run_ok(calls[i]);
        const char *found = strstr(ctl.out, "\"position\"");
        snprintf(position, sizeof position, "%.*s", found ? (int)strcspn(found, "]") : 0,
                 found ? found : "");
        cairn_test_process_free(&ctl);
    }
    cairn_test_process_free(&server);

    const char *report = cairn_scratch_path(&scratch, "report");
    cr_assert_eq(rename(cairn_scratch_path(&scratch, "world.journal"), report), 0);
    cairn_test_process sim = run_ok(CAIRN_ARGV("cairn-sim", "--replay", report, "--threads=2"));
    const char *last = strstr(sim.out, "{\"tick\": 20,");
    cr_assert(position[0] && last && strstr(last, position), "no %s in %s", position, sim.out);
    cairn_test_process_free(&sim);
    sim = cairn_test_run(CAIRN_ARGV("cairn-sim", "--replay", state));
    cr_assert(sim.status == 1 && strstr(sim.err, "no journal beside it"), "%s", sim.err);
    cairn_test_process_free(&sim);
    cairn_scratch_free(&scratch);
}

static const cairn_client_reply *reply_to(cairn_client *client, const uint64_t *request,
                                          cairn_client_code sent)
{
    cr_assert_eq(sent, CAIRN_CLIENT_OK);
    const cairn_client_reply *reply = cairn_client_wait_reply(client, *request, 30);
    cr_assert_not_null(reply);
    return reply;
}

Test(journal, the_library_steps_in_lockstep)
{
    static const char REMOVE[] = "\x82\xa2op\xa6remove\xa4"
                                 "body\x02";
    cairn_test_process server = START_SERVER(SCENE("column"), "--paused");
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server.address.text;
    cairn_client *client = cairn_client_connect(&options);
    cr_assert_eq(cairn_client_wait_ready(client, 30), CAIRN_CLIENT_OK);
    cairn_client_lockstep step = CAIRN_CLIENT_LOCKSTEP_INIT;
    step.ticks = 9;
    step.commands = &(cairn_client_value){(const uint8_t *)REMOVE, sizeof REMOVE - 1};
    step.bodies = &(uint64_t){4};
    step.command_count = step.body_count = 1;
    uint64_t request = 0;
    cr_assert_eq(reply_to(client, &request, cairn_client_save(client, "a", &request))->tick, 0);
    for (int i = 0; i < 2; i++) {
        step.brief = i == 1;
        const cairn_client_reply *reply =
            reply_to(client, &request, cairn_client_step_with(client, &step, &request));
        cr_assert(reply->code == CAIRN_CLIENT_OK && reply->tick == 9, "%s", reply->message);
        const cairn_client_value body =
            cairn_client_value_at(cairn_client_value_get(reply->result, "bodies"), 0);
        cr_assert(step.brief
                      ? cairn_client_value_count(body) == 13
                      : cairn_client_value_unsigned(cairn_client_value_get(body, "id"), 0) == 4);
        reply_to(client, &request, cairn_client_restore(client, "a", &request));
    }
    reply_to(client, &request, cairn_client_forget(client, "a", &request));
    cr_assert_eq(reply_to(client, &request, cairn_client_restore(client, "a", &request))->code,
                 CAIRN_CLIENT_NOT_FOUND);
    cairn_client_destroy(client);
    stop_cleanly(&server);
}
