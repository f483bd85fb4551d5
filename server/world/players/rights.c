#include "server/world/players/rights.h"

#include <string.h>
#include <strings.h>

/* Each names all the bodies and joints that it changes. An op that is not listed, such as `explode`
 * or one that is added later, is never a player's. */
static const char *const GRANTABLE_OPS[] = {
    "move",         "message", "spawn",     "remove",       "wake",      "teleport",
    "set_velocity", "set",     "impulse",   "force",        "grab",      "drag",
    "release",      "move_to", "add_joint", "remove_joint", "set_motor", "set_joint"};

enum {
    ALWAYS_GRANTED = 1 << 0 | 1 << 1 /* the first two */
};

/* Zero if no token can grant it. */
static uint32_t grant_of(const char *op, size_t size)
{
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(GRANTABLE_OPS); i++) {
        if (strncasecmp(op, GRANTABLE_OPS[i], size) == 0 && GRANTABLE_OPS[i][size] == '\0') {
            return 1U << i;
        }
    }
    return 0;
}

uint32_t cairn_grants_parse(const char *ops)
{
    uint32_t grants = ALWAYS_GRANTED;
    while (ops && *ops) {
        const size_t size = strcspn(ops, " ");
        grants |= grant_of(ops, size);
        ops += size + strspn(ops + size, " ");
    }
    return grants;
}

bool cairn_rights_check_op(const cairn_world_player *player, const char *op, cairn_error *error)
{
    if (!player) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "op: %s needs the right to command, and this client may only view", op);
    }
    const uint32_t grant = grant_of(op, strlen(op));
    return player->grants & grant ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                      grant ? "op: %s is not among the ops that this player's token grants"
                            : "op: %s reaches beyond a player's own bodies, so it needs control",
                      op);
}
