/* The poller of a platform without libuv. */
#include "client/lib/platform/poller.h"

cairn_poller *cairn_poller_start(struct uv_loop_s *loop, double interval,
                                 void (*wake)(void *context), void *context)
{
    (void)loop, (void)interval, (void)wake, (void)context;
    return NULL;
}

void cairn_poller_follow(cairn_poller *poller, const cairn_socket *socket,
                         const cairn_buffer *unsent)
{
    (void)poller, (void)socket, (void)unsent;
}

void cairn_poller_hasten(cairn_poller *poller, double seconds)
{
    (void)poller, (void)seconds;
}

void cairn_poller_close(cairn_poller *poller)
{
    (void)poller;
}
