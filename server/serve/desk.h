/* Applies clients' commands between steps. Each client has an allowance per tick, and all together
 * get half of a tick's time. What does not fit waits. For the world's thread. */
#pragma once

#include "server/net/request_queue.h"
#include "server/serve/stage.h"

typedef struct cairn_desk {
    cairn_stage *stage;
    cairn_request_queue *queue;
    double time_left; /* seconds, until the next tick renews it */
    uint64_t changes; /* commands so far that may have changed the world */
} cairn_desk;

cairn_desk cairn_desk_open(cairn_stage *stage);
void cairn_desk_close(cairn_desk *desk);

void cairn_desk_begin_tick(cairn_desk *desk);

/* `next_due` is the monotonic time of the next step, which commands should not delay. */
void cairn_desk_serve(cairn_desk *desk, double next_due);
