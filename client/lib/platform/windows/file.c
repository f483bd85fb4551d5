#include "client/lib/platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

struct cairn_output_file {
    int descriptor;
};

static bool fail_with_errno(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "%s", strerror(errno));
}

/* The narrow calls would read the path in the user's code page. Gives -1 and sets errno. */
static int open_utf8(const char *path, int flags)
{
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide = length > 0 ? calloc((size_t)length, sizeof *wide) : NULL;
    if (!wide) {
        errno = length > 0 ? ENOMEM : EILSEQ;
        return -1;
    }
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    const int descriptor = _wopen(wide, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    free(wide);
    return descriptor;
}

/* A pipe or a console would block the caller. -1 on failure. */
static int open_regular(const char *path, int flags, uint64_t *size, cairn_error *error)
{
    const int descriptor = open_utf8(path, flags);
    struct _stat64 status;
    if (descriptor < 0) {
        fail_with_errno(error);
    } else if (_fstat64(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        *size = (uint64_t)status.st_size;
        return descriptor;
    } else {
        cairn_error_set(error, CAIRN_ERROR_IO, "it is not a file");
        _close(descriptor);
    }
    return -1;
}

cairn_output_file *cairn_output_file_create(const char *path, cairn_error *error)
{
    cairn_output_file *file = malloc(sizeof *file);
    if (!file) {
        fail_with_errno(error);
        return NULL;
    }
    file->descriptor = open_regular(path, _O_WRONLY | _O_CREAT | _O_TRUNC, &(uint64_t){0}, error);
    if (file->descriptor < 0) {
        free(file);
        return NULL;
    }
    return file;
}

size_t cairn_output_file_write(cairn_output_file *file, cairn_bytes bytes, cairn_error *error)
{
    const unsigned size = bytes.size < INT_MAX ? (unsigned)bytes.size : INT_MAX;
    const int written = _write(file->descriptor, bytes.data, size);
    if (written <= 0) {
        fail_with_errno(error);
        return 0;
    }
    return (size_t)written;
}

bool cairn_output_file_sync(cairn_output_file *file, cairn_error *error)
{
    return _commit(file->descriptor) == 0 || fail_with_errno(error);
}

void cairn_output_file_close(cairn_output_file *file)
{
    if (file) {
        _close(file->descriptor);
        free(file);
    }
}

FILE *cairn_input_file_open(const char *path, uint64_t *size, cairn_error *error)
{
    const int descriptor = open_regular(path, _O_RDONLY, size, error);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, "rb");
    if (!file && descriptor >= 0) {
        fail_with_errno(error);
        _close(descriptor);
    }
    return file;
}
