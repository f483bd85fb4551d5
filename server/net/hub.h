/* The thread that encodes. It turns changes into one shared state for each channel that has
 * viewers, and makes the keyframes that workers ask for. */
#pragma once

#include "server/net/commons.h"

typedef struct cairn_hub cairn_hub;

/* Sets commons->hub, which the caller starts and stops. NULL on failure. */
cairn_hub *cairn_hub_create(cairn_commons *commons, cairn_error *error);

/* Accepts NULL. */
void cairn_hub_destroy(cairn_hub *hub);

/* As the service's functions of the same names. */
void cairn_hub_describe(cairn_hub *hub, cairn_stream_description description);
void cairn_hub_publish(cairn_hub *hub, cairn_changes *changes);
