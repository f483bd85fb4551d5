#include "client/view/session/probe.h"

#include "proto/value/writer.h"

#define MOTION_SECONDS 0.15 /* between questions */

static void ask_material(cairn_probe *probe, cairn_client *client, uint64_t body)
{
    cairn_buffer command = {0};
    cairn_write_map(&command, 2);
    cairn_write_string(&command, "op");
    cairn_write_string(&command, "describe");
    cairn_write_string(&command, "body");
    cairn_write_uint(&command, body);
    if (!command.failed) {
        cairn_client_send(client, (cairn_client_value){command.data, command.size},
                          &probe->material_request);
    }
    cairn_buffer_free(&command);
}

void cairn_probe_poll(cairn_probe *probe, cairn_client *client, const cairn_client_body *body,
                      double now)
{
    if (!body) {
        probe->described = 0;
        return;
    }
    if (probe->motion_request == 0 &&
        (now >= probe->next_motion_request || probe->described != body->id)) {
        probe->next_motion_request = now + MOTION_SECONDS;
        cairn_client_get(client, body->id, &probe->motion_request);
    }
    /* A description repeats the shape, which for the other types may be a large mesh. */
    if (probe->described != body->id && body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        ask_material(probe, client, body->id);
    }
    probe->described = body->id;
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

bool cairn_probe_take(cairn_probe *probe, const cairn_client_reply *reply)
{
    if (probe->motion_request != 0 && reply->request == probe->motion_request) {
        probe->motion_request = 0;
        probe->motion = reply->motion ? *reply->motion : (cairn_client_motion){0};
        return true;
    }
    if (probe->material_request != 0 && reply->request == probe->material_request) {
        probe->material_request = 0;
        probe->material = read_material(reply->result);
        return true;
    }
    return false;
}

bool cairn_probe_awaits(const cairn_probe *probe, uint64_t body)
{
    return probe->material_request != 0 || (probe->motion_request != 0 && probe->motion.id != body);
}
