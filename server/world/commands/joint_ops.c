/* Commands about joints. */
#include "server/world/commands/command.h"

#include "server/world/commands/observation.h"
#include "server/world/simulation/checked.h"
#include "server/world/state.h"

/* ---- add_joint ---- */

typedef struct add_joint_args {
    cairn_joint_spec spec;
    cairn_joint_record joint; /* noted by the check */
} add_joint_args;

static bool read_add(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    return cairn_budget_spend(context->budget, CAIRN_WORK_PER_BODY, "joint", in.error) &&
           (cairn_joint_spec_read(&((add_joint_args *)arguments)->spec,
                                  cairn_fields_at(in, "joint")) ||
            cairn_fault_within(in.error, "joint"));
}

static bool check_add(void *arguments, cairn_call *call)
{
    add_joint_args *add = arguments;
    return cairn_transaction_add_joint(&call->txn, &add->spec, &add->joint, call->error) ||
           cairn_fault_within(call->error, "joint");
}

static void perform_add(void *arguments, cairn_call *call)
{
    const add_joint_args *add = arguments;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "id");
    cairn_write_uint(call->result,
                     cairn_simulation_add_joint(call->world->sim, add->joint, add->spec.name));
}

/* ---- remove_joint, set_motor and get_joint ---- */

typedef struct joint_args {
    cairn_reference reference;
    cairn_joint_motor motor; /* the check fills in what was not given */
    bool has_speed, has_max_force;
    cairn_id id; /* noted by the check */
} joint_args;

static bool read_joint_args(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    return cairn_read_reference(in, "joint", &((joint_args *)arguments)->reference);
}

static cairn_transaction_joint *find_joint(joint_args *joint, cairn_call *call)
{
    cairn_transaction_joint *found =
        cairn_transaction_find_joint(&call->txn, "joint", joint->reference, call->error);
    joint->id = found ? found->record.def.tag : CAIRN_NO_ID;
    return found;
}

static const cairn_simulation_joint *live_joint(const joint_args *joint, const cairn_call *call)
{
    return cairn_simulation_joint_by_id(call->world->sim, joint->id);
}

static bool check_remove(void *arguments, cairn_call *call)
{
    cairn_transaction_joint *joint = find_joint(arguments, call);
    if (joint) {
        cairn_transaction_remove_joint(&call->txn, joint);
    }
    return joint != NULL;
}

static void perform_remove(void *arguments, cairn_call *call)
{
    cairn_simulation_remove_joint(call->world->sim, ((const joint_args *)arguments)->id);
}

static bool read_motor(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    joint_args *joint = arguments;
    joint->has_speed = cairn_field(in, "speed") != NULL;
    joint->has_max_force = cairn_field(in, "max_force") != NULL;
    return read_joint_args(joint, in, context) &&
           cairn_fields_need_either(in, "speed", "max_force") &&
           cairn_read_float(in, "speed", &joint->motor.speed) &&
           cairn_read_float(in, "max_force", &joint->motor.max_force);
}

static bool check_motor(void *arguments, cairn_call *call)
{
    joint_args *joint = arguments;
    cairn_transaction_joint *found = find_joint(joint, call);
    if (!found) {
        return false;
    }
    cairn_joint_def *def = &found->record.def;
    if (def->type == CAIRN_JOINT_FIXED || def->type == CAIRN_JOINT_GENERIC) {
        return cairn_refuse(call->error, "joint: %s",
                            def->type == CAIRN_JOINT_FIXED
                                ? "a fixed joint has no motor"
                                : "a generic joint's motors are in its axes; use set_joint");
    }
    def->motor.speed = joint->has_speed ? joint->motor.speed : def->motor.speed;
    def->motor.max_force = joint->has_max_force ? joint->motor.max_force : def->motor.max_force;
    joint->motor = def->motor;
    return cairn_joint_check(def, call->error);
}

static void perform_motor(void *arguments, cairn_call *call)
{
    const joint_args *joint = arguments;
    cairn_physics *physics = call->world->sim->physics;
    const cairn_joint_handle handle = live_joint(joint, call)->handle;
    cairn_joint_def def = cairn_joint_get_def(physics, handle);
    def.motor = joint->motor;
    cairn_was_checked(cairn_joint_set_def(physics, handle, &def, call->error), call->error);
}

static bool check_get(void *arguments, cairn_call *call)
{
    return find_joint(arguments, call) != NULL;
}

static void perform_get(void *arguments, cairn_call *call)
{
    cairn_observe_joint(call->result, call->world->sim, live_joint(arguments, call));
}

/* ---- set_joint ---- */

