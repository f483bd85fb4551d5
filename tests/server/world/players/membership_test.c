#include "tests/server/world/players/arena.h"

#include "common/containers/array.h"
#include "proto/json/json.h"
#include "proto/stream/play.h"
#include "server/world/checkpoint.h"
#include "tests/support/scratch.h"

static bool has_body(rig *test, const char *name)
{
    return rig_try(as(test, REFEREE), "{'op': 'get', 'body': '%s'}", name) != NULL;
}

static void note_dismissal(void *context, cairn_id client, const cairn_error *cause)
{
    cairn_buffer_printf(context, "%d %s;", (int)client, cairn_error_code_name(cause->code));
}

static void expect_dismissals(const rig *test, const char *expected)
{
    cairn_buffer text = {0};
    cairn_world_take_dismissals(test->world, note_dismissal, &text);
    cr_assert_str_eq(cairn_buffer_text(&text), expected);
    cairn_buffer_free(&text);
}

static bool walk(const rig *test, cairn_id client, const char *body)
{
    return cairn_world_apply_input(test->world, client, &(cairn_input){1, .direction.x = 1},
                                   cairn_text_of(body));
}

Test(membership, an_avatar_stops_and_lingers_for_its_players_return)
{
    rig test = rig_open(ARENA("", ""));
    const cairn_id avatar = join(&test, ANN, "ann", NULL);
    join(&test, BOB, "bob", NULL);
    rig_expect_near(rig_get(&test, "player.bob", "position.2"), 10, 1e-6);
    cr_assert(walk(&test, ANN, NULL));
    rig_step(&test, 30);
    cairn_world_client_left(test.world, ANN);
    rig_step(&test, 59);
    rig_expect_near(rig_get(&test, "player.ann", "velocity.0"), 0, 1e-6);
    cr_assert_eq(join(&test, 10, "ann", NULL), avatar);
    rig_step(&test, 120);
    cairn_world_client_left(test.world, 10);
    rig_step(&test, 59);
    cr_assert(has_body(&test, "player.ann"));
    rig_step(&test, 1);
    cr_assert(!has_body(&test, "player.ann") && walk(&test, BOB, NULL));
    rig_close(&test);
}

Test(membership, a_second_connection_replaces_the_first)
{
    rig test = rig_open(ARENA("", ""));
    const cairn_id avatar = join(&test, ANN, "ann", "spawn");
    rig_do(as(&test, ANN), "{'op': 'spawn', 'body': {'name': 'hat', 'transient': true, " BALL "}}");
    cr_assert_eq(join(&test, 10, "ann", NULL), avatar);
    expect_dismissals(&test, "2 replaced;");
    cr_assert(!has_body(&test, "hat") && !walk(&test, ANN, NULL));
    cairn_world_client_left(test.world, ANN);
    rig_step(&test, 120);
    cr_assert(walk(&test, 10, NULL));
    rig_expect_refusal(as(&test, 10), "{'op': 'spawn', 'body': {" BALL "}}", CAIRN_ERROR_FORBIDDEN,
                       "grants");
    rig_close(&test);
}

