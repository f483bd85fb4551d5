#include "client/lib/platform/windows/libc.h"

#include <errno.h>
#include <poll.h>

#undef strerror

/* The words are POSIX's, so that reasons read the same on every platform. */
const char *cairn_windows_strerror(int number)
{
    static const struct {
        int number;
        const char *text;
    } KNOWN[] = {
        {WSAEACCES, "Permission denied"},
        {WSAEADDRNOTAVAIL, "Cannot assign requested address"},
        {WSAEAFNOSUPPORT, "Address family not supported by protocol"},
        {WSAECONNABORTED, "Software caused connection abort"},
        {WSAECONNREFUSED, "Connection refused"},
        {WSAECONNRESET, "Connection reset by peer"},
        {WSAEHOSTUNREACH, "No route to host"},
        {WSAEMFILE, "Too many open files"},
        {WSAENETDOWN, "Network is down"},
        {WSAENETUNREACH, "Network is unreachable"},
        {WSAENOBUFS, "No buffer space available"},
        {WSAETIMEDOUT, "Connection timed out"},
        {WSAHOST_NOT_FOUND, "Name or service not known"},
        {WSATRY_AGAIN, "Temporary failure in name resolution"},
        {ENOBUFS, "No buffer space available"},
        {EPROTO, "Protocol error"},
        {ETIMEDOUT, "Connection timed out"},
    };
    for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++) {
        if (KNOWN[i].number == number) {
            return KNOWN[i].text;
        }
    }
    return number >= WSABASEERR ? "Network error" : strerror(number);
}

/* A connect that fails shows as an exception, and select refuses to wait on nothing. */
int cairn_windows_poll(const struct pollfd *wanted, size_t count, struct timespec limit)
{
    if (count == 0) {
        Sleep((DWORD)(limit.tv_sec * 1000 + (limit.tv_nsec + 999999) / 1000000));
        return 0;
    }
    fd_set readable = {(wanted->events & POLLIN) != 0, {wanted->fd}};
    fd_set writable = {(wanted->events & POLLOUT) != 0, {wanted->fd}};
    fd_set failed = {1, {wanted->fd}};
    struct timeval timeout = {(long)limit.tv_sec, (limit.tv_nsec + 999) / 1000};
    return select(0, &readable, &writable, &failed, &timeout);
}
