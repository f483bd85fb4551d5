/* Asking for a part of a world. */
#include "client/lib/instance.h"
#include "client/lib/messages/values.h"
#include "common/text/text.h"

#include <string.h>

bool cairn_client_focus_read(const cairn_client_focus *given, cairn_focus *focus)
{
    cairn_client_focus own = CAIRN_CLIENT_FOCUS_INIT;
    *focus = (cairn_focus){0};
    if (!given) {
        return true;
    }
    if (!cairn_copy_sized(&own, sizeof own, given)) {
        return false;
    }
    const cairn_text name = cairn_text_of(own.body_name);
    const cairn_position position = {own.position.x, own.position.y, own.position.z};
    if (!(own.radius > 0 && isfinite(own.radius)) || name.size > CAIRN_MAX_FOCUS_NAME_SIZE ||
        !cairn_utf8_is_valid(name.data, name.size) ||
        !cairn_pose_is_plausible(&(cairn_pose){position, CAIRN_QUAT_IDENTITY})) {
        return false;
    }
    *focus = (cairn_focus){own.radius, !own.on_avatar && own.body == CAIRN_NO_ID && name.size == 0,
                           position, own.body};
    memcpy(focus->body_name, name.data, name.size);
    return true;
}

cairn_client_code cairn_client_set_focus(cairn_client *client, const cairn_client_focus *focus,
                                         uint64_t *request)
{
    cairn_focus checked;
    if (request) {
        *request = 0;
    }
    if (client->source != CAIRN_SOURCE_SERVER || cairn_client_health_is_final(&client->health)) {
        return cairn_client_code_without_server(client);
    }
    if (!cairn_client_focus_read(focus, &checked)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    const cairn_client_code code =
        cairn_client_connection_set_focus(&client->connection, &checked, request);
    cairn_client_update_poller(client);
    return code;
}
