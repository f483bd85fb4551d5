#include "tests/e2e/serve/serving.h"

#include "client/lib/include/cairn/client.h"
#include "proto/stream/model/definition.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

#define KEY "0123456789abcdef0123456789abcdef"

/* Of scenes/villages.json. The last three never stop bouncing. */
enum {
    GROUND = 1,
    WEST,
    EAST,
    SECRET,
    FIRST_AVATAR,
};

static const char *const ENCODINGS[] = {"\"encoding\": \"plain\"", "\"encoding\": \"packed\"",
                                        "\"encoding\": \"packed\", \"format\": 2"};

static cairn_wire *join_with(uint16_t port, size_t encoding, const char *keys)
{
    char all[1024];
    snprintf(all, sizeof all, "%s%s", ENCODINGS[encoding], keys);
    return cairn_wire_join(port, all);
}

static bool holds(const cairn_wire *wire, cairn_id id)
{
    return cairn_decoder_find(wire->replica, id) != NULL;
}

/* Gives the state in which that came about. */
static const cairn_changes *follow_until(cairn_wire *wire, cairn_id id, bool is_held)
{
    const cairn_changes *changes = NULL;
    while (!changes || holds(wire, id) != is_held) {
        changes = cairn_wire_next_state(wire);
    }
    return changes;
}

static bool is_refused(cairn_wire *wire, const char *command, const char *code)
{
    return cairn_wire_says(cairn_wire_ask(wire, "%s", command), "error.code", code);
}

Test(focus, moves_without_a_full_state_in_every_format_at_a_server_and_a_relay)
{
    cairn_test_process server = START_SERVER(SCENE("villages"));
    cairn_test_process relay = START_RELAY("--server", server.address.text);
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(ENCODINGS); i++) {
        const size_t encoding = i / 2;
        cairn_wire *wire = join_with(i % 2 ? relay.port : server.port, encoding,
                                     ", \"focus\": {\"position\": [-400, 0, 0], \"radius\": 50}");
        cairn_wire_next_state(wire);
        cr_assert(holds(wire, GROUND) && holds(wire, WEST) && !holds(wire, EAST));
        cr_assert_eq(wire->state.header.is_chunked, encoding == 2);
        cr_assert(is_refused(wire, "{\"op\": \"focus\", \"body\": \"nobody\", \"radius\": 9}",
                             "not_found"));
        cr_assert(is_refused(wire, "{\"op\": \"focus\", \"position\": [0, 0, 0]}", "bad_request"));
        cr_assert(is_refused(wire, "{\"op\": \"focus\", \"radius\": 9}", "bad_request"));
        cr_assert(is_refused(wire, "{\"op\": \"batch\", \"commands\": [{\"op\": \"focus\"}]}",
                             "unsupported"));
        cairn_wire_command(wire, "{\"op\": \"focus\", \"body\": \"east\", \"radius\": 9}");
        const cairn_changes *changes = follow_until(wire, EAST, true);
        cr_assert(!holds(wire, WEST) &&
                  changes->left.count == (encoding != 1 ? changes->removed.count : 0));
        cairn_wire_command(wire, "{\"op\": \"focus\"}");
        follow_until(wire, WEST, true);
        cr_assert(holds(wire, EAST) && wire->full_states == 1);
        cairn_wire_close(wire);
    }
    cairn_wire *whole = join_with(server.port, 2, "");
    cairn_wire_next_state(whole);
    cr_assert(holds(whole, SECRET) && whole->state.header.is_chunked);
    cairn_wire_command(whole, "{\"op\": \"focus\", \"body\": \"east\", \"radius\": 9}");
    follow_until(whole, WEST, false);
    cairn_wire_close(whole);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

typedef struct token_keys {
    char text[512];
} token_keys;

static token_keys token_for(const char *key_file, const char *role, const char *claim)
{
    cairn_test_process ctl =
        cairn_test_run(CAIRN_ARGV("cairn-ctl", "token", "--key-file", key_file, "--role", role,
                                  "--seconds=600", "--player=ann", claim));
    cr_assert_eq(ctl.status, 0, "%s", ctl.err);
    token_keys keys;
    snprintf(keys.text, sizeof keys.text, ", \"token\": \"%.*s\"", (int)strcspn(ctl.out, "\n"),
             ctl.out);
    cairn_test_process_free(&ctl);
    return keys;
}

