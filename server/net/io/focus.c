#include "server/net/io/focus.h"

#include <string.h>

static void begin_view(cairn_connection *connection, const cairn_sight *sight, double budget,
                       const cairn_focus *focus)
{
    const cairn_view_request request = {.budget = budget, .sight = *sight};
    cairn_flow_begin_view(&connection->flow, request, focus);
}

void cairn_connection_choose_view(cairn_connection *connection, const cairn_hello *hello,
                                  const cairn_sight *sight)
{
    const bool has_channel =
        sight->layers == CAIRN_ALL_LAYERS || sight->layers == CAIRN_DEFAULT_LAYERS;
    if (!has_channel || sight->radius > 0 || hello->focus.radius > 0 || hello->budget > 0) {
        begin_view(connection, sight, hello->budget, &hello->focus);
    }
}

void cairn_connection_set_focus(cairn_connection *connection, const cairn_focus *focus)
{
    if (connection->flow.view) {
        cairn_view_link_put_focus(connection->flow.view->link, focus);
    } else if (connection->phase == CAIRN_PHASE_SERVING && focus->radius > 0) {
        const cairn_sight sight = cairn_connection_sight(connection);
        begin_view(connection, &sight, 0, focus);
    }
}

cairn_sight cairn_connection_sight(const cairn_connection *connection)
{
    if (connection->flow.view) {
        return connection->flow.view->link->request.sight;
    }
    cairn_sight sight = {connection->layers};
    if (connection->mailbox) {
        memcpy(sight.player, cairn_mailbox_claims(connection->mailbox)->player,
               sizeof sight.player);
    }
    return sight;
}
