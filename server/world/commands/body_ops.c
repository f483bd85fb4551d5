/* Commands that make, change, remove and describe one body. */
#include "server/world/commands/command.h"

#include "server/world/commands/observation.h"
#include "server/world/simulation/checked.h"
#include "server/world/state.h"

enum {
    DEFINITION_BYTES_PER_WORK = 256, /* to copy them to the stream or a result */
    WORK_PER_GET = 4,
    LINKS_PER_WORK = 8,
};

/* ---- spawn ---- */

cairn_work cairn_spawn_work(const cairn_body_spec *spec)
{
    return spec->count * (cairn_work)(CAIRN_WORK_PER_BODY + cairn_metadata_size(spec->metadata) /
                                                                DEFINITION_BYTES_PER_WORK);
}

static bool read_spawn(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    cairn_body_spec *spec = arguments;
    if (!cairn_body_spec_read(spec, cairn_fields_at(in, "body"), context)) {
        return cairn_fault_within(in.error, "body");
    }
    return cairn_budget_spend(context->budget, cairn_spawn_work(spec),
                              spec->count > 1 ? "body.repeat" : "body", in.error);
}

static bool check_spawn(void *arguments, cairn_call *call)
{
    const cairn_body_spec *spec = arguments;
    for (uint32_t i = 0; i < spec->count; i++) {
        if (!cairn_transaction_add_body(&call->txn, cairn_body_spec_copy(spec, i), call->error)) {
            return cairn_fault_within(call->error, "body");
        }
    }
    return true;
}

static void perform_spawn(void *arguments, cairn_call *call)
{
    const cairn_body_spec *spec = arguments;
    cairn_simulation *sim = call->world->sim;
    cairn_world_client *owner = spec->metadata->transient
                                    ? cairn_world_clients_open(&call->world->clients, call->client)
                                    : NULL;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "ids");
    cairn_write_array(call->result, spec->count);
    for (uint32_t i = 0; i < spec->count; i++) {
        const cairn_id id = cairn_simulation_add_body(sim, cairn_body_spec_copy(spec, i));
        cairn_write_uint(call->result, id);
        if (owner) {
            cairn_world_client_add_transient(owner, sim, id);
        }
    }
}

static void release_spawn(void *arguments)
{
    cairn_body_spec_release(arguments);
}

/* ---- remove, wake, get and describe ---- */

typedef struct body_args {
    cairn_reference reference;
    cairn_id id; /* noted by the check */
} body_args;

static bool read_body_args(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    return cairn_read_reference(in, "body", &((body_args *)arguments)->reference);
}

static cairn_transaction_body *find_body(body_args *body, cairn_call *call)
{
    cairn_transaction_body *found =
        cairn_transaction_find_body(&call->txn, "body", body->reference, call->error);
    body->id = found ? found->record.def.properties.tag : CAIRN_NO_ID;
    return found;
}

/* Charges for each contact and joint, since the engine wakes the body's neighbours. */
static cairn_transaction_body *find_to_change(body_args *body, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    cairn_transaction_body *found = find_body(body, call);
    const cairn_simulation_body *live = cairn_simulation_body_by_id(sim, body->id);
    const uint32_t links =
        live ? cairn_body_count_links(sim->physics, cairn_simulation_handle(sim, live)) : 0;
    return found && cairn_call_charge(call, links / LINKS_PER_WORK, "body") ? found : NULL;
}

static cairn_body_record live_record(const body_args *body, const cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    return cairn_simulation_record(sim, cairn_simulation_body_by_id(sim, body->id));
}

static bool check_remove(void *arguments, cairn_call *call)
{
    cairn_transaction_body *body = find_to_change(arguments, call);
    if (body) {
        cairn_transaction_remove_body(&call->txn, body);
    }
    return body != NULL;
}

static void perform_remove(void *arguments, cairn_call *call)
{
    cairn_simulation_remove_body(call->world->sim, ((const body_args *)arguments)->id);
}

