/* The world only judges a `focus`. The service applies it once the reply is good. */
#include "server/world/commands/command.h"

static bool read_focus(void *focus, cairn_fields in, const cairn_parse_context *context)
{
    return cairn_focus_read(in.map, context->default_owner.size > 0, focus, in.error);
}

static bool check_focus(void *arguments, cairn_call *call)
{
    const cairn_focus *focus = arguments;
    const cairn_reference body = {focus->body, cairn_text_of(focus->body_name)};
    return !cairn_focus_has_body(focus) ||
           cairn_transaction_find_body(&call->txn, "body", body, call->error);
}

/* Not `perform`, because the service would not see a `focus` within a batch. */
static cairn_command_status proceed_focus(void *arguments, cairn_call *call)
{
    (void)arguments;
    (void)call;
    return CAIRN_COMMAND_DONE;
}

const cairn_op CAIRN_FOCUS_OPS[] = {
    {"focus", NULL, "position body radius", .view_only = true, .needs_client = true,
     .size = sizeof(cairn_focus), .read = read_focus, .check = check_focus,
     .proceed = proceed_focus},
    {0},
};
