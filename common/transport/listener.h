/* The sockets that listen on one HOST:PORT. A name may stand for several addresses, as localhost
 * does for ::1 and 127.0.0.1, and each gets a socket on the same port. */
#pragma once

#include "common/os/address.h"

enum {
    CAIRN_LISTENER_MAX_SOCKETS = 8 /* more addresses than a name gives one machine */
};

/* A zeroed one is closed. */
typedef struct cairn_listener {
    int sockets[CAIRN_LISTENER_MAX_SOCKETS]; /* they do not block */
    uint32_t socket_count;
    cairn_address address; /* of the first, in numbers, with the real port */
    bool is_loopback;      /* all of them */
} cairn_listener;

/* A failure leaves it closed. */
bool cairn_listener_open(cairn_listener *listener, const cairn_address *address,
                         cairn_error *error);

void cairn_listener_close(cairn_listener *listener);