Test(focus, a_tokens_layers_and_radius_hold_at_the_server_and_at_a_relay)
{
    cairn_scratch scratch = {0};
    const char *key = cairn_scratch_text(&scratch, "key", KEY);
    const char *control = cairn_scratch_text(&scratch, "control", "0123456789-control");
    cairn_test_process server =
        START_SERVER(SCENE("villages"), "--token-key-file", key, "--control-token-file", control);
    cairn_test_process relay = START_RELAY("--server", server.address.text, "--token-key-file", key,
                                           "--token-file", control);
    const token_keys outsider = token_for(key, "view", NULL);
    const token_keys insider = token_for(key, "view", "--layers=3");
    const token_keys player = token_for(key, "play", "--radius=60");
    cairn_wire *ann = join_with(server.port, 2, player.text);
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(ENCODINGS); i++) {
        const uint16_t port = i % 2 ? relay.port : server.port;
        cairn_wire *out = join_with(port, i / 2, outsider.text);
        cairn_wire *in = join_with(port, i / 2, insider.text);
        follow_until(in, SECRET, true);
        follow_until(out, EAST, true);
        cr_assert_not(holds(out, SECRET));
        cairn_wire_do(in, "{\"op\": \"get\", \"body\": \"secret\"}");
        cr_assert(is_refused(out,
                             "{\"op\": \"get\", \"body\": \"secret\", \"sight\": {\"layers\": 3}}",
                             "not_found"));
        cairn_wire_close(in);
        cairn_wire_close(out);
    }
    cairn_wire *spectator = join_with(relay.port, 0, player.text);
    for (cairn_wire *wire = ann; wire; wire = wire == ann ? spectator : NULL) {
        cairn_wire_do(wire, "{\"op\": \"focus\", \"position\": [400, 0, 0], \"radius\": 5000}");
        follow_until(wire, WEST, true);
        cr_assert(holds(wire, FIRST_AVATAR) && !holds(wire, EAST));
        cr_assert(is_refused(wire, "{\"op\": \"get\", \"body\": \"east\"}", "not_found"));
    }
    cairn_wire_close(spectator);
    cairn_wire_close(ann);
    stop_cleanly(&relay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(focus, a_shared_channel_follows_a_body_onto_and_off_a_hidden_layer)
{
    cairn_test_process server = START_SERVER(SCENE("villages"));
    cairn_test_process relay = START_RELAY("--server", server.address.text);
    cairn_wire *referee = cairn_wire_join(server.port, NULL);
    cairn_wire *viewer = join_with(relay.port, 1, "");
    for (int layers = 1; layers <= 4; layers++) {
        cairn_wire_do(referee, "{\"op\": \"set\", \"body\": \"secret\", \"layers\": %d}", layers);
        follow_until(viewer, SECRET, layers % 2);
    }
    while (cairn_wire_next_state(viewer) && viewer->state.hash != CAIRN_HASH_VERIFIED) {
    }
    cr_assert_eq(viewer->full_states, 1);
    cairn_wire_close(viewer);
    cairn_wire_close(referee);
    stop_cleanly(&relay);
    stop_cleanly(&server);
}

Test(focus, one_who_stops_acknowledging_is_skipped_and_caught_up_without_a_full_state)
{
    cairn_test_process server = START_SERVER(SCENE("villages"), "--ack-window=0.1");
    cairn_wire *wire =
        join_with(server.port, 2, ", \"focus\": {\"body\": \"west\", \"radius\": 900}");
    cairn_wire_next_state(wire);
    CAIRN_AWAIT(metric_of(&server, "cairn_skips_total") > 0);
    const uint64_t tick = (uint64_t)status_of(wire, "tick");
    follow_to_tick(wire, tick + 10);
    cr_assert_eq(wire->full_states, 1);
    CAIRN_AWAIT(metric_of(&server, "cairn_detail_cuts_total") > 0);
    cairn_wire_close(wire);
    stop_cleanly(&server);
}

static bool shows(cairn_client *client, uint64_t id)
{
    cairn_client_poll(client);
    cairn_client_sample(client);
    return cairn_client_find(client, id) != NULL;
}

Test(focus, the_library_moves_its_focus_and_a_recording_replays_that)
{
    cairn_scratch scratch = {0};
    cairn_test_process server = START_SERVER(SCENE("villages"));
    cairn_client_focus focus = CAIRN_CLIENT_FOCUS_INIT;
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    focus.radius = 20;
    focus.body_name = "west";
    options.server = server.address.text;
    options.focus = &focus;
    options.record_path = cairn_scratch_path(&scratch, "run.cairn");
    cairn_client *client = cairn_client_connect(&options);
    CAIRN_AWAIT(shows(client, WEST));
    cr_assert(!shows(client, EAST) && cairn_client_find(client, SECRET)->definition->layers == 2);
    focus.body_name = NULL;
    focus.position.x = 400;
    cr_assert_eq(cairn_client_set_focus(client, &focus, NULL), CAIRN_CLIENT_OK);
    CAIRN_AWAIT(shows(client, EAST));
    focus.radius = NAN;
    cr_assert_eq(cairn_client_set_focus(client, &focus, NULL), CAIRN_CLIENT_BAD_REQUEST);
    cairn_client_destroy(client);

    cairn_client *replay = cairn_client_open(options.record_path, NULL);
    cr_assert(cairn_client_next_state(replay) && cairn_client_find(replay, WEST));
    while (cairn_client_next_state(replay)) {
        cr_assert_neq(!cairn_client_find(replay, WEST), !cairn_client_find(replay, EAST));
    }
    cr_assert_not_null(cairn_client_find(replay, EAST));
    cairn_client_destroy(replay);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

Test(focus, the_programs_take_it_from_their_flags)
{
    cairn_test_process server = START_SERVER(SCENE("villages"));
    const char *address = server.address.text;
    cairn_test_process runs[] = {
        cairn_test_run(CAIRN_ARGV("cairn-ctl", "list", "--server", address, "--focus=400,0,0",
                                  "--budget=16K")),
        cairn_test_run(CAIRN_ARGV("cairn-ctl", "list", "--server", address, "--focus=nobody")),
        cairn_test_run(CAIRN_ARGV("cairn-ctl", "list", "--server", address, "--focus=1,2")),
        cairn_test_run(CAIRN_ARGV("cairn-load", "--server", address, "--clients=5", "--seconds=0.3",
                                  "--radius=50"))};
    cr_assert(runs[0].status == 0 && strstr(runs[0].out, "east") && !strstr(runs[0].out, "west"));
    cr_assert(runs[1].status == 1 && strstr(runs[1].err, "no body is named \"nobody\""));
    cr_assert(runs[2].status == 2 && strstr(runs[2].err, "--focus must be like"));
    cr_assert_eq(runs[3].status, 0, "%s", runs[3].err);
    for (size_t i = 0; i < CAIRN_COUNT_OF(runs); i++) {
        cairn_test_process_free(&runs[i]);
    }
    stop_cleanly(&server);
}

static cairn_vec3 spin_of(const cairn_changes *changes, cairn_id id)
{
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        if (changes->rows.items[i].id == id) {
            return changes->rows.items[i].spin;
        }
    }
    return (cairn_vec3){0};
}

Test(focus, a_fast_spin_and_a_new_centre_of_mass_reach_viewers_with_and_without_one)
{
    static const char *const KEYS[] = {"", ", \"focus\": {\"body\": \"west\", \"radius\": 50}"};
    cairn_test_process server = START_SERVER(SCENE("villages"));
    cairn_test_process relay = START_RELAY("--server", server.address.text);
    for (uint32_t i = 0; i < 8; i++) {
        cairn_wire *wire = join_with(i & 1 ? relay.port : server.port, i & 2, KEYS[i / 4]);
        cairn_wire_next_state(wire);
        cairn_wire *driver = join_with(server.port, 0, "");
        cairn_wire_do(
            driver,
            "{\"op\": \"set_velocity\", \"body\": \"west\", \"angular_velocity\": [0, 110, 0]}");
        cairn_wire_do(driver,
                      "{\"op\": \"set\", \"body\": \"west\", \"center_of_mass\": [0, -0.0%u, 0]}",
                      i + 1);
        cairn_wire_close(driver);
        bool has_center = false;
        float spin = 0;
        for (int states = 0; !has_center || spin == 0; states++) {
            cr_assert_lt(states, 600, "case %u has no %s", i, has_center ? "spin" : "centre");
            const cairn_changes *changes = cairn_wire_next_state(wire);
            has_center |= changes->added.count > 0 &&
                          cairn_definition_find(cairn_changes_definition(changes, 0),
                                                "center_of_mass", &(cairn_bytes){0});
            spin = vec3_length(spin_of(changes, WEST));
        }
        cr_assert_float_eq(spin, 110, 25);
        cairn_wire_close(wire);
    }
    stop_cleanly(&relay);
    stop_cleanly(&server);
}
