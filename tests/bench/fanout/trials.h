/* Each trial starts a real cairn-server on loopback, and prints its own table. */
#pragma once

#include <stdint.h>

enum {
    TRIAL_MOST_CLIENTS = 10000
};

/* Frames delivered, and the CPU for each beside a bare send() loop's. The two take turns, for
 * `seconds` each in each of the rounds. `clients` replaces the sizes of the crowds, unless it is 0.
 */
void trial_delivery(uint32_t clients, double seconds, uint32_t rounds);

/* The CPU for a frame by WebSocket and by TLS, beside TCP's. The arguments are as above. */
void trial_transports(uint32_t clients, double seconds, uint32_t rounds);

/* The server's own memory for an idle client. */
void trial_memory(void);

/* How many full states a crowd costs that connects at once. */
void trial_rush(void);

/* What joining a world of 100,000 bodies does to its clock and to another viewer. */
void trial_large_world(void);
