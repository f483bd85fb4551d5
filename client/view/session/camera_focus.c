#include "client/view/session/camera_focus.h"

static const double LEAST_INTERVAL = 0.1; /* seconds between commands */
static const double LEAST_MOVE = 0.02;    /* of the radius */

void cairn_camera_focus_follow(cairn_camera_focus *focus, cairn_client *client, cairn_id body,
                               cairn_position target, double now)
{
    const bool has_moved =
        body == CAIRN_NO_ID &&
        vec3_length(position_sub(target, focus->position)) > LEAST_MOVE * focus->radius;
    if (focus->radius == 0 || now - focus->asked_at < LEAST_INTERVAL ||
        (body == focus->body && !has_moved)) {
        return;
    }
    cairn_client_focus wanted = CAIRN_CLIENT_FOCUS_INIT;
    wanted.radius = focus->radius;
    wanted.position = (cairn_client_vector){target.x, target.y, target.z};
    wanted.body = body;
    cairn_client_set_focus(client, &wanted, NULL);
    *focus = (cairn_camera_focus){focus->radius, body, target, now};
}
