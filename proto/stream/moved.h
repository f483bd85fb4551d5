/* The error `moved`, with which a server of a cluster sends a client on to another. Within a
 * program it is an error like any other, whose message ends with that server's address. */
#pragma once

#include "common/error.h"

#include <string.h>

#define CAIRN_MOVED_LEAD "the world is on the server "

/* `server` is HOST:PORT. */
static inline void cairn_moved_set(cairn_error *error, const char *server)
{
    cairn_error_set(error, CAIRN_ERROR_UNAVAILABLE, CAIRN_MOVED_LEAD "%s", server);
}

/* NULL for any other error. */
static inline const char *cairn_moved_server(const cairn_error *error)
{
    const size_t size = strlen(CAIRN_MOVED_LEAD);
    return error->code == CAIRN_ERROR_UNAVAILABLE &&
                   strncmp(error->message, CAIRN_MOVED_LEAD, size) == 0
               ? error->message + size
               : NULL;
}
