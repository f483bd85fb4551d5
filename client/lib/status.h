/* How a client is doing, and why. */
#pragma once

#include "common/error.h"

#include <cairn/client.h>

typedef struct cairn_client_verdict {
    cairn_client_state state;
    cairn_client_code code;
    cairn_error reason; /* only its message counts */
} cairn_client_verdict;

/* Control characters in the reason are spelled out. */
void cairn_client_verdict_set(cairn_client_verdict *verdict, cairn_client_state state,
                              cairn_client_code code, const char *format, ...) CAIRN_PRINTF(4, 5);

static inline bool cairn_client_verdict_is_final(const cairn_client_verdict *verdict)
{
    return verdict->state == CAIRN_CLIENT_REFUSED || verdict->state == CAIRN_CLIENT_FAILED;
}
