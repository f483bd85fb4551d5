#include "client/cli/output.h"

#include "client/cli/stop.h"
#include "common/os/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    /* After a request to stop, a reader that takes nothing for this long is not waited for. */
    LAST_WAIT_MS = 500
};

void cairn_output_prepare(void)
{
    signal(SIGPIPE, SIG_IGN);
    cairn_process_prepare();
}

static bool await_room(int timeout_ms)
{
    struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLOUT};
    return poll(&output, 1, timeout_ms) != 0;
}

bool cairn_output_flush(cairn_buffer *text, cairn_error *error)
{
    if (text->failed) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    size_t done = 0;
    while (done < text->size && (!cairn_stop_requested() || await_room(LAST_WAIT_MS))) {
        const ssize_t written = write(STDOUT_FILENO, text->data + done, text->size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            await_room(-1);
        } else if (errno != EINTR) {
            return cairn_fail(error, CAIRN_ERROR_IO, "cannot write to standard output: %s",
                              strerror(errno));
        }
    }
    cairn_buffer_clear(text);
    return true;
}