Test(membership, only_control_hears_joins_and_players_messages)
{
    for (cairn_id listener = REFEREE; listener <= BOB; listener += BOB - REFEREE) {
        rig test = rig_open(ARENA("", ""));
        join(&test, BOB, "bob", NULL);
        rig_do(as(&test, listener),
               "{'op': 'subscribe', 'events': ['client_join', 'client_leave', 'message']}");
        join(&test, ANN, "ann", NULL);
        join(&test, GUEST, NULL, NULL);
        rig_do(as(&test, ANN), "{'op': 'message', 'data': [1]}");
        rig_do(as(&test, REFEREE), "{'op': 'message', 'to': 'ann', 'data': 2}");
        rig_do(&test, "{'op': 'message', 'data': 3}");
        rig_do(&test, "{'op': 'batch', 'commands': [{'op': 'kick', 'player': 'ann'}, {'op': "
                      "'kick', 'client': 2}]}");
        cairn_world_client_left(test.world, ANN);
        rig_expect_json(
            rig_events(as(&test, listener)),
            listener == BOB
                ? "[{'type': 'message', 'tick': 0, 'client': 1, 'data': 3}]"
                : "[{'type': 'client_join', 'tick': 0, 'client': 2, 'player': 'ann'}, "
                  "{'type': 'client_join', 'tick': 0, 'client': 4}, "
                  "{'type': 'message', 'tick': 0, 'client': 2, 'player': 'ann', 'data': [1]}, "
                  "{'type': 'message', 'tick': 0, 'client': 1, 'data': 3}, "
                  "{'type': 'client_leave', 'tick': 0, 'client': 2, 'player': 'ann'}]");
        expect_dismissals(&test, "2 kicked;");
        rig_expect_refusal(as(&test, REFEREE), "{'op': 'kick', 'player': 'ann'}",
                           CAIRN_ERROR_NOT_FOUND, "player: no player");
        rig_expect_refusal(&test, "{'op': 'kick', 'client': 99}", CAIRN_ERROR_NOT_FOUND,
                           "client: no client");
        rig_close(&test);
    }
}

Test(membership, limits_hold_players_messages_and_subscribers_apart)
{
    cairn_world_config config = cairn_world_default_config();
    config.limits.players = config.limits.subscribers = 1;
    config.limits.message_rate = 2;
    rig test = rig_open_with(ARENA("", ""), &config);
    cairn_error error;
    join(&test, ANN, "ann", NULL);
    cr_assert_not(
        cairn_world_join(test.world, (cairn_newcomer){BOB, "bob"}, &(cairn_id){0}, &error));
    rig_expect_message(&error, "--max-players");

    rig_do(&test, "{'op': 'subscribe'}");
    rig_do(&test, "{'op': 'pause'}");
    rig_do(as(&test, ANN), "{'op': 'subscribe', 'events': ['message']}");
    rig_expect_refusal(&test, "{'op': 'subscribe'}", CAIRN_ERROR_LIMIT, "--max-subscribers");
    for (int i = 0; i < 4; i++) {
        rig_do(&test, "{'op': 'message', 'data': 1}");
    }
    cr_assert_null(rig_try(&test, "{'op': 'message', 'data': 1}"));
    cr_assert_str_eq(test.outcome.limit, "max-message-rate");
    for (int i = 0; i < 30; i++) {
        cairn_world_step(test.world);
    }
    rig_do(&test, "{'op': 'message', 'data': 1}");
    rig_do(as(&test, REFEREE), "{'op': 'message', 'to': 'ann', 'data': 'hit'}");
    rig_expect_json(rig_events(as(&test, ANN)),
                    "[{'type': 'message', 'tick': 0, 'client': 1, 'data': 'hit'}]");
    rig_close(&test);
}

Test(membership, an_avatar_that_leaves_the_world_comes_back_but_one_that_is_removed_does_not)
{
    rig test =
        rig_open(ARENA("", ", 'world': {'bounds': {'min': [-99, -9, -99], 'max': [99, 99, 99]}}"));
    const cairn_id first = join(&test, ANN, "ann", NULL);
    rig_do(&test, "{'op': 'teleport', 'body': 'player.ann', 'position': [70, -8, 0]}");
    cairn_own own;
    cr_assert(cairn_world_get_own(test.world, ANN, &own) && own.teleports == 1);
    rig_step(&test, 60);
    cr_assert(cairn_world_get_own(test.world, ANN, &own));
    cr_assert(own.body > first && own.pose.position.z == 10 && own.ground == 1 && own.tick == 60);

    rig_do(&test, "{'op': 'remove', 'body': 'player.ann'}");
    rig_step(&test, 5);
    cr_assert(!cairn_world_get_own(test.world, ANN, &own) && !walk(&test, ANN, NULL));
    rig_close(&test);
}

