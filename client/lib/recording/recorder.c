#include "client/lib/recording/recorder.h"

#include "client/lib/recording/format.h"
#include "proto/stream/frame.h"

#include <stdlib.h>

void cairn_recorder_add(cairn_recorder *recorder, cairn_bytes payload)
{
    if (!recorder->path) {
        return;
    }
    cairn_buffer *out = &recorder->unwritten;
    if (recorder->size == 0 && out->size == 0) {
        cairn_buffer_append(out, CAIRN_RECORDING_MAGIC, CAIRN_RECORDING_MAGIC_SIZE);
        cairn_buffer_append(out, (const uint8_t[]){0, 0, 0, CAIRN_RECORDING_VERSION}, 4);
    }
    const size_t start = cairn_frame_begin(out);
    cairn_buffer_append(out, payload.data, payload.size);
    cairn_frame_end(out, start);
}

static void end(cairn_recorder *recorder)
{
    cairn_output_file_close(recorder->file);
    free(recorder->path);
    cairn_buffer_free(&recorder->unwritten);
    *recorder = (cairn_recorder){.size = recorder->size};
}

/* `error` holds the cause. */
static bool give_up(cairn_recorder *recorder, cairn_error *error)
{
    cairn_error_prefix(error, "cannot write %s: ", recorder->path);
    end(recorder);
    return false;
}

bool cairn_recorder_flush(cairn_recorder *recorder, cairn_error *error)
{
    cairn_buffer *unwritten = &recorder->unwritten;
    if (unwritten->failed) {
        cairn_error_set(error, CAIRN_ERROR_IO, "out of memory");
        return give_up(recorder, error);
    }
    if (unwritten->size > 0 && !recorder->file) {
        recorder->file = cairn_output_file_create(recorder->path, error);
        if (!recorder->file) {
            return give_up(recorder, error);
        }
    }
    while (unwritten->size > 0) {
        const size_t written =
            cairn_output_file_write(recorder->file, cairn_buffer_bytes(unwritten), error);
        if (written == 0) {
            return give_up(recorder, error);
        }
        cairn_buffer_consume(unwritten, written);
        recorder->size += written;
    }
    return true;
}

bool cairn_recorder_finish(cairn_recorder *recorder, cairn_error *error)
{
    if (!cairn_recorder_flush(recorder, error)) {
        return false;
    }
    if (recorder->file && !cairn_output_file_sync(recorder->file, error)) {
        return give_up(recorder, error);
    }
    end(recorder);
    return true;
}
