#include "common/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 * 1024,
    MAX_LINKS = 40, /* in a row, as in Linux */
    /* Linux's default ceiling, for systems that call the hard limit infinite. */
    MAX_DESCRIPTORS = 1024 * 1024,
};

/* Zero, or an errno. Only a regular file tells its size beforehand. */
static int read_to_end(int descriptor, size_t max_size, cairn_buffer *content)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((uint64_t)status.st_size > max_size) {
            return EFBIG;
        }
        cairn_buffer_reserve(content, (size_t)status.st_size + READ_SIZE);
    }
    while (content->size <= max_size) {
        if (!cairn_buffer_reserve(content, READ_SIZE)) {
            return ENOMEM;
        }
        uint8_t *end = content->data + content->size;
        const ssize_t size = read(descriptor, end, content->capacity - content->size);
        if (size == 0) {
            *end = '\0';
            return 0;
        }
        if (size < 0 && errno != EINTR) {
            return errno;
        }
        content->size += size > 0 ? (size_t)size : 0;
    }
    return EFBIG;
}

static bool fail_to_read(int cause, const char *name, size_t max_size, cairn_buffer *content,
                         cairn_error *error)
{
    cairn_buffer_free(content);
    if (cause == EFBIG) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "%s is larger than the limit of %zu bytes",
                          name, max_size);
    }
    const cairn_error_code code = cause == ENOENT   ? CAIRN_ERROR_NOT_FOUND
                                  : cause == ENOMEM ? CAIRN_ERROR_NO_MEMORY
                                                    : CAIRN_ERROR_IO;
    return cairn_fail(error, code, "cannot read %s: %s", name, strerror(cause));
}

bool cairn_descriptor_read(int descriptor, const char *name, size_t max_size, cairn_buffer *content,
                           cairn_error *error)
{
    cairn_buffer_clear(content);
    const int cause = read_to_end(descriptor, max_size, content);
    return cause == 0 || fail_to_read(cause, name, max_size, content, error);
}

bool cairn_file_read(const char *path, size_t max_size, cairn_buffer *content, cairn_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail_to_read(errno, path, max_size, content, error);
    }
    const bool ok = cairn_descriptor_read(descriptor, path, max_size, content, error);
    close(descriptor);
    return ok;
}

void cairn_path_follow_links(cairn_buffer *target, const char *path)
{
    cairn_buffer_clear(target);
    cairn_buffer_append_text(target, path);
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[PATH_MAX];
        const char *text = cairn_buffer_text(target);
        const ssize_t size = readlink(text, link, sizeof link - 1);
        if (size <= 0) {
            return;
        }
        link[size] = '\0';
        const char *slash = link[0] == '/' ? NULL : strrchr(text, '/');
        target->size = slash ? (size_t)(slash - text) + 1 : 0;
        cairn_buffer_append_text(target, link);
    }
}

bool cairn_file_is_foreign(const char *path, const char *signature)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return false;
    }
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return true;
    }
    for (char byte = 0; *signature && read(file, &byte, 1) == 1 && byte == *signature;) {
        signature++;
    }
    close(file);
    return *signature != '\0';
}

bool cairn_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) { /* a parent may hand down a non-blocking pipe */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

void cairn_folder_sync(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

uint32_t cairn_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {
        limit.rlim_max < MAX_DESCRIPTORS ? limit.rlim_max : MAX_DESCRIPTORS, limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) {
        limit = raised;
    }
    return limit.rlim_cur < UINT32_MAX ? (uint32_t)limit.rlim_cur : UINT32_MAX;
}
