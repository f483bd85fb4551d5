#include "tests/server/world/players/arena.h"

#include "common/containers/array.h"

#define EVERY_OP                                                                                   \
    "spawn remove wake teleport set_velocity set impulse force grab drag release add_joint "       \
    "remove_joint set_motor set_joint move_to explode reset pause step kick set_gravity batch"

static rig open_workshop(const char *ops)
{
    rig test = rig_open(ARENA(
        ", {'name': 'cart', 'owner': 'ann', 'position': [5, 1, 0], " CUBE "}"
        ", {'name': 'wheel', 'owner': 'ann', 'position': [7, 1, 0], " BALL "}"
        ", {'name': 'rock', 'position': [9, 1, 0], " BALL "}",
        ", 'joints': ["
        "{'name': 'axle', 'type': 'hinge', 'a': 'wheel', 'b': 'cart', 'anchor': [7, 1, 0], 'axis': "
        "[1, 0, 0]},"
        "{'name': 'tow', 'type': 'hinge', 'a': 'wheel', 'b': 'rock', 'anchor': [8, 1, 0], 'axis': "
        "[1, 0, 0]},"
        "{'name': 'post', 'type': 'hinge', 'a': 'cart', 'anchor': [5, 1, 0], 'axis': [1, 0, 0]}]"));
    join(&test, ANN, "ann", ops);
    join(&test, BOB, "bob", NULL);
    return *as(&test, ANN);
}

static void expect_forbidden(rig *test, const char *command)
{
    char batch[512];
    snprintf(batch, sizeof batch,
             "{'op': 'batch', 'commands': [{'op': 'get', 'body': 'rock'}, %s]}", command);
    rig_expect_refusal(test, command, CAIRN_ERROR_FORBIDDEN, "");
    rig_expect_refusal(test, batch, CAIRN_ERROR_FORBIDDEN, "commands[1]");
}

Test(rights, a_player_without_grants_only_moves_asks_and_sends)
{
    rig test = open_workshop(NULL);
    rig_do(&test, "{'op': 'move', 'body': 'player.ann', 'direction': [1, 0, 0]}");
    rig_do(&test, "{'op': 'message', 'data': 1}");
    rig_do(&test, "{'op': 'describe', 'body': 'player.bob'}");
    expect_forbidden(&test, "{'op': 'move', 'body': 'player.bob', 'direction': [1, 0, 0]}");
    expect_forbidden(&test, "{'op': 'wake', 'body': 'cart'}");
    expect_forbidden(&test, "{'op': 'message', 'to': 'bob', 'data': 1}");
    expect_forbidden(as(&test, GUEST), "{'op': 'message', 'data': 1}");
    expect_forbidden(&test, "{'op': 'move', 'body': 'player.ann', 'direction': [1, 0, 0]}");
    rig_close(&test);
}

Test(rights, no_grant_reaches_beyond_a_players_own_bodies)
{
    /* NOLINTBEGIN(bugprone-suspicious-missing-comma): long commands take two lines */
    static const char *const COMMANDS[] = {
        "{'op': 'move_to', 'body': 'rock', 'position': [0, 9, 0], 'seconds': 1}",
        "{'op': 'remove', 'body': 'rock'}",
        "{'op': 'wake', 'body': 'player.bob'}",
        "{'op': 'teleport', 'body': 'rock', 'position': [0, 9, 0]}",
        "{'op': 'set_velocity', 'body': 'rock', 'velocity': [0, 9, 0]}",
        "{'op': 'impulse', 'body': 'player.bob', 'impulse': [0, 9, 0]}",
        "{'op': 'force', 'body': 'rock', 'force': [0, 9, 0], 'seconds': 1}",
        "{'op': 'grab', 'body': 'rock'}",
        "{'op': 'set', 'body': 'rock', 'owner': 'ann'}",
        "{'op': 'set', 'body': 'cart', 'owner': 'bob'}",
        "{'op': 'set', 'body': 'cart', 'owner': null}",
        "{'op': 'set', 'body': 'cart', 'name': 'player.cy'}",
        "{'op': 'set', 'body': 'player.ann', 'name': 'spare'}",
        "{'op': 'spawn', 'body': {'owner': 'bob', " BALL "}}",
        "{'op': 'spawn', 'body': {'name': 'player.cy', " BALL "}}",
        "{'op': 'spawn', 'body': {'name': 'player', 'repeat': {'count': [1, 1, 1], 'step': [0, 0, "
        "0]}, " BALL "}}",
        "{'op': 'add_joint', 'joint': {'type': 'ball', 'a': 'cart', 'b': 'rock', 'anchor': [0, 0, "
        "0]}}",
        "{'op': 'add_joint', 'joint': {'type': 'ball', 'a': 'rock', 'b': 'cart', 'anchor': [0, 0, "
        "0]}}",
        "{'op': 'add_joint', 'joint': {'type': 'ball', 'a': 'cart', 'anchor': [0, 0, 0]}}",
        "{'op': 'remove_joint', 'joint': 'tow'}",
        "{'op': 'set_motor', 'joint': 'post', 'speed': 1}",
        "{'op': 'set_joint', 'joint': 'tow', 'friction': 1}",
        "{'op': 'explode', 'position': [0, 0, 0], 'radius': 50, 'speed': 9}",
        "{'op': 'set_gravity', 'gravity': [0, 0, 0]}",
        "{'op': 'kick', 'player': 'bob'}",
        "{'op': 'pause'}",
        "{'op': 'reset'}",
    };
    /* NOLINTEND(bugprone-suspicious-missing-comma) */
    rig test = open_workshop(EVERY_OP);
    for (size_t i = 0; i < CAIRN_COUNT_OF(COMMANDS); i++) {
        expect_forbidden(&test, COMMANDS[i]);
    }
    rig_close(&test);
}

Test(rights, grants_work_on_its_own_bodies_and_on_what_it_spawns)
{
    rig test = open_workshop(EVERY_OP);
    rig_do(&test, "{'op': 'set_motor', 'joint': 'axle', 'speed': 1}");
    rig_do(&test, "{'op': 'set', 'body': 'player.ann', 'color': '#112233'}");
    rig_do(&test,
           "{'op': 'batch', 'commands': [{'op': 'spawn', 'body': {'name': 'shot', " BALL "}},"
           "{'op': 'raycast', 'origin': [0, 9, 0], 'direction': [0, -1, 0], 'distance': 9, "
           "'ignore': ['rock']},"
           "{'op': 'add_joint', 'joint': {'type': 'ball', 'a': 'shot', 'b': 'cart', 'anchor': [0, "
           "0, 0]}},"
           "{'op': 'grab', 'body': 'shot'}]}");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 'shot'}"), "body.owner"),
                    "'ann'");
    rig_do(&test, "{'op': 'drag', 'target': [0, 2, 0]}");

    rig_do(as(&test, REFEREE), "{'op': 'set', 'body': 'shot', 'owner': 'bob'}");
    expect_forbidden(as(&test, ANN), "{'op': 'drag', 'target': [0, 3, 0]}");
    rig_do(&test, "{'op': 'release'}");
    rig_close(&test);
}
