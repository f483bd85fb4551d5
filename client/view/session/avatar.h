/* Steers the player's own body, and keeps the camera behind it. */
#pragma once

#include "client/view/scene/convert.h"

/* A zeroed one is ready. */
typedef struct cairn_avatar_view {
    uint64_t body;            /* the one that was last chased, or zero */
    bool jump;                /* asked for, and not yet handed to the client */
    double eye_height;        /* the avatar's, eased over stairs */
    float extension;          /* the share of its distance that walls leave the camera */
    uint64_t platform;        /* the kinematic body that it stands on, or zero */
    cairn_quat platform_turn; /* its rotation in the last frame */
} cairn_avatar_view;

/* Call it before each sample. `push` is relative to the camera: see cairn_camera_move. */
void cairn_avatar_steer(cairn_avatar_view *avatar, cairn_client *client, const cairn_camera *camera,
                        cairn_vec3 push);

/* Call it after each sample that has the player's body. */
void cairn_avatar_chase(cairn_avatar_view *avatar, cairn_client *client,
                        const cairn_client_body *body, cairn_camera *camera, float seconds);

/* Tells the referees where the crosshair pointed in the frame of this time. */
void cairn_avatar_fire(cairn_client *client, const cairn_viewpoint *viewpoint, double time);
