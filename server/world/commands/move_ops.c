/* The command that sends a kinematic body to a pose. */
#include "server/world/commands/command.h"

#include "server/world/state.h"

typedef struct move_args {
    cairn_reference body;
    cairn_timed_move move; /* the check notes its body, and what the goal leaves out */
    bool has_position, has_rotation;
} move_args;

static bool read_move(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    move_args *args = arguments;
    (void)context;
    args->has_position = cairn_field(in, "position") != NULL;
    args->has_rotation = cairn_field(in, "rotation") != NULL;
    return cairn_read_reference(in, "body", &args->body) &&
           cairn_fields_need_either(in, "position", "rotation") &&
           cairn_read_point(in, "position", &args->move.goal.position) &&
           cairn_read_rotation(in, "rotation", &args->move.goal.rotation) &&
           cairn_read_real(in, "seconds", 0, CAIRN_MAX_COMMAND_SECONDS, &args->move.seconds);
}

static bool check_move(void *arguments, cairn_call *call)
{
    move_args *args = arguments;
    const cairn_transaction_body *body =
        cairn_transaction_find_body(&call->txn, "body", args->body, call->error);
    if (!body) {
        return false;
    }
    cairn_body_def def = body->record.def;
    if (def.properties.type != CAIRN_BODY_KINEMATIC) {
        return cairn_refuse(call->error, "body: must be kinematic, not %s",
                            CAIRN_BODY_TYPE_NAMES[def.properties.type]);
    }
    cairn_pose *goal = &args->move.goal;
    goal->position = args->has_position ? goal->position : def.state.pose.position;
    goal->rotation = args->has_rotation ? goal->rotation : def.state.pose.rotation;
    args->move.body = def.properties.tag;
    def.state = cairn_timed_move_next(&args->move, &def, 1 / call->world->config.tick_rate);
    if (!cairn_body_check(&def, call->error)) {
        cairn_error_prefix(call->error, "seconds: is too short for this move: ");
        return false;
    }
    return true;
}

static void perform_move(void *arguments, cairn_call *call)
{
    cairn_simulation_start_move(call->world->sim, ((const move_args *)arguments)->move);
}

const cairn_op CAIRN_MOVE_OPS[] = {
    {"move_to", "body seconds", "position rotation", .size = sizeof(move_args), .read = read_move,
     .check = check_move, .perform = perform_move},
    {0},
};
