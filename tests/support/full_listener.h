/* A loopback listener whose accept queue is full, so that the kernel drops each further SYN. */
#pragma once

#include <netinet/in.h>

typedef struct cairn_full_listener {
    int socket, filler;
    struct sockaddr_in endpoint;
    char address[32]; /* "127.0.0.1:PORT" */
} cairn_full_listener;

cairn_full_listener cairn_full_listener_open(void);

/* Lets connections in from now on. They are never accepted. */
void cairn_full_listener_admit(const cairn_full_listener *listener);

void cairn_full_listener_close(const cairn_full_listener *listener);
