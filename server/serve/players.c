#include "server/serve/players.h"

#include "common/os/clock.h"

#include <inttypes.h>

void cairn_players_join(cairn_server_context *server, const cairn_backend_request *join)
{
    const cairn_claims *claims = join->mailbox ? cairn_mailbox_claims(join->mailbox) : NULL;
    const cairn_newcomer newcomer = {join->client, claims ? claims->player : NULL,
                                     claims ? claims->ops : NULL};
    cairn_id avatar = CAIRN_NO_ID;
    cairn_error error;
    if (!cairn_world_join(server->world, newcomer, &avatar, &error)) {
        cairn_service_dismiss(server->service, join->client, &error);
    } else if (claims) {
        cairn_array_push(&server->players, (cairn_player_feed){join->client, join->mailbox});
        cairn_service_welcome_player(server->service, join->client, avatar);
    }
}

void cairn_players_leave(cairn_server_context *server, const cairn_backend_request *disconnect)
{
    cairn_world_client_left(server->world, disconnect->client);
    for (uint32_t i = 0; disconnect->mailbox && i < server->players.count; i++) {
        if (server->players.items[i].client == disconnect->client) {
            cairn_array_swap_remove(&server->players, i);
            return;
        }
    }
}

void cairn_players_apply_inputs(cairn_server_context *server)
{
    uint64_t repeated = 0;
    uint64_t skipped = 0;
    uint64_t ignored = 0;
    for (uint32_t i = 0; i < server->players.count; i++) {
        cairn_player_feed *feed = &server->players.items[i];
        const cairn_due_input due = cairn_mailbox_take_input(feed->mailbox);
        feed->progress = due.progress;
        repeated += due.repeated;
        skipped += due.skipped;
        ignored += due.has_move &&
                   !cairn_world_apply_input(server->world, feed->client, &due.move, due.body_name);
    }
    server->stats.inputs_repeated += repeated;
    server->stats.inputs_skipped += skipped;
    server->stats.inputs_ignored += ignored;
    if (repeated + skipped > 0) {
        cairn_log_limited(server->log, &server->input_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_DEBUG,
                          "a tick repeated %" PRIu64 " inputs and skipped %" PRIu64
                          " (--input-buffer, --input-hold)",
                          repeated, skipped);
    }
}

void cairn_players_report(const cairn_server_context *server)
{
    for (uint32_t i = 0; i < server->players.count; i++) {
        const cairn_player_feed *feed = &server->players.items[i];
        cairn_own own;
        if (cairn_world_get_own(server->world, feed->client, &own)) {
            own.inputs = feed->progress;
            cairn_mailbox_put_own(feed->mailbox, &own);
        }
    }
}
