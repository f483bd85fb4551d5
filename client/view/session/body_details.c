#include "client/view/session/body_details.h"

#include "proto/value/writer.h"

#define MOTION_SECONDS 0.15 /* between questions */

static void ask_material(cairn_body_details *details, cairn_client *client, uint64_t body)
{
    cairn_buffer command = {0};
    cairn_write_map(&command, 2);
    cairn_write_string(&command, "op");
    cairn_write_string(&command, "describe");
    cairn_write_string(&command, "body");
    cairn_write_uint(&command, body);
    if (!command.failed) {
        cairn_client_send(client, (cairn_client_value){command.data, command.size},
                          &details->material_request);
    }
    cairn_buffer_free(&command);
}

void cairn_body_details_poll(cairn_body_details *details, cairn_client *client,
                             const cairn_client_body *body, double now)
{
    if (!body) {
        details->described = 0;
        return;
    }
    if (details->motion_request == 0 &&
        (now >= details->next_motion_request || details->described != body->id)) {
        details->next_motion_request = now + MOTION_SECONDS;
        cairn_client_get(client, body->id, &details->motion_request);
    }
    /* A description repeats the shape, which for the other types may be a large mesh. */
    if (details->described != body->id && body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        ask_material(details, client, body->id);
    }
    details->described = body->id;
}

/* A description leaves out what is at its default. */
static cairn_body_material read_material(cairn_client_value result)
{
    const cairn_client_new_body usual = CAIRN_CLIENT_NEW_BODY_INIT;
    const cairn_client_value body = cairn_client_value_get(result, "body");
    return (cairn_body_material){
        cairn_client_value_unsigned(cairn_client_value_get(result, "id"), 0),
        cairn_client_value_number(cairn_client_value_get(result, "mass"), 0),
        cairn_client_value_number(cairn_client_value_get(body, "friction"), usual.friction),
        cairn_client_value_number(cairn_client_value_get(body, "restitution"), usual.restitution)};
}

bool cairn_body_details_take(cairn_body_details *details, const cairn_client_reply *reply)
{
    if (details->motion_request != 0 && reply->request == details->motion_request) {
        details->motion_request = 0;
        details->motion = reply->motion ? *reply->motion : (cairn_client_motion){0};
        return true;
    }
    if (details->material_request != 0 && reply->request == details->material_request) {
        details->material_request = 0;
        details->material = read_material(reply->result);
        return true;
    }
    return false;
}

bool cairn_body_details_awaits(const cairn_body_details *details, uint64_t body)
{
    return details->material_request != 0 ||
           (details->motion_request != 0 && details->motion.id != body);
}
