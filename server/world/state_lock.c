#include "server/world/state_lock.h"

#include "common/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Zero, or else the errno. */
static int open_locked(const char *path, int *descriptor)
{
    for (;;) {
        *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (*descriptor < 0) {
            return errno;
        }
        /* Any other error means that the file system has no locks: go on without one. */
        if (flock(*descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(*descriptor);
            return EWOULDBLOCK;
        }
        struct stat file;
        if (fstat(*descriptor, &file) != 0 || file.st_nlink > 0) {
            return 0;
        }
        close(*descriptor); /* its holder unlinked it between our open and flock: try again */
    }
}

bool cairn_state_lock_take(cairn_state_lock *lock, const char *state_path, cairn_error *error)
{
    cairn_path_follow_links(&lock->path, state_path);
    cairn_buffer_append_text(&lock->path, ".lock");
    const int cause = open_locked(cairn_buffer_text(&lock->path), &lock->descriptor);
    if (cause == 0) {
        return true;
    }
    cairn_buffer_free(&lock->path);
    if (cause == EWOULDBLOCK) {
        return cairn_fail(error, CAIRN_ERROR_IO, "%s: another process is using it", state_path);
    }
    return cause == ENOSPC || cause == EDQUOT ||
           cairn_fail(error, CAIRN_ERROR_IO, "%s: cannot write a checkpoint in its folder: %s",
                      state_path, strerror(cause));
}

void cairn_state_lock_release(cairn_state_lock *lock)
{
    if (lock->path.size > 0) {
        unlink(cairn_buffer_text(&lock->path));
        close(lock->descriptor);
        cairn_buffer_free(&lock->path);
    }
}