static bool check_wake(void *arguments, cairn_call *call)
{
    return find_to_change(arguments, call) != NULL;
}

static void perform_wake(void *arguments, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    cairn_body_wake(sim->physics,
                    cairn_simulation_handle_of(sim, ((const body_args *)arguments)->id));
}

static bool check_get(void *arguments, cairn_call *call)
{
    return find_body(arguments, call) &&
           cairn_budget_spend(&call->budget, WORK_PER_GET, "body", call->error);
}

static void perform_get(void *arguments, cairn_call *call)
{
    const cairn_id id = ((const body_args *)arguments)->id;
    cairn_observe_body(call->result, call->world, call->sight,
                       cairn_simulation_body_by_id(call->world->sim, id));
}

static bool check_describe(void *arguments, cairn_call *call)
{
    const cairn_transaction_body *body = find_body(arguments, call);
    const cairn_metadata *metadata = body ? body->record.identity.metadata : NULL;
    return metadata &&
           cairn_budget_spend(&call->budget,
                              (cairn_metadata_size(metadata) + metadata->shape->source.size) /
                                  DEFINITION_BYTES_PER_WORK,
                              "body", call->error);
}

static void perform_describe(void *arguments, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    const cairn_body_record body = live_record(arguments, call);
    const cairn_id id = body.def.properties.tag;
    cairn_map_builder map = cairn_map_open(call->result);
    cairn_write_uint(cairn_map_key(&map, "id"), id);
    cairn_write_float(cairn_map_key(&map, "mass"),
                      cairn_body_get_mass(sim->physics, cairn_simulation_handle_of(sim, id)));
    cairn_map_builder definition = cairn_map_open(cairn_map_key(&map, "body"));
    cairn_body_write_keys(&definition, &body);
    cairn_map_close(&definition);
    cairn_map_close(&map);
}

/* ---- teleport and set_velocity ---- */

typedef struct motion_args {
    body_args body;
    cairn_body_state state;
    bool has_position, has_rotation, has_velocity, has_angular_velocity;
} motion_args;

static bool read_teleport(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    motion_args *change = arguments;
    change->has_position = cairn_field(in, "position") != NULL;
    change->has_rotation = cairn_field(in, "rotation") != NULL;
    return read_body_args(&change->body, in, context) &&
           cairn_fields_need_either(in, "position", "rotation") &&
           cairn_read_point(in, "position", &change->state.pose.position) &&
           cairn_read_rotation(in, "rotation", &change->state.pose.rotation);
}

static bool read_set_velocity(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    motion_args *change = arguments;
    change->has_velocity = cairn_field(in, "velocity") != NULL;
    change->has_angular_velocity = cairn_field(in, "angular_velocity") != NULL;
    return read_body_args(&change->body, in, context) &&
           cairn_fields_need_either(in, "velocity", "angular_velocity") &&
           cairn_read_vector(in, "velocity", &change->state.velocity) &&
           cairn_read_vector(in, "angular_velocity", &change->state.angular_velocity);
}

static cairn_body_state changed_state(const motion_args *change, cairn_body_state old)
{
    const cairn_body_state *given = &change->state;
    return (cairn_body_state){
        .pose.position = change->has_position ? given->pose.position : old.pose.position,
        .pose.rotation = change->has_rotation ? given->pose.rotation : old.pose.rotation,
        .velocity = change->has_velocity ? given->velocity : old.velocity,
        .angular_velocity =
            change->has_angular_velocity ? given->angular_velocity : old.angular_velocity};
}

static bool check_motion(void *arguments, cairn_call *call)
{
    motion_args *change = arguments;
    cairn_transaction_body *body = find_to_change(&change->body, call);
    if (!body) {
        return false;
    }
    body->record.def.state = changed_state(change, body->record.def.state);
    return cairn_body_check(&body->record.def, call->error);
}

