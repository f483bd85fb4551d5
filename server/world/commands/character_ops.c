/* The command that makes a character walk. */
#include "server/world/commands/command.h"

#include "server/world/simulation/checked.h"
#include "server/world/state.h"

typedef struct move_args {
    cairn_reference reference;
    cairn_character_input input;
    cairn_id id; /* noted by the check */
} move_args;

static bool read_move(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    move_args *move = arguments;
    cairn_character_input *input = &move->input;
    input->has_facing = cairn_field(in, "facing") != NULL;
    return cairn_read_reference(in, "body", &move->reference) &&
           cairn_read_vector(in, "direction", &input->direction) &&
           cairn_read_bool(in, "jump", &input->jump) &&
           cairn_read_float(in, "facing", &input->facing) &&
           cairn_character_check_input(*input, in.error);
}

static bool check_move(void *arguments, cairn_call *call)
{
    move_args *move = arguments;
    const cairn_transaction_body *body =
        cairn_transaction_find_body(&call->txn, "body", move->reference, call->error);
    if (!body) {
        return false;
    }
    move->id = body->record.def.properties.tag;
    return body->record.def.properties.is_character ||
           cairn_refuse(call->error, "body: is not a character; give it the key \"character\"");
}

static void perform_move(void *arguments, cairn_call *call)
{
    const move_args *move = arguments;
    const cairn_simulation *sim = call->world->sim;
    cairn_was_checked(cairn_character_set_input(sim->physics,
                                                cairn_simulation_handle_of(sim, move->id),
                                                move->input, call->error),
                      call->error);
}

const cairn_op CAIRN_CHARACTER_OPS[] = {
    {"move", "body direction", "jump facing", .size = sizeof(move_args), .read = read_move,
     .check = check_move, .perform = perform_move},
    {0},
};
