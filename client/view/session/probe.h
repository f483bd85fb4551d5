/* Asks the server for what the stream does not say about the selected body. */
#pragma once

#include "client/view/overlay/overlay.h"

/* A zeroed one is ready. Each answer carries the id of the body that it is about. */
typedef struct cairn_probe {
    cairn_client_motion motion;
    cairn_body_material material;
    uint64_t motion_request, material_request; /* unanswered, or zero */
    uint64_t described;                        /* the body whose material was last asked for */
    double next_motion_request;
} cairn_probe;

/* Call it every frame while connected. `body` may be NULL. */
void cairn_probe_poll(cairn_probe *probe, cairn_client *client, const cairn_client_body *body,
                      double now);

/* False if the reply is to someone else's request. */
bool cairn_probe_take(cairn_probe *probe, const cairn_client_reply *reply);

/* Whether a first answer about this body is still on its way. */
bool cairn_probe_awaits(const cairn_probe *probe, uint64_t body);
