#include "server/host/players.h"

#include "common/os/clock.h"
#include "server/host/publisher.h"

#include <inttypes.h>

void cairn_players_join(cairn_hosted_world *hosted, const cairn_backend_request *join)
{
    const cairn_claims *claims = join->mailbox ? cairn_mailbox_claims(join->mailbox) : NULL;
    const cairn_newcomer newcomer = {join->client, claims ? claims->player : NULL,
                                     claims ? claims->ops : NULL, ~join->sight.layers};
    cairn_id avatar = CAIRN_NO_ID;
    cairn_error error;
    const bool has_joined = cairn_world_join(hosted->world, newcomer, &avatar, &error);
    if (!cairn_publish_confirm(hosted)) {
        return;
    }
    if (!has_joined) {
        cairn_service_dismiss(hosted->service, join->client, &error);
    } else if (claims) {
        cairn_array_push(&hosted->players, (cairn_player_feed){join->client, join->mailbox});
        cairn_service_welcome_player(hosted->service, join->client, avatar);
    }
}

void cairn_players_leave(cairn_hosted_world *hosted, const cairn_backend_request *disconnect)
{
    cairn_world_client_left(hosted->world, disconnect->client);
    for (uint32_t i = 0; disconnect->mailbox && i < hosted->players.count; i++) {
        if (hosted->players.items[i].client == disconnect->client) {
            cairn_array_swap_remove(&hosted->players, i);
            return;
        }
    }
}

void cairn_players_apply_inputs(cairn_hosted_world *hosted)
{
    uint64_t repeated = 0;
    uint64_t skipped = 0;
    uint64_t ignored = 0;
    for (uint32_t i = 0; i < hosted->players.count; i++) {
        cairn_player_feed *feed = &hosted->players.items[i];
        const cairn_due_input due = cairn_mailbox_take_input(feed->mailbox);
        feed->progress = due.progress;
        repeated += due.repeated;
        skipped += due.skipped;
        ignored += due.has_move &&
                   !cairn_world_apply_input(hosted->world, feed->client, &due.move, due.body_name);
    }
    hosted->stats.inputs_repeated += repeated;
    hosted->stats.inputs_skipped += skipped;
    hosted->stats.inputs_ignored += ignored;
    if (repeated + skipped > 0) {
        cairn_log_limited(hosted->log, &hosted->input_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_DEBUG,
                          "a tick repeated %" PRIu64 " inputs and skipped %" PRIu64
                          " (--input-buffer, --input-hold)",
                          repeated, skipped);
    }
}

void cairn_players_report(const cairn_hosted_world *hosted)
{
    for (uint32_t i = 0; i < hosted->players.count; i++) {
        const cairn_player_feed *feed = &hosted->players.items[i];
        cairn_own own;
        if (cairn_world_get_own(hosted->world, feed->client, &own)) {
            own.inputs = feed->progress;
            cairn_mailbox_put_own(feed->mailbox, &own);
        }
    }
}
