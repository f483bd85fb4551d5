/* Commands for a client that drives the world's time: step, save, restore and forget. */
#include "server/world/commands/command.h"

#include "server/world/checkpoint/format.h"
#include "server/world/commands/body_list.h"
#include "server/world/commands/observation.h"
#include "server/world/simulation/visibility.h"
#include "server/world/state.h"

enum {
    WORK_PER_STEP = 20,
    WORK_PER_AWAKE_BODY = 3, /* in a step */
    WORK_PER_OBSERVATION = 2,
    SAVED_BYTES_PER_WORK = 256,
};

/* ---- step ---- */

typedef struct step_args {
    uint64_t ticks;
    bool observes, is_brief;
    cairn_body_list bodies, joints;
} step_args;

static bool read_observe(step_args *step, cairn_fields in, cairn_work_budget *budget)
{
    return cairn_fields_check(in, (cairn_keys){NULL, "bodies joints brief", NULL}) &&
           cairn_read_bool(in, "brief", &step->is_brief) &&
           cairn_body_list_read(&step->bodies, in, "bodies", UINT32_MAX, budget) &&
           cairn_body_list_read(&step->joints, in, "joints", UINT32_MAX, budget) &&
           cairn_budget_spend(
               budget, WORK_PER_OBSERVATION * ((cairn_work)step->bodies.count + step->joints.count),
               "", in.error);
}

static bool read_step(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    step_args *step = arguments;
    step->ticks = 1;
    step->observes = cairn_field(in, "observe") != NULL;
    if (step->observes && !context->from_client) {
        return cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED,
                          "observe: a script's ticks pass after it; use get or get_joint");
    }
    return cairn_read_whole(in, "ticks", 1, UINT64_MAX, &step->ticks) &&
           cairn_limit_check("ticks", step->ticks, "ticks", context->limits->step_ticks,
                             "max-step-ticks", in.error) &&
           (!step->observes ||
            read_observe(step, cairn_fields_at(in, "observe"), context->budget) ||
            cairn_fault_within(in.error, "observe"));
}

static bool check_observed(const step_args *step, cairn_call *call)
{
    for (uint32_t i = 0; i < step->bodies.count; i++) {
        if (!cairn_transaction_has_body(&call->txn, "", step->bodies.items[i], call->error)) {
            return cairn_fault_within(call->error, "observe.bodies[%u]", i);
        }
    }
    for (uint32_t i = 0; i < step->joints.count; i++) {
        if (!cairn_transaction_has_joint(&call->txn, "", step->joints.items[i], call->error)) {
            return cairn_fault_within(call->error, "observe.joints[%u]", i);
        }
    }
    return true;
}

static bool check_step(void *arguments, cairn_call *call)
{
    const cairn_world_client *entry = cairn_world_clients_find(&call->world->clients, call->client);
    if (entry && entry->steps_left > 0) {
        return true;
    }
    return (call->world->paused || cairn_refuse(call->error, ": the world must be paused first")) &&
           check_observed(arguments, call);
}

/* A script runs within a step, so it cannot take one. Its ticks pass at the usual pace. */
static cairn_command_status proceed_step(void *arguments, cairn_call *call)
{
    const uint64_t ticks = ((const step_args *)arguments)->ticks;
    cairn_world *world = call->world;
    if (call->client == CAIRN_SCRIPT_CLIENT) {
        world->granted_steps += ticks;
        return CAIRN_COMMAND_DONE;
    }
    cairn_world_client *entry = cairn_world_clients_open(&world->clients, call->client);
    if (!world->paused) {
        entry->steps_left = 0;
        return CAIRN_COMMAND_DONE;
    }
    const uint64_t left = (entry->steps_left > 0 ? entry->steps_left : ticks) - 1;
    entry->steps_left = left;
    call->extra_work +=
        WORK_PER_STEP + (cairn_work)cairn_world_get_figures(world).awake * WORK_PER_AWAKE_BODY;
    call->takes_step = true;
    return left > 0 ? CAIRN_COMMAND_UNFINISHED : CAIRN_COMMAND_DONE;
}

/* For what has left the world or broken during the steps, when it is too late to refuse. */
static void write_gone(cairn_buffer *out)
{
    cairn_write_value(out, &(msgpack_object){MSGPACK_OBJECT_NIL});
}

static void write_bodies(cairn_buffer *out, const cairn_call *call, const step_args *step)
{
    const cairn_world *world = call->world;
    const cairn_body_list *list = &step->bodies;
    cairn_write_array(out, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const cairn_reference wanted = list->items[i];
        const cairn_simulation_body *body =
            wanted.id != CAIRN_NO_ID
                ? cairn_simulation_body_by_id(world->sim, wanted.id)
                : cairn_simulation_body_by_name(world->sim, cairn_name_key(wanted.name));
        if (!body || !cairn_sight_shows(call->sight, world->sim, body->id)) {
            write_gone(out);
        } else if (step->is_brief) {
            cairn_observe_body_briefly(out, world->sim, body);
        } else {
            cairn_observe_body(out, world, call->sight, body);
        }
    }
}

