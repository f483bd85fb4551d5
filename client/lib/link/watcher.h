/* Makes a caller's libuv loop call back when a socket is ready, and at a steady beat besides. */
#pragma once

#include "common/transport/tcp_client.h"

struct uv_loop_s;

typedef struct cairn_watcher cairn_watcher;

/* NULL if memory ran out. `wake` may close the watcher. */
cairn_watcher *cairn_watcher_start(struct uv_loop_s *loop, double beat_seconds,
                                   void (*wake)(void *context), void *context);

/* Call it after anything that may have changed the socket or its interest. If the socket cannot be
 * watched, the beat alone serves it. */
void cairn_watcher_follow(cairn_watcher *watcher, const cairn_tcp_client *socket,
                          const cairn_buffer *unsent);

/* Takes NULL. No call follows, and the memory is released when the loop next runs. */
void cairn_watcher_close(cairn_watcher *watcher);
