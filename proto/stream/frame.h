/* Frames: a 4-byte big-endian length, then a payload of that many bytes. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

enum {
    CAIRN_FRAME_HEADER_SIZE = 4
};

/* Cuts a stream into payloads. It holds memory only while a frame is split between reads, and then
 * only for the bytes that have come. A zeroed one is ready. */
typedef struct cairn_frame_reader {
    cairn_buffer partial;
} cairn_frame_reader;

typedef enum cairn_frame_status {
    CAIRN_FRAME_READY,   /* here is a payload: call again */
    CAIRN_FRAME_WAITING, /* all of the input is used */
    CAIRN_FRAME_FAILED,  /* the stream cannot go on */
} cairn_frame_status;

/* Takes the next frame off the front of `input`. The payload points into the input or the reader,
 * and lasts until the next call. A length over `max_size` fails as soon as it is read. */
cairn_frame_status cairn_frame_next(cairn_frame_reader *reader, cairn_bytes *input, size_t max_size,
                                    cairn_bytes *payload, cairn_error *error);

void cairn_frame_reader_free(cairn_frame_reader *reader);

/* Append a payload between these two. The second takes what the first gave. */
size_t cairn_frame_begin(cairn_buffer *out);
void cairn_frame_end(cairn_buffer *out, size_t start);
