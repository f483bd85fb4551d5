/* Reads a recording's messages one by one, and knows where in it playing can begin. */
#pragma once

#include "client/lib/messages/feed.h"

#include <stdio.h>

/* A place between two states, with all that is needed to read on from there. */
typedef struct cairn_tape_mark {
    uint64_t offset;
    double at; /* no earlier moment can be shown from here */
    cairn_stream_position position;
    cairn_timebase timebase;
} cairn_tape_mark;

typedef struct cairn_tape {
    FILE *file;
    cairn_document_limits limits;
    uint64_t offset;
    uint64_t end; /* of the part that can be read */
    bool truncated;
    double duration;
    CAIRN_ARRAY(cairn_tape_mark) full_states; /* at least one */
    cairn_buffer payload;
} cairn_tape;

/* Reads every envelope once. Close the tape even after a failure, whose message omits the path. */
bool cairn_tape_open(cairn_tape *tape, const char *path, cairn_document_limits limits,
                     cairn_error *error);

/* False at the end. Damage moves the end to there. The message points into `tape->payload`. */
bool cairn_tape_read(cairn_tape *tape, cairn_message *message);

/* Makes the message that was just read the first of the damage. */
void cairn_tape_reject(cairn_tape *tape);

void cairn_tape_go_to(cairn_tape *tape, uint64_t offset);

/* The last full state before a moment, or else the first. */
const cairn_tape_mark *cairn_tape_find(const cairn_tape *tape, double at);

void cairn_tape_close(cairn_tape *tape);
