/* What a client without control may do. A viewer may use the ops that change nothing. A player may
 * also use a few of its own, and those that its token grants. The transaction then holds each to
 * the player's own bodies: see its `player`. */
#pragma once

#include "server/world/players/roster.h"

/* `ops` is words with spaces between, or NULL. Those that no token can grant count for nothing. */
uint32_t cairn_grants_parse(const char *ops);

/* For an op that changes the world. `player` is NULL for a viewer. Fails with `forbidden`. */
bool cairn_rights_check_op(const cairn_world_player *player, const char *op, cairn_error *error);
