/* Executes clients' commands between steps, in the world's turns. Each client has a quota per
 * tick, and all together get half of a tick's time. The rest stay queued for a later tick. */
#pragma once

#include "server/host/hosted_world.h"
#include "server/net/request_queue.h"

typedef struct cairn_dispatcher {
    cairn_hosted_world *hosted;
    cairn_request_queue *queue;
    double time_left;  /* seconds, until the next tick renews it */
    uint64_t requests; /* so far */
    cairn_log_limiter limit_lines;
} cairn_dispatcher;

cairn_dispatcher cairn_dispatcher_init(cairn_hosted_world *hosted);

/* Requests that wait are dropped through the world's service, if it still has one. */
void cairn_dispatcher_free(cairn_dispatcher *dispatcher);

void cairn_dispatcher_push(cairn_dispatcher *dispatcher, cairn_backend_request *request);

void cairn_dispatcher_begin_tick(cairn_dispatcher *dispatcher);

/* `next_due` is the monotonic time of the next step, which commands should not delay. */
void cairn_dispatcher_run(cairn_dispatcher *dispatcher, double next_due);