static void write_joints(cairn_buffer *out, const cairn_call *call, const step_args *step)
{
    const cairn_simulation *sim = call->world->sim;
    const cairn_body_list *list = &step->joints;
    cairn_write_array(out, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const cairn_reference wanted = list->items[i];
        const cairn_simulation_joint *joint =
            wanted.id != CAIRN_NO_ID
                ? cairn_simulation_joint_by_id(sim, wanted.id)
                : cairn_simulation_joint_by_name(sim, cairn_name_key(wanted.name));
        if (!joint || !cairn_sight_shows_joint(call->sight, sim, joint)) {
            write_gone(out);
        } else if (step->is_brief) {
            cairn_observe_joint_briefly(out, sim, joint);
        } else {
            cairn_observe_joint(out, sim, joint);
        }
    }
}

static void conclude_step(void *arguments, cairn_call *call)
{
    const step_args *step = arguments;
    cairn_map_builder map = cairn_map_open(call->result);
    if (step->observes) {
        write_bodies(cairn_map_key(&map, "bodies"), call, step);
        write_joints(cairn_map_key(&map, "joints"), call, step);
    }
    cairn_map_close(&map);
}

static void release_step(void *arguments)
{
    step_args *step = arguments;
    cairn_array_free(&step->bodies);
    cairn_array_free(&step->joints);
}

/* ---- save, restore and forget ---- */

static bool read_slot(void *name, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    return cairn_read_name(in, "slot", name);
}

static cairn_saved_slot *slot_named(const void *name, const cairn_call *call)
{
    return cairn_saved_slots_find(&call->world->slots, *(const cairn_text *)name);
}

static bool check_slot_exists(void *name, cairn_call *call)
{
    return slot_named(name, call) ||
           cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, "slot: nothing is saved as %s",
                      cairn_quote(*(const cairn_text *)name).text);
}

static bool check_save(void *name, cairn_call *call)
{
    const cairn_world *world = call->world;
    return slot_named(name, call) ||
           cairn_limit_check("", world->slots.list.count + 1, "slots", world->config.limits.slots,
                             "max-slots", call->error);
}

static cairn_command_status proceed_save(void *name, cairn_call *call)
{
    cairn_world *world = call->world;
    const cairn_saved_slot *old = slot_named(name, call);
    cairn_buffer payload = cairn_checkpoint_capture_slot(world);
    call->extra_work += payload.size / SAVED_BYTES_PER_WORK;
    const bool fits = cairn_limit_check(
        "", world->slots.bytes - (old ? old->payload.size : 0) + payload.size, "saved bytes",
        world->config.limits.saved_bytes, "max-saved-bytes", call->error);
    if (fits) {
        cairn_saved_slot *slot = cairn_saved_slots_put(&world->slots, *(const cairn_text *)name,
                                                       cairn_buffer_bytes(&payload));
        slot->is_scripted = call->client == CAIRN_SCRIPT_CLIENT;
    }
    cairn_buffer_free(&payload);
    return fits ? CAIRN_COMMAND_DONE : CAIRN_COMMAND_REFUSED;
}

static cairn_command_status proceed_restore(void *name, cairn_call *call)
{
    cairn_world *world = call->world;
    cairn_saved_slot *slot = slot_named(name, call);
    if (!cairn_checkpoint_restore_slot(world, cairn_buffer_bytes(&slot->payload), call->error)) {
        return CAIRN_COMMAND_REFUSED;
    }
    if (!slot->is_scripted && slot->recorded_at != world->mark) {
        cairn_journal_recorder_add_slot(world->recorder, cairn_saved_slot_name(slot),
                                        cairn_buffer_bytes(&slot->payload));
        slot->recorded_at = world->mark;
    }
    call->extra_work += slot->payload.size / SAVED_BYTES_PER_WORK + cairn_world_restart_work(world);
    return CAIRN_COMMAND_DONE;
}

static cairn_command_status proceed_forget(void *name, cairn_call *call)
{
    cairn_saved_slots_remove(&call->world->slots, slot_named(name, call));
    return CAIRN_COMMAND_DONE;
}

#define SLOT "slot", .is_lockstep = true, .size = sizeof(cairn_text), .read = read_slot

/* A journal records a slot when it is first restored, since it may be older than the checkpoint. */
const cairn_op CAIRN_LOCKSTEP_OPS[] = {
    {"step", NULL, "ticks commands observe", .leaves_no_trace = true, .takes_commands = true,
     .is_lockstep = true, .size = sizeof(step_args), .read = read_step, .check = check_step,
     .proceed = proceed_step, .conclude = conclude_step, .release = release_step},
    {"save", SLOT, .leaves_no_trace = true, .check = check_save, .proceed = proceed_save},
    {"restore", SLOT, .check = check_slot_exists, .proceed = proceed_restore},
    {"forget", SLOT, .leaves_no_trace = true, .check = check_slot_exists,
     .proceed = proceed_forget},
    {0},
};
