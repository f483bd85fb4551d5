/* One I/O thread's copy of a world's stream, from which it serves its own viewers. */
#pragma once

#include "server/replication/channel.h"

typedef struct cairn_fanout {
    cairn_world_stream *stream;
    cairn_stream_rates rates; /* zero until there is a world */
    cairn_channel channels[CAIRN_CHANNELS];
    cairn_log_limiter rate_lines;
} cairn_fanout;

void cairn_fanout_init(cairn_fanout *fanout, cairn_world_stream *stream);

/* Releases every state. */
void cairn_fanout_clear(cairn_fanout *fanout);

/* Takes over one reference to the update's state. */
void cairn_fanout_apply(cairn_fanout *fanout, const cairn_stream_update *update, double now);
