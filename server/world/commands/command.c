#include "server/world/commands/command.h"

#include "server/world/players/rights.h"
#include "server/world/state.h"

#include <inttypes.h>

/* The keys that stand beside an op's own. */
static const char *const ENVELOPES[] = {[CAIRN_FROM_WIRE] = "op epoch sight type request",
                                        [CAIRN_FROM_SCRIPT] = "op epoch at every until",
                                        [CAIRN_FROM_BATCH] = "op epoch"};

/* `view_only` is for the batch itself. The right to each of its commands is checked apart. */
static const cairn_op BATCH[] = {
    {"batch", "commands", .view_only = true, .takes_commands = true},
    {0},
};

/* ---- Reading ---- */

static const cairn_op *const OPS[] = {CAIRN_BODY_OPS,
                                      CAIRN_FORCE_OPS,
                                      CAIRN_CHARACTER_OPS,
                                      CAIRN_SEARCH_OPS,
                                      CAIRN_WORLD_OPS,
                                      CAIRN_LOCKSTEP_OPS,
                                      CAIRN_JOINT_OPS,
                                      CAIRN_MOVE_OPS,
                                      CAIRN_CONTACT_OPS,
                                      CAIRN_EVENT_OPS,
                                      CAIRN_FOCUS_OPS,
                                      CAIRN_PLAYER_OPS,
                                      BATCH};

/* A world's host takes these before they reach it. */
static bool is_about_worlds(const msgpack_object *op)
{
    return cairn_value_is_word(op, "create_world") || cairn_value_is_word(op, "remove_world") ||
           cairn_value_is_word(op, "worlds");
}

static const cairn_op *find_op(cairn_fields in)
{
    const msgpack_object *value = cairn_field(in, "op");
    cairn_text name;
    if (!cairn_fields_check_map(in)) {
        return NULL;
    }
    if (!cairn_value_to_text(value, &name)) {
        cairn_error_set(in.error, CAIRN_ERROR_BAD_REQUEST, "op: %s",
                        value ? "must be a string" : "missing");
        return NULL;
    }
    for (size_t group = 0; group < CAIRN_COUNT_OF(OPS); group++) {
        for (const cairn_op *op = OPS[group]; op->name; op++) {
            if (cairn_value_is_word(value, op->name)) {
                return op;
            }
        }
    }
    if (is_about_worlds(value)) {
        cairn_error_set(
            in.error, CAIRN_ERROR_UNSUPPORTED,
            "op: only a server's own client may send %s, and not in a batch or a script",
            cairn_quote(name).text);
        return NULL;
    }
    cairn_error_set(in.error, CAIRN_ERROR_BAD_REQUEST, "op: there is no command %s",
                    cairn_quote(name).text);
    return NULL;
}

static bool check_right(const cairn_op *op, const cairn_world_player *player, cairn_error *error)
{
    return op && (op->view_only || cairn_rights_check_op(player, op->name, error));
}

bool cairn_command_check_rights(cairn_fields in, const cairn_world_player *player)
{
    const cairn_op *op = find_op(in);
    const cairn_fields list = cairn_fields_at(in, "commands");
    for (uint32_t i = 0; op == BATCH && i < cairn_value_length(list.map); i++) {
        if (!check_right(find_op(cairn_fields_item(list, i)), player, in.error)) {
            return cairn_fault_within(in.error, "commands[%u]", i);
        }
    }
    return check_right(op, player, in.error);
}

bool cairn_command_is_view_only(const msgpack_object *command)
{
    cairn_error ignored;
    return cairn_command_check_rights((cairn_fields){command, &ignored}, NULL);
}

/* Without this, a `type` meant for a body would pass as the envelope's, and be ignored. */
static bool check_envelope_type(cairn_fields in)
{
    const msgpack_object *type = cairn_field(in, "type");
    return !type || cairn_value_is_word(type, "command") ||
           cairn_refuse(in.error, "type: unknown key; set takes a body's type as \"body_type\"");
}