typedef struct set_joint_args {
    joint_args joint;
    cairn_joint_patch patch;
    cairn_text name;
    bool has_name;
} set_joint_args;

static bool read_set(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    set_joint_args *set = arguments;
    set->has_name = cairn_field(in, "name") || cairn_field_is_nil(in, "name");
    if (cairn_field(cairn_fields_at(in, "suspension"), "axis")) {
        return cairn_refuse(in.error, "suspension.axis: is fixed when the joint is made");
    }
    return read_joint_args(&set->joint, in, context) && cairn_read_name(in, "name", &set->name) &&
           cairn_joint_patch_read(&set->patch, in) &&
           (set->has_name || set->patch.mentioned ||
            cairn_refuse(in.error, ": has no property to set"));
}

static bool check_set(void *arguments, cairn_call *call)
{
    set_joint_args *set = arguments;
    cairn_transaction_joint *found = find_joint(&set->joint, call);
    return found && cairn_joint_patch_apply(&set->patch, &found->record.def, call->error) &&
           cairn_joint_check(&found->record.def, call->error) &&
           (!set->has_name ||
            cairn_transaction_rename_joint(&call->txn, set->joint.id, set->name, call->error));
}

/* Patches the live joint, since a teleport earlier in a batch may have changed its frames. */
static void perform_set(void *arguments, cairn_call *call)
{
    const set_joint_args *set = arguments;
    cairn_simulation *sim = call->world->sim;
    const cairn_joint_handle handle = live_joint(&set->joint, call)->handle;
    cairn_joint_def def = cairn_joint_get_def(sim->physics, handle);
    cairn_was_checked(cairn_joint_patch_apply(&set->patch, &def, call->error) &&
                          cairn_joint_set_def(sim->physics, handle, &def, call->error),
                      call->error);
    if (set->has_name) {
        cairn_simulation_rename_joint(sim, set->joint.id, set->name);
    }
}

/* ---- joints ---- */

static bool read_list(void *after, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    return cairn_read_whole(in, "after", 0, INT64_MAX, after);
}

static bool check_list(void *after, cairn_call *call)
{
    const uint64_t count = call->world->sim->joint_count + call->txn.added_joints;
    const uint64_t limit = call->world->config.limits.query_results;
    (void)after;
    return cairn_budget_spend(&call->budget, count < limit ? count : limit, "op", call->error) &&
           (!cairn_sight_hides_any(call->sight, call->world->sim) ||
            cairn_call_charge(call, count, "op"));
}

static void perform_list(void *after, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    const uint32_t first = cairn_simulation_joint_index(sim, *(const cairn_id *)after + 1);
    uint32_t end = first;
    uint32_t count = 0;
    for (; end < sim->joints.count; end++) {
        const bool is_shown = cairn_sight_shows_joint(call->sight, sim, &sim->joints.items[end]);
        if (is_shown && count == call->world->config.limits.query_results) {
            break;
        }
        count += is_shown;
    }
    cairn_map_builder map = cairn_map_open(call->result);
    cairn_write_array(cairn_map_key(&map, "joints"), count);
    for (uint32_t i = first; i < end; i++) {
        if (cairn_sight_shows_joint(call->sight, sim, &sim->joints.items[i])) {
            cairn_map_builder item = cairn_map_open(call->result);
            cairn_observe_joint_summary(&item, sim, &sim->joints.items[i]);
            cairn_map_close(&item);
        }
    }
    cairn_write_bool(cairn_map_key(&map, "more"), end < sim->joints.count);
    cairn_write_uint(cairn_map_key(&map, "revision"), sim->joints_revision);
    cairn_map_close(&map);
}

const cairn_op CAIRN_JOINT_OPS[] = {
    {"add_joint", "joint", .size = sizeof(add_joint_args), .read = read_add, .check = check_add,
     .perform = perform_add},
    {"remove_joint", "joint", .size = sizeof(joint_args), .read = read_joint_args,
     .check = check_remove, .perform = perform_remove},
    {"set_motor", "joint", "speed max_force", .size = sizeof(joint_args), .read = read_motor,
     .check = check_motor, .perform = perform_motor},
    {"set_joint", "joint", CAIRN_JOINT_SETTING_KEYS " name", .size = sizeof(set_joint_args),
     .read = read_set, .check = check_set, .perform = perform_set},
    {"get_joint", "joint", .view_only = true, .size = sizeof(joint_args), .read = read_joint_args,
     .check = check_get, .perform = perform_get},
    {"joints", NULL, "after", .view_only = true, .size = sizeof(cairn_id), .read = read_list,
     .check = check_list, .perform = perform_list},
    {0},
};
