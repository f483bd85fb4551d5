/* subscribe and unsubscribe. */
#include "server/world/commands/body_list.h"
#include "server/world/commands/command.h"
#include "server/world/state.h"

enum {
    MAX_WATCHED_BODIES = 1024
};

typedef struct subscribe_args {
    cairn_body_list bodies;
    cairn_subscription subscription; /* its set is filled by the check */
} subscribe_args;

static bool read_subscribe(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    subscribe_args *args = arguments;
    double min_impulse = 0;
    args->subscription.types = CAIRN_DEFAULT_EVENT_TYPES;
    args->subscription.has_bodies = cairn_field(in, "bodies") != NULL;
    const bool read =
        cairn_read_choices(in, "events", CAIRN_EVENT_NAMES, &args->subscription.types) &&
        cairn_read_real(in, "min_impulse", 0, CAIRN_MAX_NUMBER, &min_impulse) &&
        cairn_body_list_read(&args->bodies, in, "bodies", MAX_WATCHED_BODIES, context->budget);
    args->subscription.min_impulse = min_impulse > 0 ? (float)min_impulse : -INFINITY;
    return read;
}

static bool wants_only_messages(const subscribe_args *args)
{
    return args->subscription.types == 1U << CAIRN_EVENT_MESSAGE;
}

static bool check_subscribe(void *arguments, cairn_call *call)
{
    subscribe_args *args = arguments;
    const cairn_event_bus *events = &call->world->events;
    return cairn_body_list_resolve(&args->bodies, &call->txn, "bodies", &args->subscription.bodies,
                                   call->error) &&
           (wants_only_messages(args) || cairn_event_bus_find(events, call->client) ||
            cairn_limit_check("", events->subscribers.count + 1, "subscribers",
                              call->world->config.limits.subscribers, "max-subscribers",
                              call->error));
}

/* To unsubscribe is to subscribe to nothing. */
static void perform_subscribe(void *arguments, cairn_call *call)
{
    subscribe_args *args = arguments;
    cairn_world *world = call->world;
    cairn_world_clients_open(&world->clients, call->client);
    const bool is_light = wants_only_messages(args);
    args->subscription.has_control = call->has_control;
    args->subscription.sight = call->sight ? *call->sight : (cairn_sight){CAIRN_ALL_LAYERS};
    cairn_event_bus_subscribe(is_light ? &world->events : &world->message_events, call->client,
                              (cairn_subscription){0});
    cairn_event_bus_subscribe(is_light ? &world->message_events : &world->events, call->client,
                              args->subscription);
    args->subscription.bodies = (cairn_index_map){0};
    cairn_event_bus_attach(&world->events, world->sim);
}

static void release_subscribe(void *arguments)
{
    subscribe_args *args = arguments;
    cairn_array_free(&args->bodies);
    cairn_index_map_free(&args->subscription.bodies);
}

const cairn_op CAIRN_EVENT_OPS[] = {
    {"subscribe", NULL, "events bodies min_impulse", .view_only = true, .needs_client = true,
     .size = sizeof(subscribe_args), .read = read_subscribe, .check = check_subscribe,
     .perform = perform_subscribe, .release = release_subscribe},
    {"unsubscribe", .view_only = true, .needs_client = true, .size = sizeof(subscribe_args),
     .perform = perform_subscribe},
    {0},
};