static void perform_teleport(void *arguments, cairn_call *call)
{
    const motion_args *change = arguments;
    cairn_simulation *sim = call->world->sim;
    cairn_simulation_body *body = cairn_simulation_body_by_id(sim, change->body.id);
    const cairn_body_state state =
        changed_state(change, live_record(&change->body, call).def.state);
    cairn_was_checked(cairn_body_teleport(sim->physics, cairn_simulation_handle(sim, body),
                                          state.pose, call->error),
                      call->error);
    cairn_simulation_stop_move(sim, change->body.id);
    cairn_simulation_mark_dirty(sim, body, CAIRN_DIRTY_TELEPORTED);
}

static void perform_set_velocity(void *arguments, cairn_call *call)
{
    const motion_args *change = arguments;
    cairn_simulation *sim = call->world->sim;
    cairn_simulation_stop_move(sim, change->body.id);
    const cairn_body_state state =
        changed_state(change, live_record(&change->body, call).def.state);
    cairn_was_checked(cairn_body_set_velocity(sim->physics,
                                              cairn_simulation_handle_of(sim, change->body.id),
                                              state.velocity, state.angular_velocity, call->error),
                      call->error);
}

/* ---- set ---- */

typedef struct set_args {
    body_args body;
    cairn_body_patch patch;
} set_args;

static bool read_set(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    set_args *set = arguments;
    return read_body_args(&set->body, in, context) &&
           cairn_body_patch_read(&set->patch, in, context);
}

static bool check_set(void *arguments, cairn_call *call)
{
    set_args *set = arguments;
    cairn_transaction_body *body = find_to_change(&set->body, call);
    if (!body) {
        return false;
    }
    const cairn_body_record changed = cairn_body_patch_apply(&set->patch, body->record);
    const cairn_work work =
        cairn_metadata_size(changed.identity.metadata) / DEFINITION_BYTES_PER_WORK;
    const bool fits = cairn_budget_spend(&call->budget, work, "body", call->error) &&
                      cairn_transaction_change_body(&call->txn, body, &changed, call->error);
    cairn_metadata_release(changed.identity.metadata);
    return fits;
}

static void perform_set(void *arguments, cairn_call *call)
{
    const set_args *set = arguments;
    const cairn_body_record changed =
        cairn_body_patch_apply(&set->patch, live_record(&set->body, call));
    cairn_simulation_change_body(call->world->sim, &changed);
    cairn_metadata_release(changed.identity.metadata);
}

static void release_set(void *arguments)
{
    cairn_body_patch_release(&((set_args *)arguments)->patch);
}

const cairn_op CAIRN_BODY_OPS[] = {
    {"spawn", "body", .size = sizeof(cairn_body_spec), .read = read_spawn, .check = check_spawn,
     .perform = perform_spawn, .release = release_spawn},
    {"remove", "body", .size = sizeof(body_args), .read = read_body_args, .check = check_remove,
     .perform = perform_remove},
    {"wake", "body", .size = sizeof(body_args), .read = read_body_args, .check = check_wake,
     .perform = perform_wake},
    {"get", "body", .view_only = true, .size = sizeof(body_args), .read = read_body_args,
     .check = check_get, .perform = perform_get},
    {"describe", "body", .view_only = true, .size = sizeof(body_args), .read = read_body_args,
     .check = check_describe, .perform = perform_describe},
    {"teleport", "body", "position rotation", .size = sizeof(motion_args), .read = read_teleport,
     .check = check_motion, .perform = perform_teleport},
    {"set_velocity", "body", "velocity angular_velocity", .size = sizeof(motion_args),
     .read = read_set_velocity, .check = check_motion, .perform = perform_set_velocity},
    {"set", "body", "body_type shape " CAIRN_PROPERTY_KEYS, .size = sizeof(set_args),
     .read = read_set, .check = check_set, .perform = perform_set, .release = release_set},
    {0},
};
