/* What this machine lets one process connect, in words that say what to do about it. */
#pragma once

#include "common/error.h"

#include <stdint.h>

enum {
    CAIRN_LOAD_SPARE_DESCRIPTORS = 16 /* the standard streams and libuv's own, with room */
};

typedef struct cairn_load_limits {
    uint32_t descriptors;
    uint32_t ports; /* local ones, each good for one connection to a given address */
} cairn_load_limits;

/* Raises the limit on descriptors as far as it may go, and reads both. */
cairn_load_limits cairn_load_limits_find(void);

uint32_t cairn_load_limits_most_clients(cairn_load_limits limits);

/* The error names the limit, and the way to raise it. */
bool cairn_load_limits_allow(cairn_load_limits limits, uint32_t clients, cairn_error *error);

/* The cause of a connection's end, from libuv's status. The text is static. */
const char *cairn_load_explain(int status);
