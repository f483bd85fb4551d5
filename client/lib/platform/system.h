/* The rest of what the library asks of its platform. With socket.h, poller.h and file.h, that is
 * all: each folder here implements the four, or borrows them, and nothing else in the library makes
 * a system call.
 * A platform that does not compile common/os/clock.c also defines cairn_monotonic_seconds. */
#pragma once

#include "common/os/clock.h"

#include <stdint.h>

/* Differs between processes and between calls. It spreads out retries, and is no secret. */
uint64_t cairn_system_seed(void);
