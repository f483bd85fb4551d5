/* Makes a caller's libuv loop call back when a socket is ready, and on a timer. */
#pragma once

#include "client/lib/platform/socket.h"

struct uv_loop_s;

typedef struct cairn_poller cairn_poller;

/* NULL if memory ran out, or the platform has no libuv. `wake` may close the poller. */
cairn_poller *cairn_poller_start(struct uv_loop_s *loop, double interval,
                                 void (*wake)(void *context), void *context);

/* Takes NULL for either. Call it after anything that may have changed the socket or its interest.
 * If the socket cannot be watched, the timer alone serves it. */
void cairn_poller_follow(cairn_poller *poller, const cairn_socket *socket,
                         const cairn_buffer *unsent);

/* Makes the next wake come within this long, which may be infinite. */
void cairn_poller_hasten(cairn_poller *poller, double seconds);

/* Takes NULL. No call follows, and the memory is released when the loop next runs. */
void cairn_poller_close(cairn_poller *poller);
