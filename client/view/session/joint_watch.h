/* Keeps a list of the world's joints. They are not in the stream, so it asks for their revision
 * once a second, and for the list when that has changed. */
#pragma once

#include "client/view/scene/joints.h"

enum {
    CAIRN_MAX_SHOWN_JOINTS = 100000 /* bounds what a server can make the viewer keep */
};

/* A zeroed one is ready. */
typedef struct cairn_joint_watch {
    cairn_shown_joint_array joints;
    cairn_shown_joint_array arriving; /* the pages of a list that is not yet whole */
    uint64_t revision;                /* of the list that was last begun */
    uint64_t request;                 /* unanswered, or zero */
    cairn_id last_id;
    double next_check;
    bool listing;
} cairn_joint_watch;

/* Call it every frame while connected. */
void cairn_joint_watch_poll(cairn_joint_watch *watch, cairn_client *client, double now);

/* So that a joint goes from the picture at the moment that it breaks, not at the next check. */
void cairn_joint_watch_drop(cairn_joint_watch *watch, cairn_id joint);

/* False if the reply is to someone else's request. */
bool cairn_joint_watch_take(cairn_joint_watch *watch, const cairn_client_reply *reply);

/* Frees all, and leaves it ready for another connection or epoch. */
void cairn_joint_watch_clear(cairn_joint_watch *watch);
