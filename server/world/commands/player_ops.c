/* Commands between clients: message and kick. */
#include "server/world/commands/command.h"

#include "server/world/definition/user_data.h"
#include "server/world/players/membership.h"

#include <inttypes.h>

enum {
    SUBSCRIBERS_PER_WORK = 256, /* to pass over them */
    COPIED_BYTES_PER_WORK = 256,
    MESSAGE_BURST_SECONDS = 2,
};

/* Gives the client of a player who is present. */
static bool find_player(const cairn_call *call, const char *key, cairn_text name, cairn_id *client)
{
    const cairn_world_player *player = cairn_roster_by_name(&call->world->roster, name);
    *client = player ? player->client : CAIRN_NO_ID;
    return *client != CAIRN_NO_ID ||
           cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, "%s: no player named %s is connected",
                      key, cairn_quote(name).text);
}

/* ---- message ---- */

typedef struct message_args {
    cairn_buffer data;
    cairn_text to;
    cairn_audience audience; /* noted by the check */
} message_args;

static bool read_message(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    message_args *message = arguments;
    return cairn_read_player_name(in, "to", &message->to) &&
           cairn_user_data_read(in, context, &message->data);
}

static bool check_sender(const message_args *message, const cairn_call *call)
{
    const cairn_world *world = call->world;
    const double rate = (double)world->config.limits.message_rate;
    if (message->to.size > 0) {
        return cairn_fail(call->error, CAIRN_ERROR_FORBIDDEN,
                          "to: a player's messages go only to clients that have control");
    }
    return cairn_token_bucket_take(&call->player->message_quota, rate, MESSAGE_BURST_SECONDS * rate,
                                   (double)world->host_ticks / world->config.tick_rate) ||
           cairn_fail(call->error, CAIRN_ERROR_LIMIT,
                      ": this player sends over %g messages a second (--max-message-rate)", rate);
}

static bool check_message(void *arguments, cairn_call *call)
{
    message_args *message = arguments;
    const uint64_t subscribers =
        call->world->events.subscribers.count + call->world->message_events.subscribers.count;
    message->audience = (cairn_audience){.needs_control = call->player != NULL};
    if (call->player) {
        return check_sender(message, call) &&
               cairn_call_charge(call, subscribers / SUBSCRIBERS_PER_WORK, "data");
    }
    if (message->to.size > 0) {
        return find_player(call, "to", message->to, &message->audience.only);
    }
    return cairn_call_charge(call, subscribers * (1 + message->data.size / COPIED_BYTES_PER_WORK),
                             "data");
}

static void perform_message(void *arguments, cairn_call *call)
{
    const message_args *message = arguments;
    cairn_membership_post_message(call->world, call->client, cairn_buffer_bytes(&message->data),
                                  message->audience);
}

static void release_message(void *arguments)
{
    cairn_buffer_free(&((message_args *)arguments)->data);
}

/* ---- kick ---- */

typedef struct kick_args {
    cairn_text player;
    cairn_id client; /* for a player, noted by the check */
} kick_args;

static bool read_kick(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    kick_args *kick = arguments;
    (void)context;
    return cairn_fields_need_either(in, "player", "client") &&
           cairn_read_player_name(in, "player", &kick->player) &&
           cairn_read_whole(in, "client", 1, INT64_MAX, &kick->client) &&
           (kick->player.size == 0 || kick->client == CAIRN_NO_ID ||
            cairn_refuse(in.error, "client: give either player or client, not both"));
}

static bool check_kick(void *arguments, cairn_call *call)
{
    kick_args *kick = arguments;
    if (kick->player.size > 0) {
        return find_player(call, "player", kick->player, &kick->client);
    }
    return cairn_roster_has_client(&call->world->roster, kick->client) ||
           cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND,
                      "client: no client with the id %" PRIu64 " is connected", kick->client);
}

static void perform_kick(void *arguments, cairn_call *call)
{
    cairn_membership_dismiss(call->world, ((const kick_args *)arguments)->client,
                             CAIRN_ERROR_KICKED);
}

const cairn_op CAIRN_PLAYER_OPS[] = {
    {"message", "data", "to", .leaves_no_trace = true, .size = sizeof(message_args),
     .read = read_message, .check = check_message, .perform = perform_message,
     .release = release_message},
    {"kick", NULL, "player client", .size = sizeof(kick_args), .read = read_kick,
     .check = check_kick, .perform = perform_kick},
    {0},
};
