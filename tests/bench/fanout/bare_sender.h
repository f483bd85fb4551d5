/* The floor under any server: a process that only calls send(), once for each client and frame.
 * It leaves their acknowledgements unread. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct bare_sender {
    pid_t pid;
    uint16_t port;
} bare_sender;

/* It begins once all of its clients have connected. `rate` is in Hz. */
bare_sender bare_sender_start(uint32_t clients, double rate, size_t frame_size);

void bare_sender_stop(bare_sender sender);
