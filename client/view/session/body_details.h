/* Asks the server for what the stream does not say about the selected body. */
#pragma once

#include "client/view/overlay/overlay.h"

/* A zeroed one is ready. Each answer carries the id of the body that it is about. */
typedef struct cairn_body_details {
    cairn_client_motion motion;
    cairn_body_material material;
    uint64_t motion_request, material_request; /* unanswered, or zero */
    uint64_t described;                        /* the body whose material was last asked for */
    double next_motion_request;
} cairn_body_details;

/* Call it every frame while connected. `body` may be NULL. */
void cairn_body_details_poll(cairn_body_details *details, cairn_client *client,
                             const cairn_client_body *body, double now);

/* False if the reply is to someone else's request. */
bool cairn_body_details_take(cairn_body_details *details, const cairn_client_reply *reply);

/* Whether a first answer about this body is still on its way. */
bool cairn_body_details_awaits(const cairn_body_details *details, uint64_t body);
