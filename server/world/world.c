#include "server/world/players/avatars.h"
#include "server/world/players/membership.h"
#include "server/world/state.h"

enum {
    /* Bodies that one call clears away for clients that have left: a few milliseconds' worth. */
    ABANDONED_PER_SWEEP = 2000
};

cairn_world_config cairn_world_default_config(void)
{
    return (cairn_world_config){.tick_rate = 60,
                                .threads = 1,
                                .epoch = 1,
                                .limits = cairn_world_default_limits(),
                                .history = 1};
}

cairn_world *cairn_world_create_bare(const cairn_world_config *config, cairn_error *error)
{
    if (!(config->tick_rate >= CAIRN_MIN_TICK_RATE && config->tick_rate <= CAIRN_MAX_TICK_RATE)) {
        cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "the tick rate must be from %d to %d Hz",
                        CAIRN_MIN_TICK_RATE, CAIRN_MAX_TICK_RATE);
        return NULL;
    }
    cairn_world *world = cairn_allocate(1, sizeof *world);
    world->config = *config;
    world->epoch = config->epoch;
    world->paused = config->paused;
    world->events.max_bytes = world->message_events.max_bytes = config->limits.event_bytes;
    return world;
}

void cairn_world_destroy(cairn_world *world)
{
    if (!world) {
        return;
    }
    cairn_world_clients_free(&world->clients);
    cairn_event_bus_free(&world->events);
    cairn_event_bus_free(&world->message_events);
    cairn_roster_free(&world->roster);
    cairn_saved_slots_free(&world->slots);
    cairn_history_free(&world->history);
    cairn_simulation_destroy(world->sim);
    cairn_simulation_destroy(world->next.sim);
    cairn_scene_free(&world->scene);
    cairn_shape_cache_free(&world->shape_cache);
    cairn_array_free(&world->schedule);
    cairn_array_free(&world->abandoned);
    free(world);
}

/* ---- Time ---- */

static cairn_command_status run_entry(cairn_world *world, uint32_t index, cairn_work_budget *budget)
{
    const cairn_command *command = &world->scene.script.items[index].command;
    cairn_buffer result = {0};
    cairn_error error;
    cairn_call call = {.world = world,
                       .client = CAIRN_SCRIPT_CLIENT,
                       .has_control = true,
                       .budget = *budget,
                       .result = &result,
                       .error = &error};
    const cairn_command_status status = cairn_command_run(command, &call);
    *budget = call.budget;
    const bool refused = status == CAIRN_COMMAND_REFUSED;
    cairn_journal_recorder_note_script(world->recorder);
    if (refused) {
        cairn_fault_add_step(&error, "script[%u]", index);
    }
    if (status != CAIRN_COMMAND_UNFINISHED && world->config.on_script) {
        const cairn_script_report report = {index, command->op->name, !call.changes_world,
                                            cairn_buffer_bytes(&result), refused ? &error : NULL};
        world->config.on_script(world->config.context, &report);
    }
    cairn_buffer_free(&result);
    return status;
}

/* An unfinished entry holds back the rest until the next step. So does a second new epoch, or a
 * `restore` of a slot that was saved in the same tick would never end. */
static void run_script(cairn_world *world)
{
    cairn_work_budget budget = CAIRN_UNLIMITED_BUDGET;
    if (world->scene.is_from_client) {
        budget.limit = world->config.limits.command_work;
    }
    uint32_t new_epochs = 0;
    while (new_epochs < 2 &&
           cairn_script_schedule_is_due(&world->schedule,
                                        (double)world->sim->tick / world->config.tick_rate)) {
        const uint64_t epoch = world->epoch;
        if (run_entry(world, world->schedule.items[0].entry, &budget) == CAIRN_COMMAND_UNFINISHED) {
            return;
        }
        if (world->epoch == epoch) {
            cairn_script_schedule_advance(&world->schedule, &world->scene.script);
        } else {
            new_epochs++;
        }
    }
}

static void sweep_abandoned(cairn_world *world)
{
    for (uint32_t i = 0; i < ABANDONED_PER_SWEEP && world->abandoned.count > 0; i++) {
        cairn_simulation_remove_body(world->sim, cairn_array_pop(&world->abandoned));
    }
}

