/* The receiving pipeline that a connection and a recording share: it decodes welcomes, states and
 * events, and holds the playout buffer and the event queue. */
#pragma once

#include "client/lib/messages/events.h"
#include "client/lib/playout/playout.h"

/* Where a stream has got to, by its message headers alone. A zeroed one is at its start. */
typedef struct cairn_stream_position {
    cairn_welcome welcome; /* its version is 0 until there has been one */
    cairn_state_header header;
    bool has_state; /* a whole one, since the welcome */
} cairn_stream_position;

/* Each reads a message of its type, and checks that it makes sense here. */
bool cairn_stream_position_welcome(cairn_stream_position *position, const cairn_message *message,
                                   cairn_error *error);
bool cairn_stream_position_state(cairn_stream_position *position, const cairn_message *message,
                                 cairn_error *error);

cairn_playout_rates cairn_stream_position_rates(const cairn_stream_position *position);

typedef struct cairn_receiver {
    cairn_budget budget;
    cairn_decoder *decoder; /* NULL if no bodies are kept */
    cairn_stream_position position;
    cairn_buffer welcome; /* the last one's bytes */
    cairn_playout playout;
    /* Those in use each get every event. The first is read on arrival, the last when shown. */
    cairn_event_queue events[2];
    uint32_t queue_count;

    uint64_t states;
    uint64_t epoch;
    uint32_t restarts;
    uint64_t stalls;
    double dropped_seconds; /* in those stalls */
    double dropped_total;   /* the server's figure */
} cairn_receiver;

/* False if memory ran out. Free it even then. */
bool cairn_receiver_init(cairn_receiver *receiver, size_t memory_limit, bool keep_bodies);

/* Ignores other types of message. `payload` is the message's bytes. */
bool cairn_receiver_take(cairn_receiver *receiver, const cairn_message *message,
                         cairn_bytes payload, cairn_arrival arrival, cairn_error *error);

void cairn_receiver_free(cairn_receiver *receiver);
