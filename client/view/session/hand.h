/* How the user's pointer reaches into the world: shots, blasts and grabs. Each is sized by the
 * viewing distance, so that it suits dominoes and buildings alike. */
#pragma once

#include "client/view/scene/pick.h"

enum {
    CAIRN_MAX_SHOTS = 32 /* the oldest ball goes, so that clicking cannot fill a shared world */
};

typedef struct cairn_shot {
    cairn_position position;
    cairn_vec3 velocity;
    float radius;
} cairn_shot;

/* A throw from near the eye that comes down on whatever is under the pointer. */
cairn_shot cairn_aim_shot(const cairn_stage *stage, const cairn_viewpoint *viewpoint,
                          cairn_point pointer, cairn_vec3 gravity);

/* A zeroed one is empty. */
typedef struct cairn_hand {
    cairn_id shots[CAIRN_MAX_SHOTS];
    uint32_t shot_count; /* ever fired */

    cairn_id body;   /* under the pointer at the last press, if it can be grabbed */
    cairn_vec3 grip; /* in the body's frame */
    float depth;     /* m in front of the eye, at which the grip is held */
    bool holding;
    cairn_position target; /* as last sent */
} cairn_hand;

void cairn_hand_shoot(cairn_client *client, cairn_shot shot);

/* Takes note of a ball that the server has made. */
void cairn_hand_count_shot(cairn_hand *hand, cairn_client *client, cairn_id ball);

void cairn_hand_explode(cairn_client *client, cairn_position centre, float viewing_distance);

/* A body is chosen at the press, since it may have moved on by the time that this is a drag. */
void cairn_hand_touch(cairn_hand *hand, const cairn_viewpoint *viewpoint, cairn_pick pick);

/* Takes hold of the body touched. False if there was none, or it has gone. */
bool cairn_hand_grab(cairn_hand *hand, cairn_client *client, const cairn_stage *stage);

/* Call it every frame, so that a held body goes with the camera as well as with the pointer. */
void cairn_hand_pull(cairn_hand *hand, cairn_client *client, const cairn_stage *stage,
                     const cairn_viewpoint *viewpoint, cairn_point pointer);

/* By notches of the wheel; positive pushes it away. */
void cairn_hand_reel(cairn_hand *hand, float notches);

void cairn_hand_release(cairn_hand *hand, cairn_client *client);