static void advance(cairn_world *world, cairn_entry_kind kind)
{
    cairn_avatars_before_step(world);
    cairn_simulation_step(world->sim, 1 / world->config.tick_rate);
    cairn_avatars_after_step(world);
    cairn_history_record(&world->history, world->sim, world->paused);
    const cairn_physics_stats stats = cairn_physics_get_stats(world->sim->physics);
    cairn_journal_recorder_add_step(world->recorder, kind, &stats);
    world->farthest.metres += stats.farthest_move;
    if (stats.farthest_move > world->farthest_step) {
        world->farthest_step = stats.farthest_move;
        world->farthest.body = stats.farthest_body;
    }
}

static bool may_step(const cairn_world *world)
{
    return !world->paused || world->granted_steps > 0;
}

bool cairn_world_step(cairn_world *world)
{
    const bool has_work = may_step(world) || world->abandoned.count > 0;
    world->host_ticks++;
    sweep_abandoned(world);
    if (may_step(world)) {
        run_script(world);
    }
    if (!may_step(world)) {
        cairn_history_record(&world->history, world->sim, true);
        if (has_work) {
            cairn_journal_recorder_add_paused_step(world->recorder);
        }
        return false;
    }
    world->granted_steps -= world->granted_steps > 0;
    advance(world, CAIRN_ENTRY_STEPS);
    return true;
}

void cairn_world_force_step(cairn_world *world)
{
    sweep_abandoned(world);
    run_script(world);
    advance(world, CAIRN_ENTRY_FORCED_STEPS);
}

uint64_t cairn_world_quiet_ticks(const cairn_world *world)
{
    const cairn_simulation *sim = world->sim;
    if (!sim->is_streamed ||
        sim->dirty_slots.count + sim->removed.count + world->abandoned.count > 0) {
        return 0;
    }
    if (!may_step(world)) {
        return UINT64_MAX;
    }
    if (!cairn_physics_is_at_rest(sim->physics) ||
        sim->forces.count + sim->moves.count + sim->grabs.count > 0) {
        return 0;
    }
    double until = (double)sim->tick + UINT32_MAX;
    if (world->schedule.count > 0) {
        until = fmin(until, world->schedule.items[0].time * world->config.tick_rate);
    }
    for (uint32_t i = 0; i < world->roster.players.count; i++) {
        const cairn_world_player *player = &world->roster.players.items[i];
        until = player->client == CAIRN_NO_ID ? fmin(until, (double)player->expires) : until;
    }
    return (uint64_t)fmax(0, until - (double)sim->tick - 1);
}

void cairn_world_shrink(cairn_world *world)
{
    cairn_physics_shrink(world->sim->physics);
}

cairn_world_move cairn_world_take_farthest_move(cairn_world *world)
{
    const cairn_world_move move = world->farthest;
    world->farthest = (cairn_world_move){0};
    world->farthest_step = 0;
    return move;
}

/* ---- Clients ---- */

/* A `step` is recorded as its commands and its steps, so a replay need not know how it was sliced.
 */
static void record(cairn_world *world, cairn_caller caller, const cairn_op *op, cairn_fields in)
{
    if (op->takes_commands && !op->view_only) {
        cairn_journal_recorder_add_batch(world->recorder, caller, cairn_field(in, "commands"));
    } else {
        cairn_journal_recorder_add_command(world->recorder, caller, in.map);
    }
}

static cairn_command_status carry_out(const cairn_command *command, cairn_fields in,
                                      cairn_call *call)
{
    const cairn_command_status status = cairn_command_run(command, call);
    if (status != CAIRN_COMMAND_REFUSED && call->needs_record) {
        record(call->world, (cairn_caller){call->client, call->has_control, call->sight},
               command->op, in);
    }
    if (call->takes_step) {
        cairn_world_force_step(call->world);
    }
    if (status == CAIRN_COMMAND_DONE && command->op->conclude) {
        command->op->conclude(command->arguments, call);
    }
    return status;
}

