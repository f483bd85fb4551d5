/* A client's state, with the code and the message of its last failure. */
#pragma once

#include "common/error.h"

#include <cairn/client.h>

typedef struct cairn_client_health {
    cairn_client_state state;
    cairn_client_code code;
    cairn_error reason; /* only its message counts */
} cairn_client_health;

/* Control characters in the reason are spelled out. */
void cairn_client_health_set(cairn_client_health *health, cairn_client_state state,
                             cairn_client_code code, const char *format, ...) CAIRN_PRINTF(4, 5);

static inline bool cairn_client_health_is_final(const cairn_client_health *health)
{
    return health->state == CAIRN_CLIENT_REFUSED || health->state == CAIRN_CLIENT_FAILED;
}
