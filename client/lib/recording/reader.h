/* Reads a recording's messages one by one, and indexes its full states for seeking. */
#pragma once

#include "client/lib/messages/receiver.h"

#include <stdio.h>

/* A place between two states, with all that is needed to read on from there. */
typedef struct cairn_seek_point {
    uint64_t offset;
    double at; /* no earlier moment can be shown from here */
    cairn_stream_position position;
    cairn_timebase timebase;
} cairn_seek_point;

typedef struct cairn_recording_reader {
    FILE *file;
    cairn_document_limits limits;
    uint64_t offset;
    uint64_t end; /* of the part that can be read */
    bool truncated;
    double duration;
    CAIRN_ARRAY(cairn_seek_point) full_states; /* at least one */
    cairn_buffer payload;
} cairn_recording_reader;

/* Reads every header once. Close the reader even after a failure, whose message omits the path. */
bool cairn_recording_reader_open(cairn_recording_reader *reader, const char *path,
                                 cairn_document_limits limits, cairn_error *error);

/* False at the end. Damage moves the end to there. The message points into `reader->payload`. */
bool cairn_recording_reader_read(cairn_recording_reader *reader, cairn_message *message);

/* Treats the message that was just read as damage: the readable part ends before it. */
void cairn_recording_reader_reject(cairn_recording_reader *reader);

void cairn_recording_reader_go_to(cairn_recording_reader *reader, uint64_t offset);

/* The last full state before a moment, or else the first. */
const cairn_seek_point *cairn_recording_reader_find(const cairn_recording_reader *reader,
                                                    double at);

void cairn_recording_reader_close(cairn_recording_reader *reader);
