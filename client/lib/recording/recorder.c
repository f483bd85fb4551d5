#include "client/lib/recording/recorder.h"

#include "client/lib/recording/format.h"
#include "proto/stream/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (recorder->is_open) {
        close(recorder->descriptor);
    }
    free(recorder->path);
    cairn_buffer_free(&recorder->unwritten);
    *recorder = (cairn_recorder){.size = recorder->size};
}

static bool give_up(cairn_recorder *recorder, const char *cause, cairn_error *error)
{
    cairn_error_set(error, CAIRN_ERROR_IO, "cannot write %s: %s", recorder->path, cause);
    end(recorder);
    return false;
}

/* A pipe would block the caller, or raise SIGPIPE in it. */
static bool create_file(cairn_recorder *recorder, cairn_error *error)
{
    recorder->descriptor =
        open(recorder->path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666);
    recorder->is_open = recorder->descriptor >= 0;
    struct stat status;
    if (!recorder->is_open || fstat(recorder->descriptor, &status) != 0) {
        return give_up(recorder, strerror(errno), error);
    }
    recorder->is_regular = S_ISREG(status.st_mode);
    return !S_ISFIFO(status.st_mode) || give_up(recorder, "it is a pipe, not a file", error);
}

/* A write that crosses the limit is cut short, but one that starts there raises SIGXFSZ. */
static bool is_at_size_limit(const cairn_recorder *recorder)
{
    struct rlimit limit;
    return recorder->is_regular && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           recorder->size >= limit.rlim_cur;
}

bool cairn_recorder_flush(cairn_recorder *recorder, cairn_error *error)
{
    cairn_buffer *unwritten = &recorder->unwritten;
    if (unwritten->failed) {
        return give_up(recorder, strerror(ENOMEM), error);
    }
    if (unwritten->size > 0 && !recorder->is_open && !create_file(recorder, error)) {
        return false;
    }
    while (unwritten->size > 0) {
        if (is_at_size_limit(recorder)) {
            return give_up(recorder, "File too large for this process's limit (ulimit -f)", error);
        }
        const ssize_t written = write(recorder->descriptor, unwritten->data, unwritten->size);
        if (written > 0) {
            cairn_buffer_consume(unwritten, (size_t)written);
            recorder->size += (uint64_t)written;
        } else if (written == 0 || errno != EINTR) {
            return give_up(recorder, strerror(written == 0 ? ENOSPC : errno), error);
        }
    }
    return true;
}

bool cairn_recorder_finish(cairn_recorder *recorder, cairn_error *error)
{
    if (!cairn_recorder_flush(recorder, error)) {
        return false;
    }
    /* EINVAL is from a device that has nothing to sync. */
    if (recorder->is_open && fsync(recorder->descriptor) != 0 && errno != EINVAL) {
        return give_up(recorder, strerror(errno), error);
    }
    end(recorder);
    return true;
}
