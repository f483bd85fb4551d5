#include "tests/e2e/serve/serving.h"

#include "proto/stream/play.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#define KEY "0123456789abcdef0123456789abcdef"

typedef struct hello_keys {
    char text[512];
} hello_keys;

static hello_keys token_for(const char *key_file, const char *role, const char *player)
{
    cairn_test_process ctl =
        cairn_test_run(CAIRN_ARGV("cairn-ctl", "token", "--key-file", key_file, "--role", role,
                                  "--seconds=600", "--player", player));
    cr_assert_eq(ctl.status, 0, "%s", ctl.err);
    hello_keys keys;
    snprintf(keys.text, sizeof keys.text, "\"token\": \"%.*s\"", (int)strcspn(ctl.out, "\n"),
             ctl.out);
    cairn_test_process_free(&ctl);
    return keys;
}

/* The error must be all that comes, whatever follows the hello. */
static void expect_refusal(const cairn_test_process *server, const char *keys, const char *code,
                           const char *part)
{
    cairn_wire *wire = cairn_wire_open(server->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, %s}", keys);
    cairn_wire_send(wire, "{\"type\": \"ping\", \"stamp\": 1}");
    cairn_wire_command(wire, "{\"op\": \"status\"}");
    const msgpack_object *error = cairn_wire_next(wire);
    cr_assert(cairn_wire_says(error, "code", code) && cairn_wire_says(error, "message", part), "%s",
              keys);
    cr_assert_null(cairn_wire_next(wire));
    cairn_wire_close(wire);
}

static void send_input(cairn_wire *wire, int seq, int x)
{
    cairn_wire_send(wire, "{\"type\": \"input\", \"seq\": %d, \"direction\": [%d, 0, 0]}", seq, x);
}

static cairn_own next_own(cairn_wire *wire)
{
    cairn_own own;
    cairn_error error;
    cairn_wire_await(wire, CAIRN_MESSAGE_OWN);
    cr_assert(cairn_own_read(&wire->message, &own, &error), "%s", error.message);
    return own;
}

