#include "client/lib/platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct cairn_output_file {
    int descriptor;
    bool is_regular; /* a file, and not a device */
    uint64_t size;
};

static bool fail_with(int number, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "%s", strerror(number));
}

/* -1 on failure. O_NONBLOCK is for a pipe, whose opening would otherwise wait for its other end. */
static int open_with_status(const char *path, int flags, struct stat *status, cairn_error *error)
{
    const int descriptor = open(path, flags | O_NONBLOCK | O_CLOEXEC, 0666);
    if (descriptor >= 0 && fstat(descriptor, status) == 0) {
        return descriptor;
    }
    fail_with(errno, error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

/* A pipe would block the caller, or raise SIGPIPE in it. */
cairn_output_file *cairn_output_file_create(const char *path, cairn_error *error)
{
    struct stat status;
    const int descriptor = open_with_status(path, O_WRONLY | O_CREAT | O_TRUNC, &status, error);
    if (descriptor < 0) {
        return NULL;
    }
    const bool is_pipe = S_ISFIFO(status.st_mode);
    cairn_output_file *file = is_pipe ? NULL : malloc(sizeof *file);
    if (!file) {
        cairn_error_set(error, CAIRN_ERROR_IO, "%s",
                        is_pipe ? "it is a pipe, not a file" : strerror(ENOMEM));
        close(descriptor);
        return NULL;
    }
    *file = (cairn_output_file){descriptor, S_ISREG(status.st_mode)};
    return file;
}

/* A write that crosses the limit is cut short, but one that starts there raises SIGXFSZ. */
static bool is_at_size_limit(const cairn_output_file *file)
{
    struct rlimit limit;
    return file->is_regular && getrlimit(RLIMIT_FSIZE, &limit) == 0 && file->size >= limit.rlim_cur;
}

size_t cairn_output_file_write(cairn_output_file *file, cairn_bytes bytes, cairn_error *error)
{
    if (is_at_size_limit(file)) {
        cairn_error_set(error, CAIRN_ERROR_IO,
                        "File too large for this process's limit (ulimit -f)");
        return 0;
    }
    const ssize_t written = TEMP_FAILURE_RETRY(write(file->descriptor, bytes.data, bytes.size));
    if (written <= 0) {
        fail_with(written == 0 ? ENOSPC : errno, error);
        return 0;
    }
    file->size += (uint64_t)written;
    return (size_t)written;
}

/* EINVAL is from a device that has nothing to sync. */
bool cairn_output_file_sync(cairn_output_file *file, cairn_error *error)
{
    return fsync(file->descriptor) == 0 || errno == EINVAL || fail_with(errno, error);
}

void cairn_output_file_close(cairn_output_file *file)
{
    if (file) {
        close(file->descriptor);
        free(file);
    }
}

FILE *cairn_input_file_open(const char *path, uint64_t *size, cairn_error *error)
{
    struct stat status;
    const int descriptor = open_with_status(path, O_RDONLY, &status, error);
    if (descriptor < 0) {
        return NULL;
    }
    const bool is_regular = S_ISREG(status.st_mode);
    FILE *file = is_regular ? fdopen(descriptor, "rb") : NULL;
    if (!file) {
        cairn_error_set(error, CAIRN_ERROR_IO, "%s",
                        is_regular ? strerror(errno) : "it is not a file");
        close(descriptor);
        return NULL;
    }
    *size = (uint64_t)status.st_size;
    return file;
}
