/* Keeps the client's focus where the camera looks. */
#pragma once

#include "common/id.h"
#include "common/math/vec3.h"

#include <cairn/client.h>

/* With a radius of 0, the focus is left alone. */
typedef struct cairn_camera_focus {
    double radius;
    cairn_id body; /* as last asked for, like the position */
    cairn_position position;
    double asked_at;
} cairn_camera_focus;

/* The server follows `body` by itself, unless that is CAIRN_NO_ID. */
void cairn_camera_focus_follow(cairn_camera_focus *focus, cairn_client *client, cairn_id body,
                               cairn_position target, double now);
