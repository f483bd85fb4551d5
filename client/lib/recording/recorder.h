/* Writes a recording. */
#pragma once

#include "client/lib/platform/file.h"

/* A zeroed one records nothing. */
typedef struct cairn_recorder {
    char *path;              /* its own; NULL once it is finished */
    cairn_output_file *file; /* NULL until there is something to write */
    cairn_buffer unwritten;
    uint64_t size; /* of the file */
} cairn_recorder;

/* Does nothing without a path. The file is made at the first flush that has something to write. */
void cairn_recorder_add(cairn_recorder *recorder, cairn_bytes payload);

/* A failure ends the recording, which then plays up to there. */
bool cairn_recorder_flush(cairn_recorder *recorder, cairn_error *error);

/* Flushes, syncs and closes. It may be called again. */
bool cairn_recorder_finish(cairn_recorder *recorder, cairn_error *error);