Test(player, signed_tokens_decide_the_role_and_a_new_key_is_read_on_sighup)
{
    cairn_scratch scratch = {0};
    const char *key = cairn_scratch_text(&scratch, "key", KEY "\r\n");
    const hello_keys ann = token_for(key, "play", "ann");
    cairn_test_process server =
        START_SERVER(SCENE("arena"), "--token-key-file", key, "--log-level=debug");
    expect_refusal(&server, "\"player\": \"ann\"", "forbidden", "needs a token");
    cairn_wire *player = cairn_wire_join(server.port, ann.text);
    cr_assert(player->welcome.role == CAIRN_ROLE_PLAY && player->welcome.avatar == 2);
    cr_assert(player->welcome.features & CAIRN_FEATURE_SIGNED_TOKENS);

    cairn_scratch_text(&scratch, "key", "short");
    kill(server.pid, SIGHUP);
    cr_assert(cairn_test_await_output(&server, "needs at least 32"));
    cairn_wire *again = cairn_wire_join(server.port, ann.text);
    cr_assert(is_dismissed(player, "replaced", "joined again"));

    cairn_scratch_text(&scratch, "key", "new" KEY);
    kill(server.pid, SIGHUP);
    cr_assert(cairn_test_await_output(&server, "reloaded"));
    expect_refusal(&server, ann.text, "forbidden", "not signed");
    cairn_wire *referee = cairn_wire_join(server.port, token_for(key, "control", "x").text);
    cairn_wire_do(referee, "{\"op\": \"kick\", \"player\": \"ann\"}");
    cr_assert(is_dismissed(again, "kicked", "kicked"));
    cr_assert(refusals_of(&server, "kicked") == 1 && refusals_of(&server, "replaced") == 1);
    cr_assert_eq(cairn_test_stop(&server), 0);
    cr_assert(!strstr(server.err, "eyJ") && !strstr(server.err, KEY));
    cairn_wire_close(player);
    cairn_wire_close(again);
    cairn_wire_close(referee);
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(player, the_welcome_comes_first_or_else_only_the_error)
{
    cairn_test_process server = START_SERVER(SCENE("arena"), "--max-players=1");
    cairn_wire *wire = cairn_wire_open(server.port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, \"player\": \"ann\"}");
    cairn_wire_send(wire, "{\"type\": \"ping\", \"stamp\": 1}");
    cairn_wire_command(wire,
                       "{\"op\": \"move\", \"body\": \"player.ann\", \"direction\": [1, 0, 0]}");
    cr_assert(cairn_wire_says(cairn_wire_next(wire), "player", "ann"));
    cr_assert_eq(cairn_wire_number(cairn_wire_await(wire, CAIRN_MESSAGE_REPLY), "ok"), 1);
    expect_refusal(&server, "\"player\": \"bob\"", "limit", "--max-players");

    cairn_wire *viewer = cairn_wire_join(server.port, NULL);
    send_input(viewer, 1, 1);
    cr_assert(is_dismissed(viewer, "forbidden", "only a player"));
    stop_cleanly(&server);
    cairn_wire_close(viewer);
    cairn_wire_close(wire);
}

Test(player, a_flood_or_a_stall_gains_no_speed_and_silence_stops_it)
{
    cairn_test_process server = START_SERVER(SCENE("arena"));
    cairn_wire *wire = cairn_wire_join(server.port, "\"player\": \"ann\"");
    cairn_own own = next_own(wire);
    cr_assert(own.body == wire->welcome.avatar && own.inputs.seq == 0 && own.gravity.y < -9);
    for (int round = 0, seq = 0; round < 20; round++) {
        for (int i = 0; i < (round == 0 ? 1000 : 8); i++) {
            send_input(wire, ++seq, 9);
        }
        if (round == 10) {
            cairn_test_freeze(&server, 0.3);
        }
        const cairn_own next = next_own(wire);
        cr_assert_leq(next.pose.position.x - own.pose.position.x,
                      (double)(next.tick - own.tick) * 5.001 / 60);
        own = next;
    }
    while (own.pose.position.x == 0 || own.velocity.x != 0) {
        own = next_own(wire);
    }
    cr_assert_eq(metric_of(&server, "cairn_players"), 1);
    cr_assert_gt(metric_of(&server, "cairn_inputs_over_rate_total"), 0);
    cr_assert_gt(metric_of(&server, "cairn_inputs_skipped_total"), 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(player, inputs_are_confirmed_while_no_states_come)
{
    cairn_test_process server = START_SERVER(SCENE("arena"));
    cairn_wire *wire = cairn_wire_join(server.port, "\"player\": \"ann\"");
    while (status_of(wire, "awake") > 0) {
        cairn_wire_next_state(wire);
    }
    const uint64_t states = wire->states;
    for (int seq = 1; seq <= 6; seq++) {
        send_input(wire, seq, 0);
        while (next_own(wire).inputs.seq < (uint64_t)seq) {
        }
    }
    cr_assert_lt(wire->states - states, 6);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

Test(player, a_relay_checks_tokens_and_takes_only_viewers)
{
    cairn_scratch scratch = {0};
    const char *key = cairn_scratch_text(&scratch, "key", KEY);
    cairn_test_process server = START_SERVER(SCENE("arena"));
    cairn_test_process relay =
        START_RELAY("--server", server.address.text, "--token-key-file", key);
    cairn_wire *wire = cairn_wire_join(relay.port, token_for(key, "control", "x").text);
    cr_assert(wire->welcome.role == CAIRN_ROLE_VIEW && !wire->welcome.can_command);
    cr_assert_eq(wire->welcome.features & (CAIRN_FEATURE_PLAYERS | CAIRN_FEATURE_REWIND),
                 CAIRN_FEATURE_REWIND);
    expect_refusal(&relay, "\"rate\": 1", "forbidden", "needs a token");
    expect_refusal(&relay, "\"player\": \"ann\"", "unsupported", "connect to the server itself");
    cairn_wire_close(wire);
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}