static bool read_commands(cairn_command *command, cairn_fields in,
                          const cairn_parse_context *context)
{
    const cairn_fields list = cairn_fields_at(in, "commands");
    uint32_t count = 0;
    if (!cairn_read_list(in, "commands", &count) ||
        !cairn_budget_spend(context->budget, (cairn_work)count * CAIRN_WORK_PER_COMMAND, "commands",
                            in.error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cairn_array_push(&command->commands, (cairn_command){0});
        if (!cairn_command_read(&command->commands.items[i], cairn_fields_item(list, i),
                                CAIRN_FROM_BATCH, context)) {
            return cairn_fault_within(in.error, "commands[%u]", i);
        }
    }
    return true;
}

bool cairn_command_read(cairn_command *command, cairn_fields in, cairn_command_origin origin,
                        const cairn_parse_context *context)
{
    const cairn_op *op = find_op(in);
    if (!op) {
        return false;
    }
    if (origin == CAIRN_FROM_BATCH && (op == BATCH || op->proceed)) {
        return cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED, "op: a batch cannot hold a %s command",
                          op->name);
    }
    *command = (cairn_command){op, op->size > 0 ? cairn_allocate(1, op->size) : NULL,
                               .has_epoch = cairn_field(in, "epoch") != NULL};
    const cairn_keys keys = {op->required_keys, op->optional_keys, ENVELOPES[origin]};
    return check_envelope_type(in) && cairn_fields_check(in, keys) &&
           cairn_read_whole(in, "epoch", 0, UINT64_MAX, &command->epoch) &&
           (!op->takes_commands || context->is_continuation ||
            read_commands(command, in, context)) &&
           (!op->read || op->read(command->arguments, in, context));
}

/* ---- Running ---- */

static bool is_traceless(const cairn_op *op)
{
    return op->view_only || op->leaves_no_trace;
}

/* A replay has no history, subscribers or message quotas, for lack of which these might fail. */
static bool is_passed_over(const cairn_op *op, const cairn_call *call)
{
    return call->world->is_replaying && is_traceless(op);
}

static bool check(const cairn_command *command, cairn_call *call)
{
    const cairn_op *op = command->op;
    if (command->has_epoch && command->epoch != call->world->epoch) {
        return cairn_fail(call->error, CAIRN_ERROR_STALE,
                          "epoch: is %" PRIu64 ", but the world is in epoch %" PRIu64
                          ", where ids may mean other bodies",
                          command->epoch, call->world->epoch);
    }
    if (op->needs_client && call->client == CAIRN_SCRIPT_CLIENT) {
        return cairn_fail(call->error, CAIRN_ERROR_UNSUPPORTED, "op: a script cannot %s", op->name);
    }
    for (uint32_t i = 0; i < command->commands.count; i++) {
        const cairn_command *inner = &command->commands.items[i];
        if (!is_passed_over(inner->op, call) && !check(inner, call)) {
            return cairn_fault_within(call->error, "commands[%u]", i);
        }
    }
    call->txn.player =
        call->player && !op->view_only ? cairn_player_name(call->player) : (cairn_text){0};
    if (op->check && !op->check(command->arguments, call)) {
        return false;
    }
    call->changes_world = call->changes_world || !op->view_only;
    call->needs_record = call->needs_record || !is_traceless(op);
    return true;
}

static void perform(const cairn_command *command, cairn_call *call)
{
    const size_t start = call->result->size;
    command->op->perform(command->arguments, call);
    cairn_simulation_sync(call->world->sim);
    if (call->result->size == start) {
        cairn_write_map(call->result, 0);
    }
}

/* Only a batch keeps their results. */
static void perform_commands(const cairn_command *command, cairn_call *call)
{
    const size_t start = call->result->size;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "results");
    cairn_write_array(call->result, command->commands.count);
    for (uint32_t i = 0; i < command->commands.count; i++) {
        if (!is_passed_over(command->commands.items[i].op, call)) {
            perform(&command->commands.items[i], call);
        }
    }
    call->result->size = command->op == BATCH ? call->result->size : start;
}

cairn_command_status cairn_command_run(const cairn_command *command, cairn_call *call)
{
    call->txn = (cairn_transaction){
        .sim = call->world->sim, .limits = &call->world->config.limits, .sight = call->sight};
    const bool accepted = check(command, call);
    cairn_transaction_free(&call->txn);
    if (!accepted) {
        /* A reset may have made an unfinished `step` or `export` stale between two slices. */
        cairn_world_clients_end_command(&call->world->clients, call->client);
        return CAIRN_COMMAND_REFUSED;
    }
    const size_t start = call->result->size;
    cairn_command_status status = CAIRN_COMMAND_DONE;
    if (command->op->takes_commands) {
        perform_commands(command, call);
    }
    if (command->op->proceed) {
        status = command->op->proceed(command->arguments, call);
    } else if (command->op->perform) {
        perform(command, call);
    }
    if (status == CAIRN_COMMAND_DONE && !command->op->conclude && call->result->size == start) {
        cairn_write_map(call->result, 0);
    }
    if (call->result->failed) {
        cairn_out_of_memory();
    }
    return status;
}

void cairn_command_free(cairn_command *command)
{
    if (command->op && command->op->release) {
        command->op->release(command->arguments);
    }
    for (uint32_t i = 0; i < command->commands.count; i++) {
        cairn_command_free(&command->commands.items[i]);
    }
    cairn_array_free(&command->commands);
    free(command->arguments);
    *command = (cairn_command){0};
}
