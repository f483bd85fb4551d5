/* A scene with avatars, and players that join it. */
#pragma once

#include "tests/server/world/rig.h"

#define AVATAR                                                                                     \
    "{'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1.2}, 'mass': 80, 'character': {}}"

/* `bodies` and `joints` are each empty, or begin with a comma. */
#define ARENA(bodies, joints)                                                                      \
    "{'bodies': [" GROUND bodies "], 'players': {'avatar': " AVATAR                                \
    ", 'spawn_points': [[0, 0.9, 0], [0, 0.9, 10]], 'linger': 1}" joints "}"

enum {
    REFEREE = 1,
    ANN,
    BOB,
    GUEST,
};

/* Gives its avatar. */
static inline cairn_id join(rig *test, cairn_id client, const char *player, const char *ops)
{
    cairn_id avatar = CAIRN_NO_ID;
    cairn_error error;
    cr_assert(cairn_world_join(test->world, (cairn_newcomer){client, player, ops}, &avatar, &error),
              "%s", error.message);
    return avatar;
}

/* Makes that client the caller. */
static inline rig *as(rig *test, cairn_id client)
{
    test->caller = (cairn_caller){client, .can_command = client == REFEREE};
    return test;
}
