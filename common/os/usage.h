/* What a running process uses. The figures come from /proc, and are zero where that is absent. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

typedef struct cairn_usage {
    uint64_t resident_bytes;
    uint32_t descriptors;
    double cpu_seconds; /* of all its threads, in user and kernel mode */
} cairn_usage;

cairn_usage cairn_usage_of(pid_t pid);