cairn_command_outcome cairn_world_execute(cairn_world *world, cairn_caller caller,
                                          const msgpack_object *command, cairn_buffer *result)
{
    cairn_command_outcome outcome = {.status = CAIRN_COMMAND_REFUSED};
    cairn_world_player *player =
        caller.can_command ? NULL : cairn_roster_by_client(&world->roster, caller.client);
    const cairn_world_client *entry = cairn_world_clients_find(&world->clients, caller.client);
    cairn_call call = {.world = world,
                       .client = caller.client,
                       .has_control = caller.can_command,
                       .player = player,
                       .budget.limit = world->config.limits.command_work,
                       .result = result,
                       .error = &outcome.error};
    const cairn_parse_context context = {&world->config.limits,
                                         &world->shape_cache,
                                         NULL,
                                         &call.budget,
                                         .from_client = true,
                                         .is_continuation = entry && entry->steps_left > 0,
                                         .default_owner =
                                             player ? cairn_player_name(player) : (cairn_text){0}};
    const cairn_fields in = {command, &outcome.error};
    cairn_command parsed = {0};
    cairn_sight sight = caller.sight ? *caller.sight : (cairn_sight){CAIRN_ALL_LAYERS};
    call.sight = &sight;
    if ((caller.can_command || cairn_command_check_rights(in, player)) &&
        (world->is_replaying || cairn_sight_narrow(&sight, cairn_field(in, "sight"), in.error)) &&
        cairn_command_read(&parsed, in, CAIRN_FROM_WIRE, &context)) {
        outcome.status = carry_out(&parsed, in, &call);
        outcome.is_lockstep =
            outcome.status != CAIRN_COMMAND_REFUSED && world->paused && parsed.op->is_lockstep;
    }
    if (outcome.status == CAIRN_COMMAND_REFUSED) {
        cairn_fault_finish(&outcome.error, parsed.op ? parsed.op->name : "the command");
        outcome.limit = cairn_limit_behind(&outcome.error);
    }
    cairn_command_free(&parsed);
    outcome.work = 1 + call.budget.spent + call.extra_work;
    return outcome;
}

void cairn_world_client_left(cairn_world *world, cairn_id client)
{
    cairn_journal_recorder_add_departure(world->recorder, client);
    cairn_membership_end(world, client);
    cairn_world_client *entry = cairn_world_clients_find(&world->clients, client);
    if (!entry) {
        return;
    }
    bool had_transients = false;
    for (uint32_t i = 0; i < entry->transients.count; i++) {
        if (cairn_simulation_body_by_id(world->sim, entry->transients.items[i])) {
            cairn_array_push(&world->abandoned, entry->transients.items[i]);
            had_transients = true;
        }
    }
    cairn_world_clients_close(&world->clients, entry);
    cairn_event_bus_remove(&world->events, client);
    cairn_event_bus_remove(&world->message_events, client);
    cairn_event_bus_attach(&world->events, world->sim);
    cairn_simulation_release(world->sim, client, CAIRN_NO_ID);
    cairn_simulation_sync(world->sim);
    if (had_transients) {
        sweep_abandoned(world);
    }
    if (world->next_builder == client) {
        cairn_simulation_destroy(world->next.sim);
        world->next = (cairn_scene_build){0};
    }
}

void cairn_world_take_dismissals(cairn_world *world, cairn_dismissal_sink *sink, void *context)
{
    for (uint32_t i = 0; i < world->roster.dismissals.count; i++) {
        const cairn_dismissal dismissal = world->roster.dismissals.items[i];
        cairn_error cause;
        cairn_error_set(&cause, dismissal.cause, "%s",
                        dismissal.cause == CAIRN_ERROR_KICKED
                            ? "this client was kicked"
                            : "this player has joined again, over another connection");
        cairn_world_client_left(world, dismissal.client);
        sink(context, dismissal.client, &cause);
    }
    world->roster.dismissals.count = 0;
}

/* ---- What happened ---- */

void cairn_world_take_changes(cairn_world *world, cairn_changes *changes)
{
    changes->epoch = world->epoch;
    changes->tick = world->sim->tick;
    changes->paused = world->paused;
    cairn_simulation_take_changes(world->sim, changes);
}

void cairn_world_take_events(cairn_world *world, cairn_event_sink *sink, void *context)
{
    cairn_event_bus_deliver(&world->events, world->sim->tick, sink, context);
    cairn_event_bus_deliver(&world->message_events, world->sim->tick, sink, context);
}

/* ---- Looking ---- */

uint64_t cairn_world_hash(const cairn_world *world)
{
    return cairn_physics_hash(world->sim->physics);
}

void cairn_world_visit_bodies(const cairn_world *world, cairn_body_visitor *visit, void *context)
{
    const cairn_simulation *sim = world->sim;
    cairn_index_array slots = cairn_simulation_slots_in_order(sim);
    for (uint32_t i = 0; i < slots.count; i++) {
        const cairn_simulation_body *body = &sim->bodies.items[slots.items[i]];
        const cairn_body_state state =
            cairn_body_get_state(sim->physics, cairn_simulation_handle(sim, body));
        cairn_name storage;
        const cairn_text name = cairn_identity_name(cairn_simulation_identity(body), &storage);
        visit(context, &(cairn_world_body){body->id, name.size > 0 ? name.data : NULL, state.pose,
                                           state.velocity, state.angular_velocity, state.asleep});
    }
    cairn_array_free(&slots);
}
