/* Limits the connections of each source address, and their rate. Any thread may use it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

enum {
    /* Addresses with no connection whose rate is remembered. Beyond this the oldest is forgotten.
     */
    CAIRN_MAX_IDLE_ADDRESSES = 65536,
    /* Refused connections of one address that may stay open while they read their error. */
    CAIRN_MAX_LINGERING_REFUSALS = 4,
};

typedef struct cairn_address_limits {
    uint32_t connections; /* at once; 0 for no limit */
    double rate;          /* new connections a second; 0 for no limit */
    uint32_t burst;       /* new connections that may come at once, in spite of the rate */
} cairn_address_limits;

/* One IPv4 address, or one IPv6 /64, since a host can pick any address in that. Never 0. */
uint64_t cairn_address_key(const struct sockaddr *endpoint);

/* Keep it until the connection closes. A zeroed one is admitted, and not counted. */
typedef struct cairn_admission {
    enum {
        CAIRN_ADMITTED,
        CAIRN_TOO_MANY_CONNECTIONS,
        CAIRN_CONNECTS_TOO_OFTEN,
    } verdict;
    uint64_t key; /* 0 if it is not counted: close such a refused connection at once */
} cairn_admission;

typedef struct cairn_address_limiter cairn_address_limiter;

cairn_address_limiter *cairn_address_limiter_create(cairn_address_limits limits);
void cairn_address_limiter_destroy(cairn_address_limiter *limiter);

/* `now` is in monotonic seconds. A refused attempt does not count toward the rate. */
cairn_admission cairn_address_limiter_admit(cairn_address_limiter *limiter, uint64_t key,
                                            double now);
void cairn_address_limiter_release(cairn_address_limiter *limiter, cairn_admission admission);

/* How many addresses it holds in memory. */
uint32_t cairn_address_limiter_size(cairn_address_limiter *limiter);