Test(membership, an_input_moves_one_character_of_the_players_own)
{
    rig test = rig_open(ARENA("", ""));
    join(&test, ANN, "ann", NULL);
    join(&test, BOB, "bob", NULL);
    rig_do(&test, "{'op': 'set', 'body': 'player.bob', 'name': 'pet'}");
    cr_assert(!walk(&test, ANN, "pet") && walk(&test, ANN, NULL));
    rig_step(&test, 20);
    rig_do(&test, "{'op': 'set', 'body': 'pet', 'owner': 'ann'}");
    cr_assert(walk(&test, ANN, "pet"));
    rig_step(&test, 20);
    rig_expect_near(rig_get(&test, "player.ann", "velocity.0"), 0, 1e-6);
    rig_expect_near(rig_get(&test, "pet", "velocity.0"), 5, 1e-3);

    rig_do(&test, "{'op': 'set', 'body': 'pet', 'owner': null}");
    cr_assert_not(walk(&test, ANN, "pet"));
    rig_step(&test, 20);
    rig_expect_near(rig_get(&test, "pet", "velocity.0"), 0, 1e-6);
    rig_close(&test);
}

Test(membership, a_reset_gives_avatars_to_those_who_are_present)
{
    rig test = rig_open(ARENA("", ""));
    join(&test, ANN, "ann", NULL);
    join(&test, BOB, "bob", NULL);
    cairn_world_client_left(test.world, ANN);
    rig_do(&test, "{'op': 'reset'}");
    cr_assert(!has_body(&test, "player.ann") && walk(&test, BOB, NULL));
    rig_expect_near(rig_get(&test, "player.bob", "position.2"), 0, 1e-6);
    rig_close(&test);
}

/* Ann's avatar is there for her, and Bob's lingers and goes. */
static void expect_avatars_kept(rig test, cairn_id avatar)
{
    rig_step(&test, 30);
    cr_assert_eq(join(&test, 10, "ann", NULL), avatar);
    cr_assert(has_body(&test, "player.bob"));
    rig_step(&test, 30);
    cr_assert(has_body(&test, "player.ann") && !has_body(&test, "player.bob"));
    cr_assert_neq(join(&test, 11, "cy", NULL), CAIRN_NO_ID);
    rig_close(&test);
}

Test(membership, checkpoints_and_exports_keep_avatars)
{
    rig test = rig_open(ARENA("", ""));
    const cairn_id avatar = join(&test, ANN, "ann", NULL);
    join(&test, BOB, "bob", NULL);
    walk(&test, ANN, NULL);
    rig_step(&test, 30);

    const cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    cairn_error error;
    const char *path = cairn_scratch_path(&scratch, "state");
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(test.world, CAIRN_CHECKPOINT_RUNNING);
    cr_assert(cairn_checkpoint_write(checkpoint, path, &error));
    expect_avatars_kept(rig_adopt(cairn_checkpoint_resume(path, &config, &error)), avatar);

    cairn_buffer json = {0};
    cairn_json_write(&json, rig_do(&test, "{'op': 'export'}"), CAIRN_JSON_ONE_LINE);
    expect_avatars_kept(rig_open(cairn_buffer_text(&json)), avatar);
    cairn_buffer_free(&json);
    cairn_checkpoint_free(checkpoint);
    cairn_scratch_free(&scratch);
    rig_close(&test);
}

Test(membership, a_bad_players_key_is_named)
{
    static const char *const CASES[][2] = {
        {"{}", "players.avatar: missing"},
        {"{'avatar': {'name': 'x', " BALL "}}", "players.avatar.name: an avatar"},
        {"{'avatar': {" BALL "}, 'spawn_points': [[0, 0]]}", "players.spawn_points[0]"},
        {"{'avatar': {" BALL "}, 'spawn_points': [[0, 1e5, 0]]}", "players.spawn_points[0]"},
        {"{'avatar': {" BALL "}, 'linger': -1}", "players.linger"},
    };
    const cairn_world_config config = cairn_world_default_config();
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        char scene[256];
        cairn_error error;
        snprintf(scene, sizeof scene, "{'bodies': [], 'players': %s}", CASES[i][0]);
        cr_assert_null(rig_try_load(scene, &config, &error));
        rig_expect_message(&error, CASES[i][1]);
    }
}
