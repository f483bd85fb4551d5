/* subscribe and unsubscribe. */
#include "server/world/commands/body_list.h"
#include "server/world/commands/command.h"
#include "server/world/state.h"

enum {
    MAX_WATCHED_BODIES = 1024
};

typedef struct request {
    cairn_body_list bodies;
    cairn_subscription subscription; /* its set is filled by the check */
} request;

static bool read_subscribe(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    request *wish = arguments;
    double min_impulse = 0;
    wish->subscription.types = UINT32_MAX;
    wish->subscription.has_bodies = cairn_field(in, "bodies") != NULL;
    const bool read =
        cairn_read_choices(in, "events", CAIRN_EVENT_NAMES, &wish->subscription.types) &&
        cairn_read_real(in, "min_impulse", 0, CAIRN_MAX_NUMBER, &min_impulse) &&
        cairn_body_list_read(&wish->bodies, in, "bodies", MAX_WATCHED_BODIES, reading->budget);
    wish->subscription.min_impulse = min_impulse > 0 ? (float)min_impulse : -INFINITY;
    return read;
}

static bool check_subscribe(void *arguments, cairn_call *call)
{
    request *wish = arguments;
    const cairn_audience *audience = &call->world->audience;
    return cairn_body_list_resolve(&wish->bodies, &call->draft, "bodies",
                                   &wish->subscription.bodies, call->error) &&
           (cairn_audience_find(audience, call->client) ||
            cairn_limit_check("", audience->subscribers.count + 1, "subscribers",
                              call->world->config.limits.subscribers, "max-subscribers",
                              call->error));
}

/* To unsubscribe is to subscribe to nothing. */
static void perform_subscribe(void *arguments, cairn_call *call)
{
    request *wish = arguments;
    cairn_world *world = call->world;
    cairn_sessions_open(&world->sessions, call->client);
    cairn_audience_subscribe(&world->audience, call->client, wish->subscription);
    wish->subscription.bodies = (cairn_index_map){0};
    cairn_audience_attend(&world->audience, world->stage);
}

static void release_subscribe(void *arguments)
{
    request *wish = arguments;
    cairn_array_free(&wish->bodies);
    cairn_index_map_free(&wish->subscription.bodies);
}

const cairn_op CAIRN_EVENT_OPS[] = {
    {"subscribe", NULL, "events bodies min_impulse", .view_only = true, .needs_client = true,
     .size = sizeof(request), .read = read_subscribe, .check = check_subscribe,
     .perform = perform_subscribe, .release = release_subscribe},
    {"unsubscribe", .view_only = true, .needs_client = true, .size = sizeof(request),
     .perform = perform_subscribe},
    {0},
};
